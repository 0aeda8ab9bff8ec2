"""Loads the runtime and bridge.c, and packs what that takes."""

import ctypes
import functools
import os
import struct
import threading
from ctypes import c_bool, c_char_p, c_int, c_longlong, c_uint, c_void_p
from importlib import resources
from typing import Any

from . import _toolchain
from ._errors import RunError, ToolchainError

RANK = 4
LOCKS = 64
REQUEST = struct.Struct("PPq")

_PLACES = [struct.Struct(f"PPii{rank}q{8 * (RANK - rank)}x") for rank in range(RANK + 1)]
_TYPE = [c_int, c_uint]
_FUNCTIONS: dict[str, tuple[Any, list[Any]]] = {
    "reads": (c_bool, [c_void_p, c_int]),
    "prints": (c_bool, [c_void_p]),
    "call": (c_char_p, [c_char_p]),
    "scan": (c_char_p, [c_char_p, *_TYPE, c_char_p, *_TYPE, c_void_p, c_char_p]),
    "sort": (c_char_p, [c_char_p, *_TYPE, c_char_p, *_TYPE]),
    "declare": (c_char_p, [c_void_p, c_char_p, *_TYPE, c_char_p, c_char_p]),
    "view": (c_char_p, [c_void_p, c_char_p, c_char_p]),
    "release": (c_char_p, [c_char_p]),
    "measure": (c_char_p, [c_char_p, c_void_p]),
    "count_pushed": (c_char_p, [c_char_p, c_void_p]),
    "restore_pushed": (c_char_p, [c_char_p, c_longlong]),
    "transfer": (c_char_p, [c_char_p, c_void_p, c_longlong, c_bool]),
    "copy": (c_char_p, [c_char_p, c_char_p]),
    "fill": (c_char_p, [c_char_p, *_TYPE, c_char_p]),
    "finish": (c_char_p, []),
    "keep": (c_void_p, [c_char_p]),
}

_loaded: ctypes.CDLL | None = None
_loading = threading.Lock()  # a second copy would take the first one's errors


def _renew_lock() -> None:
    global _loading
    _loading = threading.Lock()


os.register_at_fork(after_in_child=_renew_lock)


def _load() -> ctypes.CDLL:
    toolchain = _toolchain.find()
    if not toolchain.library.exists():
        raise ToolchainError(
            f"'{toolchain.library}' is missing; Python needs a Brook toolchain that was "
            "configured without --disable-shared"
        )
    _toolchain.open_library(toolchain.library)
    library = _toolchain.build(
        resources.files(__package__).joinpath("bridge.c").read_bytes(),
        [str(toolchain.library), "-pthread", "-Werror=implicit-function-declaration"],
        f"this package does not build with Brook {toolchain.version}. {_toolchain.ADVICE}",
    )
    for name, (result, parameters) in _FUNCTIONS.items():
        function = getattr(library, f"bridge_{name}")
        function.restype, function.argtypes = result, parameters
    return library


def get() -> ctypes.CDLL:
    global _loaded
    if _loaded is None:
        with _loading:
            _loaded = _loaded or _load()
    return _loaded


def check(messages: bytes | None) -> None:
    if messages:
        raise RunError(messages.decode(errors="replace"))


@functools.cache
def lasting_name(file: str) -> int:
    """The address of a copy that outlives the interpreter."""
    return get().bridge_keep(file.encode(errors="backslashreplace")) or 0


def address_of(array: Any) -> int:
    try:  # much the quickest way, but only for a writable array with elements
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    except (TypeError, ValueError):
        return int(array.ctypes.data)


def place_of_stream(handle: int, lock: int) -> bytes:
    return _PLACES[0].pack(handle, 0, lock, 0)


def place_of_memory(address: int, shape: tuple[int, ...]) -> bytes:
    return _PLACES[len(shape)].pack(0, address, 0, len(shape), *shape)
