"""Where a word ends when no space says so, and where it goes on though a line ends.

Each helper of the cleaner's kernel is told of the character `code`, which ends at `at` and follows `last`.
"""

import numpy as np

from hyperwords.corpus.characters import HYPHENS, Category, Role, combining_class_of, kind_of, role_of
from hyperwords.native.jit import inline
from hyperwords.native.octets import eight_bytes, is_space, read_character

_TITLES = "capt cf col dr fig gen gov hon jr lt messrs mr mrs ms mt pp prof rep rev sen sgt sr st vol vs"
# The words that lose their vowel before another: in French and Catalan, in Italian, and in English verse
_ELIDED = (
    "c d j l m n s t qu jusqu lorsqu puisqu quoiqu th un v "
    "all anch bell ch ciascun coll com cos dall dell dov gl mezz nell nessun quand quant quell quest senz sull tutt"
)
_TITLE_KEYS, _ELIDED_KEYS = (
    np.array([int.from_bytes(word.encode(), "little") for word in words.split()], np.uint64)
    for words in (_TITLES, _ELIDED)
)
_ASCII_CASE_BITS = np.uint64(0x2020202020202020)

_LF, _CR, _WRAP, _BLANK, _HYPHEN, _PERIOD, _APOSTROPHE = b"\n\r\v -.'"
_JOINER, _NARROW_SPACE, _CLOSING_QUOTE, _CURLY_APOSTROPHE = map(ord, "\u200d\u202f”’")
_FLAG_A, _FLAG_Z = 0x1F1E6, 0x1F1FF  # A flag is two of these letters.
_VIRAMA = 9  # The combining class of the sign that takes a consonant's vowel away, in the scripts of India
_HYPHEN_BYTES = tuple(hyphen.encode() for hyphen in HYPHENS)
_MOST_PIECES = 100


def before_broken_word(text: bytes) -> bytes:
    """The text without the pieces at its end that end in a hyphen."""
    for _ in range(_MOST_PIECES):
        trimmed = text.rstrip()
        if not trimmed.endswith(_HYPHEN_BYTES):
            break
        text = trimmed.removesuffix(trimmed.rsplit(maxsplit=1)[-1])
    return text


@inline
def after_line_break(
    data: np.ndarray, at: int, table: np.ndarray, code: int, last: int, keep_lines: bool
) -> tuple[int, bool]:
    """Where to read on, which is on the next line if this hyphen breaks a word; and whether the hyphen is dropped."""
    if role_of(table[code]) != Role.HYPHEN:
        return at, False
    rest, line_ends, wraps = at, 0, 0
    while rest < len(data) and is_space(data[rest]):
        line_ends += data[rest] == _CR or (data[rest] == _LF and data[rest - 1] != _CR)
        wraps += data[rest] == _WRAP
        rest += 1
    previous, following = table[last], table[_next(data, rest)]
    if line_ends + wraps != 1 or (keep_lines and not wraps) or kind_of(following) > Category.UNCASED:
        return at, False
    has_digit = role_of(previous) == Role.DIGIT or role_of(following) == Role.DIGIT  # 1914-18
    has_name = kind_of(previous) == Category.SMALL and kind_of(following) == Category.CAPITAL  # Anglo-Saxon
    return rest, code != _HYPHEN or not (has_digit or has_name)


@inline
def kind_in_word(data: np.ndarray, at: int, table: np.ndarray, code: int, last: int, before: int) -> int:
    """The kind of a character that is no letter, which is another where it is a part of a word's spelling."""
    role, follows_letter = role_of(table[code]), before <= Category.MARK
    if role == Role.LETTER:
        return Category.UNCASED.value
    if role == Role.SIGN and follows_letter:
        return Category.MARK.value
    if role == Role.JOINER and follows_letter:
        # Here it chooses a letter's form. Elsewhere at a word's end, it is a slip of the typist's.
        is_spelling = combining_class_of(table[last]) == _VIRAMA or kind_of(table[_next(data, at)]) == Category.MARK
        if is_spelling or (code == _JOINER and before == Category.UNCASED):
            return Category.MARK.value
    if code == _NARROW_SPACE and 0x1800 <= last < 0x18B0:  # It ties a Mongolian suffix to its stem.
        return Category.PUNCTUATION.value
    return kind_of(table[code])


@inline
def separates(data: np.ndarray, at: int, table: np.ndarray, code: int, last: int) -> bool:
    """Whether this punctuation ends a word, even if a letter comes next."""
    role = role_of(table[code])
    if role == Role.NUMBER_SEPARATOR:
        return role_of(table[last]) != Role.DIGIT or role_of(table[_next(data, at)]) != Role.DIGIT
    if code == _CLOSING_QUOTE and 0x5D0 <= last <= 0x5EA:  # Word processors put it in Hebrew's acronyms.
        return False
    return role == Role.SEPARATOR or code == last == _PERIOD


@inline
def elides(data: np.ndarray, at: int, table: np.ndarray, code: int, out: np.ndarray, start: int, stop: int) -> bool:
    """Whether this is the apostrophe of l'europe, which ends the word out[start:stop], and not that of don't."""
    if code != _APOSTROPHE and code != _CURLY_APOSTROPHE:
        return False
    following = role_of(table[_next(data, at)])
    return (following == Role.VOWEL or following == Role.DIGIT) and _is_among(out, start, stop, _ELIDED_KEYS)


@inline
def is_abbreviation(out: np.ndarray, start: int, stop: int, letters: int, before: int) -> bool:
    """Whether a period after the word out[start:stop] belongs to it, as in J., U.S. and Mr."""
    return before <= Category.CAPITAL and (letters == 1 or _is_among(out, start, stop, _TITLE_KEYS))


@inline
def continues_picture(code: int, last: int, letters: int) -> bool:
    """Whether this emoji makes one with those before it, as a family or a flag does."""
    return last == _JOINER or (letters == 1 and min(code, last) >= _FLAG_A and max(code, last) <= _FLAG_Z)


@inline
def _is_among(out: np.ndarray, start: int, stop: int, keys: np.ndarray) -> bool:
    spelling, found = eight_bytes(out, start, stop) | _ASCII_CASE_BITS, False
    for key in keys:
        found |= spelling == key | _ASCII_CASE_BITS
    return found


@inline
def _next(data: np.ndarray, at: int) -> int:
    return read_character(data, at)[0] if at < len(data) else _BLANK
