"""Compiled libraries on disk. Any fault of the cache only costs the time of a build.

An entry is a library and then a checksum. It appears whole, by a rename, so there are no locks.
"""

import contextlib
import hashlib
import os
import tempfile
from pathlib import Path

MOST_BYTES = 256 << 20
_SUFFIX = ".brookpy"
_CHECKSUM_BYTES = 32


def key_of(code: bytes, *circumstances: object) -> str:
    return hashlib.sha256(ascii(circumstances).encode() + code).hexdigest()


def _folder() -> Path:
    """It lies within the runtime's cache."""
    if chosen := os.environ.get("BRT_CACHE_DIR"):
        return Path(chosen, "python")
    for variable, rest in ("XDG_CACHE_HOME", "brook"), ("HOME", ".cache/brook"):
        if os.path.isabs(base := os.environ.get(variable, "")):
            return Path(base, rest, "python")
    return Path(os.devnull)


def _checksum(key: str, library: bytes) -> bytes:
    return hashlib.sha256(key.encode() + library).digest()


def fetch(key: str) -> bytes | None:
    path = _folder() / (key + _SUFFIX)
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_uid not in (0, os.geteuid()):  # it is machine code
                return None
            entry = file.read()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    library = entry[:-_CHECKSUM_BYTES]
    return library if entry[-_CHECKSUM_BYTES:] == _checksum(key, library) else None


def store(key: str, library: bytes) -> None:
    folder = _folder()
    with contextlib.suppress(OSError):
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(suffix=_SUFFIX, dir=folder, delete=False) as draft:
            draft.write(library + _checksum(key, library))
        os.replace(draft.name, folder / (key + _SUFFIX))
    with contextlib.suppress(OSError):
        _trim(folder)


def _trim(folder: Path) -> None:
    """Removes the entries that were used least recently; abandoned drafts go the same way."""
    entries = [(path.stat(), path) for path in folder.glob("*" + _SUFFIX)]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > MOST_BYTES:
            path.unlink(missing_ok=True)
