"""Random kernels of each kind. `types` are those of the program's streams."""

from collections.abc import Sequence

import tree as t
from dice import Dice
from expressions import Scope, integer
from statements import Statements, Writer, counter, declare, part_of, random_counter, update

BOUND = "n"  # the prefix of the constants that bound loops


def parameters_of(
    dice: Dice, role: t.Role, types: Sequence[t.Type], count: int, rank: int = 0
) -> list[t.Variable]:
    return [t.Variable(dice.fresh(role[0]), dice.pick(types), role, rank) for _ in range(count)]


def bound(dice: Dice) -> t.Variable:
    type = t.Vector(dice.weighted({"float": 4, "int": 4, "uint": 1}))
    return t.Variable(dice.fresh(BOUND), type, "constant")


def is_bound(parameter: t.Variable) -> bool:
    return parameter.name.startswith(BOUND)


def constants(dice: Dice, types: Sequence[t.Type]) -> list[t.Variable]:
    return parameters_of(dice, "constant", [*map(t.seen_as, types)], dice.between(0, 1))


def open_scope(dice: Dice, parameters: Sequence[t.Variable], has_position: bool) -> Scope:
    """Outputs can be read only some of the time, since that makes them inputs too."""
    scope = Scope(dice)
    for parameter in parameters:
        if parameter.role == "gather":
            scope.gathers.append(parameter)
        elif is_bound(parameter):
            scope.bounds.append(t.name(parameter))
        elif parameter.role in ("constant", "input") or (
            parameter.role == "output" and dice.chance(0.1)
        ):
            scope.values.append(parameter)
            scope.places.append(parameter)
        if has_position and parameter.role in ("input", "output"):
            scope.positions.append(t.Position(t.Vector("float", 4), parameter))
    if has_position:
        scope.positions.append(t.Position(t.Vector("int", 4), None))
    return scope


def provide_structs(scope: Scope, parameters: Sequence[t.Variable]) -> Statements:
    """Scope.struct needs a variable of each struct type."""
    known = [variable.type for variable in scope.values]
    types = dict.fromkeys(parameter.type for parameter in parameters)
    return [declare(scope, s, None) for s in types if isinstance(s, t.Struct) and s not in known]


def write_outputs(scope: Scope, parameters: Sequence[t.Variable]) -> Statements:
    """Mixes the latest variables into the outputs, so that little is dead code."""
    dice = scope.dice
    statements: Statements = []
    for output in (t.name(parameter) for parameter in parameters if parameter.role == "output"):
        if dice.chance(0.93):
            statements.append(t.Assign(output, "", scope.near(output.type, 1)))
        sources = [t.name(variable) for variable in scope.values if dice.chance(0.7)][-3:]
        sources += [scope.array_element(array, 0) for array in scope.arrays]
        sources += [scope.gather(gather, 1) for gather in scope.gathers if dice.chance(0.5)]
        for source in sources:
            place = part_of(scope, output)
            statements.append(update(scope, place, scope.fitted(source, place.vector.width)))
    return statements


def sub_kernel(dice: Dice, gathers: Sequence[t.Variable]) -> t.Kernel:
    parameters = parameters_of(dice, "constant", [dice.vector()], 1)
    parameters += parameters_of(dice, "input", [dice.vector()], dice.between(0, 1))
    parameters += [gather for gather in gathers if dice.chance(0.5)]
    result = dice.vector() if dice.chance(0.6) else None
    if not result:
        parameters += parameters_of(dice, "output", [dice.vector()], 1)
    scope = open_scope(dice, parameters, has_position=False)
    body = provide_structs(scope, parameters)
    body += Writer(scope, 1, result=result).statements(dice.between(1, 2))
    body += [t.Jump("return", scope.near(result, 2))] if result else []
    body += write_outputs(scope, parameters)
    return t.Kernel(dice.fresh_global("f"), (*parameters,), (*body,), result)


def finished(dice: Dice, parameters: Sequence[t.Variable], body: Statements) -> t.Kernel:
    return t.Kernel(dice.fresh_global("k"), (*dice.shuffled(parameters),), (*body,))


def general(dice: Dice, types: Sequence[t.Type], rank: int) -> list[t.Kernel]:
    """The kernel comes last, after its sub-kernel."""
    parameters = constants(dice, types) + [bound(dice) for _ in range(dice.between(0, 1))]
    parameters += parameters_of(dice, "input", types, dice.between(1, 2))
    for _ in range(dice.pick((0, 1, 1, 2))):
        parameters += parameters_of(dice, "gather", types, 1, dice.pick((rank, dice.between(1, 4))))
    targets = parameters_of(dice, "scatter", types, dice.chance(0.2), rank)
    targets += parameters_of(dice, "vout", types, dice.chance(0.06), dice.between(0, 2))
    outputs = dice.between(0, 1) if targets else dice.weighted({1: 4, 2: 1})
    parameters += targets + parameters_of(dice, "output", types, outputs)

    scope = open_scope(dice, parameters, has_position=True)
    scope.functions = [sub_kernel(dice, scope.gathers)] if dice.chance(0.2) else []
    writer = Writer(scope, 2, (*targets,))
    body = provide_structs(scope, parameters) + writer.statements(dice.between(1, 3))
    body += writer.emission() if targets else []
    body += write_outputs(scope, parameters)
    kernel = finished(dice, parameters, body)
    is_called = any(isinstance(node, t.SubCall | t.Perform) for node in t.walk(kernel))
    return [*scope.functions, kernel] if is_called else [kernel]


def large_sub_kernel(dice: Dice, types: Sequence[t.Type]) -> t.Kernel:
    """Random statements, and then a hash that is too long to inline often."""
    words = t.Vector("uint", 4)
    parameters = parameters_of(dice, "constant", [words], 1)
    parameters += parameters_of(dice, "constant", [*map(t.seen_as, types)], 1)
    parameters += parameters_of(dice, "gather", types, dice.chance(0.5), dice.between(1, 2))
    scope = open_scope(dice, parameters, has_position=False)
    state = t.name(parameters[0])
    body = provide_structs(scope, parameters)
    body += Writer(scope, 1, result=words).statements(dice.between(1, 2))
    body += [update(scope, state, scope.fitted(scope.gather(g, 1), 4)) for g in scope.gathers]
    for _ in range(12):
        turned = t.operate(">>", t.swizzle(state, 1, 2, 3, 0), integer(dice.between(1, 17)))
        scaled = t.operate("*", state, integer(2 * dice.between(1, 99) + 1))
        body.append(t.Assign(state, "", t.operate("^", scaled, turned)))
    body.append(t.Jump("return", t.operate("+", state, scope.value(words, 1))))
    return t.Kernel(dice.fresh_global("f"), (*parameters,), (*body,), words)


def repeated_calls(scope: Scope, callee: t.Kernel, state: t.Expr) -> Statements:
    """Each takes the last one's result. Some stand in a branch or a loop."""
    dice = scope.dice
    body: Statements = []
    for _ in range(dice.between(4, 5)):
        others = (scope.argument(parameter, 1) for parameter in callee.parameters[1:])
        call: Statements = [
            t.Assign(state, "", t.SubCall(state.type, callee.name, (state, *others)))
        ]
        match dice.weighted({"plain": 4, "branch": 2, "loop": 1}):
            case "branch":
                call = [t.If(scope.condition(1, 1), (*call,))]
            case "loop":
                call = random_counter(scope).loop(scope, call)
        body += call
    return body


def layered(dice: Dice, types: Sequence[t.Type]) -> list[t.Kernel]:
    """Calls within calls, so many that the sub-kernels stay functions."""
    inner = large_sub_kernel(dice, types)
    state = t.name(inner.parameters[0])
    scope = open_scope(dice, inner.parameters, has_position=False)
    body = provide_structs(scope, inner.parameters)
    body += [*repeated_calls(scope, inner, state), t.Jump("return", state)]
    outer = t.Kernel(dice.fresh_global("f"), inner.parameters, (*body,), inner.result)

    parameters = [bound(dice), *parameters_of(dice, "input", types, 1), *scope.gathers]
    outputs = parameters_of(dice, "output", [t.Vector("uint", 4)], 1)
    scope = open_scope(dice, parameters + outputs, has_position=True)
    state = t.name(outputs[0])
    body = provide_structs(scope, [*parameters, *inner.parameters])
    body += [t.Assign(state, "", scope.positions[-1]), *repeated_calls(scope, outer, state)]
    return [inner, outer, finished(dice, parameters + outputs, body)]


def pusher(dice: Dice, types: Sequence[t.Type]) -> t.Kernel:
    """A light kernel that filters or expands its input."""
    vouts = [
        t.Variable(dice.fresh("v"), dice.pick(types), "vout", dice.pick((1, 1, 1, 2, 3, 0)))
        for _ in range(dice.weighted({1: 5, 2: 1}))
    ]
    parameters = constants(dice, types) + parameters_of(dice, "input", types, 1) + vouts
    parameters += parameters_of(dice, "output", types, dice.chance(0.2))
    scope = open_scope(dice, parameters, has_position=dice.chance(0.4))
    body = provide_structs(scope, parameters)
    for vout in vouts:
        for _ in range(dice.between(1, vout.size + 1)):
            push = Writer(scope, 0, (vout,)).emission()
            match dice.weighted({"always": 1, "branch": 6, "loop": 1}):
                case "branch":
                    push = [t.If(scope.condition(1, 1), (*push,))]
                case "loop":
                    push = random_counter(scope).loop(scope, push)
            body += push
    return finished(dice, parameters, body + write_outputs(scope, parameters))


def link(dice: Dice, types: Sequence[t.Type], rank: int) -> t.Kernel:
    """A light kernel, such as the runtime defers and fuses. Chains pass on the first type."""
    parameters = constants(dice, types) + parameters_of(dice, "input", types[:1], 1)
    parameters += parameters_of(dice, "input", types, dice.between(0, 2))
    parameters += parameters_of(dice, "gather", types, dice.chance(0.25), rank)
    results = types[:1] if dice.chance(0.6) else types
    parameters += parameters_of(dice, "output", results, dice.weighted({1: 15, 2: 1}))
    scope = open_scope(dice, parameters, has_position=dice.chance(0.4))
    body = provide_structs(scope, parameters)
    body += Writer(scope, 1, has_loops=dice.chance(0.3)).statements(dice.chance(0.3))
    return finished(dice, parameters, body + write_outputs(scope, parameters))


def probes(scope: Scope, trace: t.Expr, depth: int) -> Statements:
    """Hashes indices, and what they gather, into `trace`."""
    dice = scope.dice
    if depth > 0:
        count = random_counter(scope)
        inner = scope.inner()
        inner.counters += [count.value] * 2 * count.may_index
        body = probes(inner, trace, depth - 1)
        if dice.chance(0.15):
            test = t.operate("==", inner.index(0, 0), inner.index(0, 0))
            body.append(t.If(test, (t.Jump(dice.pick(("break", "continue"))),)))
        return count.loop(scope, body)
    values = [scope.fitted(scope.gather(gather, 0), 1) for gather in scope.gathers]
    values.append(scope.whole(scope.atoms(dice.between(0, 1)), 3))
    if dice.chance(0.3):  # the sign of a zero
        values.append(t.operate("copysign", t.Number(t.FLOAT, 1), dice.pick(scope.atoms(0))))
    mixed = t.operate("*", trace, integer(31))
    return [t.Assign(trace, "", t.operate("+", mixed, t.cast(t.INT, value))) for value in values]


def indexer(dice: Dice, types: Sequence[t.Type], rank: int) -> t.Kernel:
    """A stencil or a window, in which every index shows in the result."""
    output = t.Variable(dice.fresh("o"), t.INT, "output")
    parameters = [output, bound(dice), *parameters_of(dice, "input", types, dice.chance(0.3))]
    for _ in range(dice.between(1, 2)):
        parameters += parameters_of(dice, "gather", types, 1, dice.pick((rank, rank, 1)))
    scope = open_scope(dice, parameters, has_position=True)
    body = provide_structs(scope, parameters)
    body.append(t.Assign(t.name(output), "", integer(0)))
    body += probes(scope, t.name(output), dice.weighted({0: 1, 1: 4, 2: 2}))
    body += [update(scope, t.name(output), t.cast(t.INT, scope.leaf(t.INT)))]
    return finished(dice, parameters, body)


def shared_gather(scope: Scope, gather: t.Variable, trips: list[t.Expr], along: int) -> t.Expr:
    """Depends on the trip and on one dimension of the position, at most."""
    dice = scope.dice
    depth = dice.pick((0, 0, 1, 2))
    lane = t.swizzle(dice.pick(scope.positions), along)
    indices = [scope.whole(trips, depth), scope.whole([lane], depth)]
    if gather.size == 1:
        flat = t.operate("+", indices[0], t.operate("*", indices[1], dice.pick(scope.bounds)))
        return scope.indexed(gather, [flat if along == 0 or dice.chance(0.8) else indices[0]])
    planes = [t.swizzle(dice.pick(scope.positions), d) for d in range(2, gather.size)]
    return scope.indexed(gather, dice.shuffled(indices) + planes)


def accumulation(scope: Scope, state: t.Expr, shared: Sequence[t.Variable]) -> t.Statement:
    dice = scope.dice
    terms = [scope.fitted(t.name(variable), state.vector.width) for variable in shared]
    terms += [scope.near(state.vector, 1)]
    term = t.operate(dice.pick(("*", "*", "+", "-", "min")), *terms[:2])
    if dice.chance(0.25):
        return t.Assign(state, "", t.operate(dice.pick(("min", "max")), state, term))
    return update(scope, state, term)


def gather_loop(scope: Scope, states: Sequence[t.Expr]) -> Statements:
    """Rows share the first gather, and columns the second."""
    dice = scope.dice
    high = scope.bounds[0] if dice.chance(0.8) else integer(dice.between(8, 30))
    type = high.vector if dice.chance(0.8) else dice.pick((t.INT, t.FLOAT))
    count = counter(scope, type, integer(dice.pick((0, 0, 1, 2))), high, is_plain=dice.chance(0.9))
    trips = [count.value]
    before: Statements = []
    advances: Statements = []
    if dice.chance(0.25):  # an index that runs beside the counter
        index = t.Variable(dice.fresh("at"), t.INT)
        before.append(t.Declare(index, (scope.whole(scope.atoms(dice.weighted({1: 7, 0: 1})), 1),)))
        scope.values.append(index)
        trips.append(t.name(index))
        stride = dice.pick((integer(1), t.cast(t.INT, scope.bounds[0])))
        advances.append(t.Assign(t.name(index), dice.pick("++-"), stride))

    inner = scope.inner()
    inner.gathers = scope.gathers if dice.chance(0.15) else []
    inner.values.append(count.declaration.variable)
    inner.counters += trips
    body: Statements = []
    for gather, along in zip(scope.gathers, (1, 0), strict=False):
        element = shared_gather(scope, gather, trips, along)
        body.append(declare(inner, element.type, element))
    shared = inner.values[-len(body) :]
    body += Writer(inner, 1, jumps=("continue",)).statements(dice.chance(0.4))
    body += [accumulation(inner, state, shared) for state in states]
    return before + count.loop(scope, body + advances)


def blockable(dice: Dice, types: Sequence[t.Type], rank: int, has_columns: bool) -> t.Kernel:
    """A kernel like a matrix product. Its gathers mostly have the first type."""
    ranks = [dice.pick((1, 2, 2, 2, max(rank, 2))) for _ in range(1 + has_columns)]
    gathered = types[:1] if dice.chance(0.6) else types
    parameters = [gather for r in ranks for gather in parameters_of(dice, "gather", gathered, 1, r)]
    parameters += [bound(dice), *constants(dice, types)]
    parameters += parameters_of(dice, "input", types, dice.between(0, 1))
    parameters += parameters_of(dice, "output", types, dice.weighted({1: 6, 2: 1}))
    scope = open_scope(dice, parameters, has_position=True)
    body = provide_structs(scope, parameters) + Writer(scope, 1).statements(dice.chance(0.25))
    states: list[t.Expr] = []
    for type in [dice.vector(), t.Vector(scope.familiar_scalar())][: dice.between(1, 2)]:
        body.append(declare(scope, type, scope.leaf(type)))
        states.append(t.name(scope.values[-1]))
    body += gather_loop(scope, states) + Writer(scope, 1).statements(dice.chance(0.2))
    body += write_outputs(scope, parameters)
    output = part_of(scope, next(t.name(p) for p in parameters if p.role == "output"))
    body += [update(scope, output, scope.fitted(state, output.vector.width)) for state in states]
    return finished(dice, parameters, body)


def combination(dice: Dice, earlier: t.Expr, later: t.Expr) -> Statements:
    """Statements that are associative. Several do not commute."""
    scalar = earlier.vector.scalar
    forms = ["min", "max", "first", "last", "nonzero"] + ["+"] * 4
    forms += [] if scalar in t.FLOATS else ["*", "^", "|", "&"]
    forms += ["affine"] * 6 if scalar in t.INTEGERS and earlier.vector.width > 1 else []
    form = dice.pick(forms)
    if form in ("min", "max"):
        return [t.Assign(earlier, "", t.operate(form, *dice.shuffled((earlier, later))))]
    if form in ("first", "last"):
        return [t.Assign(earlier, "", earlier if form == "first" else later)]
    if form == "nonzero":
        return [t.If(later, (t.Assign(earlier, "", later),))]
    if form == "affine":  # composes the maps v -> x * v + y
        both = t.swizzle(earlier, 0, 1)
        shift = t.Assign(t.swizzle(earlier, 1), "+", t.swizzle(later, 1))
        return [t.Assign(both, "*", t.swizzle(later, 0)), shift]
    return [t.Assign(earlier, form, later)]


def selection(dice: Dice, earlier: t.Expr, later: t.Expr) -> Statements:
    """Keeps the first or the last element with the best key, as a search for a minimum does."""
    keys = [t.swizzle(t.members(element)[0], 0) for element in (later, earlier)]
    test = t.operate(dice.pick(("<", "<", ">", "<=", ">=")), *keys)
    if isinstance(earlier.type, t.Vector) and dice.chance(0.3):
        return [t.Assign(earlier, "", t.operate("?", test, later, earlier))]
    return [t.If(test, (t.Assign(earlier, "", later),))]


def reduction(dice: Dice, type: t.Type) -> t.Kernel:
    parameters = [t.Variable("later", type, "input"), t.Variable("earlier", type, "reduce")]
    later, earlier = map(t.name, parameters)
    if isinstance(type, t.Vector) and type.scalar in t.INTEGERS and dice.chance(0.25):
        # A sum stays associative if each addition adds a fixed amount more.
        parameters += [*parameters_of(dice, "gather", [type], 1, dice.between(1, 2)), bound(dice)]
        amount = open_scope(dice, parameters[2:], has_position=False).gather(parameters[2], 0)
        body: Statements = [t.Assign(earlier, "+", t.operate("+", later, amount))]
    elif len(type.leaves) > 1 and dice.chance(0.4):
        body = selection(dice, earlier, later)
    else:
        pairs = zip(t.members(earlier), t.members(later), strict=True)
        body = [statement for pair in pairs for statement in combination(dice, *pair)]
    return t.Kernel(dice.fresh_global("r"), (*parameters,), (*body,))
