"""Pairs of words that their spelling says may be related: by an ending, by a beginning, or as a compound and its part.

No language is known here. An affix counts when many pairs of this vocabulary differ by it. Most such pairs are
still chance, and relatives.py tells which.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np

from hyperwords.native.threads import ordered_map

ENDING, BEGINNING, COMPOUND = range(3)
SHORTEST_STEM = 3
LONGEST_AFFIX = 5
FEWEST_PAIRS = 8  # That differ by the same two affixes
_MOST_AFFIXES = 2_000
_LARGEST_FAMILY = 30  # A word is paired with no more than this many of those that share a stem with it.
_LONGEST_WORD = 48
_LONGEST_LINK = 2  # Letters between the parts of a compound, as in Frau-en-zimmer
_LONE_PART = 5  # The letters that a part needs where the rest of the compound is no word
_BASE = 0x9E3779B97F4A7C15  # Odd, so that it has an inverse modulo 2^64
_ACCENT, _DIGIT = re.compile("[\u0300-\u036f]"), re.compile(r"\d")


class SimilarPairs(NamedTuple):
    first: np.ndarray  # A row of the vocabulary. Of a compound, it is the part.
    second: np.ndarray
    rule: np.ndarray  # Pairs that differ in the same way, such as by -y and -ies, have the same number.
    stem: np.ndarray  # How many letters they share
    joint: np.ndarray  # The letter of the stem that the affix meets, as a code point; 0 for a compound
    kind: np.ndarray  # ENDING, BEGINNING or COMPOUND

    def only(self, kept: np.ndarray) -> "SimilarPairs":
        return SimilarPairs(*(each[kept] for each in self))


def letters_of(word: str) -> str:
    """Without case and accents, so that Haus begins Häuser. A number has none, since 1914 is no form of 1918."""
    if len(word) > _LONGEST_WORD or _DIGIT.search(word):
        return ""
    return word.lower() if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word.lower()))


def similar_pairs(words: Sequence[str], threads: int = 1) -> SimilarPairs:
    """Each pair comes once, by the first of the three kinds that fits it."""
    letters, found, rules = list(map(letters_of, words)), [], 0
    forwards, backwards = _Spelling(letters), _Spelling([each[::-1] for each in letters])
    kinds = (
        partial(_by_ending, forwards, ENDING),
        partial(_by_ending, backwards, BEGINNING),
        partial(_compounds, forwards),
    )
    for part in ordered_map(call, kinds, threads):
        found.append(part._replace(rule=part.rule + rules))
        rules += part.rule.max(initial=-1) + 1
    pairs = SimilarPairs(*map(np.concatenate, zip(*found, strict=True)))
    low, high = np.minimum(pairs.first, pairs.second), np.maximum(pairs.first, pairs.second)
    return pairs.only(np.unique(low * len(words) + high, return_index=True)[1])


class _Spelling:
    """All the words' letters in one array, where any run of them has a key (Karp & Rabin 1987), for numpy to sort."""

    def __init__(self, words: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, words), np.int64, len(words))
        self._starts = self.lengths.cumsum() - self.lengths
        self._letters = np.frombuffer(("".join(words) + " ").encode("utf-32-le", "surrogatepass"), "<u4")
        places = np.arange(self.lengths.sum()) - self._starts.repeat(self.lengths)
        self._sums = np.append(np.uint64(0), (self._letters[:-1] * _powers(1)[places]).cumsum())

    def letter(self, row: np.ndarray, place: np.ndarray) -> np.ndarray:
        return self._letters[self._starts[row] + place]

    def key(self, row: np.ndarray, start: np.ndarray | int, stop: np.ndarray) -> np.ndarray:
        """The same for the same letters, wherever they stand."""
        return (self._sums[self._starts[row] + stop] - self._sums[self._starts[row] + start]) * _powers(-1)[start]


def _powers(sign: int) -> np.ndarray:
    return np.array([pow(_BASE, sign * place, 2**64) for place in range(_LONGEST_WORD + 1)], np.uint64)


def _cuts(first: np.ndarray | int, last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the place of each cut, where a word is cut everywhere from its `first` place to its `last`."""
    counts = np.maximum(last - first + 1, 0)
    return np.arange(len(last)).repeat(counts), np.arange(counts.sum()) - (counts.cumsum() - counts - first).repeat(
        counts
    )


def _by_ending(spelling: _Spelling, kind: int) -> SimilarPairs:
    row, cut = _cuts(np.maximum(SHORTEST_STEM, spelling.lengths - LONGEST_AFFIX), spelling.lengths)
    _, stem, sizes = np.unique(spelling.key(row, 0, cut), return_inverse=True, return_counts=True)
    row, cut, stem = (each[sizes[stem] > 1] for each in (row, cut, stem))
    _, affix, uses = np.unique(spelling.key(row, cut, spelling.lengths[row]), return_inverse=True, return_counts=True)
    kept = np.flatnonzero(uses[affix] >= np.sort(uses)[-_MOST_AFFIXES:][:1].max(initial=FEWEST_PAIRS))
    kept = kept[np.lexsort((affix[kept], -uses[affix[kept]], stem[kept]))]
    row, cut, stem, affix = (each[kept] for each in (row, cut, stem, affix))

    # The words of a stem now stand together, so each is held against the next, then the one after that, and so on.
    initial = np.where(cut < spelling.lengths[row], spelling.letter(row, cut), 0)
    places, found = np.arange(len(row)), []
    for apart in range(1, _LARGEST_FAMILY):
        places = places[places + apart < len(row)]
        places = places[stem[places] == stem[places + apart]]
        # Endings that begin alike belong to a longer stem, where the pair is found too.
        parted = places[(initial[places] != initial[places + apart]) | (initial[places] == 0)]
        found.append([parted, parted + apart])
    first, second = np.hstack(found)
    affixes = affix[first] * len(uses) + affix[second]
    _, rule, pairs = np.unique(affixes, return_inverse=True, return_counts=True)
    common = pairs[rule] >= FEWEST_PAIRS
    first, second, rule = first[common], second[common], np.unique(rule[common], return_inverse=True)[1]
    joint, kinds = spelling.letter(row[first], cut[first] - 1), np.full(len(rule), kind, np.int8)
    return SimilarPairs(row[first], row[second], rule, cut[first], joint, kinds)


def _compounds(spelling: _Spelling) -> SimilarPairs:
    """There are four rules: the part comes first or last, and the rest is a word or is not."""
    lengths = spelling.lengths
    keys, rows = np.unique(spelling.key(np.arange(len(lengths)), 0, lengths), return_index=True)

    def word_at(row: np.ndarray, start: np.ndarray | int, stop: np.ndarray) -> np.ndarray:
        """The row of the word that is spelt so, or -1."""
        key = spelling.key(row, start, stop)
        place = np.searchsorted(keys[:-1], key)
        return np.where((keys[place] == key) & (stop - start >= SHORTEST_STEM), rows[place], -1)

    row, cut = _cuts(SHORTEST_STEM, lengths - SHORTEST_STEM)
    start, end = word_at(row, 0, cut), word_at(row, cut, lengths[row])
    for link in range(1, _LONGEST_LINK + 1):
        lacking = (start < 0) & (end >= 0)
        start[lacking] = word_at(row[lacking], 0, cut[lacking] - link)
    parts, is_whole = np.column_stack([start, end]), (start >= 0) & (end >= 0)
    at, side = np.nonzero((parts >= 0) & (is_whole[:, None] | (lengths[parts] >= _LONE_PART)))
    part, rule = parts[at, side], side + 2 * is_whole[at]
    return SimilarPairs(part, row[at], rule, lengths[part], 0 * rule, np.full(len(rule), COMPOUND, np.int8))
