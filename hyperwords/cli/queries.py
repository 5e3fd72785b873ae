"""The results of `nearest` and `similarity`. Their plain text is lines with tabs, for other programs to read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hyperwords.analysis.arguments import Count, Positive, analysis, open_vectors
from hyperwords.analysis.result import Result
from hyperwords.evaluation.similarity import score_pairs
from hyperwords.progress import log
from hyperwords.rendering.elements import Element, Heading, Paragraph, Table, show
from hyperwords.rendering.text import text_lines
from hyperwords.vectors.search import Neighbour
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

RARE = 50  # Most neighbours of a word that is seen fewer times would not recur in another sample of the text.
_RARE_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class NearestWords(Result):
    queries: Sequence[str]
    answers: Sequence[Sequence[Neighbour]]
    _vectors: WordVectors
    _how: dict[str, Any]  # The keywords of `WordVectors.nearest`
    _on_terminal: bool

    def title(self) -> str:
        return "Nearest contexts" if self._how["contexts"] else "Nearest words"

    def rows(self) -> Iterator[dict[str, Any]]:
        for query, neighbours in zip(self.queries, self.answers, strict=True):
            for word, score in neighbours:
                yield {"query": query, "word": word, "score": score, "count": _count(self._vectors, word)}

    def as_json(self) -> Any:
        return self.rows()

    def lines(self, form: str) -> Iterable[str]:
        if form != "txt" or self._on_terminal:
            return super().lines(form)
        several = len(self.queries) > 1
        rows = [[str(row["word"]), show(row["score"], "z.6f"), *[row["query"]] * several] for row in self.rows()]
        return text_lines([Table([], rows, tabs=True)])

    def elements(self) -> Iterator[Element]:
        """For a reader, the query's own forms stand apart, so that the table has other words.

        They stay in the answer to an analogy, which is often one of them.
        """
        vectors, top = self._vectors, self._how["top"]
        asked = [_known_words(vectors, query, self._how["exact_case"]) for query in self.queries]
        words = [] if self._how["contexts"] else list(dict.fromkeys(word for own in asked for word in own))
        forms_of = dict(zip(words, vectors.forms(words), strict=True))
        for query, own, neighbours in zip(self.queries, asked, self.answers, strict=True):
            counts = [f"{word} {_count(vectors, word):,}" for word in own if vectors.counts is not None]
            yield Heading(f"{query} (count: {', '.join(counts).removeprefix(f'{query} ')})" if counts else query)
            forms = [form for word in own for form in forms_of.get(word, ()) if form not in own]
            if forms and all(sign > 0 for sign, _ in vectors.terms_of(query)):
                yield Paragraph(f"Its own forms: {', '.join(dict.fromkeys(forms))}")
                more = vectors.nearest(query, **self._how | {"top": top + len(forms)})
                neighbours = [each for each in more if each.word not in forms][:top]
            rows = [[str(word), show(score), show(_count(vectors, word), ",")] for word, score in neighbours]
            yield Table(["word", "score", "count"], rows, "<>>")

    def methods(self) -> str:
        listed = "Contexts" if self._how["contexts"] else "Words"
        frequent = f" that occur at least {self._how['min_count']:,} times" * bool(self._how["min_count"])
        return f"{listed}{frequent} were ranked by {_measure(self._vectors)} with that of the query."


@analysis
def nearest(
    vectors: VectorsLike,
    queries: Sequence[str],
    *,
    top: Positive = 10,
    min_count: Count = 0,
    contexts: bool = False,
    exact_case: bool = False,
    cpu: int | None = None,
    on_terminal: bool = False,
) -> NearestWords:
    opened = open_vectors(vectors)
    how: dict[str, Any] = {"top": top, "min_count": min_count, "contexts": contexts, "exact_case": exact_case}
    answers = opened.nearest(queries, cpu=cpu, **how)
    counts = {word: _count(opened, word) for query in queries for word in _known_words(opened, query, exact_case)}
    if rare := [f"{word!r} ({count})" for word, count in counts.items() if count is not None and count < RARE]:
        shown = ", ".join(rare[:_RARE_SHOWN]) + (", ..." if len(rare) > _RARE_SHOWN else "")
        log.warning("seen under %d times, too few to trust the neighbours: %s; `stability` tests them", RARE, shown)
    return NearestWords(queries, answers, opened, how, on_terminal)


@dataclass(frozen=True)
class PairScore:
    first: str
    second: str
    score: float  # NaN if a word has no vector
    guessed: bool  # One of its words is not known, and has a vector from its spelling.


@dataclass(frozen=True, eq=False, repr=False)
class PairScores(Result):
    pairs: Sequence[PairScore]
    _vectors: WordVectors

    def title(self) -> str:
        return "Similarities"

    def rows(self) -> Sequence[PairScore]:
        return self.pairs

    def as_json(self) -> Any:
        return self.pairs

    def lines(self, form: str) -> Iterable[str]:
        if form != "txt":
            return super().lines(form)
        rows = [
            [pair.first, pair.second, show(np.nan_to_num(pair.score), "z.6f"), *["guessed"] * pair.guessed]
            for pair in self.pairs
        ]
        return text_lines([Table([], rows, tabs=True)])

    def elements(self) -> Iterator[Element]:
        rows = [
            [pair.first, pair.second, show(pair.score) or "unknown", "guessed from its spelling" * pair.guessed]
            for pair in self.pairs
        ]
        yield Table(["first", "second", "score", ""], rows, "<<>", labels=2)

    def methods(self) -> str:
        return f"Each pair of words was scored by {_measure(self._vectors)} with each other."


@analysis
def similarity(
    vectors: VectorsLike, pairs: Sequence[tuple[str, str]], *, oov: str | None = None, exact_case: bool = False
) -> PairScores:
    opened, words = open_vectors(vectors), [word for pair in pairs for word in pair]
    rows, guess = opened.lookup(words, exact_case), oov == "guess" or (oov is None and opened.can_guess)
    scores, known, guessed = score_pairs(opened, words, rows, guess)
    if guessed.any():
        log.warning("%d of %d pairs have a word whose vector is guessed from its spelling", guessed.sum(), len(pairs))
    if (lost := ~known & ~guessed).any():
        example = words[int(np.argmax(lost.repeat(2) & (rows < 0)))]
        outcome = "are left out" if oov == "skip" else "have no score, which is printed as 0 (--oov skip drops them)"
        problem = f"{lost.sum()} of {len(pairs)} pairs have an unknown word, such as {example!r}"
        log.warning("%s; they %s", problem, outcome)
    scores[lost] = np.nan
    kept = np.flatnonzero(known | (oov != "skip")).tolist()
    return PairScores([PairScore(*pairs[at], float(scores[at]), bool(guessed[at])) for at in kept], opened)


def _known_words(vectors: WordVectors, query: str, exact_case: bool) -> list[str]:
    """Those of a query, as the vocabulary spells them."""
    rows = vectors.lookup([word for _, words in vectors.terms_of(query) for word in words], exact_case)
    return [vectors.words[row] for row in rows[rows >= 0]]


def _count(vectors: WordVectors, word: str) -> int | None:
    row = vectors.vocabulary.row_of_context(word)
    return None if vectors.counts is None or row < 0 else round(vectors.counts[row])


def _measure(vectors: WordVectors) -> str:
    return f"the {'cosine' if vectors.has_cosines else 'dot product'} of their vectors"
