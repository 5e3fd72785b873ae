"""Tokens: the runs of bytes between ASCII white space. They stay in arrays, so that Python never loops over them.

`split` finds them in a block of text, `interning.TokenTable` numbers them, and a `TokenList` keeps the distinct ones.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from hyperwords.formats.text import Block
from hyperwords.native.jit import kernel
from hyperwords.native.octets import eight_bytes, is_utf8
from hyperwords.settings import MAX_TOKEN_BYTES

TOO_LONG = f"a token is longer than {MAX_TOKEN_BYTES:,} bytes; put spaces between the words, or remove it"

_DECODED_AT_ONCE = 2**16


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
    starts, stops = np.empty((2, len(data) // 2 + 2), np.int64)
    breaks = np.empty(len(starts), np.bool_)
    count, longest = _split(data, starts, stops, breaks)
    tokens = Tokens(data, starts[:count], stops[:count])
    if longest > MAX_TOKEN_BYTES:
        raise block.error(tokens.starts[np.argmax(tokens.stops - tokens.starts > MAX_TOKEN_BYTES)], TOO_LONG)
    return tokens, breaks[: count + 1]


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
        return cls(np.frombuffer("\n".join([*words, ""]).encode(), np.uint8))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self.take(np.arange(*index.indices(len(self)))))
        index = range(len(self))[index]
        return str(self.text.data[self.offsets.item(index) : self.offsets.item(index + 1) - 1], "utf-8")

    def __iter__(self) -> Iterator[str]:
        for first in range(0, len(self), _DECODED_AT_ONCE):
            start, stop = self.offsets[[first, min(first + _DECODED_AT_ONCE, len(self))]]
            yield from str(self.text.data[start : stop - 1], "utf-8").split("\n")

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.text, self.offsets[:-1], self.offsets[1:] - 1)

    def take(self, rows: np.ndarray) -> "TokenList":
        chosen = self.tokens.take(rows)
        offsets = np.append(0, np.cumsum(chosen.stops - chosen.starts + 1))
        text = np.empty(offsets[-1], np.uint8)
        _join(chosen, text)
        return TokenList(text, offsets)

    def most_frequent_first(self, counts: np.ndarray) -> np.ndarray:
        """The rows in the order of falling counts, with ties in byte order."""
        tokens = self.tokens
        order = np.argsort(-counts)
        places, groups = _still_tied(np.arange(len(order)), np.diff(counts[order]) != 0)
        # Each round sorts the tied tokens by their next eight bytes.
        for depth in range(0, int(np.diff(self.offsets).max(initial=0)), 8):
            if not len(places):
                break
            keys = np.empty(len(places), np.uint64)
            _bytes_at(tokens.take(order[places]), depth, keys)
            keys = keys.byteswap()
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
def _split(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, breaks: np.ndarray) -> tuple[int, int]:
    # Each place is written whether or not it is an edge, since no branch on a word's length can be predicted.
    count, was_space, broken = np.uint64(0), True, False
    for at in range(len(data)):
        byte = data[at]
        space = (byte == 32) | (np.uint8(byte - 9) < 5)
        stops[count] = at
        count += np.uint64(space & ~was_space)
        broken = (broken & was_space) | (byte == 10) | (byte == 13)
        slot = count if was_space | space else np.uint64(len(starts) - 1)
        starts[slot], breaks[slot] = at, broken
        was_space = space
    stops[count] = len(data)
    count += np.uint64(not was_space)
    breaks[count] = broken & was_space
    longest = 0
    for index in range(count):
        longest = max(longest, stops[index] - starts[index])
    return int(count), longest


@kernel
def _join(tokens: Tokens, text: np.ndarray) -> None:
    length = 0
    for index in range(len(tokens.starts)):
        for at in range(tokens.starts[index], tokens.stops[index]):
            text[length] = tokens.data[at]
            length += 1
        text[length] = 10
        length += 1


@kernel
def _bytes_at(tokens: Tokens, depth: int, keys: np.ndarray) -> None:
    for index in range(len(keys)):
        at, stop = tokens.starts[index] + depth, tokens.stops[index]
        keys[index] = eight_bytes(tokens.data, at, stop) if at < stop else np.uint64(0)
