"""A synthetic corpus of any size, whose bytes depend only on the size and the seed.

A word is a rank, spelled in base 4 with the letters a to d. The base distribution is Zipf's law with a second regime,
as in real text: rank r has a probability near 1 / (r (r + KNEE)), and there is no last rank to speak of.

Every line has 50 tokens and one of 4,095 topics, of which the t-th is chosen with a probability near 1 / t.
Each topic has a fixed list of 4,095 words, and each word a fixed list of 255 successors, all drawn from the base
distribution. A token comes from the previous token's successors, from the topic's words or from the base
distribution, in the shares below. From a list, the k-th entry is taken with a probability near 1 / k.

The lists make pairs recur, and so give PMI a structure. Independent draws would fill far more cells than text does.
"""

import math
import sys
from pathlib import Path

import numba
import numpy as np

from hyperwords.native.draws import draw, stream_key
from hyperwords.native.threads import ordered_map
from hyperwords.settings import Runtime

KNEE = 68_000  # It gives 1.5 billion tokens about 190,000 words that occur 100 times, as Levy had.
SUCCESSOR_SHARE, TOPIC_SHARE = 0.4, 0.4
LINE_TOKENS = 50

_TOPIC_BITS, _TOPIC_WORD_BITS, _SUCCESSOR_BITS = 12, 12, 8
_PIECE_TOKENS = 20_000 * LINE_TOKENS
_MAX_TOKEN_BYTES = 24
_A, _SPACE, _NEWLINE = b"a \n"


def write_corpus(path: Path, tokens: int, seed: int = 1) -> None:
    keys = tuple(stream_key(purpose, seed) for purpose in ("tokens", "topics", "topic words", "successors"))

    def piece(start: int) -> np.ndarray:
        stop = min(start + _PIECE_TOKENS, tokens)
        text = np.empty((stop - start) * _MAX_TOKEN_BYTES, np.uint8)
        return text[: _fill(text, start, stop, keys)]

    draft = path.with_name(f"{path.name}.draft")
    with draft.open("wb") as file:
        for text in ordered_map(piece, range(0, tokens, _PIECE_TOKENS), Runtime().threads):
            file.write(text.data)
    draft.replace(path)


@numba.njit(inline="always")
def _rank(drawn: int) -> int:
    """Invert the base distribution's cumulative function."""
    share = math.exp((drawn + 0.5) / 2**32 * -math.log(KNEE + 1))
    return max(1, int(KNEE * share / (1 - share)))


@numba.njit(inline="always")
def _place(drawn: int, bits: int) -> int:
    """A number from 1 to below 2^bits, whose logarithm is uniform."""
    return int(math.exp(drawn / 2**32 * bits * math.log(2)))


@numba.njit(nogil=True, error_model="numpy")
def _fill(text: np.ndarray, start: int, stop: int, keys: tuple[np.uint64, ...]) -> int:
    token_key, topic_key, topic_word_key, successor_key = keys
    end = topic = word = 0
    for index in range(start, stop):
        if index % LINE_TOKENS == 0:
            topic, word = _place(draw(topic_key, index)[0], _TOPIC_BITS), 0
        source, drawn = draw(token_key, index)
        if source < TOPIC_SHARE * 2**32:
            drawn = draw(topic_word_key, topic << _TOPIC_WORD_BITS | _place(drawn, _TOPIC_WORD_BITS))[0]
        elif source < (TOPIC_SHARE + SUCCESSOR_SHARE) * 2**32:
            drawn = draw(successor_key, word << _SUCCESSOR_BITS | _place(drawn, _SUCCESSOR_BITS))[0]
        word = rest = _rank(drawn)
        while rest:
            text[end] = _A + (rest & 3)
            end, rest = end + 1, rest >> 2
        text[end] = _NEWLINE if (index + 1) % LINE_TOKENS == 0 or index + 1 == stop else _SPACE
        end += 1
    return end


if __name__ == "__main__":
    write_corpus(Path(sys.argv[1]), int(sys.argv[2]))
