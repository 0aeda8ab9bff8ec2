"""Writes programs as plain scalar C, on the arithmetic of meaning.c and the calls of streams.c.

A variable is an array of cells, and a value is a list of C expressions, one for each leaf.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import brook
import tree as t

Value = list[str]

# fmt: off
UNARY = {"-": "negate", "~": "complement", "!": "not"}
BINARY = {
    "+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder",
    "&": "and", "|": "or", "^": "xor", "&&": "and", "||": "or", "<<": "left", ">>": "right",
    "<": "less", "<=": "at_most", ">": "greater", ">=": "at_least", "==": "equal", "!=": "unequal",
}
# fmt: on


def cell(scalar: str, value: float) -> str:
    if scalar in t.FLOATS:
        return f"real({scalar.upper()}, {brook.real(value)})"
    return f"whole({scalar.upper()}, {int(value) % 2**64}u)"


def cells(pointer: str, type: t.Type) -> Value:
    return [f"{pointer}[{leaf}]" for leaf in range(len(type.leaves))]


def apply(function: str, scalar: str, *operands: str) -> str:
    return f"op_{function}({scalar.upper()}, {', '.join(operands)})"


def combined(function: str, scalar: str, lanes: Value) -> str:
    if len(lanes) == 1:
        return lanes[0]
    return apply(function, scalar, combined(function, scalar, lanes[:-1]), lanes[-1])


def converted(value: Value, source: t.Type, target: t.Type) -> Value:
    if source == target:
        return value
    assert isinstance(source, t.Vector) and isinstance(target, t.Vector)
    lanes = [value[min(lane, source.width - 1)] for lane in range(target.width)]
    if source.scalar == target.scalar:
        return lanes
    return [f"convert({source.scalar.upper()}, {target.scalar.upper()}, {lane})" for lane in lanes]


def operation(op: str, scalar: str, operands: list[Value]) -> Value:
    lanes = list(zip(*operands, strict=True))
    if op == "?":
        return [f"({condition}.i ? {a} : {b})" for condition, a, b in lanes]
    if op == "dot":
        return [combined("add", scalar, [apply("multiply", scalar, *lane) for lane in lanes])]
    if op in ("any", "all"):
        return [combined("or" if op == "any" else "and", scalar, operands[0])]
    function = (UNARY if len(operands) == 1 else BINARY).get(op, op)
    return [apply(function, scalar, *lane) for lane in lanes]


def kind_of_update(item: t.Assign) -> str | None:
    """Of a compound assignment to a scatter."""
    root = item.place
    while isinstance(root, t.Part | t.Lookup):
        root = root.whole
    if not (item.op and isinstance(root, t.Element) and root.variable.role == "scatter"):
        return None
    own = item.place.vector.scalar
    common = t.common_scalar(own, item.value.vector.scalar)
    if own in t.FLOATS:
        return "FLOAT_SUM" if common == own else "DOUBLE_TERM"
    if common in t.FLOATS or own == "bool":
        return "ANY_WRITE"
    return {"+": "COUNTING", "-": "COUNTING", "^": "TOGGLING"}.get(item.op, "ANY_WRITE")


def adds_to(place: t.Expr, value: t.Expr) -> bool:
    """A loop may keep partial sums of such an assignment."""
    if not isinstance(value, t.Operation) or len(value.operands) != 2:
        return False
    return value.op in ("+", "-") and place in value.operands


class KernelWriter:
    def __init__(self, program: t.Program, kernel: t.Kernel) -> None:
        self.program, self.kernel = program, kernel
        self.lines: list[str] = []
        self.serials = itertools.count()
        self.open_loops = 0

    def define(self, form: str) -> str:
        name = f"t{next(self.serials)}"
        self.lines.append(form.replace("@", name))
        return name

    def copy(self, value: Value) -> str:
        return self.define(f"Cell @[] = {{{', '.join(value)}}};")

    @contextmanager
    def braces(self, head: str) -> Iterator[None]:
        self.lines.append(head + " {")
        first = len(self.lines)
        yield
        self.lines[first:] = [*brook.indented(self.lines[first:]), "}"]

    def value_as(self, expr: t.Expr, type: t.Type) -> Value:
        return converted(self.value(expr), expr.type, type)

    def truth(self, expr: t.Expr) -> str:
        lanes = self.value_as(expr, t.Vector("bool", expr.vector.width))
        return " || ".join(f"{lane}.i" for lane in lanes)

    def element(self, expr: t.Element) -> Value:
        variable = expr.variable
        indices = [
            f"index_of({index.vector.scalar.upper()}, {lane})"
            for index in reversed(expr.indices)
            for lane in self.value(index)
        ]
        if variable.role in ("local", "table"):
            leaves = len(expr.type.leaves)
            pointer = f"{variable.name} + {leaves} * clamped({indices[0]}, {variable.size})"
        else:
            place = ", ".join(indices[: variable.size])
            pointer = f"{variable.role}({variable.name}, (Place){{{{{place}}}}})"
        return cells(self.define(f"Cell *@ = {pointer};"), expr.type)

    def lookup(self, expr: t.Lookup) -> Value:
        assert isinstance(expr.whole.type, t.Struct)
        index = f"clamped({self.value_as(expr.index, t.INT)[0]}.i, {expr.whole.type.length})"
        pointer = f"&{self.value(expr.whole)[0]} + {expr.vector.width} * {index}"
        return cells(self.define(f"Cell *@ = {pointer};"), expr.type)

    def call(self, name: str, arguments: Sequence[t.Expr]) -> Value:
        kernel = self.program.kernel(name)
        result = self.define("Cell @[MOST_LEAVES] = {0};")
        passed, outputs = [result], []
        for parameter, argument in zip(kernel.parameters, arguments, strict=True):
            if parameter.role == "gather":
                passed.append(brook.expression(argument))
                continue
            passed.append(self.copy(self.value_as(argument, parameter.type)))
            if parameter.role == "output":
                outputs.append((self.value(argument), cells(passed[-1], parameter.type)))
        self.lines.append(f"{name}({', '.join(passed)});")
        for place, value in outputs:
            self.store(place, value)
        return cells(result, kernel.result) if kernel.result else []

    def value(self, expr: t.Expr) -> Value:
        """Of a place, the leaves can be assigned to."""
        match expr:
            case t.Number():
                return [cell(expr.vector.scalar, expr.value)]
            case t.Name():
                return cells(expr.variable.name, expr.type)
            case t.Part():
                whole = self.value(expr.whole)
                return [whole[leaf] for leaf in expr.leaves]
            case t.Lookup():
                return self.lookup(expr)
            case t.Element():
                return self.element(expr)
            case t.Position(stream=t.Variable() as stream):
                index = self.kernel.parameters.index(stream)
                return [f"indexof(&arguments[{index}], {lane})" for lane in range(4)]
            case t.Position():
                return [f"instance({lane})" for lane in range(4)]
            case t.Operation():
                type = t.operand_type(expr.op, *(operand.vector for operand in expr.operands))
                types = [type] * len(expr.operands)
                if expr.op == "?":
                    types[0] = t.Vector("bool", type.width)
                operands = list(map(self.value_as, expr.operands, types))
                return cells(self.copy(operation(expr.op, type.scalar, operands)), expr.type)
            case t.Cast():
                return self.value_as(expr.operand, expr.type)
            case t.Constructor():
                return [
                    lane
                    for part in expr.operands
                    for lane in self.value_as(part, t.Vector(expr.vector.scalar, part.vector.width))
                ]
            case t.SubCall():
                return self.call(expr.kernel, expr.arguments)
        raise TypeError(expr)

    def store(self, place: Value, value: Value) -> None:
        held = self.copy(value)
        self.lines += [f"{leaf} = {held}[{i}];" for i, leaf in enumerate(place)]

    def loop(self, loop: t.Loop) -> None:
        """The step and the test stand at the top, where C's `continue` leads."""
        with self.braces("for (int trip = 0;; count_trip(++trip))"):
            if loop.step:
                with self.braces("if (trip > 0)"):
                    self.statement(loop.step)
            with self.braces("if (trip > 0)" if loop.tests_last else ""):
                self.lines.append(f"if (!({self.truth(loop.condition)})) break;")
            self.open_loops += 1
            self.block("", loop.body)
            self.open_loops -= 1

    def assign(self, item: t.Assign) -> None:
        if update := kind_of_update(item):
            self.lines.append(f"begin_update({update});")
        value = t.operate(item.op, item.place, item.value) if item.op else item.value
        if self.open_loops and adds_to(item.place, value):
            assert isinstance(value, t.Operation)
            value = replace(value, op="accumulate" if value.op == "+" else "deduct")
        leaves = self.value_as(value, item.place.type)
        self.store(self.value(item.place), leaves)

    def block(self, head: str, statements: t.Block) -> None:
        with self.braces(head):
            for statement in statements:
                self.statement(statement)

    def statement(self, item: t.Statement) -> None:
        match item:
            case t.Declare(variable=variable):
                count = len(variable.type.leaves) * max(variable.size, 1)
                leaves = [leaf for v in item.values for leaf in self.value_as(v, variable.type)]
                self.lines.append(f"Cell {variable.name}[{count}] = {{{', '.join(leaves) or 0}}};")
            case t.Assign():
                self.assign(item)
            case t.If():
                self.block(f"if ({self.truth(item.condition)})", item.then)
                self.block("else", item.otherwise)
            case t.ShortCircuit():
                negation = "!" if item.op == "||" else ""
                self.block(f"if ({negation}({self.truth(item.condition)}))", (item.assignment,))
            case t.Loop():
                self.loop(item)
            case t.Switch():
                with self.braces(f"switch ({self.value(item.value)[0]}.i)"):
                    for case in item.cases:
                        label = "default:" if case.label is None else f"case {case.label}:"
                        self.block(label, case.body)
            case t.Jump():
                if item.value and self.kernel.result:
                    type = self.kernel.result
                    self.store(cells("result", type), self.value_as(item.value, type))
                self.lines.append(item.keyword + ";")
            case t.Push():
                index = self.kernel.parameters.index(item.variable)
                self.lines.append(f"push(&arguments[{index}], {item.variable.size});")
            case t.Perform():
                self.call(item.kernel, item.arguments)

    def function(self, is_launched: bool) -> list[str]:
        declarations, values = [], []
        for index, parameter in enumerate(self.kernel.parameters):
            is_indexed = parameter.role in ("gather", "scatter")
            declarations.append(f"{'Argument' if is_indexed else 'Cell'} *{parameter.name}")
            values.append(f"&arguments[{index}]" if is_indexed else f"arguments[{index}].value")
        parameters = ["Argument *arguments"] if is_launched else ["Cell *result", *declarations]
        with self.braces(f"static void {self.kernel.name}({', '.join(parameters)})"):
            if is_launched:
                self.lines += map("{} = {};".format, declarations, values)
            self.block("", self.kernel.body)
        return self.lines


def place(numbers: Iterable[int], rest: int) -> str:
    return f"(Place){{{{{brook.numbers((*numbers, rest, rest, rest)[:4])}}}}}"


def box(item: t.Box) -> str:
    return f"&(Box){{{place(item[0], 0)}, {place(item[1], 1)}}}"


def view(item: t.View) -> str:
    return f"view({item.stream.name}, {box(item.box) if item.box else 'NULL'})"


def argument(parameter: t.Variable, item: t.View | t.Constant | None) -> str:
    head = f"{parameter.role.upper()}, {len(parameter.type.leaves)}"
    if isinstance(item, t.Constant):
        leaves = ", ".join(map(cell, item.type.leaves, item.leaves))
        return f"{{{head}, .constant = {{{leaves}}}}}"
    return f"{{{head}{', ' + view(item) if item else ''}}}"


def step(program: t.Program, item: t.Step) -> list[str]:
    match item:
        case t.Load():
            return [f"load({view(item.view)}, {item.style}, {item.seed});"]
        case t.Check():
            return [f"check({view(item.view)});"]
        case t.Call():
            kernel = program.kernel(item.kernel)
            arguments = ", ".join(map(argument, kernel.parameters, item.arguments))
            head = f"{kernel.name}, {len(item.arguments)}, (Argument[]){{{arguments}}}"
            if kernel.is_reduction:
                return [f"reduce({head});"]
            return [f"launch({head}, {box(item.part) if item.part else 'NULL'});"]
        case t.Swap():
            return [f"swap({item.first.stream.name}, {item.second.stream.name});"]
        case t.Renew():
            return [f"renew({item.view.stream.name});"]
        case t.Finish():
            return []
        case t.Repeat():
            body = brook.indented(line for inner in item.steps for line in step(program, inner))
            return [f"for (int i = 0; i < {item.times}; i++) {{", *body, "}"]
    raise TypeError(item)


def program_lines(program: t.Program) -> Iterator[str]:
    inlined = {n.kernel for n in t.walk(program.kernels) if isinstance(n, t.SubCall | t.Perform)}
    for kernel in program.kernels:
        yield from KernelWriter(program, kernel).function(kernel.name not in inlined)
    yield f"static void program_{program.seed}(void) {{"
    for stream in program.streams():
        leaves = [leaf.upper() for leaf in stream.type.leaves]
        layout = f"(Layout){{{len(leaves)}, {{{', '.join(leaves)}}}}}"
        yield f"    Stream *{stream.name} = declare({layout}, {place(stream.shape, 1)});"
    for item in program.steps:
        yield from brook.indented(step(program, item))
    yield "}"


def source(programs: list[t.Program]) -> str:
    lines = (line for program in programs for line in program_lines(program))
    return "\n".join(['#include "streams.h"', *lines, *brook.program_table(programs)])
