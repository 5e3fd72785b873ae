"""Tell `it is` from `united states`, in any language and with no dictionary.

Function words are common, short, and spread evenly through a text, while a word with a subject comes in bursts.
"""

import numpy as np

from hyperwords.corpus.encoded import ID_MASK, TokenIds, spans_of
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.jit import kernel

_RAREST = 1e-4  # As a share of the tokens
_FEWEST = 20
_BURSTY = 0.9
_SHUFFLED = 0.15  # Where the usual word is less bursty than this, the text's order tells nothing.


class FunctionWords:
    """Some words are `sure` to be function words, and more are `likely` ones. Both are indexed by id."""

    def __init__(self, corpus: TokenIds) -> None:
        words, counts, ids = corpus.words, corpus.counts, corpus.ids
        self._counts, self.sure, self.likely = counts, np.zeros(len(counts), bool), np.zeros(len(counts), bool)
        common = counts[counts >= max(_RAREST * len(ids), _FEWEST)]
        if not len(common):
            return
        lengths, bursts = np.array([len(word) for word in words[: len(common)]]), burstiness(common, ids)
        usual = np.average(lengths, weights=common)
        # The shortest words are let off, as `I` and `du` come in bursts wherever someone speaks.
        is_even = (bursts < _BURSTY) | (lengths <= usual / 2 + 0.25)
        is_short, share = lengths <= usual + 1, np.cumsum(common) / len(ids)  # Of the tokens, down to each word
        if np.median(bursts) < _SHUFFLED:
            sure = likely = is_even & is_short & (share <= 1 / 2)
        else:
            sure, likely = is_even & is_short & (share <= 2 / 3), is_even & (lengths <= usual + 2.5)
        self.sure[: len(common)], self.likely[: len(common)] = sure, likely

    def make_up(self, first: np.ndarray, second: np.ndarray, together: np.ndarray) -> np.ndarray:
        """Whether each pair is of function words alone. A word that mostly stands in the one pair is no sure one."""
        is_sure = [self.sure[side] & (2 * together < self._counts[side]) for side in (first, second)]
        return self.likely[first] & self.likely[second] & np.any(is_sure, axis=0)


def burstiness(counts: np.ndarray, ids: ArrayFile) -> np.ndarray:
    """For each of the first words, how far its mean log gap falls short of that of a word that is strewn at random."""
    last, products, logs = np.full(len(counts), -1, np.int64), np.ones(len(counts)), np.zeros(len(counts))
    for span in spans_of(ids):
        _add_log_gaps(ids.read(span.start, span.stop), span.start, last, products, logs)
    return np.log(len(ids) / counts) - np.euler_gamma - (logs + np.log(products)) / counts


@kernel
def _add_log_gaps(ids: np.ndarray, start: int, last: np.ndarray, products: np.ndarray, logs: np.ndarray) -> None:
    """The gaps are multiplied until a float is nearly full, since a logarithm for each token is slow."""
    for at in range(len(ids)):
        word = ids[at] & ID_MASK
        if word < len(last):
            products[word] *= start + at - last[word]
            last[word] = start + at
            if products[word] > 1e250:
                logs[word] += np.log(products[word])
                products[word] = 1
