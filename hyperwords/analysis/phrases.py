"""List the phrases of a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from hyperwords.analysis.arguments import Positive, analysis, open_corpus
from hyperwords.analysis.result import Result
from hyperwords.corpus.corpus import CorpusSource
from hyperwords.corpus.phrases import CONNECTORS, MIN_COUNT, MOST_WORDS, THRESHOLD, Phrase, phrases_of
from hyperwords.formats.word_list import Words, read_words
from hyperwords.keywords import CorpusKeywords
from hyperwords.options import Real, Whole
from hyperwords.progress import log
from hyperwords.rendering.elements import Element, Table


def find_phrases(
    corpus: CorpusSource,
    min_count: int = MIN_COUNT,
    threshold: float = THRESHOLD,
    connectors: Words = CONNECTORS,
    **flags: Unpack[CorpusKeywords],
) -> list[Phrase]:
    """The phrases of two to four words that occur `min_count` times or more and have an NPMI above `threshold`.

    `connectors` are the words that may stand inside a phrase but not at its ends. The other keywords are `Corpus`'s.
    The commonest phrase comes first. `pandas.DataFrame` takes the result, and so does `Corpus(..., phrases=)`.
    """
    min_count, threshold = Whole(1, 10**12).read("--min-count", min_count), Real(-1, 1).read("--threshold", threshold)
    typed = [] if connectors == "none" else [word for each in read_words(connectors) for word in each.split()]
    text = open_corpus(corpus, quotable=False, **flags)
    return list(phrases_of(text.encoded, text.runtime, min_count, threshold, text.preparation.spell(typed)).values())


@dataclass(frozen=True)
class PhraseList(Result):
    phrases: Sequence[Phrase]
    min_count: int
    threshold: float
    aligned: bool  # Whether its text is for a terminal. Otherwise it has tabs, so that --phrases can read it.

    def title(self) -> str:
        return "Phrases"

    def rows(self) -> Iterable[Phrase]:
        return (replace(each, npmi=round(each.npmi, 4), mikolov=round(each.mikolov, 2)) for each in self.phrases)

    @property
    def is_listing(self) -> bool:
        return True

    def elements(self) -> Iterable[Element]:
        rows = [[each.phrase, str(each.count), f"{each.npmi:.4f}", f"{each.mikolov:.2f}"] for each in self.phrases]
        yield Table(["phrase", "count", "npmi", "mikolov"], rows, "<>>>")

    def lines(self, form: str) -> Iterable[str]:
        return super().lines("tsv" if form == "txt" and not self.aligned else form)

    def as_json(self) -> list[Phrase]:
        return list(self.phrases)

    def methods(self) -> str:
        return (
            f"A phrase is a run of up to {MOST_WORDS} words that occurs at least {self.min_count} times, and whose "
            f"parts have a normalised pointwise mutual information (Bouma 2009) above {self.threshold:g}. Pairs of "
            "words were scored first, and then the pairs that hold one of those. Pairs of function words were left out."
        )

    def works(self) -> Sequence[str]:
        return ["Bouma, G. (2009). Normalized (pointwise) mutual information in collocation extraction. In GSCL."]


@analysis
def list_phrases(
    corpus: CorpusSource,
    *,
    min_count: int = MIN_COUNT,
    threshold: float = THRESHOLD,
    connectors: Words = CONNECTORS,
    top: Positive | None = None,
    aligned: bool = True,
    **flags: Unpack[CorpusKeywords],
) -> PhraseList:
    """`find_phrases`, as a result that can be printed and saved."""
    found = find_phrases(corpus, min_count, threshold, connectors, **flags)
    log.info("found %s phrases%s", f"{len(found):,}", "" if found else "; lower --min-count or --threshold")
    return PhraseList(found[:top], int(min_count), float(threshold), aligned)
