"""The lines of pairs, `word context [weight]`, and of counts, `count word context`: one block at a time."""

from typing import NamedTuple

import numpy as np

from hyperwords.corpus.tokens import TokenList, Tokens, check_text, split
from hyperwords.formats.decimals import decimal_bytes, parse_decimal, put_decimal
from hyperwords.formats.text import Block
from hyperwords.native.jit import inline, kernel

_SPACE, _LINE_FEED = b" \n"


class LineLayout(NamedTuple):
    name: str
    number_first: bool
    fields: str
    number: str
    writer: str


PAIRS = LineLayout("pairs", False, "`word context` or `word context weight`", "weight", "corpus2pairs")
COUNTS = LineLayout("counts", True, "`count word context`", "count", "corpus2counts or pairs2counts")


class Lines(NamedTuple):
    """The lines of a block, but for those that weigh nothing. Each weighs digits * 10^exponent."""

    words: Tokens
    contexts: Tokens
    digits: np.ndarray  # int64
    exponents: np.ndarray  # int16


def parse_lines(block: Block, layout: LineLayout) -> Lines:
    check_text(block)
    tokens, breaks = split(block)
    firsts, digits, exponents = (np.empty(len(breaks) // 2, dtype) for dtype in (np.int64, np.int64, np.int16))
    count, start, stop, number = _parse(tokens, breaks, layout.number_first, firsts, digits, exponents)
    remedy = f"mend the line, or check that this is a file of {layout.name}, as {layout.writer} writes"
    if number >= 0:
        text = block.data[tokens.starts[number] : tokens.stops[number]].decode()
        problem = f"the {layout.number} must be a number from 0 up, such as 3 or 0.5, not {text[:40]!r}; {remedy}"
        raise block.error(tokens.starts[start], problem)
    unended = len(tokens.starts) > 0 and not breaks[-1]
    # A cut inside the last token leaves a line that looks right, so the missing line break is the only sign of it.
    if unended and (start == stop or (stop == len(tokens.starts) and stop - start < 3)):
        problem = "the last line has no line break, so the file may be cut short"
        raise block.error(
            len(block.data), f"{problem}; if it is whole, add one (`echo >> FILE`), or else copy it again"
        )
    if start < stop:
        found = f"{stop - start:,} field{'s' * (stop - start > 1)}"
        raise block.error(tokens.starts[start], f"expected {layout.fields}, not {found}; {remedy}")
    return Lines(tokens.take(firsts[:count]), tokens.take(firsts[:count] + 1), digits[:count], exponents[:count])


class LineFormat:
    """Makes lines from ids. Threads may share it."""

    def __init__(self, layout: LineLayout, words: TokenList, contexts: TokenList, decimals: int) -> None:
        self._number_first, self._decimals = layout.number_first, decimals
        self._words, self._contexts = words.tokens, contexts.tokens
        self._word_bytes, self._context_bytes = np.diff(words.offsets), np.diff(contexts.offsets)

    def lines(self, word: np.ndarray, context: np.ndarray, units: np.ndarray | None) -> memoryview:
        units = np.empty(0, np.int64) if units is None else units
        size = self._word_bytes.take(word).sum() + self._context_bytes.take(context).sum()  # This checks the ids too.
        text = np.empty(size + len(units) * (decimal_bytes(self._decimals) + 1), np.uint8)
        end = _format(self._words, self._contexts, word, context, units, self._decimals, self._number_first, text)
        return text[:end].data


@kernel
def _parse(
    tokens: Tokens,
    breaks: np.ndarray,
    number_first: bool,
    firsts: np.ndarray,
    digits: np.ndarray,
    exponents: np.ndarray,
) -> tuple[int, int, int, int]:
    """Return the lines found; then the tokens of a faulty line, if any; then which is its bad number, or -1."""
    count = start = 0
    for stop in range(1, len(breaks)):
        if not breaks[stop] and stop + 1 < len(breaks):
            continue
        if stop - start == 3:
            number = start if number_first else start + 2
            digits[count], exponents[count] = parse_decimal(tokens.data, tokens.starts[number], tokens.stops[number])
            if digits[count] < 0:
                return count, start, stop, number
        elif stop - start == 2 and not number_first:
            digits[count], exponents[count] = 1, 0
        else:
            return count, start, stop, -1
        firsts[count] = start + number_first
        count += digits[count] > 0
        start = stop
    return count, 0, 0, -1


@inline
def _put_field(text: np.ndarray, at: int, tokens: Tokens, index: int) -> int:
    start, length = np.uint64(tokens.starts[index]), tokens.stops[index] - tokens.starts[index]
    for byte in range(np.uint64(length)):
        text[np.uint64(at) + byte] = tokens.data[start + byte]
    text[at + length] = _SPACE
    return at + length + 1


@kernel
def _format(
    words: Tokens,
    contexts: Tokens,
    word: np.ndarray,
    context: np.ndarray,
    units: np.ndarray,
    decimals: int,
    number_first: bool,
    text: np.ndarray,
) -> int:
    at = 0
    for line in range(len(word)):
        if number_first:
            at = put_decimal(text, at, units[line], decimals) + 1
            text[at - 1] = _SPACE
        at = _put_field(text, at, words, word[line])
        at = _put_field(text, at, contexts, context[line])
        if len(units) and not number_first:
            at = put_decimal(text, at, units[line], decimals) + 1
        text[at - 1] = _LINE_FEED
    return at
