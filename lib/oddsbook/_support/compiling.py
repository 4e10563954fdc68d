"""How a loop is compiled: without the interpreter's lock, and once for each version of its source."""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_path

from oddsbook._support.progress import note_compiling
from oddsbook._support.saving import replace_file

F = TypeVar("F", bound=Callable[..., Any])

_FOLDER = Path(os.path.expanduser(os.environ.get("ODDSBOOK_CACHE") or user_cache_path("oddsbook", False)))
_IMPORT = re.compile(rb"^from ([\w.]+) import ", re.MULTILINE)


@cache
def _stamp(kernel: Path) -> str:
    """Return a digest of a kernel's file, and of all that it imports from oddsbook or from beside it.

    It follows only imports of the form `from module import name`, at the top of a file.
    """
    files = [kernel]
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for file in files:
        source = file.read_bytes()
        digest.update(source)
        for name in map(bytes.decode, _IMPORT.findall(source)):
            path = Path(getattr(sys.modules.get(name), "__file__", None) or "")
            is_ours = name.startswith("oddsbook.") or path.parent == kernel.parent
            if is_ours and name != __name__ and path.is_file() and path not in files:
                files.append(path)
    return digest.hexdigest()[:12]


class _Cache:
    """One kernel's machine code, in Numba's format: a file for each signature, with a checksum.

    Numba's own cache misses a change to a helper or a constant in another file, fails on a damaged file, and
    on Windows hangs while it probes a folder that it cannot write. This one just compiles again.
    So it does after any error at all, because the names that it uses are private to Numba, and may go.
    """

    def __init__(self, function: Callable[..., Any], idle: object) -> None:
        self._idle = idle  # Numba's cache that keeps nothing.
        self._name = f"{function.__module__}.{function.__name__}"
        self._stamp = _stamp(Path(function.__code__.co_filename))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._idle, name)

    def _path(self, signature: object, codegen: Any) -> Path:
        key = ascii((self._stamp, sys.version, numba.__version__, codegen.magic_tuple(), signature))
        return _FOLDER / "compiled" / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.nbc"

    def load_overload(self, signature: object, context: Any) -> object:
        with suppress(Exception):
            context.refresh()
            stored = self._path(signature, context.codegen()).read_bytes()
            if hashlib.sha256(code := stored[32:]).digest() == stored[:32]:
                return numba.core.compiler.CompileResult._rebuild(context, *pickle.loads(code))  # noqa: S301
        note_compiling()
        return None

    def save_overload(self, signature: object, result: Any) -> None:
        with suppress(Exception):
            if not result.library.has_dynamic_globals:  # Addresses hold only in this process.
                code = numba.core.serialize.dumps(result._reduce())
                path = self._path(signature, result.codegen)
                path.parent.mkdir(parents=True, exist_ok=True)
                replace_file(path, hashlib.sha256(code).digest(), code)


def compiled(function: F) -> F:
    """Compile `function` on its first call, and keep the result in the user's cache folder if possible."""
    kernel: Any = numba.njit(nogil=True)(function)
    with suppress(AttributeError):
        kernel._cache = _Cache(function, kernel._cache)
    return kernel
