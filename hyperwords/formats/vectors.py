"""Files of vectors that other tools read and write: word2vec, fastText's `.vec`, GloVe, and the projector's.

The text formats are lines of `word v1 v2 ...`. All but GloVe's start with a header, `rows dim`. A row of word2vec's
binary format is a word, a space, its float32 values and, in most files, a newline.
"""

import codecs
import os
import re
import string
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import mode
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hyperwords.errors import InputError, UsageError, unknown_name
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.cells import cell
from hyperwords.formats.text import BLOCK_BYTES, MAX_LINE_BYTES, open_bytes, read_blocks
from hyperwords.formats.vocabulary import write_tokens
from hyperwords.limits import MAX_DIM, MAX_TOKEN_BYTES
from hyperwords.native.memory import machine_memory
from hyperwords.native.threads import ordered_map
from hyperwords.options import Size
from hyperwords.progress import log, progress

FORMATS = ("word2vec", "word2vec-bin", "glove")
PROJECTOR = (".vectors.tsv", ".metadata.tsv")

_HEADER = re.compile(rb"\s*+(\d{1,30})[ \t]+(\d{1,30})[ \t]*(\r\n?|\n|\Z)")
_ROW = re.compile(rb"\S[^\r\n]*")
# Looser than the parser, so that a NaN or a decimal comma gets its own message.
_NUMERIC = re.compile(rb"[-+]?([.,]?\d[\d.,]*+(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_DECIMAL = re.compile(rb"-?\d+\.\d+(e[-+]?\d+)?\s")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_QUOTED = re.compile('".*"')
_SPACE = re.compile(r"\s", re.ASCII)
_NO_WORDS = "the rows hold numbers alone; put each row's word before them"
_SAMPLE_ROWS = 25
_VALUES_AT_ONCE = 2**18


class VectorFile(NamedTuple):
    words: list[str]
    matrix: np.ndarray  # float32, with a row for each word


def read_vectors(path: PathLike, threads: int = 1, encoding: str = "utf-8", limit: int | None = None) -> VectorFile:
    """The words and their float32 rows, from any of the formats, compressed or not, as the file has them.

    With a `limit`, only so many rows are read from the top, and the rest of the file is not looked at.
    """
    if limit is not None and limit < 1:
        raise UsageError(f"limit must be at least 1, not {limit}; leave it out to read every row")
    words: list[bytes] = []
    values = bytearray()  # It grows in place as rows arrive, so a header's promise allocates nothing.
    with closing(_pieces(path, encoding)) as pieces:
        head = next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        promised, dim, blocks = _open_rows(head, pieces, path, threads)
        expected = promised and min(promised, limit or promised)
        _check_memory(expected or 0, dim, path)
        with progress("reading vectors", expected, "words") as advance:
            for some_words, some_values in blocks:
                wanted = slice(limit and limit - len(words))
                words += some_words[wanted]
                values += some_values[wanted].astype(np.float32, copy=False).data
                advance(len(some_words[wanted]))
                if len(words) == limit:
                    break
    uncounted = words[expected:] == [b"<unk>"]  # Stanford's GloVe adds this row, and leaves it out of its header.
    if expected not in (None, len(words)) and not uncounted:
        problem = f"the header promises {promised:,} rows, and there are {len(words):,}"
        raise InputError(path, f"{problem}; copy the file again, or correct the header")
    return _tidied(words, np.frombuffer(values, np.float32).reshape(-1, dim), path)


def write_vectors(
    stream: BinaryIO, words: Sequence[str], matrix: np.ndarray, format: str = "word2vec", threads: int = 1
) -> None:
    """Write the values as they are. Text has six decimals, or as many more as give the same float32 back."""
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    if len(words) != len(matrix):
        raise ValueError(f"{len(words)} words for {len(matrix)} rows")
    if spaced := sum(1 for _ in filter(_SPACE.search, words)):
        fate = "it is written as _" if format == "word2vec-bin" else "gensim will not read them from text"
        log.warning("%d of the words hold a space; %s", spaced, fate)
    if format != "glove":
        stream.write(b"%d %d\n" % matrix.shape)
    render = _pack_rows if format == "word2vec-bin" else _lines
    _write_blocks(stream, matrix, lambda rows: render(words[rows], matrix[rows]), threads)


def write_projector(vectors: Path, metadata: Path, words: Sequence[str], matrix: np.ndarray, threads: int = 1) -> None:
    """The projector skips a blank line, which would shift the labels, so a blank word is written in quotes."""
    from hyperwords.formats.vectors_text import format_rows

    write_tokens(metadata, (cell(word) if word.strip() else repr(word) for word in words))
    with vectors.open("wb") as stream:
        _write_blocks(stream, matrix, lambda rows: b"".join(format_rows(matrix[rows], b"\t")), threads)


def _write_blocks(stream: BinaryIO, matrix: np.ndarray, render: Callable[[slice], bytes], threads: int) -> None:
    """Write what `render` makes of each run of the matrix's rows, in order."""
    step = max(1, _VALUES_AT_ONCE // max(1, matrix.shape[1]))
    runs = [slice(start, min(start + step, len(matrix))) for start in range(0, len(matrix), step)]
    with progress("writing vectors", len(matrix), "words") as advance:
        for rows, data in zip(runs, ordered_map(render, runs, threads), strict=True):
            stream.write(data)
            advance(rows.stop - rows.start)


def _lines(words: Sequence[str], values: np.ndarray) -> bytes:
    from hyperwords.formats.vectors_text import format_rows  # Binary files need no numba.

    rows = zip(words, format_rows(values, b" "), strict=True)
    return b"".join(b"%s %s" % (b" ".join(word.encode().splitlines()), row) for word, row in rows)


def _pieces(path: PathLike, encoding: str) -> Generator[bytes, None, None]:
    if encoding != "utf-8":
        yield from (block.data for block in read_blocks(path, encoding))
        return
    with open_bytes(path) as stream:  # Not decoded here: the rows may be binary, and word2vec cuts words anywhere.
        while piece := stream.read(BLOCK_BYTES):
            yield piece


def _whole_lines(pieces: Iterable[bytes], path: PathLike) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        if cut := (piece.rfind(b"\n") + 1 or piece.rfind(b"\r") + 1):
            yield b"".join((rest, memoryview(piece)[:cut]))
            rest = b""
        rest += piece[cut:]
        if len(rest) > MAX_LINE_BYTES:
            raise _unknown_format(path)
    yield rest


def _open_rows(
    head: bytes, pieces: Iterator[bytes], path: PathLike, threads: int
) -> tuple[int | None, int, Iterator[tuple[list[bytes], np.ndarray]]]:
    """Tell the format from the start of the file. Return the rows that it promises, their length, and their blocks."""
    _refuse_other_files(head, path)
    promised, dim, line = None, 0, 1
    if header := _HEADER.match(head):
        promised, dim, line, head = int(header[1]), int(header[2]), 1 + header[0].count(b"\n"), head[header.end() :]
        _check_size(promised, dim, path)
        if _is_binary(head, dim, path):
            return promised, dim, _unpack_rows(chain([head], pieces), dim, path)
    rows = [row[0] for row in islice(_ROW.finditer(head), _SAMPLE_ROWS)]
    _refuse_other_rows(rows, path)
    dim = dim or _usual_dim(rows, path)
    from hyperwords.formats.vectors_text import parse_rows

    return promised, dim, parse_rows(_whole_lines(chain([head], pieces), path), dim, path, line, threads)


def _usual_dim(rows: list[bytes], path: PathLike) -> int:
    """What most of the first rows have, since one of them may be cut, or have a word such as `route 66`."""
    if not rows:
        raise InputError(path, "there are no vectors here; check that this is the right file")
    if any(b"\0" in row for row in rows) or not (dim := mode(map(_trailing_numbers, rows))) or dim > MAX_DIM:
        raise _unknown_format(path)
    if len(rows) > 1 and all(map(_DECIMAL.match, rows)):
        raise InputError(path, _NO_WORDS)
    return dim


def _check_size(rows: int, dim: int, path: PathLike) -> None:
    if not rows or not 0 < dim <= MAX_DIM:
        problem = f"the header promises {rows:,} rows of {dim:,} values; expected some rows, of 1 to {MAX_DIM:,}"
        raise InputError(path, problem, 1)


def _check_memory(rows: int, dim: int, path: PathLike) -> None:
    if 4 * rows * dim > machine_memory():
        problem = f"the header promises {rows:,} x {dim:,} values, which need {Size().show(4 * rows * dim)} of memory"
        raise InputError(path, f"{problem}; correct it, or keep only the first rows", 1)


def _is_binary(body: bytes, dim: int, path: PathLike) -> bool:
    """A row of text settles it. Failing that, text with a fault must still not be taken for floats."""
    row = _ROW.search(body)
    if not row or _trailing_numbers(row[0]) >= dim:
        return False
    if body[: row.start()].endswith((b" ", b"\t")) and _trailing_numbers(b"word " + row[0]) == dim:
        return False  # The first word is blank.
    sample = body[: 2**16]
    return (
        ".bin" in os.fspath(path)[-8:] or bool(_CONTROL.search(sample)) or "\ufffd" in row[0].decode(errors="replace")
    )


def _trailing_numbers(row: bytes) -> int:
    return sum(1 for _ in takewhile(_NUMERIC.fullmatch, row.split()[:0:-1]))


def _tidied(raw_words: list[bytes], matrix: np.ndarray, path: PathLike) -> VectorFile:
    """Decode the words, keep the first row of each, and say once what was odd."""
    if max(map(len, raw_words)) > MAX_TOKEN_BYTES:
        raise InputError(path, f"a word is longer than {MAX_TOKEN_BYTES:,} bytes; check that its row is whole")
    joined = b"\n".join(raw_words)
    if b"\0" in joined:
        raise InputError(path, "a word holds zero bytes, as a file does after a failed copy; copy it again")
    text = joined.decode(errors="replace")
    words = text.split("\n")
    if len(words) > 1 and all(map(_QUOTED.fullmatch, words)):  # As R's write.table leaves them.
        words = [word[1:-1].strip(string.whitespace) for word in words]
    spaced = [fields for word in raw_words if len(fields := word.split()) > 1]
    too_long = sum(1 for fields in spaced if _NUMERIC.fullmatch(fields[-1]))
    if 2 * too_long > len(words):
        raise InputError(path, f"most rows have more than {matrix.shape[1]:,} numbers; correct the header, if any")
    first_rows = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
    first_rows.pop("", None)  # No list of words could name this row.
    blank = words.count("")
    if blank == len(words):
        raise InputError(path, _NO_WORDS)
    mended = sum(raw.decode(errors="replace").encode() != raw for raw in raw_words) if "\ufffd" in text else 0
    oddities = {
        "left out for being empty or white space": blank,
        "listed again, of which the first is kept": len(words) - blank - len(first_rows),
        "cut inside a character or not in UTF-8, and read with U+FFFD": mended,
        "taken to end in a number, since the row has too many": too_long,
    }
    if len(first_rows) < len(words):
        kept = sorted(first_rows.values())
        words, matrix = [words[row] for row in kept], matrix[kept]
    oddities["with a row of zeros, and so taken for unknown"] = len(words) - int(matrix.any(axis=1).sum())
    if found := [f"{count:,} word{'s' * (count > 1)} {what}" for what, count in oddities.items() if count]:
        log.warning("%s: %s", path, "; ".join(found))
    return VectorFile(words, matrix)


# word2vec's binary rows

_FLOAT = np.dtype("<f4")
# The group matches where a later space might be the one that ends the word.
_WORD = re.compile(rb"[\t-\r]*+[^ \r\n\0]{0,%d}+ (?=([\t-\r]*+[^\0- ]{0,64}+ )?)" % MAX_TOKEN_BYTES)
_PHRASE = re.compile(rb"\s{0,256}[^\0-\x1f]{0,256}")
_BLANK = re.compile(b" ")
_USUAL_EXPONENT = 40  # Trained values lie between 2^-40 and 2^40.


def _unpack_rows(pieces: Iterable[bytes], dim: int, path: PathLike) -> Iterator[tuple[list[bytes], np.ndarray]]:
    """The words and the values in each piece of what follows the header. A row may straddle pieces."""
    size, rest, done = dim * _FLOAT.itemsize, b"", 0
    longest_row = MAX_TOKEN_BYTES + size + 2
    for piece in chain(filter(None, pieces), [b""]):
        data, at, words, starts = rest + piece, 0, [], []
        stop, last = len(data) - longest_row if piece else len(data), len(data) - size
        while at < stop and (word := _WORD.match(data, at)) and (start := word.end()) <= last:
            if word.lastindex:
                start = _start_of_values(word, dim, is_first=not (done or at))
            words.append(data[at:start].strip())
            starts.append(start)
            at = start + size
        rows = sliding_window_view(np.frombuffer(data, np.uint8), size)[starts] if starts else np.empty(0, np.uint8)
        values = rows.view(_FLOAT).reshape(-1, dim)
        for bad in np.flatnonzero(~np.isfinite(values).all(axis=1)):
            yield words[:bad], values[:bad]  # A reader of the first rows may need no more.
            problem = f"row {done + bad + 1:,} holds NaN or infinity; the file is damaged, or its training diverged"
            raise InputError(path, problem)
        yield words, values
        rest, done = data[at:], done + len(words)
        if at < stop and (piece or rest.strip()):
            problem = f"row {done + 1:,} is not a word and {dim:,} float32 values"
            raise InputError(path, f"{problem}; the file is cut or damaged, so copy it again")


def _pack_rows(words: Sequence[str], values: np.ndarray) -> bytes:
    """A space ends a word here, so one within it becomes an underscore, as in word2vec's own phrases."""
    rows = zip(words, np.ascontiguousarray(values, _FLOAT), strict=True)
    return b"".join(b"%s %s\n" % (b"_".join(word.encode().split()), row.data) for word, row in rows)


def _start_of_values(word: re.Match[bytes], dim: int, is_first: bool) -> int:
    """gensim writes a word's own spaces as they are, and a value may hold the same byte, so the first can mislead.

    Bytes that are read out of step give exponents at random, which tells them from the true values.
    """
    data, size = word.string, dim * _FLOAT.itemsize
    may_end_in_newline = is_first or word[0].startswith(b"\n")

    def exponent(start: int) -> int:
        values = np.frombuffer(data, _FLOAT, dim, start)
        exponents = (values.view("<i4")[values != 0] >> 23 & 0xFF) - 127
        return int(np.abs(exponents).max(initial=0))

    def doubt(start: int) -> tuple[bool, int]:
        return may_end_in_newline and not data.startswith(b"\n", start + size), exponent(start)

    if word[0].strip() and exponent(word.end()) < _USUAL_EXPONENT:
        return word.end()
    text_end = min(next(_PHRASE.finditer(data, word.start())).end(), len(data) - size)
    best = min([word.end(), *(space.end() for space in _BLANK.finditer(data, word.end(), text_end))], key=doubt)
    return best if exponent(best) < _USUAL_EXPONENT else word.end()


# Files that people take for files of vectors, and what to tell them

_PICKLE = rb"\x80[\x02-\x05]"
_PICKLED = "pickle, which could run code if it were opened"
_SAVE = '.save_word2vec_format("vectors.txt")'

# By how the file starts. The first that matches is the answer.
_FILES = {
    rb"PK\x03\x04": "this is a zip archive; unpack it, and name the file of vectors inside",
    rb".{257}ustar[ \0]": "this is a tar archive; unpack it, and name the file of vectors inside",
    _PICKLE + rb".{1,40}gensim\.models\.(keyedvectors|fasttext.{1,4}FastTextKeyed)": (
        f"these are gensim's vectors in a {_PICKLED}; if you trust it, convert it in Python: "
        "gensim.models.KeyedVectors.load({path!r})" + _SAVE
    ),
    _PICKLE + rb".{1,40}gensim\.": (
        f"this is a gensim model in a {_PICKLED}; if you trust it, convert it in Python: "
        "gensim.models.Word2Vec.load({path!r}).wv" + _SAVE
    ),
    _PICKLE: f"this is a Python {_PICKLED}; have the program that made it write lines of `word v1 v2 ...`",
    rb"\x93NUMPY": "this is a numpy array; name it NAME.npy, and list its words in NAME.vocab, one to a line",
    rb"version https://git-lfs": "this is Git LFS's pointer to a file, not the file; run `git lfs pull`",
    rb"(?i)\s*<!doctype html": "this is a web page, as a failed download leaves; download the file again",
}

# By how a row ends.
_NUMBER = rb'"?[-+]?[\d.]++(e[-+]?\d+)?"?'
_ROWS = {
    rb"\s\S*[^\s:]:%s\s*$" % _NUMBER: (
        "these are sparse vectors, with rows of `word index:value ...`; write out every value, the zeros too"
    ),
    rb"([,;] ?%s|\.\d+(e[-+]?\d+)?)[,;] ?%s[])\",;]*\s*$" % (_NUMBER, _NUMBER): (
        "the numbers have commas or semicolons between them; save the table with tabs or spaces, and no column names"
    ),
}


def _refuse_other_files(head: bytes, path: PathLike) -> None:
    for start, problem in _FILES.items():
        if re.match(start, head, re.DOTALL):
            raise InputError(path, problem.format(path=os.fspath(path)))


def _refuse_other_rows(rows: Sequence[bytes], path: PathLike) -> None:
    """`rows` are the first of a text file."""
    for end, problem in _ROWS.items():
        if 2 * sum(bool(re.search(end, row[-200:], re.IGNORECASE)) for row in rows) > len(rows):
            raise InputError(path, problem)


def _unknown_format(path: PathLike) -> InputError:
    return InputError(
        path,
        "this is not word2vec (text or binary), fastText .vec or GloVe text, in UTF-8; for GloVe's vectors.bin or a "
        "fastText model that nearest cannot open, use the text that the tool writes; for another encoding, "
        "convert it with `hyperwords text2numpy --encoding NAME`",
    )
