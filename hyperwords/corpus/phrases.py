"""Find the phrases of a corpus: words that come together far more often than chance would have it.

A first round scores pairs of words. Those that pass are joined, and a second round scores the pairs that hold one.
Function words alone, such as `it is`, make no phrase.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import compress, count

import numpy as np

from hyperwords.corpus.adjacent import adjacent_pairs
from hyperwords.corpus.encoded import TokenIds
from hyperwords.corpus.function_words import FunctionWords
from hyperwords.corpus.rewriting import TokenRun, rewrite
from hyperwords.settings import Runtime

CONNECTORS = ("a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without")
MIN_COUNT = 5
THRESHOLD = 0.5
MOST_WORDS = 4


@dataclass(frozen=True)
class Phrase:
    phrase: str  # Its words, with spaces between
    count: int
    npmi: float  # Bouma (2009): 0 for independent parts, and 1 for parts that occur only together
    mikolov: float  # Mikolov et al. (2013), equation 6, scaled as gensim scales it


def phrases_of(
    corpus: TokenIds,
    runtime: Runtime,
    min_count: int = MIN_COUNT,
    threshold: float = THRESHOLD,
    connectors: Collection[str] = CONNECTORS,
) -> dict[TokenRun, Phrase]:
    """The phrases that occur `min_count` times or more and have an NPMI above `threshold`, the commonest first."""
    short = _scored_pairs(corpus, min_count, threshold, connectors, runtime, FunctionWords(corpus))
    rules = joining(short)
    joined, _ = rewrite(corpus, rules, runtime)
    parts = {token: words for words, (token,) in rules.items()}
    found = dict(short)
    for tokens, scores in _scored_pairs(joined, min_count, threshold, connectors, runtime).items() if short else ():
        words = tuple(word for token in tokens for word in parts.get(token, [token]))
        if len(tokens) < len(words) <= MOST_WORDS:
            found.setdefault(words, scores)
    commonest_first = sorted(found, key=lambda words: (-found[words][0], words))
    return {words: Phrase(" ".join(words), *found[words]) for words in commonest_first}


def joining(phrases: Iterable[TokenRun]) -> dict[TokenRun, TokenRun]:
    """The rules with which `rewrite` makes one token of each phrase."""
    return {words: ("_".join(words),) for words in phrases}


def _scored_pairs(
    corpus: TokenIds,
    min_count: int,
    threshold: float,
    connectors: Collection[str],
    runtime: Runtime,
    function_words: FunctionWords | None = None,
) -> dict[TokenRun, tuple[int, float, float]]:
    """The count and the two scores of each pair that passes."""
    words, tokens = corpus.words[: int((corpus.counts >= min_count).sum())], len(corpus.ids)
    connector_ids = list(compress(count(), map(set(connectors).__contains__, corpus.words)))
    found, distinct = {}, len(corpus.words) - len(connector_ids)  # Of words and pairs: gensim's factor
    for pairs in adjacent_pairs(corpus, connector_ids, min_count, runtime):
        product = corpus.counts[pairs.first].astype(np.float64) * corpus.counts[pairs.second]
        npmi = np.log(pairs.counts / product * tokens) / np.log(tokens / pairs.counts)
        runs, passes = np.column_stack([pairs.first, pairs.between, pairs.second]), npmi > threshold
        if function_words:
            passes &= ~function_words.make_up(pairs.first, pairs.second, pairs.counts)
        columns = (each[passes].tolist() for each in (runs, pairs.counts, npmi, (pairs.counts - min_count) / product))
        for run, *scores in zip(*columns, strict=True):
            found[tuple(words[at] for at in run if at >= 0)] = scores
        distinct += pairs.distinct
    return {run: (times, npmi, unscaled * distinct) for run, (times, npmi, unscaled) in found.items()}
