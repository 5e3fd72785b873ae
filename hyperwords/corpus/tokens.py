"""Tokens: the runs of bytes between ASCII white space. They stay in arrays, so that Python never loops over them.

`split` finds them in a block of text, `interning.TokenTable` numbers them, and a `TokenList` keeps the distinct ones.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from hyperwords.formats.text import Block
from hyperwords.limits import MAX_TOKEN_BYTES
from hyperwords.native.jit import kernel
from hyperwords.native.octets import is_space, is_utf8

TOO_LONG = f"a token is longer than {MAX_TOKEN_BYTES:,} bytes; put spaces between the words, or remove it"

_AT_ONCE = 2**14  # Tokens
_FIRST_BYTES = np.array([2**64 - 256 ** (8 - count) for count in range(9)], np.uint64)


class Tokens(NamedTuple):
    """Token `i` is `data[starts[i] : stops[i]]`."""

    data: np.ndarray  # uint8, read-only
    starts: np.ndarray  # int64
    stops: np.ndarray  # int64

    def take(self, which: np.ndarray | slice) -> "Tokens":
        """Some of the tokens, such as `slice(1, None, 3)` for the second of three fields."""
        return Tokens(self.data, np.ascontiguousarray(self.starts[which]), np.ascontiguousarray(self.stops[which]))


def check_text(block: Block) -> None:
    """`Block.check` for worker threads, after `read_blocks(..., check=False)`."""
    if b"\0" in block.data or not is_utf8(np.frombuffer(block.data, np.uint8)):
        block.check()


def split(block: Block) -> tuple[Tokens, np.ndarray]:
    """A block's tokens, and for each whether a CR or LF lies in the space before it.

    There is one more flag than there are tokens, for the space after the last. Overlong tokens are refused.
    """
    data = np.frombuffer(block.data, np.uint8)
    edges = np.empty(len(data) + 2, np.int32)
    count = _find_edges(data, edges) // 2
    tokens, breaks = Tokens(data, np.empty(count, np.int64), np.empty(count, np.int64)), np.empty(count + 1, np.bool_)
    if _pair_edges(edges, tokens, breaks) > MAX_TOKEN_BYTES:
        raise block.error(tokens.starts[np.argmax(tokens.stops - tokens.starts > MAX_TOKEN_BYTES)], TOO_LONG)
    return tokens, breaks


class TokenList(Sequence[str]):
    """Tokens held as one run of bytes, each followed by a line feed. A string is made only when it is asked for."""

    def __init__(self, text: np.ndarray, offsets: np.ndarray | None = None) -> None:
        self.text = text.view()
        self.text.flags.writeable = False  # As a block's data is, so that kernels are compiled once for both.
        self.offsets = np.append(0, np.flatnonzero(text == ord("\n")) + 1) if offsets is None else offsets

    @classmethod
    def of(cls, words: Sequence[str]) -> "TokenList":
        if isinstance(words, TokenList):
            return words
        listed = cls(np.frombuffer("\n".join([*words, ""]).encode(), np.uint8))
        if len(listed) > len(words):  # A token from a token list may hold a line feed.
            listed.offsets = np.cumsum([0, *(len(word.encode()) + 1 for word in words)])
        return listed

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self.take(np.arange(*index.indices(len(self)))))
        index = range(len(self))[index]
        return str(self.text.data[self.offsets.item(index) : self.offsets.item(index + 1) - 1], "utf-8")

    def __iter__(self) -> Iterator[str]:
        for first in range(0, len(self), _AT_ONCE):
            rows = range(first, min(first + _AT_ONCE, len(self)))
            words = str(self.text.data[self.offsets[first] : self.offsets[rows.stop] - 1], "utf-8").split("\n")
            yield from words if len(words) == len(rows) else map(self.__getitem__, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return TokenList, (self.text, self.offsets)

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.text, self.offsets[:-1], self.offsets[1:] - 1)

    def take(self, rows: np.ndarray) -> "TokenList":
        starts = self.offsets[:-1][rows]
        lengths = self.offsets[1:][rows] - starts
        offsets = np.append(0, np.cumsum(lengths))
        text = np.empty(offsets[-1], np.uint8)
        for first in range(0, len(starts), _AT_ONCE):
            part = slice(first, min(first + _AT_ONCE, len(starts)))
            begin, end = offsets[part.start], offsets[part.stop]
            text[begin:end] = self.text[np.arange(begin, end) + np.repeat(starts[part] - offsets[part], lengths[part])]
        return TokenList(text, offsets)

    def most_frequent_first(self, counts: np.ndarray) -> np.ndarray:
        """The rows in the order of falling counts, with ties in byte order."""
        eights = np.ndarray(len(self.text) + 1, ">u8", np.pad(self.text, (0, 8)), strides=1)  # From each byte on
        order = np.argsort(-counts)
        places, groups = _still_tied(np.arange(len(order)), np.diff(counts[order]) != 0)
        # Each round sorts the tied tokens by their next eight bytes.
        for depth in range(0, int(np.diff(self.offsets).max(initial=0)), 8):
            if not len(places):
                break
            starts, stops = self.offsets[order[places]] + depth, self.offsets[order[places] + 1] - 1
            keys = eights[np.minimum(starts, stops)] & _FIRST_BYTES[(stops - starts).clip(0, 8)]
            by_key = np.argsort(keys)
            by_both = by_key[np.sort(groups[by_key] << 32 | np.arange(len(keys))) & 0xFFFFFFFF]
            order[places] = order[places[by_both]]
            places, groups = _still_tied(places, (np.diff(groups) != 0) | (np.diff(keys[by_both]) != 0))
        return order


def _still_tied(places: np.ndarray, differs_from_next: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places that equal a neighbour, and a number for the run of equals that each is in."""
    opens = np.concatenate([[True], differs_from_next, [True]])[: len(places) + 1]
    tied = ~(opens[:-1] & opens[1:])
    return places[tied], np.cumsum(opens[:-1][tied])


@kernel
def _find_edges(data: np.ndarray, edges: np.ndarray) -> int:
    """Where tokens start and stop, by turns."""
    count, was_space = np.uint64(0), True
    for at in range(len(data)):
        space = is_space(data[at])
        edges[count] = at  # Written whether or not it stays: no branch on a word's length can be predicted.
        count += np.uint64(space != was_space)
        was_space = space
    edges[count] = len(data)
    return int(count + np.uint64(not was_space))


@kernel
def _pair_edges(edges: np.ndarray, tokens: Tokens, breaks: np.ndarray) -> int:
    """Fill in the tokens and the breaks. Return the greatest length."""
    longest = at = 0
    for index in range(len(breaks)):
        start = edges[2 * index] if index < len(tokens.starts) else len(tokens.data)
        while at < start and tokens.data[at] != 10 and tokens.data[at] != 13:
            at += 1
        breaks[index] = at < start
        if index < len(tokens.starts):
            tokens.starts[index], tokens.stops[index], at = start, edges[2 * index + 1], edges[2 * index + 1]
            longest = at - start if at - start > longest else longest
    return longest
