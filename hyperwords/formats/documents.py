"""The documents in files of any format: rows of a table in batches, or one document at a time."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise, starmap
from stat import S_ISREG
from typing import NamedTuple, TypeVar

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.clashes import note_input
from hyperwords.formats.columns import BATCH_BYTES, Columns, column_named, listed
from hyperwords.formats.conllu import FIELDS, read_conllu, read_vertical
from hyperwords.formats.names import TABLES, ending_of, format_of
from hyperwords.formats.records import read_columns
from hyperwords.formats.subtitles import read_subtitles
from hyperwords.formats.table import NotATable
from hyperwords.formats.text import PAGE_BREAK, without_byte_order_marks
from hyperwords.native.processes import process_map
from hyperwords.native.threads import ordered_map
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings

T = TypeVar("T")

_MARKUP = ("tei", "html")
_LARGEST_READ_AHEAD = 2**25  # A larger file may hold a whole library, and is read a document at a time.
_WORTH_PROCESSES = 2**25  # Bytes of markup. For less, starting them takes longer than it saves.
_BYTES_FOR_A_FILE = 2**15  # Opening one takes as long as reading so many.
_MEMORY_PER_BYTE = 16  # Of a tree of elements
_BYTES_IN_A_TURN = 2**20  # A thread takes files until it has so many, so that turns are few and about as long.


class Batch(NamedTuple):
    """Some rows of a table."""

    texts: list[str]
    columns: Columns


class Document(NamedTuple):
    """One that may be too long for memory."""

    about: dict[str, str]
    text: Iterable[bytes] | None  # Whole paragraphs, and a blank line after each. None for plain text, as it is filed.
    pages: Sequence[str] = ()  # The label of each PAGE_BREAK in the text


def read_files(
    paths: Sequence[PathLike], settings: Settings, runtime: Runtime
) -> Iterator[tuple[PathLike, Iterable[Batch | Document]]]:
    """Each file with its documents, in order. Markup is slow to parse, so it is read ahead on all cores."""
    found = {path: os.stat(path) for path in paths if _is_markup(path, settings) and os.fspath(path) != "-"}  # noqa: PTH116
    sizes = {path: each.st_size for path, each in found.items() if S_ISREG(each.st_mode)}
    ahead = {path: size + _BYTES_FOR_A_FILE for path, size in sizes.items() if size <= _LARGEST_READ_AHEAD}
    threads = runtime.within(_MEMORY_PER_BYTE * max(ahead.values(), default=0), 0.5).threads
    in_turn = process_map if threads > 1 and sum(ahead.values()) > _WORTH_PROCESSES else ordered_map
    turns = gathered(filter(ahead.__contains__, paths), ahead.__getitem__, _BYTES_IN_A_TURN)
    parsed = chain.from_iterable(in_turn(partial(_whole, settings=settings), turns, threads))
    for path in paths:
        if path in ahead:
            note_input(path)  # What another thread notes is lost.
        yield path, next(parsed) if path in ahead else read_documents(path, settings)


def read_documents(path: PathLike, settings: Settings) -> Iterator[Batch | Document]:
    format, encoding = settings.format or format_of(path), settings.encoding
    if format in TABLES:
        try:
            yield from _text_batches(read_columns(path, format, encoding, settings.text or "text"), path, settings)
        except NotATable:
            if settings.format or settings.text:
                raise
            log.warning("%s has no column of text and is not a table, so it is read as lines of text", path)
            yield Document({}, None)
    elif format in _MARKUP:
        yield from _marked_up(path, format, settings)
    elif format == "conllu":
        yield from starmap(_of_sentences, read_conllu(path, encoding, _field(path, settings, FIELDS)))
    elif format == "vertical":
        yield from starmap(_of_sentences, read_vertical(path, encoding, (settings.text or "form").lower()))
    elif format == "subtitles":
        yield _of_sentences({}, read_subtitles(path, encoding))
    else:
        if not settings.format and ending_of(path) == ".json":
            log.warning("%s is read as plain text; if it has an object on each line, add --format jsonl", path)
        yield Document({}, None)


def _is_markup(path: PathLike, settings: Settings) -> bool:
    return (settings.format or format_of(path)) in _MARKUP


def _whole(paths: list[PathLike], settings: Settings) -> list[list[Batch | Document]]:
    return [list(read_documents(path, settings)) for path in paths]


def gathered(items: Iterable[T], size_of: Callable[[T], int], enough: int) -> Iterator[list[T]]:
    some, size = [], 0
    for item in items:
        some.append(item)
        if (size := size + size_of(item)) >= enough:
            yield some
            some, size = [], 0
    if some:
        yield some


def _of_sentences(about: dict[str, str], sentences: Iterable[str]) -> Document:
    texts = ("\n\n".join([*some, ""]) for some in gathered(sentences, len, BATCH_BYTES))
    return Document(about, (text.replace(PAGE_BREAK, " ").encode() for text in texts))


def _marked_up(path: PathLike, format: str, settings: Settings) -> Iterator[Document]:
    from hyperwords.formats.tei import read_tei  # lxml is slow to import.
    from hyperwords.formats.webpage import read_html

    if format == "html":
        works = read_html(path, settings.encoding)
    else:
        works = read_tei(path, settings.encoding, _field(path, settings, ("form", "lemma")) == "lemma")
    for about, text, pages in works:
        data, cuts = without_byte_order_marks(text.encode()), [0]
        while cuts[-1] < len(data):
            cuts.append(data.index(b"\n\n", min(cuts[-1] + BATCH_BYTES, len(data) - 2)) + 2)
        yield Document(about, [data[start:stop] for start, stop in pairwise(cuts)], pages)


def _text_batches(table: Iterable[Columns], name: PathLike, settings: Settings) -> Iterator[Batch]:
    """Part the text from the other columns. Later rows may lack it, but the first batch must have it."""
    wanted = settings.text or "text"
    for at, columns in enumerate(table):
        if found := column_named(wanted, columns):
            yield Batch(columns.pop(found), columns)
        elif at:
            yield Batch([""] * max(map(len, columns.values()), default=0), columns)
        else:
            remedy = "name the one with the text in --text, or add --format text to read the file's lines as they are"
            raise InputError(name, f"no column is called {wanted!r}, among {listed(columns) or 'none'}; {remedy}")


def _field(path: PathLike, settings: Settings, fields: Iterable[str]) -> str:
    field = (settings.text or "form").lower()
    if field not in fields:
        raise InputError(path, f"its words have no {settings.text!r}; give --text one of {', '.join(fields)}")
    return field
