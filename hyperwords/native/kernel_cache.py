"""Compiled kernels on disk, for any number of processes and machines at once.

numba keeps an index of numbered files. Two nodes that compile together can take the same number, and one then runs the
other's machine code, made for other arguments or another processor. Here a file's name says what it holds.
"""

import hashlib
import pickle
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from hyperwords.progress import log


class KernelFiles(IndexDataCacheFile):
    """One kernel's files. A key stands for the types of its arguments, the processor, and its bytecode."""

    def save(self, key: Any, data: Any) -> None:
        try:
            self._save_data(self._name(key), (key, data))
        except OSError:  # Such as a home folder that is over its quota.
            warn_uncached(Path(self._cache_path).parent)

    def load(self, key: Any) -> Any:
        try:
            saved_key, data = self._load_data(self._name(key))
        except (OSError, EOFError, pickle.UnpicklingError):  # A power cut can leave a file empty.
            return None
        return data if saved_key == key else None

    def _name(self, key: Any) -> str:
        digest = hashlib.sha256(repr((self._version, key)).encode()).hexdigest()
        return f"{Path(self._index_name).stem}.{digest[:12]}.nbc"


class _KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import all that it could compile, scipy too, which is a third of a short command."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def share_safely(dispatcher: Any, folder: str) -> None:
    """Have a function that numba caches keep its code in `KernelFiles`, in a folder that is named after its source.

    Where that source is installed, and when, does not count. So a new environment compiles nothing again.
    """
    dispatcher._cache._cache_file._cache_path = folder
    dispatcher._cache.__class__, dispatcher._cache._cache_file.__class__ = _KernelCache, KernelFiles


@cache
def warn_uncached(folder: Path) -> None:
    log.warning("%s cannot be written, so every run compiles its kernels; set NUMBA_CACHE_DIR to one that can", folder)
