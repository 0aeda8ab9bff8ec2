"""Holds the arrays of a call to NumPy's rule, where the runtime would stretch or thin them.

The two agree where an extent is 1 or the launch's own, so such an array is passed as it is.
"""

from typing import Any, NamedTuple

import numpy as np

from ._convert import shape_as_stream
from ._element import Element
from ._parameter import readable
from ._stream import Stream

Shape = tuple[int, ...]


class Positioned(NamedTuple):
    """A `<>` parameter, whose shape must suit the launch."""

    position: int
    role: str
    element: Element
    subject: str


def _trimmed(shape: Shape) -> Shape:
    """A leading extent of 1 changes nothing."""
    while shape[:1] == (1,):
        shape = shape[1:]
    return shape


def _broadcasts(shape: Shape, whole: Shape) -> bool:
    shape = _trimmed(shape)
    pairs = zip(reversed(shape), reversed(whole), strict=False)
    return len(shape) <= len(whole) and all(own in (1, other) for own, other in pairs)


def _joint_shape(inputs: list[Shape]) -> Shape:
    """What a first input that is an array grows to. A shape that does not fit has no say."""
    joint = inputs[0]
    for shape in inputs[1:]:
        try:
            joint = np.broadcast_shapes(joint, shape)
        except ValueError:
            continue
    return joint


def _check(parameter: Positioned, shape: Shape, launch: Shape) -> None:
    if parameter.role == "output":
        if _trimmed(shape) != _trimmed(launch):
            raise ValueError(f"{parameter.subject}: the shape must be {launch}, not {shape}")
    elif parameter.role == "reduce":
        if len(shape) < len(_trimmed(launch)) and not _broadcasts(shape, launch):
            raise ValueError(
                f"{parameter.subject}: the shape {shape} does not broadcast to {launch}; "
                "give it every axis, with 1 for those to reduce"
            )
    elif not _broadcasts(shape, launch):
        raise ValueError(
            f"{parameter.subject}: the shape {shape} does not broadcast to {launch}; "
            "only a Stream is stretched or thinned"
        )


def align(parameters: list[Positioned], arguments: list[Any]) -> None:
    """Checks the arrays' shapes, and leaves each input as an array that the runtime reads rightly.

    The parameters are the outputs, the inputs and a reduction's target, in that order, so the first
    shapes the launch. An argument that is of the wrong kind is left for its packer to refuse.
    """
    shapes: dict[int, Shape] = {}
    for position, role, element, subject in parameters:
        value = arguments[position]
        if role == "input" and not isinstance(value, Stream):
            value = arguments[position] = readable(value, element, subject)
        if isinstance(value, Stream):
            shapes[position] = value.shape
        elif isinstance(value, np.ndarray) and role != "iterator":
            shapes[position] = shape_as_stream(value, element, subject)
        elif role != "reduce":
            return

    first = parameters[0]
    launch = shapes[first.position]
    if first.role == "input" and not isinstance(arguments[first.position], Stream):
        launch = _joint_shape([shapes[p.position] for p in parameters if p.role != "reduce"])
    for parameter in parameters:
        shape, value = shapes.get(parameter.position, launch), arguments[parameter.position]
        if shape == launch or isinstance(value, Stream):
            continue
        _check(parameter, shape, launch)
        if parameter is first:
            arguments[first.position] = np.broadcast_to(value, launch + first.element.lanes)
