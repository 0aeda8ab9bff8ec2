"""Finds and runs brcc and the C compiler. brcc/driver/manifest.h describes what brcc answers."""

import ctypes
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _cache
from ._errors import CompileError, ToolchainError

PROTOCOL = 2
ADVICE = "Install the package from runtime/python of that toolchain's source."


@dataclass(frozen=True)
class Toolchain:
    """An installation of Brook."""

    brcc: str
    version: str
    headers: Path
    library: Path
    digest: str  # of the headers, which hold much of a kernel's code


@dataclass(frozen=True)
class Translation:
    """What brcc makes of a source."""

    description: dict[str, Any]
    code: bytes
    warnings: str


def _run(command: Sequence[str], folder: str | None = None) -> subprocess.CompletedProcess[bytes]:
    environment = {**os.environ, "CC": " ".join(_compiler())} if folder else None
    try:
        return subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise ToolchainError(f"cannot run '{command[0]}': {error.strerror}") from None


def _messages(result: subprocess.CompletedProcess[bytes]) -> str:
    return result.stderr.decode(errors="replace").rstrip()


def _compiler() -> list[str]:
    """The words of $CC, split as brcc splits them, to be run in any folder."""
    name, *flags = os.environ.get("CC", "").split() or ["cc"]
    if not shutil.which(name):
        raise ToolchainError(f"Brook needs a C compiler, and '{name}' is missing; set CC to one")
    return [os.path.abspath(name) if os.sep in name else name, *flags]


def _find_brcc() -> str:
    chosen = os.environ.get("BRCC")
    found = shutil.which(chosen or "brcc")
    if chosen and not found:
        raise ToolchainError(f"BRCC is '{chosen}', which is no program; it must name Brook's brcc")
    if not found and shutil.which("pkg-config"):
        answer = _run(["pkg-config", "--variable=brcc", "brook"]).stdout
        found = shutil.which(os.fsdecode(answer).strip())
    if not found:
        raise ToolchainError(
            "the Brook toolchain is missing: brcc is not in PATH, and pkg-config does not know "
            "brook. Install it (./configure && make && make install in Brook's source), or set "
            "BRCC to the path of brcc."
        )
    return os.path.abspath(found)


def _parse_toolchain(brcc: str, line: bytes) -> Toolchain:
    try:
        answer = json.loads(os.fsdecode(line))
        protocol, version = answer["protocol"], answer["version"]
    except (ValueError, KeyError, TypeError):
        raise ToolchainError(f"'{brcc}' is not Brook's brcc, or is too old for Python") from None
    if protocol != PROTOCOL:
        age = "newer" if protocol > PROTOCOL else "older"
        raise ToolchainError(f"Brook {version} at '{brcc}' is {age} than this package. {ADVICE}")
    headers = Path(answer["headers"])
    digest = hashlib.sha256()
    for header in sorted(headers.glob("brook/**/*.h")):
        digest.update(header.read_bytes())
    library = Path(answer["libraries"], "libbrook.so")
    return Toolchain(brcc, version, headers, library, digest.hexdigest())


@functools.cache
def find() -> Toolchain:
    """The one toolchain of this process."""
    brcc = _find_brcc()
    return _parse_toolchain(brcc, _run([brcc, "--manifest"]).stdout)


def _parse_description(line: bytes) -> Any:
    """gcc's preprocessor has spelled the letters past ASCII as universal character names."""
    text = line.decode(errors="replace")
    return json.loads(re.sub(r"\\u005cU([0-9a-f]{8})", lambda name: chr(int(name[1], 16)), text))


def translate(arguments: Sequence[str], folder: str | None = None) -> Translation:
    """Runs brcc, in a folder if one is given."""
    toolchain = find()
    result = _run([toolchain.brcc, "--manifest", *arguments], folder)
    if result.returncode != 0:
        raise CompileError(_messages(result) or f"brcc ended with status {result.returncode}")
    head, description, code = result.stdout.split(b"\n", 2)
    if _parse_toolchain(toolchain.brcc, head) != toolchain:
        raise ToolchainError("the Brook toolchain has changed while in use; start Python again")
    return Translation(_parse_description(description), code, _messages(result))


def open_library(path: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path))
    except OSError as error:
        raise ToolchainError(f"cannot load {error}") from None


def build(code: bytes, libraries: Sequence[str], on_failure: str) -> ctypes.CDLL:
    """Loads C as a shared library, which is compiled unless the cache has it."""
    toolchain, compiler = find(), _compiler()
    command = [*compiler, "-O2", "-shared", "-fPIC", f"-I{toolchain.headers}"]
    compiler_version = _run([*compiler, "--version"]).stdout
    key = _cache.key_of(code, command, libraries, toolchain, compiler_version, os.uname().machine)
    # A private copy is loaded, so nothing that happens to the cache can harm the process.
    with tempfile.TemporaryDirectory(prefix="brook-") as folder:
        source, library = Path(folder, "brook.c"), Path(folder, f"{key}.so")
        if kept := _cache.fetch(key):
            library.write_bytes(kept)
        else:
            source.write_bytes(code)
            result = _run([*command, "-o", str(library), str(source), *libraries])
            if result.returncode != 0:
                raise ToolchainError(f"{on_failure}\n{_messages(result)}")
            _cache.store(key, library.read_bytes())
        return open_library(library)
