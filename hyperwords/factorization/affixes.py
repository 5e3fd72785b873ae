"""Pairs of words that their spelling says may be related: by an ending, by a beginning, or as a compound and its part.

No language is known here. An affix counts when many pairs of this vocabulary differ by it. Most such pairs are
still chance, and relatives.py tells which.
"""

import re
import unicodedata
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ENDING, BEGINNING, COMPOUND = range(3)
SHORTEST_STEM = 3
LONGEST_AFFIX = 5
FEWEST_PAIRS = 8  # That differ by the same two affixes
_MOST_AFFIXES = 2_000
_LARGEST_FAMILY = 30  # A word is paired with no more than this many of those that share a stem with it.
_LONGEST_WORD = 48
_LONGEST_LINK = 2  # Letters between the parts of a compound, as in Frau-en-zimmer
_LONE_PART = 5  # The letters that a part needs where the rest of the compound is no word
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


def similar_pairs(words: Sequence[str]) -> SimilarPairs:
    """Each pair comes once, by the first of the three kinds that fits it."""
    letters, found, rules = list(map(letters_of, words)), [], 0
    backwards = [each[::-1] for each in letters]
    for part in (_by_ending(letters, ENDING), _by_ending(backwards, BEGINNING), _compounds(letters)):
        found.append(part._replace(rule=part.rule + rules))
        rules += part.rule.max(initial=-1) + 1
    pairs = SimilarPairs(*map(np.concatenate, zip(*found, strict=True)))
    low, high = np.minimum(pairs.first, pairs.second), np.maximum(pairs.first, pairs.second)
    return pairs.only(np.unique(low * len(words) + high, return_index=True)[1])


def _by_ending(words: Sequence[str], kind: int) -> SimilarPairs:
    cuts, initials = _cuts(words)
    cuts = cuts[np.bincount(cuts["stem"])[cuts["stem"]] > 1]
    uses = np.bincount(cuts["affix"], minlength=1)
    cuts = cuts[uses[cuts["affix"]] >= max(FEWEST_PAIRS, np.sort(uses)[-_MOST_AFFIXES:][0])]
    cuts = cuts[np.lexsort((cuts["affix"], -uses[cuts["affix"]], cuts["stem"]))]

    # The words of a stem now stand together, so each is held against the next, then the one after that, and so on.
    stem, initial, places, found = cuts["stem"], initials[cuts["affix"]], np.arange(len(cuts)), []
    for apart in range(1, _LARGEST_FAMILY):
        places = places[places + apart < len(cuts)]
        places = places[stem[places] == stem[places + apart]]
        # Endings that begin alike belong to a longer stem, where the pair is found too.
        parted = places[(initial[places] != initial[places + apart]) | (initial[places] == 0)]
        found.append([parted, parted + apart])
    first, second = np.hstack(found)
    affixes = cuts["affix"][first].astype(np.int64) * len(initials) + cuts["affix"][second]
    _, rule, pairs = np.unique(affixes, return_inverse=True, return_counts=True)
    common = pairs[rule] >= FEWEST_PAIRS
    first, second, rule = first[common], second[common], np.unique(rule[common], return_inverse=True)[1]
    rows, shared = cuts["row"].astype(np.int64), cuts[first]
    kinds = np.full(len(rule), kind, np.int8)
    return SimilarPairs(rows[first], rows[second], rule, shared["length"], shared["joint"], kinds)


def _cuts(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Every way to cut each word into a stem and an ending, which are numbered; and each ending's initial, or 0."""
    stems, affixes, cuts = dict[str, int](), dict[str, int](), array("i")
    for row, word in enumerate(words):
        for cut in range(max(SHORTEST_STEM, len(word) - LONGEST_AFFIX), len(word) + 1):
            cuts.extend((row, cut, ord(word[cut - 1]), stems.setdefault(word[:cut], len(stems))))
            cuts.append(affixes.setdefault(word[cut:], len(affixes)))
    fields = [(name, np.intc) for name in ("row", "length", "joint", "stem", "affix")]
    return np.asarray(cuts).view(fields), np.array([ord(affix[:1] or "\0") for affix in affixes], np.int64)


def _compounds(words: Sequence[str]) -> SimilarPairs:
    """There are four rules: the part comes first or last, and the rest is a word or is not."""
    rows = {word: row for row, word in reversed(list(enumerate(words))) if len(word) >= SHORTEST_STEM}
    found = array("q")
    for row, word in enumerate(words):
        for cut in range(SHORTEST_STEM, len(word) - SHORTEST_STEM + 1):
            start, end = rows.get(word[:cut]), rows.get(word[cut:])
            if start is None and end is not None:
                linked = (rows.get(word[: cut - link]) for link in range(1, _LONGEST_LINK + 1))
                start = next((each for each in linked if each is not None), None)
            is_whole = start is not None and end is not None
            for side, part in enumerate((start, end)):
                if part is not None and (is_whole or len(words[part]) >= _LONE_PART):
                    found.extend((part, row, side + 2 * is_whole, len(words[part])))
    part_rows, compound_rows, rule, length = np.asarray(found).reshape(-1, 4).T
    return SimilarPairs(part_rows, compound_rows, rule, length, 0 * rule, np.full(len(rule), COMPOUND, np.int8))
