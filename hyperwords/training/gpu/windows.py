"""A corpus's windows, drawn on the GPU. Only the token ids are sent there, a span at a time."""

from collections.abc import Mapping

import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import LINE_START
from hyperwords.corpus.windows import DELETED, GAP, KeptTokens, Pairs, Subsampling, Windows, draw_token
from hyperwords.native.cuda import Array, cuda, kernel, launch_threads, xp
from hyperwords.settings import Settings


class GpuWindows(Windows):
    """Its `pairs` are those of `Windows`, in the same order, as arrays on the GPU."""

    def __init__(self, corpus: Corpus, settings: Settings, vocabulary: Mapping[str, int] | None = None) -> None:
        super().__init__(corpus, settings, vocabulary)
        self.distance_weights, self.word_weights = xp.asarray(self.distance_weights), xp.asarray(self.word_weights)
        host = self._subsampling
        self._subsampling = host._replace(rows=xp.asarray(host.rows), cutoffs=xp.asarray(host.cutoffs))

    def pairs(self, span: range, epoch: int = 0, by_context: bool = False) -> Pairs:
        kept = self._kept_tokens(span, epoch)
        offsets = xp.asarray(self.offsets[::-1].copy() if by_context else self.offsets)
        paired = xp.empty((kept.last - kept.first) * len(offsets), bool)
        launch_threads(_mark_pairs, len(paired), kept, offsets, by_context, paired)
        found = xp.flatnonzero(paired)
        window, offset = (kept.first + found // len(offsets)).astype(np.int32), offsets[found % len(offsets)]
        place = window - offset if by_context else window
        return self._weighed(kept.words[place], kept.words[place + offset], offset, window)

    def _draw(self, ids: np.ndarray, start: int, own: tuple[int, int], key: np.uint64) -> KeptTokens:
        ids, words, sizes = xp.asarray(ids), xp.empty(len(ids), np.int32), xp.empty(len(ids), np.int32)
        launch_threads(_draw_tokens, len(ids), self._subsampling, ids, start, key, words, sizes)
        stays, lines = words != DELETED, xp.cumsum(ids >= np.uint32(LINE_START), dtype=np.int32)
        places = xp.flatnonzero(stays)
        first, last = (int(xp.count_nonzero(stays[:end])) for end in own)
        return KeptTokens(words[places], sizes[places], lines[places], first, last)


@kernel
def _draw_tokens(subsampling: Subsampling, ids: Array, start: int, key: np.uint64, words: Array, sizes: Array) -> None:
    for index in range(cuda.grid(1), len(ids), cuda.gridsize(1)):
        words[index], sizes[index] = draw_token(subsampling, ids[index], key, start + index)


@kernel
def _mark_pairs(kept: KeptTokens, offsets: Array, by_context: bool, paired: Array) -> None:
    """For each of the span's own places and each offset, whether there is a pair."""
    words, sizes, lines, first, _ = kept
    for index in range(cuda.grid(1), len(paired), cuda.gridsize(1)):
        centre, offset = first + index // len(offsets), offsets[index % len(offsets)]
        word, context = (centre - offset, centre) if by_context else (centre, centre + offset)
        paired[index] = (
            min(word, context) >= 0
            and max(word, context) < len(words)
            and lines[word] == lines[context]
            and abs(offset) <= sizes[word]
            and words[word] != GAP
            and words[context] != GAP
        )
