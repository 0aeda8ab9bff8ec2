"""Writes programs in Brook. replay.c gives them their inputs and checks their results."""

import math
from collections.abc import Iterable, Iterator

import tree as t

SUFFIXES = {"int": "", "uint": "u", "long": "L", "ulong": "UL"}


def indented(lines: Iterable[str]) -> Iterator[str]:
    return ("    " + line for line in lines)


def real(value: float, suffix: str = "") -> str:
    if math.isnan(value):
        return "NAN"
    if math.isinf(value):
        return "INFINITY" if value > 0 else "-INFINITY"
    return repr(float(value)) + suffix


def number(scalar: str, value: float) -> str:
    if scalar == "float":
        return real(value, "f")
    if scalar not in SUFFIXES:
        return f"({scalar}){real(value) if scalar == 'double' else int(value)}"
    if value == -(2 ** (31 if scalar == "int" else 63)):
        return f"({int(value) + 1}{SUFFIXES[scalar]} - 1)"
    return f"{int(value)}{SUFFIXES[scalar]}"


def listed(exprs: Iterable[t.Expr]) -> str:
    return ", ".join(map(expression, exprs))


def operand(expr: t.Expr) -> str:
    text = expression(expr)
    is_operator = isinstance(expr, t.Operation) and not expr.op.isalpha()
    return f"({text})" if is_operator or isinstance(expr, t.Cast | t.Number) else text


def right_operand(left: t.Expr, right: t.Expr) -> str:
    """An unsuffixed literal takes the floating type that it meets."""
    if isinstance(right, t.Number) and right.vector.scalar == left.vector.scalar in t.FLOATS:
        return real(right.value)
    return expression(right) if isinstance(right, t.Number) else operand(right)


def operation(op: str, operands: tuple[t.Expr, ...]) -> str:
    if op.isalpha():
        return f"{op}({listed(operands)})"
    if len(operands) == 1:
        return op + operand(operands[0])
    if len(operands) == 2:
        return f"{operand(operands[0])} {op} {right_operand(*operands)}"
    return "{} ? {} : {}".format(*map(operand, operands))


def expression(expr: t.Expr) -> str:
    match expr:
        case t.Number():
            return number(expr.vector.scalar, expr.value)
        case t.Name():
            return expr.variable.name
        case t.Part():
            return f"{operand(expr.whole)}.{expr.name}"
        case t.Lookup():
            return f"{operand(expr.whole)}.a[{expression(expr.index)}]"
        case t.Element():
            return expr.variable.name + "".join(f"[{expression(i)}]" for i in expr.indices)
        case t.Position():
            return f"indexof({expr.stream.name})" if expr.stream else "instance()"
        case t.Operation(op="==" | "!=") if expr.vector.width > 1:
            # Only after a cast may its lanes be a condition, or be dropped.
            return f"(int{expr.vector.width})({operation(expr.op, expr.operands)})"
        case t.Operation():
            return operation(expr.op, expr.operands)
        case t.Cast():
            return f"({expr.type.name}){operand(expr.operand)}"
        case t.Constructor():
            return f"{expr.type.name}({listed(expr.operands)})"
        case t.SubCall():
            return f"{expr.kernel}({listed(expr.arguments)})"
    raise TypeError(expr)


def assignment(assign: t.Assign) -> str:
    if assign.op in ("+", "-") and assign.value == t.Number(t.INT, 1):
        return expression(assign.place) + assign.op * 2
    return f"{expression(assign.place)} {assign.op}= {expression(assign.value)}"


def declaration(declare: t.Declare) -> str:
    variable, values = declare.variable, listed(declare.values)
    text = f"{'const ' if variable.role == 'table' else ''}{variable.type.name} {variable.name}"
    if variable.size:
        text, values = f"{text}[{variable.size}]", f"{{{values}}}"
    return f"{text} = {values};" if declare.values else f"{text};"


def block(statements: t.Block) -> Iterator[str]:
    return indented(line for item in statements for line in statement(item))


def statement(item: t.Statement) -> list[str]:
    match item:
        case t.Declare():
            return [declaration(item)]
        case t.Assign():
            return [assignment(item) + ";"]
        case t.If():
            otherwise = ["} else {", *block(item.otherwise)] if item.otherwise else []
            return [f"if ({expression(item.condition)}) {{", *block(item.then), *otherwise, "}"]
        case t.ShortCircuit():
            return [f"{operand(item.condition)} {item.op} ({assignment(item.assignment)});"]
        case t.Loop(tests_last=True):
            return ["do {", *block(item.body), f"}} while ({expression(item.condition)});"]
        case t.Loop():
            test = expression(item.condition)
            head = f"for (; {test}; {assignment(item.step)})" if item.step else f"while ({test})"
            return [head + " {", *block(item.body), "}"]
        case t.Switch():
            lines = [f"switch ({expression(item.value)}) {{"]
            for case in item.cases:
                label = "default" if case.label is None else f"case {case.label}"
                lines += [label + ": {", *block(case.body), "}"]
            return [*lines, "}"]
        case t.Jump():
            return [item.keyword + (f" {expression(item.value)};" if item.value else ";")]
        case t.Push():
            return [f"push({item.variable.name});"]
        case t.Perform():
            return [f"{item.kernel}({listed(item.arguments)});"]
    raise TypeError(item)


def parameter(variable: t.Variable) -> str:
    text, brackets = f"{variable.type.name} {variable.name}", "[]" * variable.size
    return {
        "constant": text,
        "input": f"{text}<>",
        "output": f"out {text}<>",
        "gather": text + brackets,
        "scatter": f"out {text}{brackets}",
        "vout": f"vout[{variable.size or ''}] {text}<>",
        "reduce": f"reduce {text}<>",
    }[variable.role]


def kernel(item: t.Kernel) -> list[str]:
    head = "reduce" if item.is_reduction else "kernel"
    head += f" {item.result.name if item.result else 'void'} {item.name}"
    return [f"{head}({', '.join(map(parameter, item.parameters))})", "{", *block(item.body), "}"]


def numbers(values: Iterable[int]) -> str:
    return ", ".join(map(str, values))


def view(item: t.View) -> str:
    if not item.box:
        return item.stream.name
    low, extents = item.box
    high = [start + extent for start, extent in zip(low, extents, strict=True)]
    form = f"int{len(low)}({{}})" if len(low) > 1 else "{}"
    return f"{item.stream.name}.domain({form.format(numbers(low))}, {form.format(numbers(high))})"


def initializer(type: t.Type, leaves: Iterator[float]) -> str:
    if isinstance(type, t.Struct):
        members = [initializer(member, leaves) for member in type.members]
        if type.length:
            members[: type.length] = ["{" + ", ".join(members[: type.length]) + "}"]
        return "{" + ", ".join(members) + "}"
    lanes = ", ".join(number(scalar, next(leaves)) for scalar in type.leaves)
    return lanes if type.width == 1 else f"{{{lanes}}}"


def argument(item: t.View | t.Constant | None) -> str:
    if isinstance(item, t.Constant):
        text = initializer(item.type, iter(item.leaves))
        return f"(({item.type.name}){text})" if text.startswith("{") else text
    return view(item) if item else "result"


def call(program: t.Program, item: t.Call) -> list[str]:
    lines = []
    if item.part:
        low, extents = item.part
        lines.append(f"{item.kernel}.domainOffset(uint4({numbers((*low, 0, 0, 0)[:4])}));")
        lines.append(f"{item.kernel}.domainSize(uint4({numbers((*extents, 1, 1, 1)[:4])}));")
    lines.append(f"{item.kernel}({', '.join(map(argument, item.arguments))});")
    if None not in item.arguments:
        return lines
    type = program.kernel(item.kernel).parameters[0].type
    return ["{", *indented([f"{type.name} result;", *lines, "CHECK_VALUE(result);"]), "}"]


def stream_declaration(stream: t.Stream, name: str) -> str:
    return f"{stream.type.name} {name}<{numbers(reversed(stream.shape))}>;"


def step(program: t.Program, item: t.Step) -> list[str]:
    match item:
        case t.Load():
            return [f"streamRead({view(item.view)}, next_input());"]
        case t.Check():
            return [f"CHECK({view(item.view)});"]
        case t.Call():
            return call(program, item)
        case t.Swap():
            return [f"streamSwap({view(item.first)}, {view(item.second)});"]
        case t.Renew(view=t.View(stream=stream)):
            return [f"{{ {stream_declaration(stream, 'fresh')} {stream.name} = fresh; }}"]
        case t.Finish():
            return ["brt_finish();"]
        case t.Repeat():
            body = indented(line for inner in item.steps for line in step(program, inner))
            return [f"for (int i = 0; i < {item.times}; i++) {{", *body, "}"]
    raise TypeError(item)


def struct_declaration(struct: t.Struct) -> str:
    members = [f"{type.name} m{i};" for i, type in enumerate(struct.members)]
    if struct.length:
        members[: struct.length] = [f"{struct.members[0].name} a[{struct.length}];"]
    return f"typedef struct {{ {' '.join(members)} }} {struct.name};"


def program_lines(program: t.Program) -> Iterator[str]:
    yield from map(struct_declaration, program.structs)
    for item in program.kernels:
        yield from ["", *kernel(item)]
    yield from ["", f"static void program_{program.seed}(void)", "{"]
    yield from indented(stream_declaration(stream, stream.name) for stream in program.streams())
    for action in program.steps:
        yield from indented(step(program, action))
    yield from ["}", ""]


def program_table(programs: list[t.Program]) -> list[str]:
    entries = (f'{{"{program.seed}", program_{program.seed}}},' for program in programs)
    return ["const Program programs[] = {", *indented(entries), "    {0},", "};", ""]


def source(programs: list[t.Program]) -> str:
    lines = (line for program in programs for line in program_lines(program))
    return "\n".join(['#include "replay.h"', "", *lines, *program_table(programs)])
