"""Windows from lists of tokens, one pair at a time."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt

import numpy as np
from hypothesis import strategies as st

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import LINE_START, TokenIds
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.draws import stream_key
from hyperwords.settings import Settings


@dataclass(frozen=True)
class Pair:
    word: str
    context: str
    offset: int
    weight: float
    word_at: int  # Among all the tokens of the corpus.
    context_at: int


def splitmix64(key, index):
    bits = (key + index * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def keep_probabilities(lines, settings):
    """For each word of the vocabulary."""
    counts = Counter(token for line in lines for token in line)
    words = (
        set(settings.vocab.read_text().split()) if settings.vocab else {w for w in counts if counts[w] >= settings.thr}
    )
    words -= set(settings.stop.read_text().split()) if settings.stop else set()
    total, keep = sum(counts[word] for word in words), {}
    for word in words & counts.keys():
        ratio = settings.sub * total / counts[word] if settings.sub else 1
        keep[word] = min(sqrt(ratio) + ratio * (settings.sub_formula == "word2vec"), 1)
    return keep


def list_pairs(lines, settings, epoch=0):
    keep, key = keep_probabilities(lines, settings), int(stream_key("windows", settings.seed, epoch))
    pairs, start = [], 0
    for line in lines:
        places = []  # The word or None, where it was, and the size of its window
        for at, token in enumerate(line, start):
            for_keeping, for_size = divmod(splitmix64(key, at), 2**32)
            size = 1 + for_size * settings.win // 2**32 if settings.dyn else settings.win
            if token in keep and (settings.sub_weight or for_keeping < int(keep[token] * 2**32)):
                places.append((token, at, size))
            elif not (settings.del_sub if token in keep else settings.del_rare):
                places.append((None, at, 0))
        start += len(line)
        for here, (word, word_at, size) in enumerate(places):
            first, last = -min(size, here), min(size, len(places) - 1 - here)
            for offset in range(0 if settings.side == "right" else first, 0 if settings.side == "left" else last + 1):
                if offset and places[here + offset][0]:
                    context, context_at, _ = places[here + offset]
                    linear = (settings.win - abs(offset) + 1) / settings.win
                    weight = {"none": 1.0, "linear": linear, "harmonic": 1 / abs(offset)}[settings.weight]
                    if settings.sub_weight:
                        weight = weight * keep[word] * keep[context]
                    pairs.append(Pair(word, context, offset, weight, word_at, context_at))
    return pairs


def encoded(lines):
    counts = Counter(token for line in lines for token in line)
    words = sorted(counts, key=lambda word: (-counts[word], word))
    numbers = {word: number for number, word in enumerate(words)}
    ids = ArrayFile.scratch(None, np.uint32)
    ids.append(np.array([numbers[token] + LINE_START * (not at) for line in lines for at, token in enumerate(line)]))
    return Corpus(TokenIds("corpus", words, np.array([counts[word] for word in words]), ids, "digest"))


def zipf_lines(seed, lines, longest, types=30):
    """At least one word of these reaches --thr 3."""
    rng = np.random.default_rng(seed)
    drawn = [[f"w{n % types}" for n in rng.zipf(1.3, rng.integers(1, longest + 1))] for _ in range(lines)]
    return [*drawn, ["w1"] * 3]


corpora = st.builds(zipf_lines, st.integers(0, 2**32), st.integers(1, 12), st.sampled_from([1, 3, 20, 120]))


@st.composite
def window_settings(draw, win=None):
    dyn, weight = draw(st.sampled_from([(False, "none"), (True, "none"), (False, "linear"), (False, "harmonic")]))
    del_sub, sub_weight = draw(st.sampled_from([(False, False), (True, False), (False, True)]))
    return Settings(
        thr=draw(st.integers(1, 3)),
        win=draw(st.integers(1, 7)) if win is None else win,
        side=draw(st.sampled_from(["both", "left", "right"])),
        pos=draw(st.booleans()),
        dyn=dyn,
        weight=weight,
        sub=draw(st.sampled_from([0, 0.03, 0.003])),
        sub_formula=draw(st.sampled_from(["paper", "word2vec"])),
        sub_weight=sub_weight,
        del_sub=del_sub,
        del_rare=draw(st.booleans()),
        seed=draw(st.integers(0, 99)),
    )
