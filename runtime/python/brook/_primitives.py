"""Scans, sorts and waiting."""

from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _bridge
from ._bridge import check
from ._convert import one_element, shape_as_stream
from ._element import Element, element_of
from ._kernel import Kernel
from ._parameter import Loans, pack_input, pack_output, settle
from ._stream import Stream

Elements = Stream | NDArray[Any]


def finish() -> None:
    """Returns when every call so far has run."""
    check(_bridge.get().bridge_finish())


@overload
def scan(source: Stream, op: Kernel, out: None = None, *, first: object = None) -> Stream: ...
@overload
def scan(source: ArrayLike, op: Kernel, out: Stream, *, first: object = None) -> Stream: ...
@overload
def scan(
    source: ArrayLike, op: Kernel, out: NDArray[Any] | None = None, *, first: object = None
) -> NDArray[Any]: ...
def scan(
    source: ArrayLike, op: Kernel, out: Elements | None = None, *, first: object = None
) -> Elements:
    """The running results of the reduction `op` along each row, in `out` or a new stream or array.

    With `first` the scan is exclusive: a row starts with that value, and leaves out its last one.
    """
    if not isinstance(op, Kernel) or not op._reduced:
        raise TypeError(f"scan: op must be a reduction, not {op!r}")
    element, given = op._reduced, op._positioned[0].element
    loans: Loans = []
    source_place = pack_input(given, "scan, argument 'source'")(source, loans)
    if out is None and isinstance(source, Stream):
        out = Stream(source.shape, element.name or element.dtype)
    elif out is None:
        out = np.empty(shape_as_stream(loans[0][0], given, "scan"), element.dtype)
    out_place = pack_output(element, "scan, argument 'out'", is_read=False)(out, loans)
    start = None if first is None else one_element(first, element, "scan, argument 'first'")
    streams = (out_place, *element.brt_type, source_place, *given.brt_type)
    check(_bridge.get().bridge_scan(*streams, op._address, start))
    settle(loans)
    return out


def _element_to_sort(value: object, name: str, rank: int | None) -> Element:
    """With a rank, the further axes of an array belong to its elements, which are only moved."""
    if isinstance(value, Stream):
        return value._element
    if not isinstance(value, np.ndarray):
        raise TypeError(f"sort: {name} must be a stream or an array, not {type(value).__name__}")
    if rank is None or value.dtype.hasobject:
        return element_of(value.dtype)
    return Element(None, np.dtype((value.dtype, value.shape[rank:])))


def sort(keys: Elements, values: Elements | None = None) -> None:
    """Sorts the keys in place, stably and in ascending order, and moves each value with its key."""
    loans: Loans = []
    element = _element_to_sort(keys, "keys", None)
    key_place = pack_output(element, "sort, argument 'keys'", is_read=True)(keys, loans)
    value_place, value_type = None, (0, 0)
    if values is not None:
        moved = _element_to_sort(values, "values", len(keys.shape))
        value_place = pack_output(moved, "sort, argument 'values'", is_read=True)(values, loans)
        value_type = moved.brt_type
    check(_bridge.get().bridge_sort(key_place, *element.brt_type, value_place, *value_type))
    settle(loans)
