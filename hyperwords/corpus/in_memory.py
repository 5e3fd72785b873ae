"""A corpus that Python hands over: a data frame, rows as dicts, texts by name, strings, or lists of tokens."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hyperwords.corpus.documents import Documents
from hyperwords.corpus.encoded import LINE_START, TokenIds, ranked_ids, spans_of
from hyperwords.corpus.metadata import Metadata
from hyperwords.corpus.source import no_words
from hyperwords.corpus.tokens import TokenList
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.columns import BATCH_BYTES, Columns, as_columns, column_named, listed, transposed
from hyperwords.formats.documents import Batch
from hyperwords.formats.records import is_frame, read_frame
from hyperwords.formats.vocabulary import most_frequent_first
from hyperwords.progress import progress
from hyperwords.settings import Runtime, Settings

_STRINGS, _TOKEN_LISTS = "the strings", "the token lists"
_ROWS_AT_ONCE = 2**9
_TOKENS_AT_ONCE = 2**18


class TextRows(NamedTuple):
    """Texts to be cleaned, with their columns."""

    name: str
    batches: Iterator[Batch]


class TokenRows(NamedTuple):
    """Documents that are tokens already. Each is a list of lines, and comes with the others of its batch."""

    name: str
    batches: Iterator[tuple[Sequence[Sequence[Iterable[str]]], Columns]]


def in_memory(source: Any, settings: Settings) -> TextRows | TokenRows | list[Path]:
    """Tell what the source is by its first item. Nothing more of it is read yet."""
    wanted = settings.text or "text"
    if is_frame(source):
        return _of_table("the data frame", _frame_batches(source, wanted), settings)
    if hasattr(source, "to_batches"):  # Arrow's table
        source = (row for batch in source.to_batches(_ROWS_AT_ONCE) for row in batch.to_pylist())
    elif isinstance(source, Mapping):
        source = _rows_of_mapping(source, wanted)
    elif isinstance(source, bytes) or not isinstance(source, Iterable):
        kinds = "a path, a data frame, or an iterable of strings, token lists, dicts or paths"
        raise UsageError(f"a corpus is {kinds}, not {type(source).__name__}")
    rest = iter(source)
    first = next(rest, "")
    items = chain([first], rest)
    if isinstance(first, os.PathLike):
        return list(map(Path, items))
    if isinstance(first, Mapping):
        return _of_table("the rows", _row_batches(items, wanted), settings)
    for name in {"format", "text", "metadata", "where"}.intersection(settings.changed()):
        raise UsageError(f"{name} is for files and tables; give the texts as a data frame or as dicts, or drop it")
    if isinstance(first, str):
        if re.search(r"[./\\]", first) and os.path.isfile(first):  # noqa: PTH113, as Path raises on a long text
            raise UsageError(f"a string is taken for text, but {first!r} names a file; give `map(Path, names)`")
        return TextRows(_STRINGS, _string_batches(items))
    return TokenRows(_TOKEN_LISTS, _list_batches(items))


def encode_tokens(rows: TokenRows, runtime: Runtime) -> tuple[TokenIds, Documents]:
    """A token may be any string, so these do not go through the tokeniser."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    ids, counts = ArrayFile.scratch(runtime.tmp, np.uint32), np.zeros(0, np.int64)
    bounds, metadata = ArrayFile.scratch(runtime.tmp, np.int64), Metadata()
    bounds.append(np.zeros(1, np.int64))
    with progress("reading tokens", None, "tokens") as advance:
        for tokens, starts, ends in _flattened(rows, metadata, runtime):
            try:
                batch = np.fromiter(map(numbers.__getitem__, tokens), np.uint32, len(tokens))
            except TypeError:
                raise InputError(rows.name, "a token is itself a list; give one flat list for each sentence") from None
            counts = np.pad(counts, (0, len(numbers) - len(counts))) + np.bincount(batch, minlength=len(numbers))
            batch[starts] |= np.uint32(LINE_START)
            bounds.append(ids.append(batch) + np.array(ends, np.int64))
            advance(len(batch))
    if not numbers:
        raise no_words(rows.name, False)
    words = [_checked(token, rows.name) for token in numbers]
    order = most_frequent_first(words, counts)
    ranks, ranked = np.argsort(order).astype(np.int32), TokenList.of([words[at] for at in order.tolist()])
    encoded = ranked_ids(rows.name, ranked, counts[order], ids, [(span, ranks) for span in spans_of(ids)], runtime)
    unit = "line" if rows.name == _TOKEN_LISTS else "document"
    return encoded, Documents(ids, runtime, bounds.map(), metadata, unit)


def _rows_of_mapping(source: Mapping[Any, Any], wanted: str) -> Iterator[Mapping[str, Any]]:
    """Columns by their names, or else documents by theirs."""
    if any(hasattr(value, "column_names") for value in source.values()):
        raise UsageError(f"this holds several data sets, {listed(map(str, source))}; give one of them")
    name = column_named(wanted, list(map(str, source)))
    if name and all(map(_is_list, source.values())):
        if len(set(map(len, source.values()))) > 1:
            raise InputError("the rows", "the columns differ in length; give each a value for every document")
        return (dict(zip(source, row, strict=True)) for row in zip(*source.values(), strict=True))
    return ({"name": key, **(each if isinstance(each, Mapping) else {wanted: each})} for key, each in source.items())


def _frame_batches(frame: Any, wanted: str) -> Iterator[tuple[Sequence[Any], Columns]]:
    name = column_named(wanted, [name for name in frame.columns if isinstance(name, str)])
    cells = iter(frame[name] if name else ())
    for columns in read_frame(frame):
        yield list(islice(cells, max(map(len, columns.values()), default=0))), columns


def _row_batches(rows: Iterator[Any], wanted: str) -> Iterator[tuple[Sequence[Any], Columns]]:
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        for row in batch:
            if not isinstance(row, Mapping):
                raise InputError("the rows", f"one is {type(row).__name__}, not a dict; give every row as a dict")
            if None in row:  # Where csv.DictReader puts them
                raise InputError("the rows", "one has more fields than the header; put quotes round a text with commas")
        values = transposed(list(map(dict, batch)))
        name = column_named(wanted, [name for name in values if isinstance(name, str)])
        yield values[name] if name else [None] * len(batch), as_columns(values)


def _of_table(name: str, table: Iterator[tuple[Sequence[Any], Columns]], settings: Settings) -> TextRows | TokenRows:
    """Each batch has the cells of text as they were given, and all the columns as strings."""
    if settings.metadata:
        raise InputError(settings.metadata, f"--metadata is joined to files; merge it into {name}")
    wanted, sample = settings.text or "text", None
    head: list[tuple[Sequence[Any], Columns]] = []
    for cells, columns in table:
        if not head and not column_named(wanted, columns):
            problem = f"no column is called {wanted!r}, among {listed(columns) or 'none'}"
            raise InputError(name, f"{problem}; name the one with the text in --text")
        head.append((cells, columns))
        sample = next((cell for cell in cells if isinstance(cell, str | os.PathLike) or _is_list(cell)), None)
        if sample is not None:
            break
    if isinstance(sample, os.PathLike):
        raise InputError(name, "the texts are paths; give a list of the paths, and their table as --metadata")

    def parted() -> Iterator[tuple[Sequence[Any], Batch]]:
        for cells, columns in chain(head, table):
            yield cells, Batch(columns.pop(column_named(wanted, columns) or wanted, [""] * len(cells)), columns)

    if _is_list(sample):
        return TokenRows(name, ((list(map(_lines, cells)), batch.columns) for cells, batch in parted()))
    return TextRows(name, (batch for _, batch in parted()))


def _string_batches(strings: Iterable[Any]) -> Iterator[Batch]:
    texts, size = list[str](), 0
    for number, text in enumerate(strings, 1):
        if not isinstance(text, str):
            problem = f"item {number:,} is {type(text).__name__}, not a string"
            raise InputError(_STRINGS, f"{problem}; drop what is missing, and give all strings or all token lists")
        texts.append(text)
        size += len(text) + 1
        if size >= BATCH_BYTES:
            yield Batch(texts, {})
            texts, size = [], 0
    yield Batch(texts, {})


def _list_batches(lists: Iterator[Any]) -> Iterator[tuple[list[tuple[list[str]]], Columns]]:
    """Each list is copied as it comes, since a generator may yield the same one again with other tokens in it."""
    batch, size = [], 0
    for number, each in enumerate(lists, 1):
        if type(each) is not list and not _is_list(each):
            problem = f"item {number:,} is {type(each).__name__}, not a list of tokens"
            raise InputError(_TOKEN_LISTS, f"{problem}; give all strings, or all lists of strings")
        batch.append((tokens := list(each),))
        size += len(tokens) + 1
        if size >= _TOKENS_AT_ONCE:
            yield batch, {}
            batch, size = [], 0
    yield batch, {}


def _flattened(
    rows: TokenRows, metadata: Metadata, runtime: Runtime
) -> Iterator[tuple[list[str], list[int], list[int]]]:
    """Some documents' tokens end to end, where each line starts, and where each document ends."""
    tokens, starts, ends = list[str](), list[int](), list[int]()
    for documents, columns in rows.batches:
        metadata.append(len(documents), columns, runtime.tmp)
        for lines in documents:
            for line in lines:
                start = len(tokens)
                tokens.extend(line)
                if len(tokens) > start:
                    starts.append(start)
            ends.append(len(tokens))
        if len(tokens) + len(ends) >= _TOKENS_AT_ONCE:
            yield tokens, starts, ends
            tokens, starts, ends = [], [], []
    yield tokens, starts, ends


def _lines(cell: Any) -> list[Iterable[str]]:
    """A cell holds tokens, or sentences of tokens, or nothing."""
    if isinstance(cell, str) and cell:
        raise UsageError(f"the text {cell[:40]!r} is among lists of tokens; give all strings, or all lists of strings")
    items = list(cell) if _is_list(cell) else []
    return items if items and all(map(_is_list, items)) else [items]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _checked(token: object, name: str) -> str:
    if not isinstance(token, str):
        raise InputError(name, f"the token {token!r} is {type(token).__name__}; make every token a str")
    if token.encode(errors="replace").decode() != token:
        raise InputError(name, f"the token {token!r} holds half of a character; read the text in its own encoding")
    return token
