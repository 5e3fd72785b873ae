"""Give each distinct token a number, on many threads at once.

Each worker numbers its blocks with a table of its own, and the numbers are translated when all is read:

    tables = TablePool(memory)
    with tables.borrow() as (which, table):         # In a worker, for each block
        ids = table.add(tokens)
    words, counts, translations = tables.merge()    # At the end: words[translations[which][ids[i]]] is token i
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.tokens import TokenList, Tokens
from hyperwords.errors import HyperwordsError
from hyperwords.limits import MAX_VOCABULARY
from hyperwords.native.jit import inline, kernel
from hyperwords.native.octets import eight_bytes
from hyperwords.native.simd import prefetch

_FIRST_CAPACITY = 2**12
_BYTES_PER_WORD = 96  # In a table that has just doubled, it is more.
_TOKENS_AT_ONCE = 2**21
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(2**32 - 1)
_SHORT = 11  # A token of up to this many bytes is its own key, so that nearly all look-ups touch only the slot.
_BATCH = 64  # Slots are fetched for this many tokens before the first is looked at.


class _Store(NamedTuple):
    slots: np.ndarray  # uint64: a hash table, at most half full, of (head, id << 32 | tail). An empty slot is 0.
    text: np.ndarray  # As in a TokenList, with room to spare
    offsets: np.ndarray
    counts: np.ndarray

    @classmethod
    def empty(cls, words: int, slots: int, text: int) -> "_Store":
        table, offsets = np.zeros((slots, 2), np.uint64), np.zeros(words + 1, np.int64)
        return cls(table, np.zeros(text, np.uint8), offsets, np.zeros(words, np.int64))


class TokenTable:
    """Numbers tokens from 0 in the order in which they first come, and counts them. For one thread at a time."""

    def __init__(self) -> None:
        self._size = 0
        self._store = _Store.empty(_FIRST_CAPACITY, 2 * _FIRST_CAPACITY, 8 * _FIRST_CAPACITY)

    def __len__(self) -> int:
        return self._size

    @property
    def words(self) -> TokenList:
        offsets = self._store.offsets[: self._size + 1]
        return TokenList(self._store.text[: offsets[-1]], offsets)

    @property
    def counts(self) -> np.ndarray:
        return self._store.counts[: self._size]

    def add(self, tokens: Tokens) -> np.ndarray:
        """The id of each token, as int32."""
        ids = np.empty(len(tokens.starts), np.int32)
        done, keys = 0, np.empty((_BATCH, 3), np.uint64)
        while done < len(ids):
            stop = min(done + _TOKENS_AT_ONCE, len(ids))
            done, self._size = _intern(tokens, done, stop, self._store, self._size, keys, ids)
            if done < stop:
                self._grow()
        return ids

    def _grow(self) -> None:
        slots, text, offsets, counts = self._store
        if self._size < len(counts):
            self._store = _Store(slots, np.pad(text, (0, len(text))), offsets, counts)
            return
        if self._size >= MAX_VOCABULARY:
            raise HyperwordsError(f"there are more than {MAX_VOCABULARY:,} distinct tokens; clean the text first")
        # The words go in again in their order, so the commonest, which came early, are found at the first try.
        words, size = self.words, self._size
        self._store, self._size = _Store.empty(min(2 * size, MAX_VOCABULARY), 2 * len(slots), len(text)), 0
        self.add(words.tokens)
        self.counts[:] = counts


class TablePool:
    """A table for each thread that needs one at the same time. Once they fill `memory`, all take turns at the first."""

    def __init__(self, memory: int) -> None:
        self._tables, self._most_words = [TokenTable()], memory // _BYTES_PER_WORD
        self._idle = [0]
        self._returned = threading.Condition()

    @contextmanager
    def borrow(self) -> Iterator[tuple[int, TokenTable]]:
        """Yield a table that no other thread is using, and its number."""
        with self._returned:
            if sum(map(len, self._tables[1:])) > self._most_words:
                self._returned.wait_for(lambda: 0 in self._idle)
                self._idle.sort(reverse=True)
            elif not self._idle:
                self._idle.append(len(self._tables))
                self._tables.append(TokenTable())
            which = self._idle.pop()
        try:
            yield which, self._tables[which]
        finally:
            with self._returned:
                self._idle.append(which)
                self._returned.notify_all()

    def merge(self) -> tuple[TokenList, np.ndarray, list[np.ndarray]]:
        """Empty the pool. Return all words, most frequent first, their counts, and each table's ids as their rows."""
        union = self._tables.pop(0)
        translations = [np.arange(len(union), dtype=np.int32)]
        while self._tables:
            table = self._tables.pop(0)
            translations.append(union.add(table.words.tokens))
            union.counts[translations[-1]] += table.counts - 1  # Adding them has counted each once.
        order = union.words.most_frequent_first(union.counts)
        rows = np.empty(len(order), np.int32)
        rows[order] = np.arange(len(order))
        return union.words.take(order), union.counts[order], [rows[ids] for ids in translations]


@inline
def _key(data: np.ndarray, start: int, stop: int) -> tuple[np.uint64, np.uint64]:
    """A head and a tail. For a short token, its bytes and its length; for another, a hash and a length of 255."""
    head, length = eight_bytes(data, start, stop), stop - start
    if length <= _SHORT:
        return head, eight_bytes(data, min(start + 8, stop), stop) << np.uint64(8) | np.uint64(length)
    for at in range(start + 8, stop, 8):
        head *= _MIXER
        head ^= head >> _HALF ^ eight_bytes(data, at, stop)
    return head, np.uint64(255)


@inline
def _home(head: np.uint64, tail: np.uint64, slots: np.ndarray) -> np.uint64:
    mixed = (head ^ head >> _HALF ^ tail * _MIXER) * _MIXER
    return (mixed >> _HALF) * np.uint64(len(slots)) >> _HALF


@inline
def _next(slot: np.uint64, slots: np.ndarray) -> np.uint64:
    return (slot + np.uint64(1)) & np.uint64(len(slots) - 1)


@inline
def _is_token(store: _Store, number: np.int64, data: np.ndarray, start: int, stop: int) -> bool:
    shift = store.offsets[number] - start
    if store.offsets[number + 1] - 1 != stop + shift:
        return False
    for at in range(start, stop, 8):
        if eight_bytes(data, at, stop) != eight_bytes(store.text, at + shift, stop + shift):
            return False
    return True


@inline
def _find(store: _Store, key: np.ndarray, data: np.ndarray, start: int, stop: int) -> np.uint64:
    """The slot that holds this token, or the empty one where it belongs."""
    slots, slot = store.slots, key[2]
    while slots[slot, 1]:
        same_key = (slots[slot, 0] == key[0]) & (slots[slot, 1] & _LOW_HALF == key[1])
        if same_key and (key[1] != 255 or _is_token(store, np.int64(slots[slot, 1] >> _HALF), data, start, stop)):
            break
        slot = _next(slot, slots)
    return slot


@kernel
def _intern(
    tokens: Tokens, first: int, last: int, store: _Store, size: int, keys: np.ndarray, ids: np.ndarray
) -> tuple[int, int]:
    """Number the tokens from `first` up to `last`, or until the store is full. Return how far, and its new size."""
    slots, text, offsets, counts = store
    for batch in range(first, last, _BATCH):
        indices = range(batch, min(batch + _BATCH, last))
        for index in indices:
            key = keys[index - batch]
            key[0], key[1] = _key(tokens.data, tokens.starts[index], tokens.stops[index])
            key[2] = _home(key[0], key[1], slots)
            prefetch(slots, 2 * np.int64(key[2]))
        for index in indices:
            key, start, stop = keys[index - batch], tokens.starts[index], tokens.stops[index]
            slot = _find(store, key, tokens.data, start, stop)
            if not slots[slot, 1]:
                shift = offsets[size] - start
                if size == len(counts) or stop + shift >= len(text):
                    return index, size
                for at in range(start, stop):
                    text[at + shift] = tokens.data[at]
                text[stop + shift], offsets[size + 1] = 10, stop + shift + 1
                slots[slot, 0], slots[slot, 1] = key[0], np.uint64(size) << _HALF | key[1]
                size += 1
            ids[index] = slots[slot, 1] >> _HALF
            counts[slots[slot, 1] >> _HALF] += 1
    return last, size
