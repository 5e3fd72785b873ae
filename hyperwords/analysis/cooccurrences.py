"""How often words met their contexts in a corpus, and passages that show it. Only the windows say what meets what."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import ID_MASK
from hyperwords.corpus.printed import Quotation
from hyperwords.corpus.windows import Pairs, Windows
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import Runtime, Settings

_PAIRS_AT_ONCE = 2**18
_MARGIN = 7  # Tokens shown on each side of a pair
_WIDEST_GAP = 1_000  # Of deleted tokens, across which a context is still looked for


class _Key(NamedTuple):
    word: int  # A row of the windows' vocabulary, or -1
    context: int
    offset: int | None  # For a positional context


class Cooccurrences:
    """One pass over the corpus counts these `(word, context)` pairs, and notes in which spans they are."""

    def __init__(self, corpus: Corpus, pairs: Sequence[tuple[str, str]], settings: Settings, runtime: Runtime) -> None:
        self._windows = windows = Windows(corpus, settings)
        rows = {word: row for row, word in enumerate(windows.words)}
        self._keys = {pair: _key(*pair, rows, settings.pos) for pair in pairs}
        self._spans = list(windows.spans(_PAIRS_AT_ONCE // len(windows.offsets)))
        tallies = []
        with progress("finding contexts", len(corpus.ids), "tokens") as advance:
            for span, tally in zip(self._spans, ordered_map(self._tally, self._spans, runtime.threads), strict=True):
                tallies.append(tally)
                advance(len(span))
        times, weights = np.transpose(tallies, (2, 1, 0))
        self._times = dict(zip(self._keys, times.astype(np.int64), strict=True))  # In each span
        self.counts: dict[tuple[str, str], float] = dict(zip(self._keys, weights.sum(axis=1).tolist(), strict=True))

    def passages(self, pair: tuple[str, str], n: int) -> list[Quotation]:
        """Up to `n` of the pair's occurrences, spread evenly through the corpus, with its two tokens in brackets."""
        times, key = self._times[pair], self._keys[pair]
        so_far, n = np.cumsum(times), min(n, int(times.sum()))
        passages = []
        for number in ((2 * each + 1) * int(so_far[-1]) // (2 * n) for each in range(n)):
            at = int(np.searchsorted(so_far, number, "right"))
            passages.append(self._quote(key, *self._locate(key, self._spans[at], number - so_far[at] + times[at])))
        return list({each.text: each for each in passages}.values())

    def _tally(self, span: range) -> list[tuple[int, float]]:
        pairs = self._windows.pairs(span)
        relevant = np.flatnonzero(np.isin(pairs.word, list({key.word for key in self._keys.values()})))
        weights = np.ones(len(relevant)) if pairs.weight is None else pairs.weight[relevant]
        few = Pairs(pairs.word[relevant], pairs.context[relevant], pairs.offset[relevant], relevant, weights)
        found = (weights[_matches(few, key)] for key in self._keys.values())
        return [(len(each), each.sum()) for each in found]

    def _locate(self, key: _Key, span: range, number: int) -> tuple[int, int]:
        """The word's place and the context's offset in this occurrence. Pairs carry no places, so halve the span."""

        def offsets_up_to(place: int) -> np.ndarray:
            pairs = self._windows.pairs(range(span.start, place + 1))
            return pairs.offset[_matches(pairs, key)]

        place = span[bisect_right(span, number, key=lambda place: len(offsets_up_to(place)))]
        return place, int(offsets_up_to(place)[number])

    def _quote(self, key: _Key, place: int, offset: int) -> Quotation:
        corpus, context = self._windows.corpus, self._windows.words[key.context]
        start = max(place + offset - _WIDEST_GAP * (offset < 0), 0)
        stop = min(place + offset + _WIDEST_GAP * (offset > 0) + 1, len(corpus.ids))
        # An offset is counted after gaps have closed, so in the text the context is that far away or farther.
        beyond = list(enumerate((corpus.ids.read(start, stop) & ID_MASK).tolist(), start))[:: np.sign(offset)]
        first, last = sorted([place, next((at for at, each in beyond if corpus.words[each] == context), place)])
        whole, one, other = corpus.quote([first, first, last], [last + 1, first + 1, last + 1], _MARGIN)
        if len(whole.match) < len(one.match) + len(other.match):  # A replacement made both out of one word.
            return whole._replace(match=f"[{whole.match}]")
        between = whole.match[len(one.match) : -len(other.match)]
        return whole._replace(match=f"[{one.match}]{between}[{other.match}]")


def _key(word: str, context: str, rows: dict[str, int], positional: bool) -> _Key:
    token, _, offset = context.rpartition("_")
    if positional and offset.removeprefix("-").isdecimal():
        return _Key(rows.get(word, -1), rows.get(token, -1), int(offset))
    return _Key(rows.get(word, -1), rows.get(context, -1), None)


def _matches(pairs: Pairs, key: _Key) -> np.ndarray:
    found = (pairs.word == key.word) & (pairs.context == key.context)
    return found if key.offset is None else found & (pairs.offset == key.offset)
