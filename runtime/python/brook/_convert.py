"""Converts values and arrays to a type of elements, or raises rather than lose anything.

The one exception: numbers, unlike arrays, are rounded to a floating type, as literals are in C.
Each `subject` says in messages what is being converted.
"""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._bridge import RANK
from ._element import Element

Array = NDArray[Any]
_NUMBERS = (numbers.Number, np.generic, list, tuple, range, Mapping)


def _to_integers(array: Array, target: np.dtype[Any], subject: str) -> Array:
    least, most = (0, 1) if target.kind == "b" else (np.iinfo(target).min, np.iinfo(target).max)
    for extreme in (int(array.min()), int(array.max())) if array.size else ():
        if not least <= extreme <= most:
            raise OverflowError(f"{subject}: {extreme} is out of range for {target}")
    return array.astype(target)


def _to_floats(array: Array, target: np.dtype[Any], rounds: bool, subject: str) -> Array:
    with np.errstate(all="ignore"):
        result = array.astype(target)
        if rounds and (np.isinf(result) & np.isfinite(array)).any():
            raise OverflowError(f"{subject}: a value is out of range for {target}")
        if not rounds and array.dtype.kind in "iu" and array.size:
            in_range = float(result.max()) <= np.iinfo(array.dtype).max
            if not in_range or (result.astype(array.dtype) != array).any():
                raise ValueError(f"{subject}: {target} cannot hold these integers exactly")
    return result


def _cast(array: Array, target: np.dtype[Any], rounds: bool, subject: str) -> Array:
    source = array.dtype
    if source == target:
        return array
    if target.names:
        return _to_structs(
            {name: array[name] for name in source.names or ()}, array.shape, target, rounds, subject
        )
    if source.kind in "biu" and target.kind != "f":
        return _to_integers(array, target, subject)
    narrows = source.kind == "f" and source.itemsize > target.itemsize
    if source.kind in "biuf" and target.kind == "f" and (rounds or not narrows):
        return _to_floats(array, target, rounds, subject)
    advice = f"; to convert it anyway, use .astype(numpy.{target})" if source.kind == "f" else ""
    raise TypeError(f"{subject}: {target} cannot hold {source} without loss{advice}")


def _to_structs(
    fields: Mapping[str, Any],
    shape: tuple[int, ...],
    target: np.dtype[Any],
    rounds: bool,
    subject: str,
) -> Array:
    names = target.names or ()
    if set(fields) != set(names):
        raise TypeError(f"{subject}: the fields must be {list(names)}, not {list(fields)}")
    result = np.zeros(shape, target)
    for name in names:
        part = f"{subject}, field '{name}'"
        field = _convert(fields[name], target[name].base, rounds, part)
        if field.ndim and field.shape != result[name].shape:
            raise ValueError(f"{part}: the shape must be {result[name].shape}, not {field.shape}")
        result[name] = field
    return result


def _from_objects(value: object, target: np.dtype[Any], subject: str) -> Array:
    """Python's numbers, where NumPy would take large integers for floats."""
    array = np.array(value, dtype=object)
    kind, wanted = (
        (numbers.Real, "a real number") if target.kind == "f" else (numbers.Integral, "an integer")
    )
    for item in array.flat:
        if not isinstance(item, (kind, np.bool_)):
            raise TypeError(f"{subject}: {wanted} is wanted, not {type(item).__name__}")
    if target.kind == "f":
        return _to_floats(array.astype(np.float64), target, True, subject)
    return _to_integers(array, target, subject)


def refuse_mask(value: object, subject: str) -> None:
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{subject}: a masked array would lose its mask; use .filled()")


def _convert(value: Any, target: np.dtype[Any], rounds: bool, subject: str) -> Array:
    refuse_mask(value, subject)
    if target.names and isinstance(value, tuple):
        if len(value) != len(target.names):
            raise TypeError(f"{subject}: {len(target.names)} fields are wanted, not {len(value)}")
        value = dict(zip(target.names, value, strict=True))
    if target.names and isinstance(value, Mapping):
        return _to_structs(value, (), target, rounds, subject)
    if target.names and isinstance(value, list):
        return np.array([_convert(item, target, rounds, subject) for item in value], target)
    array = np.asarray(value)
    is_typed = isinstance(value, np.generic) or not isinstance(value, _NUMBERS)
    is_doubtful = array.dtype.kind == "O" or (array.dtype.kind == "f" and target.kind != "f")
    if is_doubtful and not is_typed and not target.names:
        return _from_objects(value, target, subject)
    return _cast(array, target, rounds, subject)


def convert(value: object, element: Element, subject: str) -> Array:
    """An array of any shape, which is the value itself if that needs no change."""
    return _convert(value, element.base, isinstance(value, _NUMBERS), subject)


def one_element(value: object, element: Element, subject: str) -> bytes:
    """A number fills each lane of a vector."""
    array = _convert(value, element.base, True, subject)
    if array.ndim and array.shape != element.lanes:
        raise ValueError(f"{subject}: one {element} is wanted, not the shape {array.shape}")
    return np.full(element.lanes, array).tobytes() if element.lanes else array.tobytes()


def shape_as_stream(array: Array, element: Element, subject: str) -> tuple[int, ...]:
    """The array's shape without the lanes."""
    shape: tuple[int, ...] = array.shape
    if element.lanes:
        if shape[-len(element.lanes) :] != element.lanes:
            raise ValueError(
                f"{subject}: {element} needs a last axis of {element.lanes[-1]}, "
                f"but the shape is {shape}"
            )
        shape = shape[: -len(element.lanes)]
    if len(shape) > RANK:
        raise ValueError(f"{subject}: a stream has at most {RANK} dimensions, not {len(shape)}")
    return shape or (1,)


def is_dense(array: Array) -> bool:
    flags = array.flags
    return flags.c_contiguous and flags.aligned


def dense(array: Array) -> Array:
    return array if is_dense(array) else array.copy()
