"""List the phrases of a corpus."""

from collections.abc import Iterable
from typing import Any

from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.phrases import CONNECTORS, MIN_COUNT, THRESHOLD, Phrase, phrases_of
from hyperwords.options import Real, Whole


def find_phrases(
    corpus: CorpusSource,
    min_count: int = MIN_COUNT,
    threshold: float = THRESHOLD,
    connectors: Iterable[str] = CONNECTORS,
    **flags: Any,
) -> list[Phrase]:
    """The phrases of two to four words that occur `min_count` times or more and have an NPMI above `threshold`.

    `connectors` are the words that may stand inside a phrase but not at its ends. The other keywords are `Corpus`'s.
    The commonest phrase comes first. `pandas.DataFrame` takes the result, and so does `Corpus(..., phrases=)`.
    """
    min_count, threshold = Whole(1, 10**12).read("--min-count", min_count), Real(-1, 1).read("--threshold", threshold)
    typed = connectors.replace(",", " ").split() if isinstance(connectors, str) else list(connectors)
    text = Corpus(corpus, quotable=False, **flags)
    connectors = text.preparation.spell(typed)
    return list(phrases_of(text.encoded, text.runtime, min_count, threshold, connectors).values())
