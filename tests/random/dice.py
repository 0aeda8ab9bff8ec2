"""A program's random choices of types and numbers."""

import itertools
import math
import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

import tree as t

Item = TypeVar("Item")

BITS = {"int": 32, "uint": 32, "long": 64, "ulong": 64}
EXACT_FLOATS = 2**24
AWKWARD_REALS = (
    *(-0.0, 0.1, 0.74, 0.75, -0.26, 1e30, math.inf, -math.inf, math.nan),
    *(255.5, EXACT_FLOATS, -EXACT_FLOATS, 2.0**31, -(2.0**31), 2.0**32, 2.0**63),
)


class Dice:
    """Draws only on `random()`, whose sequence Python promises never to change."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed).random
        self.serials = itertools.count()

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self.serials)}"

    def fresh_global(self, prefix: str) -> str:
        return self.fresh(f"{prefix}{self.seed}_")

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: int, high: int) -> int:
        return low + int(self.random() * (high - low + 1))

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def pick_late(self, items: Sequence[Item]) -> Item:
        """Recent variables and streams make for long chains of dependence."""
        return items[int(math.sqrt(self.random()) * len(items))]

    def weighted(self, weights: Mapping[Item, int]) -> Item:
        return self.pick([item for item, weight in weights.items() for _ in range(weight)])

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self.random())

    def scalar(self) -> str:
        rare = dict.fromkeys((*t.NARROW, "long", "ulong"), 1)
        return self.weighted({"float": 8, "int": 5, "uint": 2, "double": 2, **rare})

    def width(self) -> int:
        return self.weighted({1: 12, 2: 3, 3: 1, 4: 1})

    def vector(self) -> t.Vector:
        return t.nameable(self.scalar(), self.width())

    def number(self, scalar: str) -> float:
        if scalar in t.FLOATS:
            if self.chance(0.15):
                return self.pick(AWKWARD_REALS)
            return self.pick((0, 1, -1, 2, 0.5, self.between(-9, 20), self.between(-20, 40) / 4))
        if scalar not in BITS:
            return self.between(0, 1 if scalar == "bool" else 127)
        value = self.pick((0, 1, -1, 2, self.between(-9, 40), self.between(0, 9)))
        bits = BITS[scalar]
        if self.chance(0.25):
            power = 1 << self.pick((bits - 1, self.between(0, bits - 1)))
            value = self.pick((power, power - 1, -power, self.between(0, power)))
        lowest = 0 if scalar.startswith("u") else -(1 << bits - 1)
        return (value - lowest) % (1 << bits) + lowest
