"""Text files as people bring them: plain or compressed, from a path or a pipe, in the encoding that they name."""

import codecs
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple, cast

from xopen import xopen

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike, reading

WHITE_SPACE = b" \t\n\r\v\f"
BLOCK_BYTES = 2**22
MAX_LINE_BYTES = 2**26


class Block(NamedTuple):
    """A piece of a file in valid UTF-8, and where it starts."""

    data: bytes
    path: PathLike
    line: int

    def error(self, offset: int, problem: str) -> InputError:
        """The error for a fault at this byte of the block."""
        return InputError(self.path, problem, self.line + self.data.count(b"\n", 0, offset))


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, and undo any compression."""
    with reading(path):
        source = sys.stdin.buffer if os.fspath(path) == "-" else open(path, "rb")  # noqa: PTH123, SIM115
        try:
            with source, xopen(source, "rb", threads=0) as stream:
                yield cast(BinaryIO, stream)
        except (EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(path, f"the compressed data is damaged or cut short ({error}); copy it again") from None


def read_blocks(path: PathLike, encoding: str = "utf-8", cut_after: bytes = b"\n") -> Iterator[Block]:
    """Yield a file as UTF-8 with no byte-order mark. Each block but the last ends in one of the bytes `cut_after`."""
    decoder = codecs.getincrementaldecoder("utf-8-sig" if encoding == "utf-8" else encoding)()
    line, rest = 1, b""
    with open_bytes(path) as stream:
        while True:
            raw = stream.read(BLOCK_BYTES)
            try:
                data = rest + decoder.decode(raw, final=not raw).encode()
            except UnicodeError as error:
                raise _not_text(
                    Block(rest + raw, path, line), len(rest) + getattr(error, "start", 0), encoding
                ) from None
            if b"\0" in data:
                raise _not_text(Block(data, path, line), data.index(b"\0"), encoding)
            cut = max(data.rfind(byte) for byte in cut_after) + 1 if raw else len(data)
            if cut:
                yield Block(data[:cut], path, line)
            line, rest = line + data.count(b"\n", 0, cut), data[cut:]
            if len(rest) > MAX_LINE_BYTES:
                raise InputError(path, f"no break in {MAX_LINE_BYTES:,} bytes; check that this is the right file", line)
            if not raw:
                return


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """The whole of a small file. Line ends stay as they are."""
    return "".join(block.data.decode() for block in read_blocks(path, encoding, WHITE_SPACE))


def _not_text(block: Block, offset: int, encoding: str) -> InputError:
    return block.error(
        offset, f"plain {encoding.upper()} text is expected; unpack or convert the file, or name its --encoding"
    )
