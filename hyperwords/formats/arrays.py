"""Dense arrays on disk: `.npy` files, and scratch files for what does not fit in memory."""

import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import numpy as np
from numpy.typing import DTypeLike

from hyperwords.errors import InputError

_BLOCK_BYTES = 2**22


def save_array(path: Path, array: np.ndarray) -> None:
    header = {"descr": np.lib.format.dtype_to_descr(array.dtype), "fortran_order": False, "shape": array.shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for block in row_blocks(array):
            file.write(np.ascontiguousarray(block).data)


def row_blocks(array: np.ndarray) -> Iterator[np.ndarray]:
    """Views of a few megabytes each, so that a pass over an array needs no large copy and Ctrl-C need not wait."""
    rows = max(1, _BLOCK_BYTES // max(1, array[:1].nbytes))
    return (array[start : start + rows] for start in range(0, len(array), rows))


def map_array(path: Path, ndim: int) -> np.ndarray:
    """Map a `.npy` file of numbers, read-only. Nothing is ever unpickled."""
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TypeError, SyntaxError, TokenError, OverflowError):
        raise InputError(path, "this is not a whole .npy file of numbers; run the stage that wrote it again") from None
    if array.ndim != ndim or array.dtype.kind not in "fiu":
        raise InputError(
            path, f"expected numbers in {ndim} dimensions, not {array.dtype} {array.shape}; check the name"
        )
    return np.asarray(array)


class ArrayFile:
    """A flat array in a file, which threads may read and write at the same time. It closes when it is dropped."""

    def __init__(self, file: BinaryIO, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)
        self._file = file
        self._length = os.fstat(file.fileno()).st_size // self.dtype.itemsize
        self._lock = threading.Lock()
        weakref.finalize(self, file.close)

    @classmethod
    def scratch(cls, folder: Path | None, dtype: DTypeLike) -> "ArrayFile":
        """An empty file with no name, which the system removes however the process ends."""
        if folder is not None:
            folder.mkdir(parents=True, exist_ok=True)
        return cls(tempfile.TemporaryFile(dir=folder, buffering=0), dtype)

    def __len__(self) -> int:
        return self._length

    def append(self, values: np.ndarray) -> int:
        """Add values at the end, and return the index of the first."""
        with self._lock:
            start = self._length
            self._length += len(values)
        self.write(start, values)
        return start

    def write(self, start: int, values: np.ndarray) -> None:
        data, offset = np.ascontiguousarray(values, self.dtype).view(np.uint8), start * self.dtype.itemsize
        while len(data):
            written = os.pwrite(self._file.fileno(), data.data, offset)
            data, offset = data[written:], offset + written
        with self._lock:
            self._length = max(self._length, start + len(values))

    def map(self) -> np.ndarray:
        """All that has been written, for reading at random."""
        return np.asarray(np.memmap(self._file, self.dtype, "r", shape=len(self)))

    def read(self, start: int, stop: int) -> np.ndarray:
        values = np.empty(stop - start, self.dtype)
        space, offset = values.view(np.uint8), start * self.dtype.itemsize
        while len(space):
            got = os.preadv(self._file.fileno(), [space.data], offset)
            if not got:
                raise EOFError(f"asked for items up to {stop} of {len(self)}")
            space, offset = space[got:], offset + got
        return values
