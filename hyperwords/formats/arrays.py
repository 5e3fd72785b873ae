"""Dense arrays on disk: `.npy` files, and scratch files for what does not fit in memory."""

import io
import os
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, cast

import numpy as np
from numpy.typing import DTypeLike

from hyperwords.errors import InputError
from hyperwords.formats.disk import blaming, start_syncing

_BLOCK_BYTES = 2**22
_MOST_BYTES_AT_ONCE = 2**30  # macOS refuses to read or write 2 GiB.


def save_array(path: Path, array: np.ndarray) -> None:
    header = {"descr": np.lib.format.dtype_to_descr(array.dtype), "fortran_order": False, "shape": array.shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for block in row_blocks(array):
            size = file.write(np.ascontiguousarray(block).data)
            start_syncing(file.fileno(), file.tell() - size, size)


def row_blocks(array: np.ndarray) -> Iterator[np.ndarray]:
    """Views of a few megabytes each, so that a pass over an array needs no large copy and Ctrl-C need not wait."""
    rows = max(1, _BLOCK_BYTES // max(1, array[:1].nbytes))
    return (array[start : start + rows] for start in range(0, len(array), rows))


def row_lengths(rows: Any) -> np.ndarray:
    """The length of each row of an array or of a CSR matrix, in 64 bits, where the square of any float32 fits."""
    if not isinstance(rows, np.ndarray):
        squares = type(rows)((np.square(rows.data, dtype=np.float64), rows.indices, rows.indptr), rows.shape)
        return np.sqrt(squares @ np.ones(rows.shape[1]))
    return np.sqrt(np.einsum("...i,...i->...", rows, rows, dtype=np.float64))


def unit_rows(rows: Any) -> Any:
    """A copy in float32 of a vector, an array or a CSR matrix, whose rows have length 1. Zeros stay zeros."""
    lengths = row_lengths(rows)
    lengths = np.where(lengths > 0, lengths, 1)
    if isinstance(rows, np.ndarray):
        return np.divide(rows, lengths[..., None], out=np.empty(rows.shape, np.float32))
    values = np.divide(rows.data, lengths.repeat(np.diff(rows.indptr)), out=np.empty(len(rows.data), np.float32))
    return type(rows)((values, rows.indices.copy(), rows.indptr.copy()), rows.shape)


def map_array(path: Path, ndim: int) -> np.ndarray:
    """Map a `.npy` file of numbers. A change to the array leaves the file as it was. Nothing is ever unpickled."""
    try:
        if sys.platform == "win32":  # It could not replace the file for as long as a notebook kept it mapped.
            with path.open("rb") as file:
                array = np.lib.format.read_array(file, allow_pickle=False)
        else:
            array = np.lib.format.open_memmap(path, mode="c")
    except (ValueError, TypeError, SyntaxError, TokenError, OverflowError):
        raise InputError(path, "this is not a whole .npy file of numbers; run the stage that wrote it again") from None
    if array.ndim != ndim or array.dtype.kind not in "fiu":
        raise InputError(
            path, f"expected numbers in {ndim} dimensions, not {array.dtype} {array.shape}; check the name"
        )
    return np.asarray(array)


class ArrayFile:
    """A flat array in a file, which threads may read and write at the same time. It closes when it is dropped."""

    def __init__(self, file: BinaryIO, dtype: DTypeLike, folder: Path | None = None) -> None:
        self.dtype = np.dtype(dtype)
        self._file, self._folder = file, folder  # The folder is for naming a full disk, where the file has no name.
        self._length = os.fstat(file.fileno()).st_size // self.dtype.itemsize
        self._lock = threading.Lock()
        weakref.finalize(self, file.close)

    @classmethod
    def scratch(cls, folder: Path | None, dtype: DTypeLike) -> "ArrayFile":
        """An empty file with no name, which the system removes however the process ends."""
        folder = folder or Path(tempfile.gettempdir())
        folder.mkdir(parents=True, exist_ok=True)
        return cls(tempfile.TemporaryFile(dir=folder, buffering=0), dtype, folder)

    @classmethod
    def holding(cls, values: np.ndarray) -> "ArrayFile":
        file = cls.scratch(None, values.dtype)
        file.append(values)
        return file

    def __reduce__(self) -> tuple[object, ...]:
        """Its file has no name, so another process gets a copy."""
        return ArrayFile.holding, (self.read(0, len(self)),)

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
        with blaming(self._folder):
            while len(data):
                written = self._write_at(offset, data[:_MOST_BYTES_AT_ONCE].data)
                data, offset = data[written:], offset + written
        with self._lock:
            self._length = max(self._length, start + len(values))

    def reserve(self, length: int) -> "ArrayFile":
        """A new stretch at the end, as an array of its own that must not grow."""
        with self._lock:
            self._length += length
            return _FilePart(self, self._length - length, length)

    def start_syncing(self, start: int, count: int) -> None:
        start_syncing(self._file.fileno(), start * self.dtype.itemsize, count * self.dtype.itemsize)

    def map(self) -> np.ndarray:
        """All that has been written, for reading at random."""
        if not len(self):
            return np.empty(0, self.dtype)
        with self._lock:  # numpy moves the file's position.
            return np.asarray(np.memmap(self._file, self.dtype, "r", shape=len(self)))

    def read(self, start: int, stop: int) -> np.ndarray:
        return self.read_stretches([(start, stop)])

    def read_bytes(self, start: int, stop: int) -> bytes:
        """From a file of bytes. For a short stretch it takes a fraction of the time of `read`."""
        data = bytearray(stop - start)
        return bytes(data) if self._read_at(start, memoryview(data)) == len(data) else self.read(start, stop).tobytes()

    def read_stretches(self, bounds: Sequence[Sequence[int]]) -> np.ndarray:
        """Each from its start up to its stop, end to end."""
        values, size = np.empty(sum(stop - start for start, stop in bounds), self.dtype), self.dtype.itemsize
        space = values.view(np.uint8).data
        for start, stop in bounds:
            offset, end = int(start) * size, int(stop) * size
            while offset < end:
                got = self._read_at(offset, space[: min(end - offset, _MOST_BYTES_AT_ONCE)])
                if not got:
                    raise EOFError(f"asked for items up to {stop} of {len(self)}")
                space, offset = space[got:], offset + got
        return values

    # Windows has no reads and writes at an offset, so there the threads take turns.

    def _write_at(self, offset: int, data: memoryview) -> int:
        if hasattr(os, "pwrite"):
            return os.pwrite(self._file.fileno(), data, offset)
        with self._lock:
            self._file.seek(offset)
            return self._file.write(data)

    def _read_at(self, offset: int, space: memoryview) -> int:
        if hasattr(os, "preadv"):
            return os.preadv(self._file.fileno(), [space], offset)
        with self._lock:
            self._file.seek(offset)
            return cast(io.RawIOBase, self._file).readinto(space) or 0


class _FilePart(ArrayFile):
    """Part of another's file. Any number of these keep only that one file open."""

    def __init__(self, whole: ArrayFile, start: int, length: int) -> None:
        self.dtype, self._folder, self._lock = whole.dtype, whole._folder, threading.Lock()
        self._whole, self._start, self._length = whole, start, length

    def map(self) -> np.ndarray:
        return self._whole.map()[self._start : self._start + len(self)]

    def _write_at(self, offset: int, data: memoryview) -> int:
        return self._whole._write_at(self._start * self.dtype.itemsize + offset, data)

    def _read_at(self, offset: int, space: memoryview) -> int:
        return self._whole._read_at(self._start * self.dtype.itemsize + offset, space)
