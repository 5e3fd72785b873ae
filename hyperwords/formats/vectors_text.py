"""The rows of a text file of vectors, `word v1 v2 ...`, parsed and formatted on all cores.

What is written reads back as the same bits. A number is its digits, as one integer, times a power of ten. That product
is taken in 64 bits, where it is exact to the last place for up to 15 digits and powers up to 22, and otherwise wrong
by far less than float32 can show.
"""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.decimals import FLOAT_POWERS, MAX_DECIMALS, put_fixed, scan_decimal, scan_sign
from hyperwords.native.jit import inline, kernel
from hyperwords.native.octets import is_space
from hyperwords.native.threads import ordered_map
from hyperwords.progress import log

_MAX_FLOAT_BYTES = 24
_MIN_DECIMALS = 6
_NEWLINE, _RETURN, _ZERO, _PLUS, _MINUS, _E = b"\n\r0+-e"
_LINE = re.compile(rb"[^\r\n]*")


class _Parsed(NamedTuple):
    words: list[bytes]
    values: np.ndarray
    newlines: int  # Before the bad row, if there is one.
    bad_row: bytes
    unended: bool  # Whether the block stops at a digit, with nothing to show that the number is whole.


def parse_rows(
    blocks: Iterable[bytes], dim: int, path: PathLike, line: int, threads: int
) -> Iterator[tuple[list[bytes], np.ndarray]]:
    """The words and the values in each block of whole lines. The first block starts at this `line` of the file."""
    for parsed in ordered_map(lambda block: _parse(block, dim), blocks, threads):
        line += parsed.newlines
        if parsed.unended and not parsed.bad_row:
            problem = "the last line has no end, so its last number may be cut short"
            log.warning("%s, line %d: %s; copy the file again, or end the line", path, line, problem)
        yield parsed.words, parsed.values  # Before any fault, which a reader of the first rows may never reach.
        if parsed.bad_row:
            raise InputError(path, _fault(parsed.bad_row.split(), dim), line)


def format_rows(values: np.ndarray, separator: bytes) -> list[bytes]:
    """Each row as a line of numbers with its newline."""
    values = np.array(values, np.float32, order="C")  # One type of array, so one compilation.
    if not values.shape[1] or not np.isfinite(values).all():
        raise ValueError("only rows of finite values can be written")
    text, ends = np.empty(values.size * (_MAX_FLOAT_BYTES + 1), np.uint8), np.zeros(len(values) + 1, np.int64)
    _format(values, ord(separator), text, ends)
    data = text[: ends[-1]].tobytes()
    return [data[start:stop] for start, stop in pairwise(ends.tolist())]


def _parse(block: bytes, dim: int) -> _Parsed:
    data = block if block.endswith(b"\n") else block + b"\n"  # Every scan in the kernel ends at a newline.
    capacity = len(data) // (2 * dim + 1) + 1  # Each number and its separator take two bytes or more.
    values, spans = np.empty((capacity, dim), np.float32), np.empty((capacity, 2), np.int64)
    rows, newlines, stop = _read_rows(np.frombuffer(data, np.uint8), values, spans)
    words = [data[start:end] for start, end in spans[:rows].tolist()]
    newlines -= data is not block and stop == len(data)
    return _Parsed(words, values[:rows], newlines, _row_at(data, stop), bool(block[-1:].strip()))


def _row_at(data: bytes, start: int) -> bytes:
    return next(_LINE.finditer(data, start))[0]


def _fault(fields: list[bytes], dim: int) -> str:
    if len(fields) > 1 and not any(re.match(rb"[-+.]*(\d|nan|inf)", field, re.IGNORECASE) for field in fields):
        return "there are no numbers on this line; delete it, if it is a title or the names of columns"
    if len(fields) <= dim:
        return (
            f"expected a word and {dim:,} numbers, found {len(fields):,} fields; the file is cut short, or mixes sizes"
        )
    row, span = np.empty((1, 1), np.float32), np.empty((1, 2), np.int64)
    bad = next(
        field for field in fields[-dim:] if not _read_rows(np.frombuffer(b"_ %s\n" % field, np.uint8), row, span)[0]
    )
    shown = bad[:40].decode(errors="replace")
    if re.fullmatch(rb"[-+]?(nan|inf|infinity|[\d.]+e\+?\d+)", bad, re.IGNORECASE):
        return f"{shown} is not a finite float32; delete the row, or train again with a lower learning rate"
    return f"expected a number such as -0.25, found {shown!r}; mend or delete the row"


@kernel
def _read_rows(data: np.ndarray, values: np.ndarray, spans: np.ndarray) -> tuple[int, int, int]:
    """Fill in each row and its word's span. Return the rows and the newlines passed, and where a bad row starts."""
    rows = newlines = at = 0
    while at < len(data):
        if is_space(data[at]):
            newlines += data[at] == _NEWLINE
            at += 1
            continue
        word_end = _field_end(data, at)
        indented = at > 0 and data[at - 1] != _NEWLINE and data[at - 1] != _RETURN
        while True:
            fields, numbers, end = _read_fields(data, word_end, values[rows])
            if indented and fields == values.shape[1] - 1:  # The word is blank, so the first field is a number.
                word_end = at
            elif fields <= values.shape[1]:
                break
            for _ in range(fields - values.shape[1]):  # The word holds spaces, so these fields are part of it.
                word_end = _field_end(data, _skip_blanks(data, word_end))
        if numbers < values.shape[1]:
            break
        spans[rows, 0], spans[rows, 1] = at, word_end
        rows, at = rows + 1, end
    return rows, newlines, at


@inline
def _read_fields(data: np.ndarray, at: int, row: np.ndarray) -> tuple[int, int, int]:
    """Read the rest of a line into the row, as far as it fits. Return its fields, its finite numbers, and its end."""
    fields = numbers = 0
    at = _skip_blanks(data, at)
    while not is_space(data[at]):
        value, at = _parse_float(data, at)
        numbers += math.isfinite(value) & is_space(data[at])
        row[min(fields, len(row) - 1)] = value
        fields, at = fields + 1, _skip_blanks(data, _field_end(data, at))
    return fields, numbers, at


@inline
def _field_end(data: np.ndarray, at: int) -> int:
    while not is_space(data[at]):
        at += 1
    return at


@inline
def _skip_blanks(data: np.ndarray, at: int) -> int:
    while is_space(data[at]) and data[at] != _NEWLINE and data[at] != _RETURN:
        at += 1
    return at


@kernel
def _format(values: np.ndarray, separator: int, text: np.ndarray, ends: np.ndarray) -> None:
    at = 0
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            at = _write_float(values[row, column], text, at) + 1
            text[at - 1] = separator
        text[at - 1], ends[row + 1] = _NEWLINE, at


@inline
def _parse_float(data: np.ndarray, at: int) -> tuple[np.float32, int]:
    """The number that starts here, or NaN if none does, and where it stops. Some other byte must end the data."""
    sign, at = scan_sign(data, at)
    digits, power, at = scan_decimal(data, at, len(data))
    return np.float32(sign * _scaled(float(digits), power) if digits >= 0 else math.nan), at


@inline
def _write_float(value: np.float32, text: np.ndarray, at: int) -> int:
    """Write a finite value with six decimals, or as many more as it needs. Return where it stops."""
    text[at] = _MINUS
    at += math.copysign(1.0, value) < 0
    size = np.float64(abs(value))
    exponent = 0 if size == 0 or 1e-6 <= size < 1e9 else math.floor(math.log10(size))
    decimals = _MIN_DECIMALS
    while True:
        digits = np.rint(_scaled(size, decimals - exponent))
        if np.float32(_scaled(digits, exponent - decimals)) == size:
            break
        decimals += 1
    at = put_fixed(text, at, int(digits), decimals)
    if exponent:
        text[at], text[at + 1] = _E, _MINUS if exponent < 0 else _PLUS
        text[at + 2], text[at + 3] = _ZERO + abs(exponent) // 10, _ZERO + abs(exponent) % 10
        at += 4
    return at


@inline
def _scaled(value: float, power: int) -> float:
    factor = FLOAT_POWERS[min(abs(power), MAX_DECIMALS)]
    return value / factor if power < 0 else value * factor
