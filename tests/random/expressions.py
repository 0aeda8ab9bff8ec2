"""Random expressions over what a scope holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import tree as t
from dice import EXACT_FLOATS, Dice

# Operations by their number of operands. All are exact or correctly rounded.
ON_NUMBERS = {
    1: ("-", "abs", "sign"),
    2: ("+", "+", "+", "-", "-", "*", "*", "/", "min", "max"),
    3: ("clamp",),
}
ON_INTEGERS = {1: ("~",), 2: ("%", "&", "|", "^", "<<", ">>"), 3: ()}
ON_FLOATS = {
    1: ("floor", "ceil", "trunc", "rint", "round", "sqrt", "frac", "saturate"),
    2: ("fmod", "copysign", "step"),
    3: ("lerp", "mad"),
}


def integer(value: int) -> t.Expr:
    return t.Number(t.INT, value)


def is_constant(expr: t.Expr) -> bool:
    return not any(isinstance(node, t.Name | t.Position) for node in t.walk(expr))


@dataclass
class Scope:
    dice: Dice
    values: list[t.Variable] = field(default_factory=list)
    places: list[t.Variable] = field(default_factory=list)
    arrays: list[t.Variable] = field(default_factory=list)
    gathers: list[t.Variable] = field(default_factory=list)
    positions: list[t.Expr] = field(default_factory=list)  # indexof(...) and instance()
    counters: list[t.Expr] = field(default_factory=list)
    bounds: list[t.Expr] = field(default_factory=list)  # constants that stay small
    functions: list[t.Kernel] = field(default_factory=list)

    def inner(self) -> "Scope":
        lists = {key: list(item) for key, item in vars(self).items() if isinstance(item, list)}
        return Scope(self.dice, **lists)

    def value(self, type: t.Type, depth: int) -> t.Expr:
        """An expression of exactly this type."""
        return t.cast(type, self.near(type, depth))

    def near(self, type: t.Type, depth: int) -> t.Expr:
        """An expression that converts to the type, and mostly has it."""
        if isinstance(type, t.Struct):
            return self.struct(type)
        dice = self.dice
        if dice.chance(0.12):
            type = t.Vector(dice.scalar(), dice.pick((1, type.width)))
        if depth <= 0:
            return self.leaf(type)
        if type.scalar == "bool":
            return self.condition(type.width, depth)
        makers: dict[Callable[[t.Vector, int], t.Expr], int] = {
            self.arithmetic: 12,
            self.selection: 2,
            self.conversion: 2,
            self.rearranged: 3 if type.width > 1 else 1,
            self.element: 5 if self.gathers or self.arrays else 0,
            self.call: 3 if self.functions else 0,
        }
        return dice.weighted(makers)(type, depth - 1)

    def struct(self, type: t.Struct) -> t.Expr:
        """The scope must hold a variable of the type."""
        choices = [t.name(variable) for variable in self.values if variable.type == type]
        choices += [self.gather(gather, 0) for gather in self.gathers if gather.type == type]
        return self.dice.pick(choices)

    def number(self, scalar: str) -> t.Expr:
        return t.Number(t.Vector(scalar), self.dice.number(scalar))

    def member(self, whole: t.Expr) -> t.Expr:
        dice, type = self.dice, whole.type
        assert isinstance(type, t.Struct)
        lanes = [t.swizzle(position, 0) for position in self.positions[-1:]]
        if not (type.length and (self.counters or lanes) and dice.chance(0.5)):
            return t.member(whole, dice.between(0, len(type.members) - 1))
        index = t.cast(t.INT, dice.pick(self.counters or lanes))
        if dice.chance(0.5):
            index = t.operate("%", index, integer(type.length + dice.chance(0.3)))
        return t.Lookup(type.members[0], whole, index)

    def fitted(self, expr: t.Expr, width: int) -> t.Expr:
        """Has that many lanes, or one."""
        dice = self.dice
        if isinstance(expr.type, t.Struct):
            expr = self.member(expr)
        if expr.vector.width in (1, width) and dice.chance(0.9):
            return expr
        return t.swizzle(expr, *(dice.between(0, expr.vector.width - 1) for _ in range(width)))

    def leaf(self, type: t.Vector) -> t.Expr:
        dice = self.dice
        if dice.chance(0.2) or not self.values:
            return self.number(type.scalar)
        if self.positions and dice.chance(0.15):
            return t.cast(t.Vector(type.scalar), self.whole(self.atoms(dice.between(0, 1)), 2))
        matching = [variable for variable in self.values if type.scalar in variable.type.leaves]
        variable = dice.pick_late(matching if matching and dice.chance(0.7) else self.values)
        expr = self.fitted(t.name(variable), type.width)
        return (
            t.cast(t.nameable(type.scalar, expr.vector.width), expr) if dice.chance(0.5) else expr
        )

    def arithmetic(self, type: t.Vector, depth: int) -> t.Expr:
        dice = self.dice
        count = dice.weighted({1: 3, 2: 12, 3: 1})
        operands = [self.near(type, dice.between(depth // 2, depth)) for _ in range(count)]
        scalar = t.common_scalar(*(operand.vector.scalar for operand in operands))
        ops = ON_NUMBERS[count] + (ON_FLOATS if scalar in t.FLOATS else ON_INTEGERS)[count]
        return t.operate(dice.pick(ops), *operands)

    def condition(self, width: int, depth: int) -> t.Expr:
        dice = self.dice
        if depth > 1 and dice.chance(0.3):
            op = dice.pick(("&&", "||", "&&", "||", "!", "any", "all"))
            lanes = dice.between(2, 3) if op.isalpha() else width
            count = 2 if op in ("&&", "||") else 1
            return t.operate(op, *(self.condition(lanes, depth - 1) for _ in range(count)))
        left = self.near(t.Vector(self.familiar_scalar(), width), depth - 1)
        if is_constant(left) and self.values:
            left = self.fitted(t.name(dice.pick(self.values)), width)
        if dice.chance(0.1):
            return t.operate(dice.pick(t.TESTS), left) if left.vector.scalar in t.FLOATS else left
        return t.operate(dice.pick(t.COMPARISONS), left, self.near(left.vector, depth - 2))

    def familiar_scalar(self) -> str:
        leaves = [leaf for variable in self.values for leaf in t.seen_as(variable.type).leaves]
        return self.dice.pick(leaves) if leaves and self.dice.chance(0.8) else self.dice.scalar()

    def selection(self, type: t.Vector, depth: int) -> t.Expr:
        condition = self.condition(self.dice.pick((1, type.width)), depth)
        return t.operate("?", condition, self.near(type, depth), self.near(type, depth - 1))

    def conversion(self, type: t.Vector, depth: int) -> t.Expr:
        return t.cast(type, self.near(t.Vector(self.familiar_scalar(), type.width), depth))

    def rearranged(self, type: t.Vector, depth: int) -> t.Expr:
        dice = self.dice
        if type.width > 1 and dice.chance(0.7):
            first = dice.between(1, type.width - 1)
            widths = [first] + [1] * (type.width - first)
            parts = (self.value(t.Vector(type.scalar, width), depth) for width in widths)
            return t.Constructor(type, tuple(parts))
        other = t.Vector(type.scalar, dice.between(2, 3))
        if type.scalar in t.FLOATS and dice.chance(0.5):
            return t.operate("dot", self.value(other, depth), self.near(other, 0))
        return self.fitted(self.value(other, depth), type.width)

    def call(self, type: t.Vector, depth: int) -> t.Expr:
        function = self.dice.pick(self.functions)
        if not function.result:
            return self.leaf(type)
        arguments = tuple(self.argument(parameter, depth) for parameter in function.parameters)
        return self.fitted(t.SubCall(function.result, function.name, arguments), type.width)

    def argument(self, parameter: t.Variable, depth: int) -> t.Expr:
        """A sub-kernel's gathers are its caller's, by the same names."""
        return t.name(parameter) if parameter.role == "gather" else self.near(parameter.type, depth)

    def element(self, type: t.Vector, depth: int) -> t.Expr:
        variable = self.dice.pick(self.gathers + self.arrays)
        read = self.gather if variable.role == "gather" else self.array_element
        return self.fitted(read(variable, depth), type.width)

    def array_element(self, array: t.Variable, depth: int) -> t.Expr:
        index = self.value(t.INT, depth)
        if self.dice.chance(0.5) or is_constant(index):
            index = t.operate("&", index, integer(3 if array.size > 3 else 1))
        return t.Element(array.type, array, (index,))

    def gather(self, variable: t.Variable, depth: int) -> t.Expr:
        """Or a scatter's element."""
        dice, rank = self.dice, variable.size
        if self.positions and dice.chance(0.2):
            index = dice.pick(self.positions)
            if dice.chance(0.7):
                offsets = tuple(integer(dice.between(-2, 2)) for _ in range(4))
                index = t.operate("+", index, t.Constructor(index.type, offsets))
            return t.Element(t.seen_as(variable.type), variable, (index,))
        return self.indexed(variable, [self.index(dimension, depth) for dimension in range(rank)])

    def indexed(self, variable: t.Variable, indices: Sequence[t.Expr]) -> t.Expr:
        """The indices run x first."""
        if len(indices) > 1 and self.dice.chance(0.3):
            indices = [
                t.Constructor(t.nameable(indices[0].vector.scalar, len(indices)), (*indices,))
            ]
        return t.Element(t.seen_as(variable.type), variable, tuple(reversed(indices)))

    def index(self, dimension: int, depth: int) -> t.Expr:
        dice = self.dice
        if dice.chance(0.25):
            return self.near(t.Vector(dice.pick(("int", "float", dice.scalar()))), depth)
        if dimension == 0 and self.positions and dice.chance(0.15):  # rows laid end to end
            row = t.operate(
                "*", self.whole(self.atoms(1), 1), dice.pick([integer(5), *self.bounds])
            )
            return t.operate("+", row, self.whole(self.atoms(0), 1))
        return self.whole(self.atoms(dimension if dice.chance(0.85) else dice.between(0, 3)), 2)

    def atoms(self, dimension: int) -> list[t.Expr]:
        lanes = [t.swizzle(self.dice.pick(self.positions), dimension)] if self.positions else []
        return [*self.bounds, *lanes, *lanes, *self.counters] or [integer(1)]

    def whole(self, atoms: Sequence[t.Expr], depth: int) -> t.Expr:
        """Arithmetic as in an index. It comes close to what brcc may do in integers."""
        dice = self.dice
        if depth == 0 or dice.chance(0.25):
            return dice.pick_late(atoms)
        left = self.whole(atoms, depth - 1)
        type = t.Vector(t.common_scalar(left.vector.scalar))
        match dice.weighted({"offset": 8, "atom": 5, "scale": 3, "unary": 2, "cast": 2, "far": 1}):
            case "offset":
                op = dice.pick(("+", "+", "-", "-", "min", "max"))
                return t.operate(op, left, self.offset(type))
            case "atom":
                return t.operate(dice.pick(("+", "+", "-", "*", "min")), left, dice.pick(atoms))
            case "scale":
                factor = dice.pick((2, 3, -1, 0.5 if type.scalar in t.FLOATS else 4))
                return t.operate(dice.pick(("*", "*", "/")), left, scaled_by(factor))
            case "unary":
                return t.operate(dice.pick(("-", "floor" if type == t.FLOAT else "abs")), left)
            case "cast":
                return t.cast(t.Vector(dice.pick(("int", "float", "float", "uint", "long"))), left)
        # Out to where floats lose their fractions, and back. Where they skip, an index is an error.
        far = dice.pick((1, -1)) * (EXACT_FLOATS // dice.pick((2, 4)) - dice.between(0, 9))
        beyond = t.operate("+", left, t.Number(dice.pick((t.INT, t.FLOAT)), far))
        return t.operate("-", beyond, t.Number(t.FLOAT, far))

    def offset(self, type: t.Vector) -> t.Expr:
        dice = self.dice
        if type.scalar in t.FLOATS and dice.chance(0.2):
            return t.Number(type, dice.pick((0.25, 0.5, 0.75, 0.74, -0.0)))
        return t.Number(dice.pick((t.INT, type)), dice.pick((0, 1, 1, 2, 3, dice.between(4, 20))))


def scaled_by(factor: float) -> t.Expr:
    return t.Number(t.INT if isinstance(factor, int) else t.FLOAT, factor)
