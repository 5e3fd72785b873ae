"""From text as it is written to tokens: one small state machine, run over blocks on all cores."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from html.entities import html5
from typing import NamedTuple, TypeVar

import numpy as np

from hyperwords.corpus.characters import TABLE, Category, Role, compose, kind_of, lower_case_of, role_of
from hyperwords.corpus.tokens import TOO_LONG, check_text
from hyperwords.corpus.word_edges import (
    after_line_break,
    before_broken_word,
    continues_picture,
    elides,
    is_abbreviation,
    kind_in_word,
    separates,
)
from hyperwords.corpus.wrapping import unwrap
from hyperwords.errors import InputError
from hyperwords.formats.text import LINE_ENDS, WHITE_SPACE, Block, count_line_ends
from hyperwords.limits import MAX_TOKEN_BYTES
from hyperwords.native.jit import inline, kernel
from hyperwords.native.octets import read_character, write_character
from hyperwords.native.threads import ordered_map
from hyperwords.settings import Settings

T = TypeVar("T")

_TAIL_BYTES = 256

_LF, _CR, _BLANK, _HYPHEN, _APOSTROPHE = b"\n\r -'"
_CURLY_APOSTROPHE, _SIGMA, _FINAL_SIGMA = map(ord, "’Σς")
# What each byte of plain text becomes, in lower case and then as it is. Any other is 0.
_AS_IT_IS = bytes(code * (code == _BLANK or bytes([code]).isalnum()) for code in range(256))
_PLAIN = np.array([*_AS_IT_IS.lower(), *_AS_IT_IS], np.uint8)
_GOES_ON, _MAY_END, _ENDS = range(3)  # A sentence that may end does so unless a small letter comes next.


class Cleaned(NamedTuple):
    block: Block  # The tokens, with a space or a line feed between them
    printed: bytes  # The text that they were taken from, with plain letters and no escapes
    edges: np.ndarray | None  # Where each token starts and stops in `printed`, by turns, if that was asked for


class _Rules(NamedTuple):
    ascii: bool
    keep_case: bool
    keep_lines: bool
    sentences: bool

    @classmethod
    def of(cls, settings: Settings) -> "_Rules":
        return cls(settings.ascii, settings.keep_case, settings.lines in ("auto", "keep"), settings.lines == "sentence")


class _Gap(NamedTuple):
    """What has happened since the last token. It is all that one block needs to know of those before it."""

    line_open: bool = False
    line_ends: int = 0
    sentence: int = _GOES_ON


def clean_blocks(
    work: Callable[[Cleaned], T], blocks: Iterable[Block], settings: Settings, threads: int, located: bool = False
) -> Iterator[T]:
    """Clean what a `CorpusReader` gives, and yield `work` of each block. The text is the same wherever it was cut."""
    rules = _Rules.of(settings)
    if not rules.ascii and not rules.keep_lines:
        blocks = _with_whole_words(blocks)
    return ordered_map(lambda job: work(_clean(*job, rules, located)[0]), _with_gaps(blocks, rules), threads)


def clean_text(text: str, settings: Settings) -> str:
    """Clean one document that is in memory."""
    data = text.replace("\0", " ").encode(errors="replace")
    if settings.lines == "auto" and not settings.ascii:
        (data,) = unwrap([data])
    return _clean(Block(data, "the text", 1), _Gap(), _Rules.of(settings))[0].block.data.decode()


def _with_whole_words(blocks: Iterable[Block]) -> Iterator[Block]:
    """Hand a word that is broken at the end of a block on to the next."""
    held = Block(b"", "", 0)
    for block in blocks:
        ends_file = not block.data
        joined = held._replace(data=held.data + block.data) if held.data else block
        whole = joined.data if ends_file else before_broken_word(joined.data)
        rest = joined.data[len(whole) :]
        held = Block(rest, joined.path, joined.line + count_line_ends(whole) if rest else 0)
        if whole:
            yield joined._replace(data=whole)
        if ends_file:
            yield block


def _with_gaps(blocks: Iterable[Block], rules: _Rules) -> Iterator[tuple[Block, _Gap]]:
    gap, last_byte = _Gap(), _LF
    for block in blocks:
        if not block.data:  # A file's end is the end of its last line and paragraph.
            ending = b"\n\n" if not rules.keep_lines else b"" if last_byte in LINE_ENDS else b"\n"
            yield block._replace(data=ending), gap
            gap, last_byte = _Gap(), _LF
        else:
            yield block, gap
            gap, last_byte = _gap_after(block, gap, rules), block.data[-1]


def _gap_after(block: Block, gap: _Gap, rules: _Rules) -> _Gap:
    """A token wipes out all that came before it, so a block's last few words nearly always tell."""
    cut = max(block.data.rfind(byte, 0, -_TAIL_BYTES) for byte in WHITE_SPACE) + 1
    cut = cut if rules.keep_lines else len(before_broken_word(block.data[:cut]))
    try:
        tail, after = _clean(block._replace(data=block.data[cut:]), gap, rules)
    except InputError:
        return gap  # The worker that cleans the whole block reports it, with the right line.
    return after if tail.block.data.strip() else _clean(block, gap, rules)[1]


def _clean(block: Block, gap: _Gap, rules: _Rules, located: bool = False) -> tuple[Cleaned, _Gap]:
    check_text(block)
    if not rules.ascii:
        block = block._replace(data=compose(_unescaped(block.data), plain=True))
    data = np.frombuffer(block.data, np.uint8)
    out, edges = np.empty(2 * len(data) + 1, np.uint8), np.empty((len(data) + 2) * located, np.int32)
    length, tokens, too_long, after = _rewrite(data, TABLE, rules, gap, out, edges)
    if too_long >= 0:
        raise block.error(too_long, TOO_LONG)
    # Lower-casing can open the way to compose more: there is a ǰ, but no capital of it.
    text = compose(out[:length].tobytes())
    return Cleaned(block._replace(data=text), block.data, edges[: 2 * tokens] if located else None), after


def _unescaped(text: bytes) -> bytes:
    """The text without what other programs left in it. No pattern holds white space, at which blocks are cut."""
    for sign, pattern, plain in _ESCAPES:
        if sign in text:  # A search for one byte is far quicker than the pattern.
            text = pattern.sub(plain, text)
    return text


def _entity(match: re.Match[bytes]) -> bytes:
    name = (match[1] or b"amp;").decode()
    character = html.unescape("&" + name) if name[0] == "#" else html5.get(name, "&" + name)
    return b" " if character.isspace() else character.encode()


_ESCAPES: list[tuple[bytes, re.Pattern[bytes], bytes | Callable[[re.Match[bytes]], bytes]]] = [
    # HTML's entities, which a post may have been through twice: &amp;quot;
    (b"&", re.compile(rb"&(?:amp;)*(?:(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,32};)|(?<=;))"), _entity),
    (b"\x1b", re.compile(rb"\x1b\[[\d;]*m"), b""),  # A terminal's colours
    (b"_", re.compile(rb"_x00[01][\dA-Fa-f]_"), b" "),  # Excel's control characters
    # The address of a link in Markdown
    (b"]", re.compile(rb"\]\((?:[\w-]+[:./]|[./#<])(?:[^\s()]|\([^\s()]{0,200}\)){0,2000}\)?|\](?=\[)"), b"] "),
    # The tags that stay in posts and reviews
    (b"<", re.compile(rb"<(?:br(?![^\s/>])/?>?|/?p>|(/?(?:[biu]|em|strong)>))"), lambda tag: b"" if tag[1] else b" "),
]


@inline
def _is_dash(data: np.ndarray, at: int) -> bool:
    """Whether the hyphen here is one of a run, which is how plain ASCII writes a dash."""
    return (at > 0 and data[at - 1] == _HYPHEN) or (at + 1 < len(data) and data[at + 1] == _HYPHEN)


@inline
def _spelling(data: np.ndarray, at: int, table: np.ndarray, code: int, before: int, keep_case: bool) -> int:
    """The character to write for `code`, which ends at `at` and follows one of the kind `before`."""
    if keep_case:
        return code
    if code == _SIGMA and before <= Category.CAPITAL:
        is_last = at == len(data) or kind_of(table[read_character(data, at)[0]]) > Category.CAPITAL
        return _FINAL_SIGMA if is_last else lower_case_of(table[code])
    return lower_case_of(table[code])


@inline
def _copy_plain(data: np.ndarray, at: int, stop: int, keep_case: bool, out: np.ndarray, length: int) -> tuple[int, int]:
    """A short cut for most of a text: ASCII letters and digits, with single spaces between them.

    Return how many bytes were copied, and how many of them follow the last space.
    """
    count, last, spellings = 0, np.uint8(0), np.uint64(256 * keep_case)
    while at + count < stop:
        byte = _PLAIN[spellings + data[np.uint64(at + count)]]
        if (byte == 0) | ((byte == _BLANK) & (last == _BLANK)):
            break
        out[np.uint64(length + count)] = last = byte
        count += 1
    count, tail = count - (last == _BLANK), 0
    while tail < count and data[np.uint64(at + count - tail - 1)] != _BLANK:
        tail += 1
    return count, tail


@inline
def _sentence_after(kind: int, before: int, sentence: int) -> int:
    """How a sentence stands after a character that is not part of a word."""
    if kind == Category.SPACE:
        return sentence
    if kind >= Category.EXCLAMATION or (kind == Category.PERIOD and before == Category.SPACE):
        return _ENDS
    if kind == Category.PERIOD:
        return _MAY_END
    # A quote or a dash leaves room for more, as in: "Why?" she asked
    return _GOES_ON if kind == Category.COMMA else min(sentence, _MAY_END)


@kernel
def _rewrite(
    data: np.ndarray, table: np.ndarray, rules: _Rules, gap: _Gap, out: np.ndarray, edges: np.ndarray
) -> tuple[int, int, int, _Gap]:
    """Write each token after its separator, and its place in `edges` unless that is empty.

    Return the length, the number of tokens, the place of an overlong token or -1, and the gap.
    """
    line_open, line_ends, sentence = gap
    in_token, in_picture, before = False, False, Category.SPACE.value
    at = length = tokens = last = 0  # `last` is the character before, of the kind `before`.
    start = kept = 0  # The token is out[start:kept]. Punctuation after that stays only if more of the word follows.
    letters = 0  # Since the token's start or its last period
    while at < len(data):
        place = at
        code, at = read_character(data, place)
        if code == _BLANK:  # A short cut for the commonest character
            in_token, length, last, before = False, kept, code, Category.SPACE.value
            continue
        if rules.ascii and code >= 0x80:
            continue
        kind = kind_of(table[code])
        if not rules.ascii and kind > Category.MARK:
            if before <= Category.MARK:
                at, is_dropped = after_line_break(data, at, table, code, last, rules.keep_lines)
                if is_dropped:
                    continue
            kind = kind_in_word(data, at, table, code, last, before)
        if kind == Category.INVISIBLE:
            continue
        if kind == Category.MARK and before >= Category.PUNCTUATION:
            kind = Category.PUNCTUATION.value
        elif code == _HYPHEN and not rules.ascii and _is_dash(data, place):
            kind = Category.DASH.value

        if kind <= Category.MARK:
            if kind != Category.MARK or not in_token:
                was_picture, in_picture = in_picture, role_of(table[code]) == Role.PICTURE
                if was_picture != in_picture or (in_picture and not continues_picture(code, last, letters)):
                    in_token, length = False, kept
            if not in_token:
                if line_open:
                    out[length] = (
                        _LF if sentence == _ENDS or (sentence == _MAY_END and kind != Category.SMALL) else _BLANK
                    )
                    length += 1
                in_token, line_open, line_ends, start, letters = True, True, 0, length, 0
                tokens += 1
                if len(edges):
                    edges[2 * tokens - 2] = place
            length = write_character(out, length, _spelling(data, at, table, code, before, rules.keep_case))
            stop = at if in_picture else min(len(data), at + MAX_TOKEN_BYTES + start - length)
            copied, tail = _copy_plain(data, at, stop, rules.keep_case, out, length)
            for each in range(at, at + copied * (len(edges) > 0)):  # With no branch, as none could be predicted
                edges[np.uint64(2 * tokens - 1)], edges[np.uint64(2 * tokens)] = each, each + 1
                tokens += data[np.uint64(each)] == _BLANK
            at, length, letters = at + copied, length + copied, letters + 1 + copied
            if copied:
                code = int(data[at - 1])
                kind = kind_of(table[code])
            if tail < copied:
                start, letters = length - tail, tail
            kept, sentence = length, _GOES_ON
            if len(edges):
                edges[2 * tokens - 1] = at
            if kept - start > MAX_TOKEN_BYTES:
                return 0, 0, at - 1, gap
        elif kind <= Category.DASH or (kind == Category.FULL_STOP and rules.sentences):
            in_token, length = False, kept
            sentence = _sentence_after(kind, before, sentence)
            if code == _LF or (code == _CR and (at == len(data) or data[at] != _LF)):
                line_ends += 1
                if rules.keep_lines or (line_open and line_ends > 1):
                    out[length] = _LF
                    kept = length = length + 1
                    line_open = False
        else:
            if rules.sentences and not (kind == Category.PERIOD and is_abbreviation(out, start, kept, letters, before)):
                sentence = _sentence_after(kind, before, sentence)
            letters = 0 if kind == Category.PERIOD else letters
            if not rules.ascii and (
                separates(data, at, table, code, last) or elides(data, at, table, code, out, start, length)
            ):
                in_token, length = False, kept
            elif in_token:
                length = write_character(out, length, _APOSTROPHE if code == _CURLY_APOSTROPHE else code)
        last, before = code, kind
    return kept, tokens, -1, _Gap(line_open, line_ends, sentence)
