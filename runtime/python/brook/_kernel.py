"""Kernels as callable objects."""

import contextlib
import sys
from typing import Any

import numpy as np

from . import _bridge, _parameter
from ._bridge import REQUEST, check, lasting_name
from ._broadcast import Positioned, align
from ._element import Element, described_element
from ._parameter import Loans, Pack
from ._stream import Stream

_SPELLINGS = {
    "constant": "{type} {name}",
    "input": "{type} {name}<>",
    "iterator": "iter {type} {name}<>",
    "output": "out {type} {name}<>",
    "gather": "{type} {name}[]",
    "scatter": "out {type} {name}[]",
    "vout": "vout[] {type} {name}<>",
    "reduce": "reduce {type} {name}<>",
}


def _subject(kernel: str, parameter: dict[str, Any]) -> str:
    return f"kernel '{kernel}', argument '{parameter['name']}'"


def _positioned(kernel: str, parameters: list[dict[str, Any]]) -> list[Positioned]:
    """In the order that `align` takes. One alone has no other to agree with."""
    found = [
        Positioned(index, p["role"], described_element(p["type"]), _subject(kernel, p))
        for roles in (("output",), ("input", "iterator"), ("reduce",))
        for index, p in enumerate(parameters)
        if p["role"] in roles
    ]
    return found if len(found) > 1 else []


def _packer(kernel: str, parameter: dict[str, Any], is_read: bool) -> Pack:
    element, role = described_element(parameter["type"]), parameter["role"]
    subject = _subject(kernel, parameter)
    if role == "constant":
        return _parameter.pack_constant(element, subject)
    if role == "iterator":
        return _parameter.pack_stream(element, subject, "a Stream.iterator")
    if role == "vout":
        return _parameter.pack_stream(element, subject, "a stream, to be resized,")
    if parameter["sizes"]:
        return _parameter.pack_table(element, subject, tuple(parameter["sizes"]))
    if role in ("input", "gather"):
        return _parameter.pack_input(element, subject)
    return _parameter.pack_output(element, subject, is_read)


def _spell(parameter: dict[str, Any]) -> str:
    kind = parameter["type"]
    name = kind if isinstance(kind, str) else kind["name"]
    return _SPELLINGS[parameter["role"]].format(type=name, name=parameter["name"])


class Kernel:
    """A kernel or a reduction of a `Module`, which alone makes them.

    It takes its arguments in order or by name. A reduction returns its value if its target is left
    out.
    """

    def __init__(self, _description: dict[str, Any], _address: int) -> None:
        bridge, parameters = _bridge.get(), _description["parameters"]
        self._name: str = _description["name"]
        self._address = _address
        self._signature = f"{self._name}({', '.join(map(_spell, parameters))})"
        self._names = [parameter["name"] for parameter in parameters]
        self._packers = [
            _packer(self._name, parameter, bridge.bridge_reads(_address, index))
            for index, parameter in enumerate(parameters)
        ]
        self._positioned = _positioned(self._name, parameters)
        self._positions = [parameter.position for parameter in self._positioned]
        self._call = bridge.bridge_call
        self._prints = bridge.bridge_prints(_address)
        self._reduced: Element | None = None
        for index, parameter in enumerate(parameters):
            if parameter["role"] == "reduce":
                self._reduced, self._target = described_element(parameter["type"]), index

    def _put_in_order(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        """An omitted target becomes None."""
        names = self._names
        omits = self._reduced and len(args) + len(kwargs) == len(names) - 1
        if omits:
            names = names[: self._target] + names[self._target + 1 :]
        rest = names[len(args) :]
        if len(args) > len(names) or kwargs.keys() != set(rest):
            given = ", ".join([f"{len(args)} in order", *map(repr, kwargs)])
            raise TypeError(f"the arguments ({given}) do not fit {self._signature}")
        arguments = [*args, *(kwargs[name] for name in rest)]
        if omits:
            arguments.insert(self._target, None)
        return arguments

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        arguments: Any = args
        if kwargs or len(args) != len(self._packers):
            arguments = self._put_in_order(args, kwargs)
        for position in self._positions:
            if not isinstance(arguments[position], Stream) and arguments[position] is not None:
                arguments = list(arguments)
                align(self._positioned, arguments)
                break
        try:
            caller = sys._getframe(1)
            file, line = lasting_name(caller.f_code.co_filename), caller.f_lineno or 0
        except ValueError:  # called straight from C
            file = line = 0
        request = REQUEST.pack(self._address, file, line)

        packers, result = self._packers, None
        if self._reduced and arguments[self._target] is None:
            result = np.empty(1, self._reduced.dtype)
            place = _bridge.place_of_memory(_bridge.address_of(result), ())
            packers = packers.copy()
            packers[self._target] = lambda value, loans: place
        loans: Loans = []
        for pack, argument in zip(packers, arguments):  # noqa: B905
            request += pack(argument, loans)
        if self._prints:
            with contextlib.suppress(AttributeError, OSError, ValueError):
                sys.stdout.flush()
        check(self._call(request))
        if loans:
            _parameter.settle(loans)
        return None if result is None else result[0]

    def __repr__(self) -> str:
        return f"<brook.Kernel {self._signature}>"
