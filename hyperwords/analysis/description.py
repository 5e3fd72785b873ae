"""What was read of a corpus: its size, its groups, its columns and how it begins."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from hyperwords.analysis.arguments import Positive, analysis, open_corpus
from hyperwords.analysis.result import Result
from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.encoded import ID_MASK, LINE_START, read_runs
from hyperwords.corpus.groups import groups_of
from hyperwords.corpus.metadata import Metadata
from hyperwords.corpus.values import MISSING, is_ordered, number_in, value_of
from hyperwords.keywords import CorpusKeywords
from hyperwords.rendering.elements import Element, Table

_MOST_VALUES = 10_000
_COMMONEST_VALUES = 3
_LONGEST_VALUE = 24
_FIRST_TOKENS = 40


@dataclass(frozen=True)
class GroupSize:
    name: str
    documents: int
    tokens: int
    words: int


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    values: int | None  # Distinct ones. None if there are too many to count, and the last two then say nothing.
    missing: int
    commonest: dict[str, int]
    span: tuple[str, str] | None  # The least and the greatest, if all are numbers or dates

    def cells(self) -> list[str]:
        shown = {value: value[:_LONGEST_VALUE] + "..." * (len(value) > _LONGEST_VALUE) for value in self.commonest}
        examples = "; ".join(f"{shown[value]} ({count:,})" for value, count in self.commonest.items())
        values = f"over {_MOST_VALUES:,}" if self.values is None else f"{self.values:,}"
        return [
            self.name,
            values,
            f"{self.missing:,}",
            " to ".join(dict.fromkeys(self.span)) if self.span else examples,
        ]


@dataclass(frozen=True)
class Description(Result):
    """Its rows are the groups, or one for the whole corpus."""

    documents: int
    unit: str  # What a document is: "document", or "line" in one plain file
    copies: int  # Documents that have the same tokens as an earlier one
    tokens: int
    words: int
    groups: list[GroupSize]
    columns: list[ColumnSummary]
    commonest: dict[str, int]
    first_line: str

    def title(self) -> str:
        return "The corpus"

    def rows(self) -> list[GroupSize]:
        return self.groups or [GroupSize("all", self.documents, self.tokens, self.words)]

    def elements(self) -> Iterator[Element]:
        copies = ["copies", f"{self.copies:,} (with the same words as an earlier {self.unit})"]
        facts = [
            ["documents", f"{self.documents:,}" + " (each line is one)" * (self.unit == "line")],
            *([copies] if self.copies else []),
            ["tokens", f"{self.tokens:,}"],
            ["words", f"{self.words:,}"],
            ["commonest", " ".join(self.commonest)],
            ["first line", self.first_line],
        ]
        sizes = [[each.name, f"{each.documents:,}", f"{each.tokens:,}", f"{each.words:,}"] for each in self.groups]
        yield Table([], facts)
        yield Table(["group", "documents", "tokens", "words"], sizes, "<>>>")
        yield Table(["column", "values", "missing", "such as"], [each.cells() for each in self.columns], "<>><")

    def methods(self) -> str:
        return (
            "A token is a word where it stands in the text, and the number of words is that of distinct tokens. "
            f"A {self.unit} counts as a copy if an earlier one has the same tokens in the same order."
        )


@analysis
def describe(
    corpus: CorpusSource, *, by: str | None = None, top: Positive = 10, **flags: Unpack[CorpusKeywords]
) -> Description:
    """Count a corpus's documents, tokens and words, and those of each group that `by` makes, and sum up its columns."""
    text = open_corpus(corpus, **flags)
    documents = text.documents
    return Description(
        len(documents),
        documents.name,
        int(np.count_nonzero(documents.copies() != np.arange(len(documents)))),
        len(text.ids),
        len(text.counts),
        list(_groups(text, by)) if by else [],
        _columns(documents.metadata),
        dict(zip(text.words[:top], text.counts[:top].tolist(), strict=True)),
        _first_line(text),
    )


def _groups(corpus: Corpus, by: str) -> Iterator[GroupSize]:
    groups, starts, lengths = groups_of(corpus.documents, by), corpus.documents.bounds, corpus.documents.lengths()
    for at, name in enumerate(groups.names):
        rows, seen = np.flatnonzero(groups.codes == at), np.zeros(len(corpus.counts), bool)
        for ids in read_runs(corpus.ids, starts[rows], lengths[rows], corpus.runtime):
            seen[ids & ID_MASK] = True
        yield GroupSize(name, len(rows), int(lengths[rows].sum()), int(np.count_nonzero(seen)))


def _columns(metadata: Metadata) -> list[ColumnSummary]:
    counts, missing = {name: Counter[str]() for name in metadata.names}, Counter[str]()
    for _, columns in metadata.batches():
        for name, cells in columns.items():
            for cell, count in Counter(cells).items():
                if cell.strip() in MISSING:
                    missing[name] += count
                elif len(counts[name]) <= _MOST_VALUES:
                    counts[name][value_of(name, cell)] += count
    return [_column(name, counts[name], missing[name]) for name in metadata.names]


def _column(name: str, counts: Counter[str], missing: int) -> ColumnSummary:
    if len(counts) > _MOST_VALUES:
        return ColumnSummary(name, None, missing, {}, None)
    span = None
    if counts and all(map(is_ordered, counts)):
        ordered = sorted(counts, key=str if None in map(number_in, counts) else float)
        span = ordered[0], ordered[-1]
    return ColumnSummary(name, len(counts), missing, dict(counts.most_common(_COMMONEST_VALUES)), span)


def _first_line(corpus: Corpus) -> str:
    ids = corpus.ids.read(0, min(len(corpus.ids), _FIRST_TOKENS + 1))
    line = ids[np.cumsum(ids >= LINE_START) == 1] & ID_MASK
    return " ".join(corpus.words[each] for each in line[:_FIRST_TOKENS].tolist()) + " ..." * (len(line) > _FIRST_TOKENS)
