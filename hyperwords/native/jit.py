"""How kernels are compiled and cached.

A kernel runs without the GIL on a bounded piece of work, so that plain threads use all cores and Ctrl-C is prompt.
numba checks no bounds: the Python function that calls a kernel validates its ids and shapes.
"""

import gc
import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy.ma  # numba needs it at a kernel's first call, and threads that import it at once can fail.
import platformdirs
from numba.core import event

from hyperwords.native.compiling import OPTIONS, Helper, KernelCompiler
from hyperwords.native.kernel_cache import share_safely, warn_uncached
from hyperwords.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_NEVER_INLINED = {
    *(f"hyperwords.{name}" for name in ("settings", "options", "errors", "progress", "machine")),
    *(f"hyperwords.formats.{name}" for name in ("artefact", "arrays", "checkpoint", "disk")),
    *(f"hyperwords.native.{name}" for name in ("kernel_cache", "threads")),
}


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing. It counts no references, which threads would fight over."""
    folder = _cache_folder(function.__module__)
    # numba reads this when it wraps a function, and other users of numba in this process must not be moved.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder or ""
    try:
        compiled = numba.jit(nogil=True, cache=bool(folder), pipeline_class=KernelCompiler, **OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual
    if folder and not numba.config.DISABLE_JIT:
        share_safely(compiled, folder)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper into each kernel that calls it."""
    return function if numba.config.DISABLE_JIT else cast(Function, Helper(function))


@cache
def _cache_folder(module: str) -> str | None:
    """A folder named after all the source that a module's kernels can inline. numba itself watches only their file."""
    digest = hashlib.sha256(f"numpy {numpy.__version__}, bounds checks: {numba.config.BOUNDSCHECK}".encode())
    for name in sorted(_imported_by(module, set())):
        digest.update(_source(name))
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("hyperwords") / "kernels"
    folder = Path(base, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        warn_uncached(Path(base))
        return None
    return str(folder)


def _imported_by(module: str, found: set[str]) -> set[str]:
    found.add(module)
    for package, names in re.findall(r"^from (hyperwords[\w.]*) import (.*)", _source(module).decode(), re.MULTILINE):
        for name in {package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))} - found - _NEVER_INLINED:
            _imported_by(name, found)
    return found


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""


class _Compiling(event.Listener):
    """Explains the wait, once. numba raises this event only for what its cache lacks, and in one thread at a time.

    The compiler makes millions of objects, and searching them for cycles would take a tenth of its time.
    """

    said = False
    paused_for = None  # The kernel at whose end the collector starts again.

    def on_start(self, compiling: event.Event) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("hyperwords."):
            if not self.said:
                self.said = True
                log.info("compiling kernels for this processor; later runs take them from the cache")
            if gc.isenabled():
                self.paused_for = compiling.data["dispatcher"]
                gc.disable()

    def on_end(self, compiling: event.Event) -> None:
        if self.paused_for is compiling.data["dispatcher"]:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _Compiling())
