"""Random programs: kernels, and the streams and calls that exercise them."""

import math
from collections.abc import Sequence

import kernels
import nests
import tree as t
from dice import Dice

LEAST_DEFERRED = 2**15  # elements, as in runtime/core/fusion.c
MOST_GATHERED = 2**20  # scalars in a stream that is fitted to its indices
LEAST_SPECIALISED = 2**16  # elements for which a device of few compute units gets its own kernel
EXTENTS = (1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 33, 64, 65, 100, 128, 130)


class Host:
    """Builds the host's steps. Most streams have the program's shape, or a view that has it."""

    def __init__(self, dice: Dice, shape: t.Shape) -> None:
        self.dice, self.shape = dice, shape
        self.types = [self.element_type() for _ in range(dice.between(1, 3))]
        self.streams: list[t.Stream] = []  # the latest to be written come last
        self.kernels: list[t.Kernel] = []
        self.steps: list[t.Step] = []
        self.styles = dice.pick((("SMALL", "QUARTERS"), ("SMALL", "QUARTERS", "RAMP", "WILD")))
        self.trips: Sequence[int] = range(8)
        self.oddity = 0.25  # how often an argument is a view, or is resized

    def struct(self) -> t.Struct:
        dice = self.dice
        length = dice.weighted({0: 8, 3: 1, 9: 2, 130: 1}) if math.prod(self.shape) < 4000 else 0
        array = (t.Vector(dice.scalar()),) * length
        others = dice.between(0, 1) if length else dice.between(2, 3)
        members = array + tuple(dice.vector() for _ in range(others))
        return t.Struct(dice.fresh_global("S"), members, length)

    def element_type(self) -> t.Type:
        dice = self.dice
        if dice.chance(0.1):
            return self.struct()
        return t.Vector(dice.pick(t.FIXED), dice.width()) if dice.chance(0.04) else dice.vector()

    def load(self, view: t.View) -> None:
        self.steps.append(t.Load(view, self.dice.pick(self.styles), self.dice.between(0, 9999)))

    def declare(self, type: t.Type, shape: t.Shape, is_loaded: bool) -> t.Stream:
        stream = t.Stream(self.dice.fresh("s"), type, shape)
        self.streams.insert(0, stream)
        if is_loaded:
            self.load(t.View(stream))
        return stream

    def box_within(self, outer: t.Shape, shape: t.Shape) -> t.Box:
        corner = (self.dice.between(0, o - n) for o, n in zip(outer, shape, strict=True))
        return tuple(corner), shape

    def some_box(self, outer: t.Shape) -> t.Box:
        dice = self.dice
        shape = tuple(dice.pick((n, max(n - 1, 1), dice.between(1, n))) for n in outer)
        return self.box_within(outer, shape)

    def view_of_shape(
        self, type: t.Type, shape: t.Shape, is_read: bool, taken: Sequence[t.Stream] = ()
    ) -> t.View:
        dice = self.dice
        holders = [
            stream
            for stream in self.streams
            if stream.type == type and stream not in taken and len(stream.shape) == len(shape)
            if all(have >= need for have, need in zip(stream.shape, shape, strict=True))
        ]
        if not dice.chance(2 * self.oddity):
            holders = [stream for stream in holders if stream.shape == shape]
        if holders and dice.chance(0.85 if is_read else 0.5):
            stream = holders[-1] if is_read and dice.chance(0.5) else dice.pick_late(holders)
        else:
            margins = (0, 1, 3) if dice.chance(self.oddity) else (0,)
            outer = tuple(extent + dice.pick(margins) for extent in shape)
            stream = self.declare(type, outer, dice.chance(0.95 if is_read else 0.5))
        return t.View(
            stream, None if stream.shape == shape else self.box_within(stream.shape, shape)
        )

    def resized(self, shape: t.Shape) -> t.Shape:
        dice = self.dice
        kept = shape[: dice.pick((len(shape), len(shape), dice.between(1, len(shape))))]
        sizes = tuple(dice.pick((n, 1, n // 2, n + 1, 2 * n, dice.between(0, n))) for n in kept)
        return tuple(max(extent, 1) for extent in sizes)

    def gathered(self, type: t.Type, rank: int, shape: t.Shape) -> t.View:
        dice = self.dice
        if rank < len(shape) or 0 in shape or dice.chance(0.5):
            sides = EXTENTS if rank < 3 else EXTENTS[:6]
            shape = tuple(dice.pick_late(sides) for _ in range(dice.pick_late(range(1, rank + 1))))
        return self.view_of_shape(type, shape, is_read=True)

    def reached(self, parameter: t.Variable, shape: t.Shape, trips: int) -> t.Shape:
        """About as large as the parameter's indices need."""
        dice = self.dice
        margins = (0,) if dice.chance(0.6) else (0, -1, -3, 1, 2)
        extents = []
        for reach in parameter.reaches:
            along = 1 if reach.axis is None else math.ceil(shape[reach.axis] * abs(reach.stride))
            further = trips if reach.trips == t.BOUNDED else reach.trips
            if reach.axis is not None and reach.level is not None and dice.chance(0.4):
                further = 1  # a grid without a halo
            extents.append(max(along + max(further - 1, 0) + dice.pick(margins), 1))
        while math.prod(extents) * len(parameter.type.leaves) > MOST_GATHERED:
            extents[extents.index(max(extents))] //= 2
        return tuple(extents)

    def row_starts(self, rows: int) -> t.View:
        """A stream that nothing else uses, since its values bound a loop."""
        view = t.View(t.Stream(self.dice.fresh("s"), t.INT, (rows + self.dice.chance(0.8),)))
        self.steps.append(t.Load(view, "OFFSETS", self.dice.between(0, 9999)))
        return view

    def constant(self, parameter: t.Variable, shape: t.Shape) -> t.Constant:
        dice, type = self.dice, parameter.type
        if parameter.reaches:
            return t.Constant(type, self.reached(parameter, shape, 0))
        if not kernels.is_bound(parameter):
            return t.Constant(type, tuple(map(dice.number, type.leaves)))
        if type == t.FLOAT and dice.chance(0.05):
            return t.Constant(type, (dice.pick((math.nan, -2.5, -0.0)),))
        fraction = dice.pick((0, 0, 0, 0.5, 0.25)) if type == t.FLOAT else 0
        return t.Constant(type, (dice.pick(self.trips) + fraction,))

    def fixed_argument(
        self, parameter: t.Variable, shape: t.Shape, trips: int = 0
    ) -> t.View | t.Constant:
        if parameter.role == "constant":
            return self.constant(parameter, shape)
        if parameter.name.startswith(nests.STARTS):
            return self.row_starts(shape[0])
        if parameter.reaches:
            extents = self.reached(parameter, shape, trips)
            return self.view_of_shape(parameter.type, extents, is_read=True)
        return self.gathered(parameter.type, parameter.size, shape)

    def call(self, kernel: t.Kernel, shape: t.Shape) -> None:
        """What the call reads is chosen first, and may be what it writes."""
        dice = self.dice
        roles = [parameter.role for parameter in kernel.parameters]
        bounds = {p: self.constant(p, shape) for p in kernel.parameters if kernels.is_bound(p)}
        trips = max((int(b.leaves[0]) for b in bounds.values() if b.leaves[0] > 0), default=0)
        arguments: dict[t.Variable, t.View | t.Constant] = {**bounds}
        for parameter in kernel.parameters:
            if parameter.role in ("constant", "gather") and parameter not in bounds:
                arguments[parameter] = self.fixed_argument(parameter, shape, trips)
            elif parameter.role == "input":
                is_resized = "output" in roles and dice.chance(self.oddity)
                own = self.resized(shape) if is_resized else shape
                arguments[parameter] = self.view_of_shape(parameter.type, own, is_read=True)
        written: list[t.Stream] = []
        checks: list[t.Step] = []
        for parameter in kernel.parameters:
            if parameter.role == "vout":  # its shape is unknown afterwards, so it is not reused
                arguments[parameter] = view = t.View(
                    t.Stream(dice.fresh("s"), parameter.type, (1,))
                )
                checks.append(t.Check(view))
            elif parameter.role in ("output", "scatter"):
                own = self.reached(parameter, shape, trips) if parameter.reaches else shape
                arguments[parameter] = view = self.view_of_shape(
                    parameter.type, own, False, written
                )
                written.append(view.stream)
        has_part = 0 not in shape and "vout" not in roles and dice.chance(self.oddity / 4)
        ordered = tuple(arguments[parameter] for parameter in kernel.parameters)
        self.steps += [t.Call(kernel.name, ordered, self.some_box(shape) if has_part else None)]
        self.steps += checks
        self.streams.sort(key=lambda stream: stream in written)

    def reduce(self, times: int) -> None:
        """Mostly of what was written last."""
        dice = self.dice
        streams = [s for s in self.streams if t.seen_as(s.type) == s.type and 0 not in s.shape]
        if not streams:
            return
        stream = streams[-1] if dice.chance(0.8) else dice.pick(streams)
        kernel = kernels.reduction(dice, stream.type)
        self.kernels.append(kernel)
        for _ in range(times):
            source = t.View(
                stream, self.some_box(stream.shape) if dice.chance(self.oddity) else None
            )
            shape = tuple(dice.pick((1, n, dice.pick(divisors(n)))) for n in source.shape)
            target = self.view_of_shape(stream.type, shape, False) if dice.chance(0.6) else None
            others = (self.fixed_argument(other, source.shape) for other in kernel.parameters[2:])
            self.steps.append(t.Call(kernel.name, (source, target, *others)))

    def interfere(self) -> None:
        """Reads, overwrites, releases or swaps a stream that a deferred call may need."""
        dice = self.dice
        stream = dice.pick_late(self.streams)
        is_partial = 0 not in stream.shape and dice.chance(0.4)
        view = t.View(stream, self.some_box(stream.shape) if is_partial else None)
        twins = [s for s in self.streams if (s.type, s.shape) == (stream.type, stream.shape)]
        match dice.weighted({"load": 3, "check": 3, "renew": 3, "finish": 1, "swap": 3}):
            case "load":
                self.load(view)
            case "check":
                self.steps.append(t.Check(view))
            case "renew":
                self.steps.append(t.Renew(t.View(stream)))
                self.streams.sort(key=lambda other: other != stream)
            case "finish":
                self.steps.append(t.Finish())
            case "swap":
                self.steps.append(t.Swap(t.View(stream), t.View(dice.pick(twins))))

    def program(self) -> t.Program:
        checks = [t.Check(t.View(stream)) for stream in self.dice.shuffled(self.streams)]
        structs = tuple(type for type in dict.fromkeys(self.types) if isinstance(type, t.Struct))
        return t.Program(self.dice.seed, structs, (*self.kernels,), (*self.steps, *checks))


def divisors(number: int) -> list[int]:
    return [divisor for divisor in range(1, number + 1) if number % divisor == 0]


def some_shape(dice: Dice, rank: int, least: int, most: int) -> t.Shape:
    while True:
        shape = [dice.pick(EXTENTS) for _ in range(rank)]
        if math.prod(shape) < least:
            stretched = dice.between(0, rank - 1)
            shape[stretched] *= -(-least // math.prod(shape))
        if math.prod(shape) <= most:
            return tuple(shape)


def some_rank(dice: Dice) -> int:
    return dice.weighted({1: 4, 2: 5, 3: 1, 4: 1})


def general_program(dice: Dice) -> Host:
    """One kernel, called at several shapes."""
    rank = some_rank(dice)
    host = Host(dice, some_shape(dice, rank, 64, 2000))
    if dice.chance(0.3):
        host.kernels.append(kernels.indexer(dice, host.types, rank))
    else:
        host.kernels += kernels.general(dice, host.types, rank)
    kernel = host.kernels[-1]
    host.call(kernel, host.shape)
    for _ in range(dice.between(1, 2)):
        shape = dice.pick((host.shape, some_shape(dice, rank, 1, 1000)))
        host.call(kernel, (0, *shape[1:]) if dice.chance(0.02) else shape)
    if dice.chance(0.15):
        host.reduce(3)
    return host


def blocked_program(dice: Dice) -> Host:
    """Wide and long enough to run in tiles, and now and then in several panels."""
    is_long = dice.chance(0.08)
    width = dice.pick((16, 17, 33) if is_long else (16, 17, 33, 64, 128, 130, 200, 300))
    height = dice.pick((7, 16, 17) if is_long or width > 130 else (2, 7, 16, 17, 19, 33, 50, 70))
    planes = dice.pick(((), (), (), (), (2,), (1, 2)))
    host = Host(dice, (width, height, *planes))
    host.trips = (130, 270, 520) if is_long else (0, 8, 11, 16, 17, 24, 27, 32, 33, 40)
    host.oddity = 0.1
    # Tiles have room for few words. Without a column's gather, only wide launches are tiled.
    host.types.insert(0, t.Vector(dice.scalar()))
    has_columns = width < 128 or dice.chance(0.65)
    host.kernels.append(kernels.blockable(dice, host.types, len(host.shape), has_columns))
    for _ in range(2):
        host.call(host.kernels[0], host.shape)
    return host


def chain_program(dice: Dice) -> Host:
    """Light calls on streams large enough to be deferred."""
    rank = some_rank(dice)
    host = Host(dice, some_shape(dice, rank, LEAST_DEFERRED, LEAST_DEFERRED + 4000))
    del host.types[2:]
    host.oddity = dice.pick((0, 0.05, 0.12))
    links = [kernels.link(dice, host.types, rank) for _ in range(dice.between(1, 2))]
    host.kernels += links
    reduction_at = dice.between(0, 7)
    for index in range(dice.between(3, 7)):
        host.call(dice.pick(links), host.shape)
        if dice.chance(0.1):
            host.steps.append(t.Repeat(dice.between(2, 10), (host.steps.pop(),)))
        if index == reduction_at:
            host.reduce(dice.between(1, 2))
        if dice.chance(0.3):
            host.interfere()
    return host


def nest_host(dice: Dice, shape: t.Shape) -> Host:
    """Its first type is the one that the nest mostly gathers, and its sums are mostly exact."""
    host = Host(dice, shape)
    pixel = t.Vector(dice.pick(("uchar", "uchar", "ushort", "short")), dice.between(1, 4))
    host.types.insert(0, dice.pick((t.FLOAT, t.FLOAT, dice.vector(), pixel, host.element_type())))
    host.types[1:] = [type for type in host.types[1:] if type != host.types[0]][
        : dice.between(0, 1)
    ]
    host.oddity = dice.pick((0, 0.1, 0.25))
    if dice.chance(0.8):
        host.styles = ("SMALL", "QUARTERS")
    return host


def call_at_two_shapes(host: Host, kernel: t.Kernel) -> Host:
    host.kernels.append(kernel)
    host.call(kernel, host.shape)
    host.call(kernel, some_shape(host.dice, len(host.shape), 1, 2000))
    return host


def grid_program(dice: Dice) -> Host:
    rank = dice.weighted({1: 2, 2: 8, 3: 2, 4: 1})
    least = LEAST_SPECIALISED if dice.chance(0.3) else 1000
    host = nest_host(dice, some_shape(dice, rank, least, least + 20000))
    return call_at_two_shapes(host, nests.grid(dice, host.types, rank))


def product_program(dice: Dice) -> Host:
    rank = dice.weighted({2: 4, 3: 3, 4: 2})
    least = LEAST_SPECIALISED if dice.chance(0.1) else 1000
    host = nest_host(dice, some_shape(dice, rank, least, least + 4000))
    kernel = nests.product(dice, host.types, rank)
    is_deep = sum(isinstance(node, t.Loop) for node in t.walk(kernel)) > 1
    host.trips = (2, 3, 5) if is_deep else (0, 8, 17, 32, 33, 70 if least > 1000 else 270)
    return call_at_two_shapes(host, kernel)


def search_program(dice: Dice) -> Host:
    host = nest_host(dice, some_shape(dice, 1, dice.pick((100, 1000)), 3000))
    host.trips = (0, 3, 8, 17, 40)
    return call_at_two_shapes(host, nests.search(dice, host.types))


def rows_program(dice: Dice) -> Host:
    rank = dice.weighted({1: 5, 2: 1})
    host = nest_host(dice, some_shape(dice, rank, dice.pick((1, 100, 1000, 1000)), 3000))
    host.trips = (0, 9, 33, 64, 100, 257, 300)
    return call_at_two_shapes(host, nests.rows(dice, host.types, rank))


def reduction_program(dice: Dice) -> Host:
    """Long reductions, often of structs, with and without a map before them."""
    rank = some_rank(dice)
    least = dice.pick((2000, LEAST_DEFERRED, LEAST_SPECIALISED))
    host = Host(dice, some_shape(dice, rank, least, least + 20000))
    host.types[1:] = []
    host.types.insert(0, host.struct() if dice.chance(0.5) else dice.vector())
    host.oddity = 0.1
    host.declare(host.types[0], host.shape, is_loaded=True)
    if dice.chance(0.6):
        host.kernels.append(kernels.link(dice, host.types, rank))
        host.call(host.kernels[0], host.shape)
    host.reduce(3)
    return host


def push_program(dice: Dice) -> Host:
    least = dice.pick((100, 5000, LEAST_SPECIALISED))
    host = Host(dice, some_shape(dice, some_rank(dice), least, least + 20000))
    host.styles = ("SMALL", "QUARTERS")
    return call_at_two_shapes(host, kernels.pusher(dice, host.types))


def layered_program(dice: Dice) -> Host:
    host = Host(dice, some_shape(dice, some_rank(dice), 30, 300))
    host.kernels += kernels.layered(dice, host.types)
    host.call(host.kernels[-1], host.shape)
    return host


KINDS = {
    "general": (general_program, 20),
    "blocked": (blocked_program, 4),
    "chain": (chain_program, 6),
    "grid": (grid_program, 10),
    "product": (product_program, 5),
    "search": (search_program, 1),
    "rows": (rows_program, 6),
    "reduction": (reduction_program, 4),
    "push": (push_program, 2),
    "layered": (layered_program, 1),
}


def generate(seed: int, kinds: Sequence[str] = (*KINDS,)) -> t.Program:
    dice = Dice(seed)
    make = dice.weighted(dict(KINDS[kind] for kind in kinds))
    return make(dice).program()
