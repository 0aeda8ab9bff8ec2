"""The types of elements, as Brook and as NumPy know them."""

import functools
import re
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

# In the order of brt_scalar, where 0 is a struct.
_SCALARS = {
    "bool": "?",
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "fixed": "u1",
    "shortfixed": "u2",
    "float": "f4",
    "double": "f8",
}
_NAME = re.compile(f"({'|'.join(_SCALARS)})([234]?)")


class Element:
    """A type. There is one object for each, so `is` compares them."""

    __slots__ = ("base", "brt_type", "dtype", "lanes", "name")

    def __init__(self, scalar: str | None, dtype: np.dtype[Any]) -> None:
        self.dtype = dtype
        self.base = dtype.base
        self.lanes = dtype.shape
        self.name = scalar and scalar + "".join(map(str, dtype.shape))  # None for a struct
        self.brt_type = (list(_SCALARS).index(scalar) + 1 if scalar else 0, dtype.itemsize)

    def __str__(self) -> str:
        return self.name or f"struct {{{', '.join(map(self._spell, self.base.names or ()))}}}"

    def _spell(self, field: str) -> str:
        dtype = self.base[field]
        return f"{element_of(dtype.base)} {field}" + "".join(f"[{n}]" for n in dtype.shape)


_known: dict[tuple[str | None, np.dtype[Any]], Element] = {}


def _intern(scalar: str | None, dtype: np.dtype[Any]) -> Element:
    return _known.setdefault((scalar, dtype), Element(scalar, dtype))


def _repeat(dtype: np.dtype[Any], shape: tuple[int, ...]) -> np.dtype[Any]:
    return np.dtype((dtype.base, shape + dtype.shape))


def _scalar_name(dtype: np.dtype[Any]) -> str:
    for name, code in _SCALARS.items():
        if dtype.newbyteorder("=") == code:
            return name
    raise TypeError(f"Brook has no type for {dtype}")


def _lay_out(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same fields, with the host's byte order and padding."""
    base = dtype.base
    if base.names:
        base = np.dtype([(name, _lay_out(base[name])) for name in base.names], align=True)
    else:
        base = np.dtype(_SCALARS[_scalar_name(base)])
    return _repeat(base, dtype.shape)


@functools.lru_cache(maxsize=256)
def _element_of(kind: str | np.dtype[Any]) -> Element:
    if isinstance(kind, str):
        match = _NAME.fullmatch(kind)
        if match and not (match[1] == "bool" and match[2]):
            lanes = (int(match[2]),) if match[2] else ()
            return _intern(match[1], _repeat(np.dtype(_SCALARS[match[1]]), lanes))
        try:
            kind = np.dtype(kind)
        except TypeError:
            raise TypeError(
                f"{kind!r} is no type of Brook's or NumPy's; for a struct, use Module.dtype"
            ) from None
    dtype = _lay_out(kind)
    if dtype.names:
        return _intern(None, dtype)
    if dtype.shape not in ((), (2,), (3,), (4,)) or dtype.base.names:
        raise TypeError(f"Brook has no type for {kind}; a vector has 2 to 4 numbers")
    return _intern(_scalar_name(dtype.base), dtype)


def element_of(kind: DTypeLike) -> Element:
    """Brook's names come before NumPy's, so "float" has 32 bits."""
    return _element_of(kind if isinstance(kind, str) else np.dtype(kind))


def _described_dtype(description: Any) -> np.dtype[Any]:
    if isinstance(description, str):
        return element_of(description).dtype
    if isinstance(description, list):
        return _repeat(_described_dtype(description[0]), (description[1],))
    fields = description["fields"]
    layout: Any = {
        "names": [field["name"] for field in fields],
        "formats": [_described_dtype(field["type"]) for field in fields],
        "offsets": [field["offset"] for field in fields],
        "itemsize": description["size"],
    }
    dtype: np.dtype[Any] = np.dtype(layout, align=True)
    return dtype


def described_element(description: Any) -> Element:
    """From brcc's description of a type."""
    if isinstance(description, str):
        return element_of(description)
    return _intern(None, _described_dtype(description))
