"""Packs arguments as bridge.c takes them.

A pack function adds the arrays that it uses to a list of loans, which keeps them alive for the
call. `settle` then copies back the outputs that needed a dense stand-in.
"""

import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from ._bridge import address_of, place_of_memory
from ._convert import Array, convert, dense, is_dense, one_element, refuse_mask, shape_as_stream
from ._element import Element, element_of
from ._stream import Stream, place_of

Loans = list[tuple[Array, Array | None]]  # what the runtime gets, and the output that it is for
Pack = Callable[[Any, Loans], bytes]

_STRUCT_CODES = {
    "b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q",
    "u8": "Q", "f4": "f", "f8": "d",
}  # fmt: skip


def pack_constant(element: Element, subject: str) -> Pack:
    padding = bytes(-element.dtype.itemsize % 8)

    def pack_any(value: Any, loans: Loans) -> bytes:
        if isinstance(value, Stream):
            raise TypeError(f"{subject}: one {element} is wanted, not a stream")
        return one_element(value, element, subject) + padding

    if element.name is None:
        return pack_any
    base, count = element.base, math.prod(element.lanes)
    pack = struct.Struct(f"={count}{_STRUCT_CODES[base.str[1:]]}{len(padding)}x").pack
    plain = {bool, base.type} if base.kind == "b" else {int, float, np.float64, base.type}

    # `pack` refuses all that these types could lose, and `pack_any` has the words for it.
    def pack_plain(value: Any, loans: Loans) -> bytes:
        try:
            if type(value) in plain:
                return pack(value)
            if element.lanes and type(value) is tuple and plain.issuperset(map(type, value)):
                return pack(*value)
        except (struct.error, OverflowError):
            pass
        return pack_any(value, loans)

    return pack_plain


def readable(value: Any, element: Element, subject: str) -> Array:
    if type(value) is np.ndarray and value.dtype == element.base:
        return dense(value)
    if value is None or isinstance(value, int | float | str):
        raise TypeError(f"{subject}: a stream or an array is wanted, not {type(value).__name__}")
    return dense(convert(value, element, subject))


def pack_input(element: Element, subject: str) -> Pack:
    def pack(value: Any, loans: Loans) -> bytes:
        if isinstance(value, Stream):
            return place_of(value, element, subject)
        array = readable(value, element, subject)
        loans.append((array, None))
        return place_of_memory(address_of(array), shape_as_stream(array, element, subject))

    return pack


def pack_table(element: Element, subject: str, sizes: tuple[int, ...]) -> Pack:
    """For a gather that gives every size, whose array the runtime copies at the call."""

    def pack(value: Any, loans: Loans) -> bytes:
        if isinstance(value, Stream):
            return place_of(value, element, subject)
        array = readable(value, element, subject)
        shape = shape_as_stream(array, element, subject)
        if shape not in (sizes, (math.prod(sizes),)):
            raise ValueError(f"{subject}: the shape must be {sizes}, not {shape}")
        loans.append((array, None))
        return place_of_memory(address_of(array), ())

    return pack


def pack_output(element: Element, subject: str, is_read: bool) -> Pack:
    base = element.base

    def pack(value: Any, loans: Loans) -> bytes:
        if isinstance(value, Stream):
            return place_of(value, element, subject)
        if not isinstance(value, np.ndarray):
            raise TypeError(
                f"{subject}: a stream or an array is wanted, not {type(value).__name__}"
            )
        refuse_mask(value, subject)
        array = value
        if value.dtype != base and element_of(value.dtype).base != base:
            raise TypeError(f"{subject}: an output must hold {base}, not {value.dtype}")
        if not value.flags.writeable:
            raise ValueError(f"{subject}: the array is read-only")
        if value.dtype != base or not is_dense(value):
            array = np.array(value, base, order="C") if is_read else np.empty(value.shape, base)
        for _, earlier in loans:
            if earlier is not None and np.shares_memory(value, earlier):
                raise ValueError(f"{subject}: the array overlaps another output")
        loans.append((array, value))
        return place_of_memory(address_of(array), shape_as_stream(array, element, subject))

    return pack


def pack_stream(element: Element, subject: str, wanted: str) -> Pack:
    """For a parameter that no array can fill."""

    def pack(value: Any, loans: Loans) -> bytes:
        if not isinstance(value, Stream):
            raise TypeError(f"{subject}: {wanted} is wanted, not {type(value).__name__}")
        return place_of(value, element, subject)

    return pack


def settle(loans: Loans) -> None:
    for array, output in loans:
        if output is not None and output is not array:
            output[...] = array
