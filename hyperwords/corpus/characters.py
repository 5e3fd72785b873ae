"""What the cleaner knows of each Unicode character, and composing text to NFC.

A character is looked up in `unicodedata` when a text first uses it, since a table of all would take a second to make.
"""

import re
import sys
import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np

from hyperwords.native.jit import inline, kernel
from hyperwords.native.octets import read_character, skip_ascii


class Category(IntEnum):
    """Those up to MARK make words, and those from PUNCTUATION on are stripped from a word's ends."""

    SMALL = 1
    CAPITAL = 2
    UNCASED = 3
    MARK = 4
    SPACE = 5
    DASH = 6
    INVISIBLE = 7
    PUNCTUATION = 8
    COMMA = 9
    PERIOD = 10
    EXCLAMATION = 11
    FULL_STOP = 12


class Role(IntEnum):
    """What is known of a character besides its kind."""

    NONE = 0
    DIGIT = 1
    LETTER = 2  # Unicode calls it punctuation or a symbol, but it is a word or a part of one.
    SIGN = 3  # The same, but only after a letter
    JOINER = 4
    HYPHEN = 5  # It can break a word at the end of a line.
    SEPARATOR = 6  # It parts two words, even with no space.
    NUMBER_SEPARATOR = 7  # The same, but not between digits
    SHAPE = 8  # A printer's shape of ordinary letters, which `compose` replaces
    PICTURE = 9  # An emoji, which is a word of its own
    VOWEL = 10  # A Latin letter before which French and Italian elide a vowel


HYPHENS = "-\u00ad¬‐‑⸗"
DIVISIONS = "∣¦"  # The Text Creation Partnership's marks where a line's end broke a word, with a hyphen and without
_LONG_S = "ſ".encode()

_NAMED = {
    Category.SPACE: "\u200b",  # It has no width, but parts words in Thai and Khmer.
    Category.DASH: "‒–—―⸺⸻〜〰︱︲﹘",
    Category.INVISIBLE: DIVISIONS
    + "\u00ad\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff",
    Category.COMMA: ",;:",
    Category.PERIOD: ".…",
    Category.EXCLAMATION: "!?‼⁇⁈⁉؟",
    Category.FULL_STOP: "。｡！？।॥۔።։။។",  # These end a sentence even where no space follows.
}
_ROLES = {
    Role.LETTER: "\u06fd\u06fe\u104c\u104d\u104e\u104f",  # Words of one sign, in Sindhi and Burmese
    Role.SIGN: "\u05f3\u055a",  # Hebrew's geresh, and Armenian's apostrophe
    Role.JOINER: "\u200c\u200d",
    Role.HYPHEN: HYPHENS,
    Role.SEPARATOR: ";!?«»‹›“”",
    Role.NUMBER_SEPARATOR: ",．",
    # Punctuation that stands inside words: Catalan's l·l, Hebrew's acronyms, Armenian's tones, Tibetan's syllables...
    Role.NONE: "·‧′″＇\u05f4\u055b\u055c\u055e\u055f\u066b\u066c\u0970\u0f0b\u0f0c\u1807\u180a",
}
# NFKC as a whole goes too far: it makes 102 of 10², and takes Thai vowels apart.
_SHAPES = re.compile(
    "[ſẛĲĳǄ-ǌǱ-ǳ"
    "\u2f00-\u2fd5"  # Chinese radicals, which a PDF gives for the characters
    "\ufb00-\ufdff\ufe70-\ufefc"  # Ligatures, and the joined shapes of Arabic
    "０-９Ａ-Ｚａ-ｚ\uff66-\uffdc"  # Full and half widths
    "\U0001d400-\U0001d7ff"  # Mathematical bold and italic
    "‐‑⸗]"
)
_PICTURES = re.compile("[\u2300-\u23ff\u2600-\u2775\u2794-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]")
_UNSTABLE = 255  # In place of a combining class: NFC may change this character, or the one before it.
_STRETCH = 256  # Text that needs composing comes in runs, so Python is given at least this many bytes of it at a time.

TABLE = np.zeros(sys.maxunicode + 1, np.int64)  # lower case, role, combining class and kind; 0 until it is met


@inline
def kind_of(entry: int) -> int:
    return entry & 0xFF


@inline
def combining_class_of(entry: int) -> int:
    return entry >> 8 & 0xFF


@inline
def role_of(entry: int) -> int:
    return entry >> 16 & 0xFF


@inline
def lower_case_of(entry: int) -> int:
    return entry >> 24


def compose(text: bytes, plain: bool = False) -> bytes:
    """Valid UTF-8 in NFC, with `plain` letters for such as ﬁ and ſ. Afterwards, TABLE holds each of its characters."""
    spans = np.empty((len(text) // _STRETCH + 1, 2), np.int64)
    found = _find_doubtful(np.frombuffer(text, np.uint8), TABLE, plain, spans)
    if plain and found > len(spans) / 8 and _LONG_S in text:  # An old book has too many for the slow way below.
        return compose(text.replace(_LONG_S, b"s"), plain)
    pieces, done = [], 0
    for start, stop in spans[:found].tolist():
        stretch = text[start:stop].decode()
        for shape in set(_SHAPES.findall(stretch)) if plain else ():
            stretch = stretch.replace(shape, _plain(shape))
        composed = unicodedata.normalize("NFC", stretch)
        for character in set(composed) - _known:
            _learn(character)
        pieces += [text[done:start], composed.encode()]
        done = stop
    return b"".join([*pieces, text[done:]]) if pieces else text


@cache
def _plain(shape: str) -> str:
    letters = "-" if shape in HYPHENS else unicodedata.normalize("NFKC", shape)
    return shape if " " in letters else letters  # ﷺ is a whole sentence.


def _learn(character: str) -> None:
    combining = _UNSTABLE if _is_unstable(character) else unicodedata.combining(character)
    lower = character.lower()[0]  # Only İ has two, an i and a dot that it already has.
    TABLE[ord(character)] = ord(lower) << 24 | _role(character) << 16 | combining << 8 | _kind(character)
    _known.add(character)


def _kind(character: str) -> Category:
    code, category = ord(character), unicodedata.category(character)
    for kind, members in _NAMED.items():
        if character in members:
            return kind
    if character.isspace():
        return Category.SPACE
    if category[0] == "M" or 0x1F3FB <= code <= 0x1F3FF or 0xE0020 <= code <= 0xE007F:  # Skin tones, and flags' tags
        return Category.MARK
    # Emoji are words. The symbols before them, such as © ° ™ and box drawing, are not.
    is_picture = category == "So" and (0x2300 <= code < 0x2400 or code >= 0x2600) and not 0xFFFC <= code <= 0xFFFD
    if category[0] in "LN" or category in ("Cn", "Co") or is_picture:
        return Category.SMALL if character.islower() else Category.CAPITAL if character.istitle() else Category.UNCASED
    return Category.PUNCTUATION


def _role(character: str) -> Role:
    code, category = ord(character), unicodedata.category(character)
    if _SHAPES.match(character):
        return Role.SHAPE
    for role, members in _ROLES.items():
        if character in members:
            return role
    if category == "Nd":
        return Role.DIGIT
    if _PICTURES.match(character) and _kind(character) == Category.UNCASED:
        return Role.PICTURE
    if unicodedata.normalize("NFD", character)[0].lower() in "aeiouyhæœ":
        return Role.VOWEL
    if category == "Sk" and 0x100 <= code < 0xFB00:  # Tone letters and the like. Those of Latin-1 serve as quotes.
        return Role.SIGN
    # ASCII's other signs stand in too many words: and/or, at&t, friend(s), 12:30, Finnish eu:n.
    return Role.SEPARATOR if category in ("Po", "Ps", "Pe") and not character.isascii() else Role.NONE


def _is_unstable(character: str) -> bool:
    """Whether its NFC_Quick_Check is No or Maybe (Unicode Standard Annex 15), which `unicodedata` does not tell."""
    return not character.isascii() and (
        not unicodedata.is_normalized("NFC", character) or unicodedata.normalize("NFD", character)[0] in _joiners()
    )


@cache
def _joiners() -> set[str]:
    """The characters that compose with one before them: Hangul's vowels and finals, and the second of any pair."""
    pairs = map(str.split, filter(None, map(unicodedata.decomposition, map(chr, range(0x17000)))))
    seconds = {int(pair[1], 16) for pair in pairs if len(pair) == 2 and not pair[0].startswith("<")}
    return set(map(chr, {*seconds, *range(0x1161, 0x1176), *range(0x11A8, 0x11C3)}))


@kernel
def _find_doubtful(data: np.ndarray, table: np.ndarray, plain: bool, spans: np.ndarray) -> int:
    """The stretches that hold a new character or may need composing. Nothing composes across their ASCII borders."""
    count = at = 0
    while at < len(data):
        at = skip_ascii(data, at)
        start, previous, doubtful = max(at - 1, 0), 0, False
        while at < len(data) and data[at] >= 0x80 and not doubtful:
            code, at = read_character(data, at)
            combining = combining_class_of(table[code])
            doubtful = table[code] == 0 or combining == _UNSTABLE or 0 < combining < previous
            doubtful |= plain and role_of(table[code]) == Role.SHAPE
            previous = combining
        if doubtful:
            at = min(at + _STRETCH, len(data))
            while at < len(data) and data[at] >= 0x80:
                at += 1
            spans[count, 0], spans[count, 1] = start, at
            count += 1
    return count


_known: set[str] = set()
for _code in range(128):
    _learn(chr(_code))
