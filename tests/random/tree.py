"""A program as an immutable tree, and the language's typing rules."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

NARROW = ("bool", "char", "uchar", "short", "ushort")
INTEGERS = ("int", "uint", "long", "ulong")
FLOATS = ("float", "double")
FIXED = ("fixed", "shortfixed")

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
LOGICAL = ("!", "&&", "||", "any", "all")
TESTS = ("isnan", "isinf", "isfinite")
SHIFTS = ("<<", ">>")


@dataclass(frozen=True)
class Vector:
    """A number is a vector of one lane."""

    scalar: str
    width: int = 1

    @property
    def name(self) -> str:
        return self.scalar + (str(self.width) if self.width > 1 else "")

    @property
    def leaves(self) -> tuple[str, ...]:
        return (self.scalar,) * self.width


@dataclass(frozen=True)
class Struct:
    name: str
    members: tuple[Vector, ...]
    length: int = 0  # so many of the first members are alike, and are written as the array `a`

    @property
    def leaves(self) -> tuple[str, ...]:
        return tuple(leaf for member in self.members for leaf in member.leaves)


Type = Vector | Struct
INT, FLOAT = Vector("int"), Vector("float")


def seen_as(type: Type) -> Type:
    """What a kernel sees of an element."""
    is_fixed = isinstance(type, Vector) and type.scalar in FIXED
    return Vector("float", len(type.leaves)) if is_fixed else type


def nameable(scalar: str, width: int) -> Vector:
    """Only comparisons make vectors of bool."""
    return Vector("int" if scalar == "bool" and width > 1 else scalar, width)


def common_scalar(*scalars: str) -> str:
    ranks = INTEGERS + FLOATS
    return max((s if s in ranks else "int" for s in scalars), key=ranks.index)


def operand_type(op: str, *types: Vector) -> Vector:
    """The type in which an operator or a built-in function works."""
    width = max(type.width for type in types)
    if op in LOGICAL:
        return Vector("bool", width)
    deciding = types[:1] if op in SHIFTS else types[1:] if op == "?" else types
    return Vector(common_scalar(*(type.scalar for type in deciding)), width)


class Node:
    """Whatever `walk` and the shrinker look into."""


Role = Literal[
    "local", "table", "constant", "input", "output", "gather", "scatter", "vout", "reduce"
]


BOUNDED = -1  # as many trips as the kernel's bound
MEAN_ROW = 9  # of the compressed rows that the Style OFFSETS makes


@dataclass(frozen=True)
class Reach:
    """How far an index goes: along an axis of the launch, and with one loop of a nest."""

    axis: int | None = None
    stride: float = 1
    level: int | None = None
    trips: int = 0


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    role: Role = "local"
    size: int = 0  # an array's length, a gather's or a scatter's rank, a vout's limit
    reaches: tuple[Reach, ...] = ()  # x first. The host fits a stream or an extent to them


# Expressions have no effects. Their operands convert implicitly, as in the source.


@dataclass(frozen=True)
class Expr(Node):
    type: Type

    @property
    def vector(self) -> Vector:
        assert isinstance(self.type, Vector)
        return self.type


@dataclass(frozen=True)
class Number(Expr):
    value: float


@dataclass(frozen=True)
class Name(Expr):
    variable: Variable


@dataclass(frozen=True)
class Part(Expr):
    """A swizzle or a member."""

    whole: Expr
    name: str
    leaves: tuple[int, ...]


@dataclass(frozen=True)
class Lookup(Expr):
    """In a struct's array."""

    whole: Expr
    index: Expr


@dataclass(frozen=True)
class Element(Expr):
    """Of an array, a gather or a scatter: one vector as the index, or scalars, slowest first."""

    variable: Variable
    indices: tuple[Expr, ...]


@dataclass(frozen=True)
class Position(Expr):
    stream: Variable | None  # None for instance()


@dataclass(frozen=True)
class Operation(Expr):
    op: str
    operands: tuple[Expr, ...]


@dataclass(frozen=True)
class Cast(Expr):
    operand: Expr


@dataclass(frozen=True)
class Constructor(Expr):
    operands: tuple[Expr, ...]


@dataclass(frozen=True)
class SubCall(Expr):
    kernel: str
    arguments: tuple[Expr, ...]


def name(variable: Variable) -> Expr:
    return Name(seen_as(variable.type), variable)


def swizzle(whole: Expr, *lanes: int) -> Expr:
    letters = "".join("xyzw"[lane] for lane in lanes)
    return Part(Vector(whole.vector.scalar, len(lanes)), whole, letters, lanes)


def member(whole: Expr, index: int) -> Expr:
    assert isinstance(whole.type, Struct)
    types = whole.type.members
    first = sum(earlier.width for earlier in types[:index])
    leaves = tuple(range(first, first + types[index].width))
    label = f"a[{index}]" if index < whole.type.length else f"m{index}"
    return Part(types[index], whole, label, leaves)


def members(whole: Expr) -> list[Expr]:
    """A vector is its own only member."""
    if isinstance(whole.type, Vector):
        return [whole]
    return [member(whole, index) for index in range(len(whole.type.members))]


def cast(type: Type, operand: Expr) -> Expr:
    return operand if operand.type == type else Cast(type, operand)


def operate(op: str, *operands: Expr) -> Expr:
    type = operand_type(op, *(operand.vector for operand in operands))
    scalar = "bool" if op in COMPARISONS + TESTS else type.scalar
    return Operation(Vector(scalar, 1 if op in ("dot", "any", "all") else type.width), op, operands)


class Statement(Node):
    pass


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Declare(Statement):
    variable: Variable
    values: tuple[Expr, ...]  # none for zeros; one for each element of an array


@dataclass(frozen=True)
class Assign(Statement):
    place: Expr
    op: str  # "" for plain assignment
    value: Expr


@dataclass(frozen=True)
class If(Statement):
    condition: Expr
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class ShortCircuit(Statement):
    """`condition && (assignment)`, or with `||`."""

    condition: Expr
    op: str
    assignment: Assign


@dataclass(frozen=True)
class Loop(Statement):
    condition: Expr
    body: Block
    step: Assign | None = None
    tests_last: bool = False


@dataclass(frozen=True)
class Case(Node):
    label: int | None
    body: Block


@dataclass(frozen=True)
class Switch(Statement):
    value: Expr
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Jump(Statement):
    keyword: str
    value: Expr | None = None


@dataclass(frozen=True)
class Push(Statement):
    variable: Variable


@dataclass(frozen=True)
class Perform(Statement):
    """Calls a sub-kernel for its outputs."""

    kernel: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Kernel(Node):
    name: str
    parameters: tuple[Variable, ...]
    body: Block
    result: Type | None = None

    @property
    def is_reduction(self) -> bool:
        return any(parameter.role == "reduce" for parameter in self.parameters)


# The host's side. Shapes and corners run x first.

Shape = tuple[int, ...]
Box = tuple[Shape, Shape]  # a corner and extents


@dataclass(frozen=True)
class Stream:
    name: str
    type: Type
    shape: Shape


@dataclass(frozen=True)
class View(Node):
    stream: Stream
    box: Box | None = None

    @property
    def shape(self) -> Shape:
        return self.box[1] if self.box else self.stream.shape


@dataclass(frozen=True)
class Constant:
    type: Type
    leaves: tuple[float, ...]


class Step(Node):
    pass


@dataclass(frozen=True)
class Load(Step):
    view: View
    style: str  # a Style of streams.h
    seed: int


@dataclass(frozen=True)
class Check(Step):
    view: View


@dataclass(frozen=True)
class Call(Step):
    """A reduction without a target reduces into a host variable, which is checked."""

    kernel: str
    arguments: tuple[View | Constant | None, ...]
    part: Box | None = None  # domainOffset and domainSize


@dataclass(frozen=True)
class Swap(Step):
    first: View
    second: View


@dataclass(frozen=True)
class Renew(Step):
    """Releases a stream, and gives its handle a new one."""

    view: View


@dataclass(frozen=True)
class Finish(Step):
    pass


@dataclass(frozen=True)
class Repeat(Step):
    times: int
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Program(Node):
    seed: int
    structs: tuple[Struct, ...]
    kernels: tuple[Kernel, ...]
    steps: tuple[Step, ...]

    def kernel(self, name: str) -> Kernel:
        return next(kernel for kernel in self.kernels if kernel.name == name)

    def streams(self) -> list[Stream]:
        views = (node for node in walk(self.steps) if isinstance(node, View))
        return list(dict.fromkeys(view.stream for view in views))


def walk(item: object) -> Iterator[Node]:
    """Every node in a node or a tuple."""
    if isinstance(item, Node):
        yield item
        item = tuple(vars(item).values())
    if isinstance(item, tuple):
        for part in item:
            yield from walk(part)
