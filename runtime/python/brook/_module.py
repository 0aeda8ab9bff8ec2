"""Compiles sources into modules of kernels."""

import ctypes
import math
import numbers
import os
import re
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _toolchain
from ._element import described_element
from ._errors import CompileError, CompileWarning
from ._kernel import Kernel
from ._toolchain import Translation

PathName = str | os.PathLike[str]
Defines = Mapping[str, int | float | str]

_MACRO = re.compile(r"(?!\d)\w+(\([\w\s,.]*\))?")
_TEXT_FILE = "<string>.br"
_WHY_MISSING = (
    "A function is host code, and left out, unless it begins with 'kernel' or 'reduce'. "
    "A kernel that returns a value or has no stream to run over is only for other kernels."
)


class Module:
    """The kernels and reductions of one source, as attributes. `compile` and `load` make them."""

    __slots__ = ("__dict__", "__structs")

    def __init__(self, _translation: Translation) -> None:
        library = _toolchain.build(_translation.code, ["-lm"], "the C compiler has failed:")
        kernels = _translation.description["kernels"]
        addresses = (ctypes.c_void_p * len(kernels)).in_dll(library, "brt_manifest_kernels")
        for kernel, address in zip(kernels, addresses, strict=True):
            vars(self)[kernel["name"]] = Kernel(kernel, address)
        self.__structs = {struct["name"]: struct for struct in _translation.description["structs"]}

    def dtype(self, name: str) -> np.dtype[Any]:
        """The structured type of a struct that the kernels use, by its typedef name or its tag."""
        struct = self.__structs.get(name) or self.__structs.get(f"struct {name}")
        if not struct:
            raise KeyError(f"the kernels use no struct '{name}', but {list(self.__structs)}")
        return described_element(struct).dtype

    def __getattr__(self, name: str) -> Kernel:
        known = ", ".join(map(repr, vars(self)))
        raise AttributeError(f"there is no kernel '{name}' to call, only {known}. {_WHY_MISSING}")

    def __repr__(self) -> str:
        return f"<brook.Module of {', '.join(vars(self))}>"


_by_code: dict[tuple[str, bytes], Module] = {}
_by_source: dict[tuple[str, ...], Module] = {}


def _macro_text(name: str, value: object) -> str:
    if isinstance(value, str):
        if "\n" in value or "\r" in value:
            raise ValueError(f"the macro '{name}' must be one line")
        return value
    if isinstance(value, numbers.Integral | np.bool_):
        text = str(int(value))
    elif not isinstance(value, numbers.Real):
        raise TypeError(f"the macro '{name}' must be a number or text, not {type(value).__name__}")
    elif math.isfinite(value):
        text = repr(float(value))
    else:
        text = "NAN" if math.isnan(value) else "-INFINITY" if value < 0 else "INFINITY"
    return f"({text})" if text.startswith("-") else text


def _flags(defines: Defines | None, include_dirs: Iterable[PathName]) -> list[str]:
    if isinstance(include_dirs, str):
        raise TypeError("include_dirs must be a list of folders")
    flags = [f"-I{Path(folder).absolute()}" for folder in include_dirs]
    for name, value in sorted((defines or {}).items()):
        if not _MACRO.fullmatch(name):
            raise ValueError(f"{name!r} is no name for a macro")
        flags.append(f"-D{name}={_macro_text(name, value)}")
    return flags


def _module_of(translation: Translation, file: str) -> Module:
    if not translation.description["kernels"]:
        message = f"{file}: error: there is no kernel to call. {_WHY_MISSING}"
        raise CompileError(f"{message}\n{translation.warnings}".strip())
    if translation.warnings:
        warnings.warn(translation.warnings, CompileWarning, stacklevel=3)
    key = repr(translation.description), translation.code
    return _by_code.get(key) or _by_code.setdefault(key, Module(translation))


def compile(
    source: str, *, defines: Defines | None = None, include_dirs: Iterable[PathName] = ()
) -> Module:
    """Compiles Brook text, unless that has been done before.

    `defines` and `include_dirs` are brcc's -D and -I. Headers are sought in the current folder too.
    """
    if not isinstance(source, str):
        raise TypeError(f"the source must be text, not {type(source).__name__}; load takes a path")
    flags = _flags(defines, include_dirs)
    key = (source, *flags)
    if known := _by_source.get(key):
        return known
    # Only brcc can tell which files a source includes, and whether they have changed.
    may_include = "include" in source
    if may_include:
        flags.insert(0, f"-I{os.getcwd()}")
    with tempfile.TemporaryDirectory(prefix="brook-") as folder:
        Path(folder, _TEXT_FILE).write_text(source, "utf-8", "surrogateescape")
        module = _module_of(_toolchain.translate([*flags, _TEXT_FILE], folder), _TEXT_FILE)
    if not may_include:
        _by_source[key] = module
    return module


def load(
    path: PathName, *, defines: Defines | None = None, include_dirs: Iterable[PathName] = ()
) -> Module:
    """As `compile`, for a file as it is now. Its host code is left out."""
    file = os.fspath(path)
    open(file, "rb").close()  # for Python's usual exceptions
    argument = os.path.join(os.curdir, file) if file.startswith("-") else file
    return _module_of(_toolchain.translate([*_flags(defines, include_dirs), argument]), file)
