"""Text files as people bring them: plain or compressed, from a path or a pipe, in the encoding that they name."""

import bz2
import codecs
import io
import lzma
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np
from xopen import xopen

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike, reading
from hyperwords.formats.clashes import note_input
from hyperwords.formats.names import COMPRESSED, why_not_text

WHITE_SPACE = b" \t\n\r\v\f"
LINE_ENDS = b"\r\n"
PAGE_BREAK = "\f"  # Where a page begins. It is white space to the cleaner.
BLOCK_BYTES = 2**22
MAX_LINE_BYTES = 2**26
_OR_NAME_ENCODING = ", or name its --encoding"
_PACKED_BYTES = 2**16


class Block(NamedTuple):
    """A piece of a file in UTF-8, and the line on which it starts."""

    data: bytes
    path: PathLike
    line: int

    def error(self, offset: int, problem: str) -> InputError:
        """The error for a fault at this byte of the block."""
        return InputError(self.path, problem, self.line + count_line_ends(self.data[:offset]))

    def check(self, encoding: str = "utf-8") -> None:
        """Refuse what is not text. Only binary files, and UTF-16 taken for something else, hold a zero byte."""
        text, zero, _ = self.data.partition(b"\0")
        try:
            if not text.isascii():
                text.decode()
        except UnicodeDecodeError as error:
            raise self.error(error.start, _not_text(self.path, encoding, text[error.start])) from None
        if zero:
            raise self.error(len(text), _not_text(self.path, encoding, 0))


def count_line_ends(data: bytes) -> int:
    """LF, CR and CRLF each count once."""
    codes = np.frombuffer(data, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in data:
        returns = codes == ord("\r")
        ends[1:] &= ~returns[:-1]
        ends |= returns
    return int(np.count_nonzero(ends))


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, and undo any compression."""
    note_input(path)
    with (
        reading(path),
        nullcontext(sys.stdin.buffer) if os.fspath(path) == "-" else Path(path).open("rb") as source,
        _unpacked(source, path) as stream,
    ):
        yield stream


def read_blocks(
    path: PathLike, encoding: str = "utf-8", cut_after: bytes = b"\n", size: int | None = None, check: bool = True
) -> Iterator[Block]:
    """Yield a file as UTF-8 with no byte-order marks, about `size` bytes at a time.

    Each block but the last ends in one of the bytes `cut_after`, and none ends inside a CRLF.
    Without `check`, the caller's threads do the checking: `tokens.check_text` does it without the GIL.
    """
    line, rest = 1, b""
    try:
        for piece in _as_utf8(path, encoding, size or BLOCK_BYTES):
            end = len(piece) - piece.endswith(b"\r")
            cut = max(piece.rfind(byte, 0, end) for byte in cut_after) + 1
            if cut or not piece:
                block, rest = Block(without_byte_order_marks(rest + memoryview(piece)[:cut]), path, line), piece[cut:]
                if check or encoding != "utf-8":
                    block.check(encoding)
                if block.data:
                    yield block
                line += count_line_ends(block.data)
            else:
                rest += piece
                if b"\0" in piece or len(rest) > MAX_LINE_BYTES:
                    Block(rest[: rest.find(b"\0") + 1], path, line).check(encoding)
                    problem = f"no break in {MAX_LINE_BYTES:,} bytes; check that this is the right file"
                    raise InputError(path, problem, line)
    except UnicodeError as error:
        byte = error.object[error.start] if isinstance(error, UnicodeDecodeError) else None
        raise InputError(path, _not_text(path, encoding, byte), line + count_line_ends(rest)) from None


def plain_size(*paths: PathLike) -> int | None:
    """The size of some files, for a progress bar. None if one is a pipe or is compressed, where it does not tell."""
    plain = all(path.is_file() and path.suffix not in COMPRESSED for path in map(Path, paths))
    return sum(Path(path).stat().st_size for path in paths) if plain else None


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """The whole of a small file. Line ends stay as they are."""
    return "".join(block.data.decode() for block in read_blocks(path, encoding, WHITE_SPACE))


def read_lines(path: PathLike, encoding: str = "utf-8") -> list[str]:
    return re.split(r"\r\n|\r|\n", read_text(path, encoding))  # Not splitlines(), which also cuts at U+2028.


@contextmanager
def always_utf8() -> Iterator[None]:
    """--encoding describes a corpus, not the lists beside it, so it is no remedy here."""
    try:
        yield
    except InputError as error:
        raise InputError(error.path, error.problem.removesuffix(_OR_NAME_ENCODING), error.line) from None


def without_byte_order_marks(data: bytes) -> bytes:
    """Files that were joined with `cat` have byte-order marks within. A search for one byte is the quick way out."""
    return data.replace(codecs.BOM_UTF8, b"") if codecs.BOM_UTF8[0] in data else data


def _as_utf8(path: PathLike, encoding: str, size: int) -> Iterator[bytes]:
    """Yield pieces of the text, and then an empty one. Before a UnicodeError comes all that is good."""
    decoder = codecs.getincrementaldecoder(encoding)()
    with open_bytes(path) as stream:
        while raw := stream.read(size):
            state = decoder.getstate()
            try:
                piece = raw if encoding == "utf-8" else decoder.decode(raw).encode()
            except UnicodeDecodeError as error:
                decoder.setstate(state)
                if good := decoder.decode(raw[: max(len(raw) - len(error.object) + error.start, 0)]):
                    yield good.encode()
                raise
            if piece:
                yield piece
    if last := decoder.decode(b"", final=True):
        yield last.encode()
    yield b""


def _not_text(path: PathLike, encoding: str, byte: int | None) -> str:
    found = "" if byte is None else f", not the byte 0x{byte:02X}{' (NUL)' * (byte == 0)}"
    remedy = f"remove it if it is a stray one, or else convert the file{_OR_NAME_ENCODING}"
    return why_not_text(path) or f"plain {encoding.upper()} text is expected{found}; {remedy}"


@contextmanager
def _unpacked(source: BinaryIO, path: PathLike) -> Iterator[BinaryIO]:
    """A compressed file is read whole, or not at all."""
    stream = xopen(source, "rb", threads=0)
    if stream is source:
        yield source
        return
    with stream:
        read: Callable[[int], bytes] = stream.read
        if isinstance(stream, bz2.BZ2File | lzma.LZMAFile):
            is_bzip2 = isinstance(stream, bz2.BZ2File)
            read = _Streams(source, bz2.BZ2Decompressor if is_bzip2 else lzma.LZMADecompressor).read
        yield cast(BinaryIO, io.BufferedReader(_Unpacked(read, path)))


class _Streams:
    """bzip2 or xz streams, one after another. Python's own files take a damaged later stream for the end."""

    def __init__(self, source: BinaryIO, start: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor]) -> None:
        self._source, self._start, self._stream = source, start, start()

    def read(self, size: int) -> bytes:
        while True:
            packed = b""
            if self._stream.eof:
                packed = self._stream.unused_data.lstrip(b"\0")  # Zeros may pad a stream.
                while not packed:
                    if not (more := self._source.read(_PACKED_BYTES)):
                        return b""
                    packed = more.lstrip(b"\0")
                self._stream = self._start()
            elif self._stream.needs_input and not (packed := self._source.read(_PACKED_BYTES)):
                raise EOFError("it ends within a stream")
            if data := self._stream.decompress(packed, size):
                return data


class _Unpacked(io.RawIOBase):
    """Gives one error for damaged data, where each decompressor raises classes of its own."""

    def __init__(self, read: Callable[[int], bytes], path: PathLike) -> None:
        self._read, self._path = read, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._read(len(buffer))
        except Exception as error:
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            problem = f"the compressed data is damaged or cut short ({error}); copy it again"
            raise InputError(self._path, problem) from None
        buffer[: len(data)] = data
        return len(data)
