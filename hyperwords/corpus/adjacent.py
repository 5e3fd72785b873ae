"""Count the pairs of adjacent words, between which there may be connectors, as in `bank of england`.

Each pair becomes a 64-bit key, and keys are counted by sorting. Each span of the corpus leaves its keys, sorted, in a
scratch file. Then each range of keys is gathered from all the spans, so memory holds only a span or a range.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.encoded import ID_MASK, LINE_START, TokenIds
from hyperwords.errors import InputError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.jit import kernel
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import Runtime

MOST_CONNECTORS = 2  # In one pair that is listed

_REACH = 64  # Words that are farther apart than this are no pair, whatever lies between.
_BYTES_PER_KEY = 64  # With the temporary arrays, and two pieces in flight for each thread
_HASHED = np.uint64(2**63)  # Marks a pair that cannot be listed, and is only told apart from the others.
# Keys are multiplied by this, which spreads them evenly and can be undone.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_UNMIXER = np.uint64(pow(int(_MIXER), -1, 2**64))


class Adjacent(NamedTuple):
    """Some of the frequent pairs, one to an index."""

    first: np.ndarray
    between: np.ndarray  # Two to a pair: the id of a connector, or -1
    second: np.ndarray
    counts: np.ndarray
    distinct: int  # How many pairs these were chosen from


def adjacent_pairs(corpus: TokenIds, connectors: Sequence[int], min_count: int, runtime: Runtime) -> Iterator[Adjacent]:
    """Yield, in parts, the pairs that occur at least `min_count` times. `connectors` are ids."""
    frequent, base = int(np.count_nonzero(corpus.counts >= min_count)), len(connectors) + 1
    if (frequent * base) ** 2 >= _HASHED:
        raise InputError(corpus.name, "there are too many words to pair; raise --min-count, or name fewer --connectors")
    digits = np.zeros(len(corpus.counts), np.int32)  # Those of a pair's connectors make a number in this base.
    digits[list(connectors)] = range(1, base)
    total, spilled = len(corpus.ids), ArrayFile.scratch(runtime.tmp, np.uint64)
    size = _keys_at_once(total, runtime)
    spans = [range(start, min(start + size, total)) for start in range(0, total, size)]
    borders = np.array([2**64 * part // len(spans) for part in range(len(spans))], np.uint64)

    def spill(span: range) -> np.ndarray:
        ids, keys = corpus.ids.read(span.start, min(span.stop + _REACH, total)), np.empty(len(span), np.uint64)
        keys = keys[: _list_keys(ids, digits, frequent, base, keys)]
        keys.sort()
        return spilled.append(keys) + np.append(np.searchsorted(keys, borders), len(keys))

    def gather(part: int) -> Adjacent:
        keys = np.concatenate([spilled.read(each[part], each[part + 1]) for each in places])
        keys.sort()
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))[: len(keys)]
        counts = np.diff(starts, append=len(keys))
        keys, counts = keys[starts[counts >= min_count]] * _UNMIXER, counts[counts >= min_count]
        listed = keys < _HASHED
        first, second, *between = np.unravel_index(keys[listed].astype(np.int64), (frequent, frequent, base, base))
        return Adjacent(first, np.array([-1, *connectors])[np.transpose(between)], second, counts[listed], len(starts))

    with progress("counting phrases", 2 * total, "tokens") as advance:
        places = []
        for span, found in zip(spans, ordered_map(spill, spans, runtime.threads), strict=True):
            places.append(found)
            advance(len(span))
        for span, pairs in zip(spans, ordered_map(gather, range(len(spans)), runtime.threads), strict=True):
            yield pairs
            advance(len(span))


def _keys_at_once(tokens: int, runtime: Runtime) -> int:
    """Few enough to be sorted in a core's cache, unless the corpus is so large that gathering would be slow."""
    affordable = max(runtime.memory // (_BYTES_PER_KEY * runtime.threads), 2**16)
    return min(max(tokens // 256, 2**18), affordable)


@kernel
def _list_keys(ids: np.ndarray, digits: np.ndarray, frequent: int, base: int, keys: np.ndarray) -> int:
    """The keys of the pairs whose first word is among the first `len(keys)` tokens. Return their number."""
    count, start, first, between = 0, -1, 0, np.uint64(0)  # The word `first` is at `start`, or there is none at -1.
    for at in range(len(ids)):
        token = ids[at] & ID_MASK
        if ids[at] >= LINE_START or at - start > _REACH:
            start = -1
        if digits[token]:
            between = between * np.uint64(base) + np.uint64(digits[token])
            continue
        if 0 <= start < len(keys):
            if max(first, token) < frequent and at - start <= MOST_CONNECTORS + 1:
                key = np.uint64((first * frequent + token) * base * base) + between
            else:
                key = np.uint64(first << 31 | token) ^ between * _MIXER | _HASHED
            keys[count] = key * _MIXER
            count += 1
        start, first, between = at, token, np.uint64(0)
    return count
