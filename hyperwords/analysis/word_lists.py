"""The words that a user lists, and their vectors. One that is missing is reported and left out, never scored as 0."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.progress import log
from hyperwords.rendering.elements import Paragraph
from hyperwords.vectors.word_vectors import WordVectors

_MISSING_SHOWN = 20


class Found(NamedTuple):
    words: list[str]  # As the vocabulary spells them, each once
    rows: np.ndarray
    missing: list[str]


def find(vectors: WordVectors, words: Sequence[str], what: str, at_least: int = 1) -> Found:
    """`what` names the list in messages."""
    typed = list(dict.fromkeys(words))
    rows = vectors.lookup(typed)
    missing = [word for word, row in zip(typed, rows, strict=True) if row < 0]
    rows = np.array(list(dict.fromkeys(rows[rows >= 0].tolist())), np.int64)
    shown = ", ".join(map(repr, missing[:_MISSING_SHOWN])) + (", ..." if len(missing) > _MISSING_SHOWN else "")
    if len(rows) < at_least:
        spellings = vectors.vocabulary.similar_spellings(missing[0]) if missing else []
        remedy = f"did you mean {', '.join(spellings)}?" if spellings else "list more words"
        lacking = f", since the vocabulary lacks {shown}" if missing else ""
        raise InputError(vectors.name, f"{what} needs {at_least} or more words and has {len(rows)}{lacking}; {remedy}")
    if missing:
        log.warning("%s: %d of %d words have no vector, and are left out: %s", what, len(missing), len(typed), shown)
    return Found([vectors.words[row] for row in rows.tolist()], rows, missing)


def left_out(missing: Sequence[str]) -> Iterator[Paragraph]:
    """For the reader of a result, who did not see the warning."""
    if missing:
        yield Paragraph(f"Left out, as they have no vector: {', '.join(missing)}")


def require_apart(first: Found, second: Found, what: str) -> None:
    if both := [word for word in first.words if word in second.words]:
        raise InputError(what, f"both have {both[0]!r}; take it out of one")


def candidates(vectors: WordVectors, min_count: int) -> np.ndarray:
    """The rows that may be listed where the user names no words."""
    frequent = vectors.require_counts("--min-count") >= min_count if min_count else True
    return np.flatnonzero(vectors.known & frequent)


def count_of(vectors: WordVectors, row: int) -> int | None:
    return None if vectors.counts is None else round(vectors.counts[row])
