"""Models with n-grams that were stored before words borrowed from their relatives.

Borrowing takes seconds, and a query must not change a model's files. So it is done once, and kept in the user's cache.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import platformdirs
from zlib_ng import zlib_ng

from hyperwords import __version__
from hyperwords.errors import InputError
from hyperwords.factorization.relatives import borrow
from hyperwords.formats.arrays import map_array, save_array
from hyperwords.formats.disk import publish
from hyperwords.progress import log

FEWEST_WORDS = 2_000  # Fewer borrow in no time.
MOST_KEPT = 8


def cache_folder() -> Path:
    return platformdirs.user_cache_path("hyperwords") / "borrowed"


def borrow_once(words: Sequence[str], matrix: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
    if len(words) < FEWEST_WORDS:
        return borrow(words, matrix, counts)
    sums = [zlib_ng.crc32(np.ascontiguousarray(each).data) for each in (matrix, counts) if each is not None]
    digest = hashlib.sha256(ascii((__version__, matrix.shape, sums, words)).encode())
    path = cache_folder() / f"{digest.hexdigest()[:32]}.npy"
    with suppress(OSError, InputError):
        return map_array(path, 2)
    log.info("this model is from an earlier release, so its words now borrow from their relatives, which is done once")
    borrowed = borrow(words, matrix, counts)
    with suppress(OSError):  # A full or read-only cache costs only time.
        _keep(path, borrowed)
    return borrowed


def _keep(path: Path, borrowed: np.ndarray) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for older in sorted(path.parent.glob("*.npy"), key=lambda each: -each.stat().st_mtime)[MOST_KEPT - 1 :]:
        older.unlink()
    with TemporaryDirectory(dir=path.parent) as folder:
        save_array(draft := Path(folder, path.name), borrowed)
        publish(draft, path)
