"""Kernels whose indices are affine in positions and loop counters: what the schedules work on.

A kernel is a nest of loops around gathers. Each dimension of a gather has a `Reach`, from which
this file writes the index and the host chooses the extent, so that most launches have an interior
and many leave the stream.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import tree as t
from dice import Dice
from expressions import Scope, integer
from kernels import (
    accumulation,
    bound,
    constants,
    finished,
    open_scope,
    parameters_of,
    provide_structs,
    write_outputs,
)
from statements import Counter, Statements, Writer, counter, declare, part_of, update

STARTS = "starts"  # the prefix of the gathers that hold where each row starts
EDGES = {"none": 10, "clamp": 2, "min": 1, "wrap": 3, "turn": 1, "mirror": 1, "guard": 4}
DIGITS = ((">>", 1), (">>", 5), ("&", 63), ("&", -32), ("^", 32), ("|", 64), ("%", 50), ("/", 24))


@dataclass(frozen=True)
class Level:
    """One loop of a nest. `offset` is what it adds to an index."""

    counter: Counter
    offset: t.Expr


def at_edge(edge: str, index: t.Expr, extent: t.Expr) -> t.Expr:
    """The ways in which programs keep an index inside."""
    zero, last = integer(0), t.operate("-", extent, integer(1))
    match edge:
        case "clamp":
            return t.operate("clamp", index, zero, last)
        case "min":
            return t.operate("min", t.operate("max", index, zero), last)
        case "wrap":
            return t.operate("%", t.operate("+", t.cast(t.INT, index), extent), extent)
        case "turn":
            return t.operate("?", t.operate("<", index, zero), t.operate("+", index, extent), index)
        case "mirror":
            return t.operate("abs", index)
    return index


def guarded(tests: Sequence[t.Expr], body: Statements) -> Statements:
    if not tests:
        return body
    condition = tests[0]
    for test in tests[1:]:
        condition = t.operate("&&", condition, test)
    return [t.If(condition, (*body,))]


class Nest:
    """Collects a kernel's parameters, loops and states. `types` are the program's."""

    def __init__(self, dice: Dice, types: Sequence[t.Type], rank: int) -> None:
        self.dice, self.types = dice, types
        self.bound = bound(dice)
        self.extents = [
            t.Variable(dice.fresh("e"), t.INT, "constant", reaches=(t.Reach(axis),))
            for axis in range(rank)
        ]
        self.outputs = parameters_of(dice, "output", types, dice.weighted({1: 7, 2: 1}))
        self.parameters = [self.bound, *constants(dice, types), *self.outputs]
        self.parameters += parameters_of(dice, "input", types, dice.chance(0.3))
        self.scope = open_scope(dice, self.parameters, has_position=True)
        position = self.scope.positions[-1 if dice.chance(0.75) else 0]
        self.axes = [t.swizzle(position, axis) for axis in range(rank)]
        self.is_plain = dice.chance(0.4)  # one sum of products, as the cost models favour
        self.edge = dice.weighted(EDGES)
        self.levels: list[Level] = []
        self.states: list[t.Expr] = []
        self.before = provide_structs(self.scope, self.parameters)

    def operand(self, reaches: Sequence[t.Reach], role: t.Role = "gather") -> t.Variable:
        dice = self.dice
        type = self.types[0] if dice.chance(0.7) else dice.pick(self.types)
        variable = t.Variable(dice.fresh(role[0]), type, role, len(reaches), (*reaches,))
        self.parameters.append(variable)
        self.before += provide_structs(self.scope, [variable])
        return variable

    def bin(self, index: t.Expr) -> t.Expr:
        bins = t.Variable(self.dice.fresh("s"), t.INT, "scatter", 1, (t.Reach(trips=12),))
        self.parameters.append(bins)
        return t.Element(t.INT, bins, (index,))

    def add_level(self, low: t.Expr, high: t.Expr, trips: int) -> t.Reach:
        """Gives the reach of an index that follows only this loop."""
        type = t.Vector(self.dice.weighted({"int": 16, "float": 3, "long": 1}))
        count = counter(self.scope, type, low, high, is_plain=True)
        self.levels.append(Level(count, count.value))
        return t.Reach(level=len(self.levels) - 1, trips=trips)

    def add_long_level(self) -> t.Reach:
        return self.add_level(integer(self.dice.chance(0.15)), t.name(self.bound), t.BOUNDED)

    def tabled_offset(self, place: t.Expr, length: int) -> t.Expr:
        table = t.Variable(self.dice.fresh("a"), t.INT, "table", length)
        offsets = tuple(integer(self.dice.between(-2, 2)) for _ in range(length))
        self.before.append(t.Declare(table, offsets))
        return t.Element(t.INT, table, (place,))

    def add_window(self) -> t.Reach:
        dice = self.dice
        side = dice.weighted({2: 1, 3: 4, 5: 2, 9: 1})
        low = dice.pick((0, -(side // 2)))
        reach = self.add_level(integer(low), integer(low + side), side)
        if dice.chance(0.2):  # offsets from a table, as a lattice has
            level = self.levels[-1]
            place = t.cast(t.INT, t.operate("-", level.offset, integer(low)))
            self.levels[-1] = replace(level, offset=self.tabled_offset(place, side + 1))
        return reach

    def index(self, reach: t.Reach, shift: int, tests: list[t.Expr]) -> t.Expr:
        terms = [] if reach.level is None else [self.levels[reach.level].offset]
        terms += [integer(shift)] if shift or not (terms or reach.axis is not None) else []
        if reach.axis is None:
            return terms[0] if len(terms) == 1 else t.operate("+", *terms)
        index, extent = self.axes[reach.axis], t.name(self.extents[reach.axis])
        if self.dice.chance(0.04):  # as in a mosaic of colours
            parity = t.operate("&", t.cast(t.INT, self.dice.pick(self.axes)), integer(1))
            terms.append(self.tabled_offset(parity, 2))
        if reach.stride == -1:
            index = t.operate("-", t.operate("-", extent, integer(1)), index)
        elif reach.stride == 0.5:
            index = t.operate("/", index, integer(2))
        elif reach.stride != 1:
            index = t.operate("*", index, integer(int(reach.stride)))
            extent = t.operate("*", extent, integer(int(reach.stride)))
        for term in terms:
            index = t.operate(self.dice.pick("+++-"), index, term)
        if self.dice.chance(0.08):
            op, number = self.dice.pick(DIGITS)
            index = t.operate(op, t.cast(t.INT, index), integer(number))
        if self.edge == "guard" and terms:
            tests += [t.operate(">=", index, integer(0)), t.operate("<", index, extent)]
        return at_edge(self.edge, index, extent) if terms else index

    def element(self, variable: t.Variable, spread: int, tests: list[t.Expr]) -> t.Expr:
        """At most `spread` away from where its reaches say. Adds the tests that must guard it."""
        shifts = [self.dice.between(-spread, spread) for _ in variable.reaches]
        indices = [self.index(r, s, tests) for r, s in zip(variable.reaches, shifts, strict=True)]
        return self.scope.indexed(variable, indices)

    def add_states(self) -> None:
        dice, scope = self.dice, self.scope
        gathered = t.seen_as(self.types[0])
        own = t.Vector(t.common_scalar(dice.pick(gathered.leaves)))
        if isinstance(gathered, t.Vector):
            own = t.Vector(own.scalar, gathered.width)
        for type in [own, dice.vector()][: 1 if self.is_plain else dice.between(1, 2)]:
            first = integer(0) if dice.chance(0.7) else scope.leaf(type)
            self.before.append(declare(scope, type, first))
            self.states.append(t.name(scope.values[-1]))

    def inner_scope(self) -> Scope:
        """Its terms seldom depend on the states, so most loops only accumulate."""
        inner = self.scope.inner()
        inner.counters += [level.counter.value for level in self.levels]
        inner.places.clear()
        inner.gathers = [p for p in self.parameters if p.role == "gather" and self.dice.chance(0.1)]
        if self.dice.chance(0.85):
            inner.values = [value for value in inner.values if t.name(value) not in self.states]
        return inner

    def accumulate(self, elements: Sequence[t.Expr], tests: Sequence[t.Expr]) -> Statements:
        inner = self.inner_scope()
        if len(elements) == 1 and self.dice.chance(0.7):
            elements = [*elements, integer(self.dice.pick((1, 2, -3, 29, 150)))]
        body: Statements = [declare(inner, element.type, element) for element in elements]
        shared = inner.values[-len(elements) :]
        if not self.is_plain:
            body += Writer(inner, 1, jumps=(), has_loops=False).statements(self.dice.chance(0.4))
        for state in self.states:
            if len(shared) > 1 and (self.is_plain or self.dice.chance(0.1)):
                factors = (inner.fitted(t.name(factor), state.vector.width) for factor in shared)
                body.append(t.Assign(state, "+", t.operate("*", *factors)))
            else:
                body.append(accumulation(inner, state, shared))
        return guarded(tests, body)

    def looped(self, body: Statements) -> Statements:
        for level in reversed(self.levels):
            body = level.counter.loop(self.scope.inner(), body)
        tests: list[t.Expr] = []
        if self.dice.chance(0.15):  # a border that is left out
            for axis, extent in zip(self.axes, map(t.name, self.extents), strict=True):
                inside = t.operate("<", axis, t.operate("-", extent, integer(1)))
                tests += [t.operate(">", axis, integer(0)), inside]
        return guarded(tests, body)

    def scattered(self, reaches: Sequence[t.Reach], value: t.Expr) -> Statements:
        tests: list[t.Expr] = []
        place = self.element(self.operand(reaches, "scatter"), self.dice.chance(0.4), tests)
        place = part_of(self.scope, place)
        value = self.scope.fitted(value, place.vector.width)
        is_update = self.dice.chance(0.2)
        store = update(self.scope, place, value) if is_update else t.Assign(place, "", value)
        return guarded(tests, [store])

    def results(self) -> Statements:
        dice, scope = self.dice, self.scope
        is_plain = dice.chance(0.75)
        body = [] if is_plain else write_outputs(scope, self.outputs)
        for output in map(t.name, self.outputs):
            places = t.members(output)
            alike = [p for p in self.parameters if p.role == "gather" and p.type == output.type]
            if isinstance(output.type, t.Struct) and alike and dice.chance(0.5):
                body.append(t.Assign(output, "", scope.gather(alike[0], 0)))
                places = [dice.pick(places)]
            for place in places:
                value = scope.fitted(dice.pick(self.states), place.vector.width)
                if value.vector.scalar in t.INTEGERS and dice.chance(0.3):
                    value = t.operate(">>", t.operate("+", value, integer(2)), integer(2))
                body.append(t.Assign(place, "", value) if is_plain else update(scope, place, value))
        return body

    def kernel(self, body: Statements) -> t.Kernel:
        body = self.before + body + self.results()
        used = {node.variable for node in t.walk((*body,)) if isinstance(node, t.Name)}
        extents = [extent for extent in self.extents if extent in used]
        return finished(self.dice, self.parameters + extents, body)


def rearranged(dice: Dice, rank: int) -> list[t.Reach]:
    """The launch's own axes, now and then transposed, strided, mirrored or halved."""
    axes = dice.shuffled(range(rank)) if dice.chance(0.25) else list(range(rank))
    strides = {1.0: 12, 2.0: 2, 3.0: 1, -1.0: 1, 0.5: 1}
    return [t.Reach(axis, dice.weighted(strides)) for axis in axes]


def under(windows: Sequence[t.Reach], reaches: Sequence[t.Reach]) -> list[t.Reach]:
    """The first dimensions follow a loop each, beside their axes."""
    moved = [
        replace(w, axis=r.axis, stride=r.stride) for w, r in zip(windows, reaches, strict=False)
    ]
    return [*moved, *reaches[len(moved) :]]


def grid(dice: Dice, types: Sequence[t.Type], rank: int) -> t.Kernel:
    """A stencil, a filter, a resampling or a transpose, which may scatter its result too."""
    nest = Nest(dice, types, rank)
    nest.add_states()
    own = rearranged(dice, rank)
    windows = [nest.add_window() for _ in range(min(rank, dice.weighted({0: 3, 1: 2, 2: 2})))]
    source = nest.operand(under(windows, own))
    weights = [nest.operand(windows)] if windows and dice.chance(0.4) else []
    body: Statements = []
    for tap in range(1 if windows else dice.between(1, 5)):
        tests: list[t.Expr] = []
        elements = [nest.element(source, min(tap, 2), tests)]
        elements += [nest.element(weight, 0, tests) for weight in weights]
        body += nest.accumulate(elements, tests)
    body = nest.looped(body)
    if dice.chance(0.3):
        body += nest.scattered(rearranged(dice, rank), nest.states[0])
    return nest.kernel(body)


def product(dice: Dice, types: Sequence[t.Type], rank: int) -> t.Kernel:
    """Each of two operands ignores an axis, as in a batch of products or a convolution layer."""
    nest = Nest(dice, types, rank)
    nest.add_states()
    depth = nest.add_long_level()
    windows = [nest.add_window() for _ in range(dice.weighted({0: 4, 1: 1, 2: 1}))]
    if windows and dice.chance(0.5):
        nest.edge = "guard"  # padding with zeros
    ignored = dice.shuffled(range(rank))
    sides = [[t.Reach(axis) for axis in range(rank) if axis != ignored[0]]]
    sides.append([t.Reach(axis) for axis in sorted(ignored[:1] + ignored[2 : dice.between(2, 4)])])
    tests: list[t.Expr] = []
    elements = []
    for reaches in under(windows, sides[0]), [*windows, *sides[1]][-3:]:
        reaches.insert(dice.between(0, len(reaches)), depth)
        elements.append(nest.element(nest.operand(reaches), dice.chance(0.25), tests))
    return nest.kernel(nest.looped(nest.accumulate(elements, tests)))


def search(dice: Dice, types: Sequence[t.Type]) -> t.Kernel:
    """Each position finds the nearest of the rows that all share, as in k-means."""
    nest = Nest(dice, types, 1)
    candidate, feature = nest.add_window(), nest.add_long_level()
    own, shared = nest.operand([feature, t.Reach(0)]), nest.operand([feature, candidate])
    best, distance = (
        t.Variable(dice.fresh("v"), t.Vector(dice.pick(("float", "float", "int"))))
        for _ in range(2)
    )
    found = t.Variable(dice.fresh("v"), t.INT)
    nest.before += [t.Declare(best, (integer(dice.pick((300, 99999))),)), t.Declare(found, ())]
    nest.states = [t.name(distance)]
    terms = nest.accumulate([nest.element(own, 0, []), nest.element(shared, 0, [])], [])
    outer, inner = (level.counter for level in nest.levels)
    is_nearer = t.operate(dice.pick(("<", "<=")), t.name(distance), t.name(best))
    keeps = t.Assign(t.name(best), "", t.name(distance)), t.Assign(t.name(found), "", outer.value)
    body = [t.Declare(distance, ()), *inner.loop(nest.scope.inner(), terms), t.If(is_nearer, keeps)]
    nest.states = [t.name(best), t.name(found)]
    return nest.kernel(outer.loop(nest.scope.inner(), body))


def along_row(nest: Nest, elements: Sequence[t.Expr], reaches: Sequence[t.Reach]) -> Statements:
    """What a trip does: it adds to a total, searches, stores, counts in a bin or raises a flag."""
    dice, trip = nest.dice, nest.levels[0].offset
    value = nest.scope.fitted(elements[0], 1)
    match dice.weighted({"total": 6, "search": 2, "store": 2, "count": 1, "flag": 1}):
        case "search":
            best = t.Variable(dice.fresh("v"), t.Vector(t.common_scalar(value.vector.scalar)))
            place = t.Variable(dice.fresh("v"), t.INT)
            nest.before += [t.Declare(best, (integer(3),)), t.Declare(place, (integer(-1),))]
            nest.states = [t.name(best), t.name(place)]
            keeps = t.Assign(t.name(best), "", value), t.Assign(t.name(place), "", trip)
            return [t.If(t.operate(dice.pick(("<", "<=", ">")), value, t.name(best)), keeps)]
        case "store":
            target = part_of(nest.scope, nest.element(nest.operand(reaches, "scatter"), 0, []))
            return [t.Assign(target, "", value)]
        case "count":
            return [t.Assign(nest.bin(t.cast(t.INT, value)), "+", integer(1))]
        case "flag":
            is_rare = t.operate("==", t.operate("*", trip, value), integer(dice.between(99, 999)))
            return [t.If(is_rare, (t.Assign(nest.bin(integer(0)), "", integer(1)),))]
    return nest.accumulate(elements, [])


def ragged_rows(nest: Nest) -> Statements:
    """Compressed rows, whose entries may name the elements of another gather."""
    dice, row = nest.dice, t.cast(t.INT, nest.axes[0])
    starts = t.Variable(dice.fresh(STARTS), t.INT, "gather", 1, (t.Reach(0, trips=1),))
    nest.parameters.append(starts)
    low, high = (t.Element(t.INT, starts, (t.operate("+", row, integer(i)),)) for i in (0, 1))
    entries = t.Variable(dice.fresh("k"), t.INT)
    step = t.Assign(t.name(entries), "+", integer(1))
    upwards = Counter(t.Declare(entries, (low,)), t.operate("<", step.place, high), step, "for")
    if dice.chance(0.7):
        nest.levels.append(Level(upwards, upwards.value))
    else:
        nest.add_level(low, high, 0)
    entry = nest.levels[0].offset
    values, places = (nest.operand([t.Reach(0, t.MEAN_ROW)]) for _ in range(2))
    elements = [nest.scope.indexed(values, [entry])]
    if dice.chance(0.7):
        place = t.cast(t.INT, nest.scope.fitted(nest.scope.indexed(places, [entry]), 1))
        elements.append(nest.scope.indexed(nest.operand([t.Reach(trips=12)]), [place]))
    return nest.looped(along_row(nest, elements, [t.Reach(level=0, trips=4000)]))


def recurrence(nest: Nest, reaches: Sequence[t.Reach], element: t.Expr) -> Statements:
    """Fills a local array along the row, and then scatters it."""
    dice, state = nest.dice, nest.scope.fitted(nest.states[0], 1)
    array = t.Variable(dice.fresh("a"), state.type, "local", dice.pick((9, 40, 300)))
    nest.before.append(t.Declare(array, ()))
    trip = t.cast(t.INT, nest.levels[0].offset)
    own, previous = (
        t.Element(array.type, array, (t.operate("-", trip, integer(back)),)) for back in (0, 1)
    )
    value = t.operate("-", nest.scope.fitted(element, 1), previous)
    body = nest.looped([t.Assign(own, "", value)])
    nest.levels.clear()
    nest.add_long_level()
    kept = t.Element(array.type, array, (t.cast(t.INT, nest.levels[0].offset),))
    return body + nest.looped([t.Assign(state, "-", kept), *nest.scattered(reaches, state)])


def rows(dice: Dice, types: Sequence[t.Type], rank: int) -> t.Kernel:
    """Each position walks a row or a column of its own."""
    nest = Nest(dice, types, rank)
    nest.add_states()
    if dice.chance(0.4):
        return nest.kernel(ragged_rows(nest))
    along = nest.add_long_level()
    reaches = [t.Reach(axis) for axis in range(rank)]
    reaches.insert(dice.pick((0, 0, rank)), along)
    elements = [nest.element(nest.operand(reaches), 0, [])]
    if dice.chance(0.35):
        return nest.kernel(recurrence(nest, reaches, elements[0]))
    elements += [nest.element(nest.operand([along]), 0, [])] if dice.chance(0.5) else []
    return nest.kernel(nest.looped(along_row(nest, elements, reaches)))
