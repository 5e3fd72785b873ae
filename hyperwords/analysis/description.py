"""What was read of a corpus: its size, its groups, its columns and how it begins."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hyperwords.corpus.documents import Documents
from hyperwords.corpus.encoded import ID_MASK, LINE_START, EncodedCorpus, spans_of
from hyperwords.corpus.groups import groups_of
from hyperwords.corpus.metadata import Metadata
from hyperwords.corpus.values import MISSING, is_ordered, number_in, value_of
from hyperwords.settings import Runtime

MOST_VALUES = 10_000

_COMMONEST_VALUES = 3
_FIRST_TOKENS = 40


@dataclass(frozen=True)
class Group:
    name: str
    documents: int
    tokens: int
    words: int


@dataclass(frozen=True)
class Column:
    name: str
    values: int | None  # Distinct ones. None if there are too many to count, and the last two then say nothing.
    missing: int
    commonest: dict[str, int]
    span: tuple[str, str] | None  # The least and the greatest, if all are numbers or dates


@dataclass(frozen=True)
class Description:
    documents: int
    unit: str  # What a document is: "document", or "line" in one plain file
    tokens: int
    words: int
    groups: list[Group]
    columns: list[Column]
    commonest: dict[str, int]
    first_line: str


def describe(
    corpus: EncodedCorpus, by: str | None = None, top: int = 10, runtime: Runtime | None = None
) -> Description:
    documents = corpus.documents
    return Description(
        len(documents),
        documents.name,
        len(corpus.ids),
        len(corpus.counts),
        _groups(corpus, documents, by) if by else [],
        _columns(documents.metadata),
        dict(zip(corpus.words[:top], corpus.counts[:top].tolist(), strict=True)),
        _first_line(corpus),
    )


def _groups(corpus: EncodedCorpus, documents: Documents, by: str) -> list[Group]:
    (names, codes), bounds = groups_of(documents, by), documents.bounds.map()
    shape = len(names) + 1, len(corpus.counts)  # The first row is for the documents that are in no group.
    counts = sparse.csr_array(shape, dtype=np.int64)
    for span in spans_of(corpus.ids):
        first, last = np.searchsorted(bounds, span.start, "right") - 1, np.searchsorted(bounds, span.stop)
        rows = np.repeat(codes[first:last] + 1, np.diff(bounds[first : last + 1].clip(span.start, span.stop)))
        words = corpus.ids.read(span.start, span.stop) & ID_MASK
        counts += sparse.csr_array((np.ones(len(span), np.int64), (rows, words)), shape)
    figures = np.column_stack([np.bincount(codes + 1), counts.sum(axis=1), np.diff(counts.indptr)])[1:].tolist()
    return [Group(name, *its) for name, its in zip(names, figures, strict=True)]


def _columns(metadata: Metadata) -> list[Column]:
    counts, missing = {name: Counter[str]() for name in metadata.names}, Counter[str]()
    for _, columns in metadata.batches():
        for name, cells in columns.items():
            for cell, count in Counter(cells).items():
                if cell.strip() in MISSING:
                    missing[name] += count
                elif len(counts[name]) <= MOST_VALUES:
                    counts[name][value_of(name, cell)] += count
    return [_column(name, counts[name], missing[name]) for name in metadata.names]


def _column(name: str, counts: Counter[str], missing: int) -> Column:
    if len(counts) > MOST_VALUES:
        return Column(name, None, missing, {}, None)
    span = None
    if counts and all(map(is_ordered, counts)):
        ordered = sorted(counts, key=str if None in map(number_in, counts) else float)
        span = ordered[0], ordered[-1]
    return Column(name, len(counts), missing, dict(counts.most_common(_COMMONEST_VALUES)), span)


def _first_line(corpus: EncodedCorpus) -> str:
    ids = corpus.ids.read(0, min(len(corpus.ids), _FIRST_TOKENS + 1))
    line = ids[np.cumsum(ids >= LINE_START) == 1] & ID_MASK
    return " ".join(corpus.words[each] for each in line[:_FIRST_TOKENS].tolist()) + " ..." * (len(line) > _FIRST_TOKENS)
