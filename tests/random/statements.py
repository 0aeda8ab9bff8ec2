"""Random statements. Every loop counts toward a bound, so every kernel ends."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import tree as t
from dice import EXACT_FLOATS
from expressions import Scope, integer

Statements = list[t.Statement]


def declare(scope: Scope, type: t.Type, value: t.Expr | None) -> t.Declare:
    variable = t.Variable(scope.dice.fresh("v"), type)
    scope.values.append(variable)
    scope.places.append(variable)
    return t.Declare(variable, (value,) if value else ())


def part_of(scope: Scope, place: t.Expr) -> t.Expr:
    """The place, a member of it or a write mask."""
    dice = scope.dice
    if isinstance(place.type, t.Struct):
        place = scope.member(place)
    width = place.vector.width
    if width == 1 or dice.chance(0.6):
        return place
    return t.swizzle(place, *dice.shuffled(range(width))[: dice.between(1, width)])


def update(scope: Scope, place: t.Expr, value: t.Expr) -> t.Assign:
    """An assignment that loses little of either side."""
    is_floating = t.common_scalar(place.vector.scalar, value.vector.scalar) in t.FLOATS
    ops = ("+", "+", "-") if is_floating else ("+", "-", "^")
    return t.Assign(place, scope.dice.pick(ops), value)


@dataclass(frozen=True)
class Counter:
    declaration: t.Declare
    test: t.Expr
    step: t.Assign
    form: str
    may_index: bool = True  # an index in which a float passes 2^24 may be refused

    @property
    def value(self) -> t.Expr:
        return self.step.place

    def loop(self, scope: Scope, body: Statements) -> Statements:
        scope.values.append(self.declaration.variable)
        if self.form == "for":
            return [self.declaration, t.Loop(self.test, (*body,), self.step)]
        return [
            self.declaration,
            t.Loop(self.test, (self.step, *body), tests_last=self.form == "do"),
        ]


def counter(
    scope: Scope, type: t.Vector, low: t.Expr, high: t.Expr, is_plain: bool = False
) -> Counter:
    """Counts from one to the other, up or down. brcc can tell how often a plain one will."""
    dice = scope.dice
    variable = t.Variable(dice.fresh("k"), type)
    # An unsigned comparison, or a narrow counter, would let a falling count wrap.
    can_fall = {type.scalar, high.vector.scalar, low.vector.scalar} <= {"int", "long", *t.FLOATS}
    is_free = not is_plain or type.scalar not in t.FLOATS or isinstance(high, t.Number)
    falls = can_fall and is_free and dice.chance(0.3)
    first, bound = (high, low) if falls else (low, high)
    ops = ((">", "<"), (">=", "<=")) if falls else (("<", ">"), ("<=", ">="))
    op, mirrored = dice.pick((ops[0], *ops))
    value = t.name(variable)
    test = t.operate(op, value, bound) if dice.chance(0.8) else t.operate(mirrored, bound, value)
    stride = integer(dice.weighted({1: 8, 2: 2, 3: 1}) if is_free else 1)
    if type.scalar in t.FLOATS and not is_plain and dice.chance(0.1):
        stride = t.Number(type, dice.pick((0.5, 1.5)))
    step = t.Assign(value, "-" if falls else "+", stride)
    form = dice.weighted({"for": 8, "while": 1, "do": 0 if is_plain else 1})
    return Counter(t.Declare(variable, (first,)), test, step, form)


def random_counter(scope: Scope) -> Counter:
    dice = scope.dice
    type = t.Vector(dice.weighted({"float": 8, "int": 6, "uint": 1, "long": 1, "double": 1}))
    low: t.Expr = integer(dice.pick((0, 0, 1, 0 if type.scalar == "uint" else -3)))
    if type.scalar in t.FLOATS and dice.chance(0.3):
        low = t.Number(type, dice.pick((-0.0, 0.5, -2)))
    high: t.Expr = t.Number(dice.pick((t.INT, type)), dice.between(0, 6))
    match dice.weighted({"fixed": 2, "bound": 3, "divergent": 5, "window": 2, "far": 1}):
        case "bound" if scope.bounds:
            high = dice.pick(scope.bounds)
            if high.vector.scalar == "uint":
                low = integer(0)
        case "divergent":
            free = scope.value(dice.pick((t.INT, t.FLOAT)), 1)
            high = t.operate("clamp", free, integer(0), integer(dice.between(2, 9)))
        case "window" if scope.positions and type.scalar != "uint":
            centre = t.swizzle(dice.pick(scope.positions), dice.pick((0, 0, 1)))
            low, high = (t.operate(op, centre, integer(dice.between(0, 3))) for op in "-+")
        case "far" if type.scalar != "uint":
            middle = dice.pick((1, -1)) * (EXACT_FLOATS - dice.between(7, 9))
            low, high = t.Number(type, middle - 4), t.Number(type, middle + 4)
            far = counter(scope, type, low, high, is_plain=True)  # half a step would be lost
            return replace(far, may_index=False)
    return counter(scope, type, low, high)


@dataclass(frozen=True)
class Writer:
    """Makes the statements of one block."""

    scope: Scope
    depth: int
    targets: tuple[t.Variable, ...] = ()  # scatters and vouts
    result: t.Type | None = None
    jumps: tuple[str, ...] = ("return",)
    has_loops: bool = True

    def statements(self, count: int) -> Statements:
        nests = self.depth > 0
        makers: dict[Callable[[], Statements], int] = {
            self.declaration: 4,
            self.array: 1 if self.scope.values else 0,
            self.assignment: 8 if self.scope.places else 0,
            self.branch: 5 * nests,
            self.short_circuit: 1 if self.scope.places else 0,
            self.loop: 6 * (nests and self.has_loops),
            self.switch: 1 * nests,
            self.leaving: max(2 * len(self.jumps) - 1, 0),
            self.emission: 6 if self.targets else 0,
            self.performance: 4 if self.scope.functions else 0,
        }
        return [item for _ in range(count) for item in self.scope.dice.weighted(makers)()]

    def nested(self) -> "Writer":
        return replace(self, scope=self.scope.inner(), depth=self.depth - 1)

    def block(self, most: int = 2) -> t.Block:
        return (*self.statements(self.scope.dice.between(0, most - 1)), *self.assignment())

    def declaration(self) -> Statements:
        scope, dice = self.scope, self.scope.dice
        type: t.Type = t.nameable(scope.familiar_scalar(), dice.width())
        if scope.values and dice.chance(0.3):
            type = t.seen_as(dice.pick(scope.values).type)
        return [declare(scope, type, scope.near(type, 2) if dice.chance(0.9) else None)]

    def array(self) -> Statements:
        scope, dice = self.scope, self.scope.dice
        type = t.Vector(scope.familiar_scalar())
        array = t.Variable(dice.fresh("a"), type, dice.pick(("local", "table")), dice.between(2, 5))
        if array.role == "table":
            values = tuple(scope.number(type.scalar) for _ in range(array.size))
        else:
            values = tuple(scope.near(type, 0) for _ in range(array.size * dice.chance(0.8)))
        scope.arrays.append(array)
        return [t.Declare(array, values)]

    def assignment(self) -> Statements:
        scope, dice = self.scope, self.scope.dice
        if not scope.places:
            return self.declaration()
        place = t.name(dice.pick(scope.places))
        arrays = [array for array in scope.arrays if array.role == "local"]
        if arrays and dice.chance(0.5):
            place = scope.array_element(dice.pick(arrays), 0)
        if isinstance(place.type, t.Struct) and dice.chance(0.3):
            return [t.Assign(place, "", scope.struct(place.type))]
        place = part_of(scope, place)
        value = scope.near(place.type, dice.between(1, 2))
        if dice.chance(0.6):
            return [update(scope, place, value)]
        return [t.Assign(place, dice.pick(("", "", "", "*", "/")), value)]

    def condition(self) -> t.Expr:
        return self.scope.condition(self.scope.dice.weighted({1: 9, 2: 1}), 2)

    def branch(self) -> Statements:
        otherwise = self.nested().block() if self.scope.dice.chance(0.4) else ()
        return [t.If(self.condition(), self.nested().block(), otherwise)]

    def short_circuit(self) -> Statements:
        scope = self.scope
        place = scope.fitted(t.name(scope.dice.pick(scope.places)), 1)
        assignment = update(scope, place, scope.value(place.type, 1))
        return [t.ShortCircuit(scope.condition(1, 1), scope.dice.pick(("&&", "||")), assignment)]

    def loop(self) -> Statements:
        count = random_counter(self.scope)
        inner = replace(self.nested(), jumps=("return", "break", "continue"))
        inner.scope.values.append(count.declaration.variable)
        inner.scope.counters += [count.value] * count.may_index
        if self.scope.dice.chance(0.15):
            count = replace(count, test=t.operate("&&", count.test, inner.scope.condition(1, 1)))
        return count.loop(self.scope, [*inner.block(3)])

    def switch(self) -> Statements:
        dice = self.scope.dice
        cases = []
        for label in dice.shuffled((0, 1, 2, None))[: dice.between(2, 4)]:
            ending = (t.Jump("break"),) if dice.chance(0.7) else ()
            cases.append(t.Case(label, self.nested().block() + ending))
        return [t.Switch(t.operate("&", self.scope.value(t.INT, 1), integer(3)), (*cases,))]

    def leaving(self) -> Statements:
        keyword = self.scope.dice.pick_late(self.jumps)
        value = self.scope.near(self.result, 1) if self.result and keyword == "return" else None
        before = self.nested().assignment() if self.scope.dice.chance(0.3) else []
        return [t.If(self.condition(), (*before, t.Jump(keyword, value)))]

    def emission(self) -> Statements:
        scope = self.scope
        target = scope.dice.pick(self.targets)
        value = scope.near(t.seen_as(target.type), 1)
        if target.role == "vout":
            return [t.Assign(t.name(target), "", value), t.Push(target)]
        place = scope.gather(target, 0)
        if scope.dice.chance(0.7):
            return [t.Assign(place, "", value)]
        place = part_of(scope, place)
        return [update(scope, place, scope.near(place.type, 1))]

    def performance(self) -> Statements:
        """A sub-kernel without a result has an output, which comes last."""
        scope = self.scope
        function = scope.dice.pick(scope.functions)
        if function.result:
            return self.assignment()
        *inputs, output = function.parameters
        arguments = [scope.argument(parameter, 1) for parameter in inputs]
        target = declare(scope, output.type, scope.near(output.type, 0))
        return [target, t.Perform(function.name, (*arguments, t.name(target.variable)))]
