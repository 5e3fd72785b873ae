"""Join the lines of prose that was wrapped, so that a window does not stop where a line happened to be full.

Wrapped prose shows itself in three ways. Its lines fill one width. They end in the middle of a clause, and the next
goes on with a small letter. And it has punctuation. Verse, posts and a sentence to a line each fail one of these.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.text import Block, count_line_ends

WRAP = b"\v"  # Stands for a line end that is only a wrap. It is white space, and it still counts the lines.

_LF = ord("\n")
_STRETCH = 2**18  # A long file is judged this many bytes at a time, as it may be several files that were joined.
_NARROWEST, _WIDEST = 28, 200  # In characters
_WIDEST_VERSE = 55  # Up to here, a metre could be what makes the lines alike.
_FEW_LINES = 8  # Fewer may fill one width by chance.
_SLACK = 0.15  # How far a typeset line may be from the width, as a share of it

_GOES_ON = re.compile(rb"\n[ \t>]*[a-z\x80-\xff]")
_LINE_END = re.compile(rb"\n(?<=[\w,.]\n)|\n(?<=[\w,. ][\r ]\n)")  # Not one that may break a word
_LAST_STOP = re.compile(rb"[.!?:]\W*\Z")
_SPACE = re.compile(rb"[ \t\n]")
_HYPHENATED = re.compile(rb"-([ \t]*\v[ \t]*)([\w\x80-\xff]+)(\S*)")
_IS_CAPITAL = np.array([chr(code).isupper() for code in range(0x800)])  # Those of one or two bytes
_IS_CLOSING, _IS_STOP, _IS_PAUSE = (np.isin(np.arange(256), list(signs)) for signs in (b"\"')]_", b".!?:", b",;"))


class _Breaks(NamedTuple):
    """The line ends that have text on both sides, one to an index."""

    place: np.ndarray
    length: np.ndarray  # Of the line, in characters
    reach: np.ndarray  # What that would be with the next line's first word
    hyphen: np.ndarray  # Whether the line ends in a broken word,
    stop: np.ndarray  # or in what may end a sentence,
    pause: np.ndarray  # or in any punctuation
    capital: np.ndarray  # Whether the next line starts with one,
    indent: np.ndarray  # and how far in


class _Unwrapped(Block):
    def error(self, offset: int, problem: str) -> InputError:
        return Block(self.data.replace(WRAP, b"\n"), self.path, self.line).error(offset, problem)


def unwrapped(blocks: Iterable[Block]) -> Iterator[Block]:
    """`unwrap` for the blocks of one file. The text is the same wherever they were cut."""
    held, line = b"", 1
    for block in blocks:
        held, cuts = held + block.data, [0]
        while len(held) - cuts[-1] >= 2 * _STRETCH:
            found = _LINE_END.search(held, cuts[-1] + _STRETCH, cuts[-1] + 2 * _STRETCH - _WIDEST)
            found = found or _SPACE.search(held, cuts[-1] + _STRETCH)
            cuts.append(found.end() if found else len(held))
        if done := cuts[-1]:
            # The next line's first word tells whether the last line is full.
            texts = unwrap([held[start : stop + _WIDEST] for start, stop in pairwise(cuts)])
            text = b"".join(memoryview(each)[:size] for each, size in zip(texts, np.diff(cuts), strict=True))
            yield _Unwrapped(text, block.path, line)
            held, line = held[done:], line + count_line_ends(held[:done])
    if held:
        yield _Unwrapped(unwrap([held])[0], block.path, line)


def unwrap(documents: Sequence[bytes]) -> list[bytes]:
    """Each document, as long as it was, with WRAP for each line end that only wraps its prose.

    Each is judged on its own. They are measured together, since a call to numpy costs as much as a page of text.
    """
    done = list(documents)
    with_line_feeds = enumerate(text if _LF in text else text.replace(b"\r", b"\n") for text in documents)
    texts = {at: text for at, text in with_line_feeds if _may_be_wrapped(text)}
    if not texts:
        return done
    codes = np.frombuffer(bytearray(b"\n\n").join([*texts.values(), b""]), np.uint8)
    starts, breaks = np.cumsum([0, *(len(text) + 2 for text in texts.values())]), _breaks(codes)
    owners = np.searchsorted(starts, breaks.place, "right") - 1
    ends_in_stop = np.array([bool(_LAST_STOP.search(text[-20:])) for text in texts.values()])
    joined, is_typeset = _wraps(breaks, owners, ends_in_stop[owners])
    places = breaks.place[joined]
    codes[places] = ord(WRAP)
    codes[places[codes[places - 1] == ord("\r")] - 1] = ord(" ")
    with_hyphens = set(owners[joined & breaks.hyphen & ~is_typeset].tolist())
    for owner, at in enumerate(texts):
        text = codes[starts[owner] : starts[owner + 1] - 2].tobytes()
        done[at] = _with_own_hyphens(text) if owner in with_hyphens else text
    return done


def _may_be_wrapped(text: bytes) -> bool:
    """A quick test, which spares most other text the measuring."""
    if len(text) > _STRETCH // 4:
        text = b"".join(text[at : at + 1024] for at in range(0, len(text), len(text) // 8))
    lines = text.count(b"\n")
    if not 0 < _NARROWEST / 2 * lines < len(text) < 3 * _WIDEST * (lines + 1):
        return False
    return len(_GOES_ON.findall(text)) > lines / 8 and sum(map(text.count, (b".", b","))) > lines / 8


def _breaks(codes: np.ndarray) -> _Breaks:
    """The text ends in a line feed."""
    ends = np.flatnonzero(codes == _LF)
    openings = np.append(0, ends[:-1] + 1)
    firsts = _past(codes, openings, ends, 1, spaces=True)
    has_words = firsts < ends
    line = np.flatnonzero(has_words[:-1] & has_words[1:])
    last, following = _past(codes, ends[line] - 1, firsts[line], -1, spaces=True), firsts[line + 1]
    continuations = np.flatnonzero(codes.view(np.int8) < -0x40)

    def characters(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return stop - start - (np.searchsorted(continuations, stop) - np.searchsorted(continuations, start))

    length = characters(openings[line], last + 1)
    lead, second = (codes.take(following + offset, mode="clip").astype(int) for offset in (0, 1))
    initial = np.where(lead < 0x80, lead, np.where(lead < 0xE0, (lead & 0x1F) << 6 | second & 0x3F, 0))
    # A quote may follow the stop. ” and its kind start with the byte E2, and « and » with C2.
    quote = np.select([codes[last - 2] == 0xE2, codes[last - 1] == 0xC2], [3, 2], _IS_CLOSING[codes[last]])
    ending = codes[last - quote]
    return _Breaks(
        place=ends[line],
        length=length,
        reach=length + 1 + characters(following, _past(codes, following, ends[line + 1], 1, spaces=False)),
        hyphen=(codes[last] == ord("-")) & (codes[last - 1] >= ord("A")),
        stop=_IS_STOP[ending],
        pause=_IS_STOP[ending] | _IS_PAUSE[ending],
        capital=_IS_CAPITAL[initial],
        indent=following - openings[line + 1],
    )


def _past(codes: np.ndarray, starts: np.ndarray, limits: np.ndarray, step: int, spaces: bool) -> np.ndarray:
    """From each start towards its limit, the first place after the spaces there, or else after the word."""
    places, going = starts.copy(), np.arange(len(starts))
    for _ in range(_WIDEST):
        here = places[going]
        going = going[((codes[here] <= ord(" ")) == spaces) & (here != limits[going])]
        if not len(going):
            break
        places[going] += step
    return places


def _wraps(breaks: _Breaks, owners: np.ndarray, ends_in_stop: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each break, whether it is a wrap, and whether a printer broke its document's words as well as its lines."""
    length, reach = breaks.length, breaks.reach
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    sizes = np.diff(firsts, append=len(owners))

    def overall(summary: np.ufunc, values: np.ndarray) -> np.ndarray:
        return summary.reduceat(values, firsts, dtype=np.int64).repeat(sizes)

    def share(chosen: np.ndarray, among: np.ndarray) -> np.ndarray:
        return overall(np.add, chosen & among) / overall(np.add, among).clip(1)

    usual = (np.sort(owners << 32 | length)[firsts + sizes * 9 // 10] & 0xFFFFFFFF).repeat(sizes)
    fits = length <= (1 + _SLACK) * usual
    width, full = overall(np.maximum, length * fits), fits & (reach > (1 - _SLACK) * usual)
    runs_on = ~breaks.pause & ~breaks.capital
    is_prose = (usual >= _NARROWEST) & (usual <= _WIDEST) & (overall(np.add, full) / sizes.repeat(sizes) >= 0.4)
    is_prose &= (share(breaks.pause, full) <= 0.6) & (share(runs_on, full) >= 0.15) & (share(full, runs_on) >= 0.8)
    # A program breaks a line only where the next word will not fit.
    is_exact = share(reach >= width, runs_on) >= 0.95
    is_typeset = ~is_exact & (share(breaks.hyphen, full) >= 0.05)
    is_long = overall(np.add, runs_on) >= _FEW_LINES
    is_prose &= np.where(usual <= _WIDEST_VERSE, is_long & (is_exact | is_typeset), is_long | ends_in_stop)
    is_indented = breaks.indent > overall(np.minimum, breaks.indent)
    ends_paragraph = breaks.stop & (is_indented | (is_exact & (reach < width)))
    return is_prose & ((full & ~ends_paragraph) | (runs_on & fits & (reach > usual / 2))), is_typeset


def _with_own_hyphens(text: bytes) -> bytes:
    """Where words are seldom broken, a hyphen at a line's end is the word's own, unless the text has the word whole.

    The wrap is moved to the end of such a word, so that cleaning does not drop its hyphen.
    """
    lower = text.lower()

    def moved(match: re.Match[bytes]) -> bytes:
        before = lower[max(match.start() - 30, 0) : match.start()].split()[-1:]
        is_broken = not before or before[0].endswith(b"-") or before[0] + match[2].lower() in lower
        return match[0] if is_broken else b"-" + match[2] + match[3] + match[1]

    return _HYPHENATED.sub(moved, text)
