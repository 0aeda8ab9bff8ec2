"""Streams: arrays that the runtime owns."""

from __future__ import annotations

import ctypes
import itertools
import math
import operator
import struct
import sys
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _bridge
from ._bridge import RANK, check
from ._convert import convert, dense, is_dense, one_element, shape_as_stream
from ._element import Element, element_of

Shape = SupportsIndex | Sequence[SupportsIndex]
Index = SupportsIndex | slice | EllipsisType
Key = Index | tuple[Index, ...]

_Extents = ctypes.c_longlong * RANK
_CORNERS = struct.Struct(f"{2 * RANK}q")
_locks = itertools.cycle(range(_bridge.LOCKS))


def _extents_of(shape: Any) -> tuple[int, ...]:
    extents = tuple(map(operator.index, shape if np.iterable(shape) else [shape]))
    if not 1 <= len(extents) <= RANK:
        raise ValueError(f"a stream has 1 to {RANK} dimensions, not {len(extents)}")
    if not all(0 <= extent < 1 << 63 for extent in extents):
        raise ValueError(f"a stream cannot have the shape {extents}")
    return extents


def _spell_out(key: Key, rank: int) -> list[Any]:
    """One index for each dimension."""
    indices: list[Any] = list(key) if isinstance(key, tuple) else [key]
    gap = next((i for i, index in enumerate(indices) if index is ...), len(indices))
    before, after = indices[:gap], indices[gap + 1 :]
    if len(before) + len(after) > rank:
        raise IndexError(f"too many indices for a stream of rank {rank}")
    return before + [slice(None)] * (rank - len(before) - len(after)) + after


def _bounds(index: Any, extent: int) -> tuple[int, int]:
    if isinstance(index, slice):
        low, high, step = index.indices(extent)
        if step != 1:
            raise IndexError("a slice of a stream cannot have a step")
        return low, max(low, high)
    if isinstance(index, bool) or not isinstance(index, int | np.integer):
        raise IndexError(f"a stream takes slices and integers, not {type(index).__name__}")
    if not -extent <= int(index) < extent:
        raise IndexError(f"index {index} is out of range for an extent of {extent}")
    return int(index) % extent, int(index) % extent + 1


class Stream:
    """A stream of zeros. `dtype` is a name of Brook's, such as "float4", or a NumPy type."""

    __slots__ = ("__weakref__", "_element", "_lock", "_place", "_rank")

    def __init__(self, shape: Shape, dtype: DTypeLike = "float") -> None:
        self._declare(_extents_of(shape), element_of(dtype))

    def _declare(
        self,
        shape: tuple[int, ...],
        element: Element,
        low: bytes | None = None,
        high: bytes | None = None,
    ) -> None:
        handle = ctypes.c_void_p()
        place = _bridge.place_of_memory(0, shape)
        check(
            _bridge.get().bridge_declare(ctypes.byref(handle), place, *element.brt_type, low, high)
        )
        self._adopt(handle, element, len(shape), next(_locks))

    def _adopt(self, handle: ctypes.c_void_p, element: Element, rank: int, lock: int) -> None:
        self._element, self._rank, self._lock = element, rank, lock
        self._place = _bridge.place_of_stream(handle.value or 0, lock)

    def __del__(self, _is_finalizing: Any = sys.is_finalizing) -> None:
        if hasattr(self, "_place") and not _is_finalizing():
            place, self._place = self._place, _bridge.place_of_stream(0, 0)
            check(_bridge.get().bridge_release(place))

    @classmethod
    def from_numpy(cls, array: ArrayLike, dtype: DTypeLike | None = None) -> Stream:
        """A copy of the array, by default of its own type. A vector type takes the last axis."""
        element = element_of(np.asarray(array).dtype if dtype is None else dtype)
        elements = convert(array, element, "Stream.from_numpy")
        stream = cls.__new__(cls)
        stream._declare(shape_as_stream(elements, element, "Stream.from_numpy"), element)
        stream._transfer(dense(elements), is_upload=True)
        return stream

    @classmethod
    def iterator(
        cls, shape: Shape, low: ArrayLike, high: ArrayLike, dtype: DTypeLike | None = None
    ) -> Stream:
        """A stream for an `iter` parameter, whose element i is `low + i * (high - low) / n`.

        By default it has one lane of floats for each dimension. The lanes are x first.
        """
        extents = _extents_of(shape)
        if dtype is None:
            dtype = f"float{len(extents)}" if len(extents) > 1 else "float"
        element = element_of(dtype)
        bounds = (one_element(bound, element, "Stream.iterator") for bound in (low, high))
        stream = cls.__new__(cls)
        stream._declare(extents, element, *bounds)
        return stream

    @property
    def shape(self) -> tuple[int, ...]:
        """The extents, slowest first and without a vector's lanes. A `vout` changes them."""
        extents = _Extents()
        check(_bridge.get().bridge_measure(self._place, extents))
        return tuple(extents[RANK - self._rank :])

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def pushed(self) -> int:
        """The number of elements before the padding of a `vout`."""
        count = ctypes.c_longlong()
        check(_bridge.get().bridge_count_pushed(self._place, ctypes.byref(count)))
        return count.value

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of one element. For a vector it is a subarray type."""
        return self._element.dtype

    def _transfer(self, array: NDArray[Any], is_upload: bool) -> None:
        count = array.nbytes // self.dtype.itemsize
        address = _bridge.address_of(array)
        check(_bridge.get().bridge_transfer(self._place, address, count, is_upload))

    def numpy(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """A copy of the elements, in a new array or in `out`."""
        base, shape = self._element.base, self.shape + self._element.lanes
        if out is None:
            out = np.empty(shape, base)
        elif not isinstance(out, np.ndarray) or out.dtype != base:
            raise TypeError(f"out must be an array of {base}")
        elif out.shape != shape or not out.flags.writeable:
            raise ValueError(f"out must be writable, and have the shape {shape}")
        if is_dense(out):
            self._transfer(out, is_upload=False)
        else:
            out[...] = self.numpy()
        return out

    def copy(self) -> Stream:
        """A new stream with the same elements."""
        result = Stream.__new__(Stream)
        result._declare(self.shape, self._element)
        result._assign(self)
        return result

    def fill(self, value: object) -> None:
        """Gives every element one value."""
        data = one_element(value, self._element, "Stream.fill")
        check(_bridge.get().bridge_fill(self._place, *self._element.brt_type, data))

    def _assign(self, value: object) -> None:
        element = self._element
        if isinstance(value, Stream):
            check(_bridge.get().bridge_copy(self._place, place_of(value, element, "assignment")))
            return
        array = convert(value, element, "assignment")
        if array.shape in ((), element.lanes):
            self.fill(array)
        else:
            whole = np.broadcast_to(array, self.shape + element.lanes)
            self._transfer(dense(whole), is_upload=True)

    def _view(self, key: Key) -> tuple[Stream, bool]:
        """The domain, and whether the key names one element."""
        indices = _spell_out(key, self._rank)
        bounds = list(map(_bounds, indices, self.shape))
        kept = list(itertools.dropwhile(lambda index: not isinstance(index, slice), indices))
        if not all(isinstance(index, slice) for index in kept):
            raise IndexError("an integer cannot follow a slice of a stream; write i:i + 1")
        low, high = zip(*reversed(bounds), *[(0, 1)] * (RANK - self._rank), strict=True)
        handle = ctypes.c_void_p()
        corners = _CORNERS.pack(*low, *high)
        check(_bridge.get().bridge_view(ctypes.byref(handle), self._place, corners))
        view = Stream.__new__(Stream)
        view._adopt(handle, self._element, len(kept) or 1, self._lock)
        return view, not kept

    def __getitem__(self, key: Key) -> Any:
        """A domain, which shares the elements; or, for an integer in each dimension, a value."""
        view, is_element = self._view(key)
        return view.numpy()[0] if is_element else view

    def __setitem__(self, key: Key, value: object) -> None:
        """Stores a value, an array that broadcasts, or a stream of the same type and shape."""
        self._view(key)[0]._assign(value)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a stream can become an array only by a copy")
        return np.asarray(self.numpy(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.numpy(), self._element.name or self.dtype
        return Stream.from_numpy, arguments, {"pushed": self.pushed}

    def __setstate__(self, state: dict[str, int]) -> None:
        check(_bridge.get().bridge_restore_pushed(self._place, state["pushed"]))

    def __repr__(self) -> str:
        return f"<brook.Stream {self.shape} of {self._element}>"


def place_of(stream: Stream, element: Element, subject: str) -> bytes:
    """The runtime would take any struct of the right size."""
    if stream._element is not element:
        raise TypeError(
            f"{subject}: a stream of {element} is wanted, not one of {stream._element}; "
            "Stream and Stream.from_numpy take the type as their second argument"
        )
    return stream._place
