"""Give each distinct token a number, on many threads at once.

Each worker numbers its blocks with a table of its own, and the numbers are translated when all is read:

    tables = TablePool()
    with tables.borrow() as (which, table):         # In a worker, for each block
        ids = table.add(tokens)
    words, counts, translations = tables.merge()    # At the end: words[translations[which][ids[i]]] is token i
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from hyperwords.errors import HyperwordsError
from hyperwords.formats.tokens import TokenList, Tokens
from hyperwords.native.jit import inline, kernel
from hyperwords.native.octets import eight_bytes
from hyperwords.settings import MAX_VOCABULARY

_FIRST_CAPACITY = 2**12
_TOKENS_AT_ONCE = 2**21
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HASHED = np.uint64(2**63)


class _Store(NamedTuple):
    slots: np.ndarray  # uint64: a hash table of (key, id), at most half full. An empty slot has the key 0.
    text: np.ndarray  # As in a TokenList, with room to spare
    offsets: np.ndarray
    counts: np.ndarray


class TokenTable:
    """Numbers tokens from 0 in the order in which they first come, and counts them. For one thread at a time."""

    def __init__(self) -> None:
        self._size = 0
        self._store = _Store(
            np.zeros((2 * _FIRST_CAPACITY, 2), np.uint64),
            np.zeros(8 * _FIRST_CAPACITY, np.uint8),
            np.zeros(_FIRST_CAPACITY + 1, np.int64),
            np.zeros(_FIRST_CAPACITY, np.int64),
        )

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
        done = 0
        while done < len(ids):
            stop = min(done + _TOKENS_AT_ONCE, len(ids))
            done, self._size = _intern(tokens, done, stop, self._store, self._size, ids)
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
        larger = np.zeros((2 * len(slots), 2), np.uint64)
        _move_slots(slots, larger)
        room = min(self._size, MAX_VOCABULARY - self._size)
        self._store = _Store(larger, text, np.pad(offsets, (0, room)), np.pad(counts, (0, room)))


class TablePool:
    """As many tables as there are threads that need one at the same time."""

    def __init__(self) -> None:
        self._tables = [TokenTable()]
        self._idle = [0]
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self) -> Iterator[tuple[int, TokenTable]]:
        """Yield a table that no other thread is using, and its number."""
        with self._lock:
            if not self._idle:
                self._idle.append(len(self._tables))
                self._tables.append(TokenTable())
            which = self._idle.pop()
        try:
            yield which, self._tables[which]
        finally:
            self._idle.append(which)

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
def _key(data: np.ndarray, start: int, stop: int) -> np.uint64:
    """A token of up to seven bytes is its own key, so most look-ups touch only the slot. Others are hashed."""
    key = eight_bytes(data, start, stop)
    if stop - start < 8:
        return key | np.uint64(stop - start) << np.uint64(56)
    for at in range(start + 8, stop, 8):
        key *= _MIXER
        key ^= key >> np.uint64(32) ^ eight_bytes(data, at, stop)
    return key | _HASHED


@inline
def _home(key: np.uint64, slots: np.ndarray) -> np.uint64:
    mixed = (key ^ key >> np.uint64(32)) * _MIXER
    return (mixed >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32)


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


@kernel
def _intern(tokens: Tokens, first: int, last: int, store: _Store, size: int, ids: np.ndarray) -> tuple[int, int]:
    """Number the tokens from `first` up to `last`, or until the store is full. Return how far, and its new size."""
    slots, text, offsets, counts = store
    for index in range(first, last):
        start, stop = tokens.starts[index], tokens.stops[index]
        key = _key(tokens.data, start, stop)
        slot = _home(key, slots)
        while slots[slot, 0]:
            if slots[slot, 0] == key and (
                key < _HASHED or _is_token(store, np.int64(slots[slot, 1]), tokens.data, start, stop)
            ):
                break
            slot = _next(slot, slots)
        if not slots[slot, 0]:
            shift = offsets[size] - start
            if size == len(counts) or stop + shift >= len(text):
                return index, size
            for at in range(start, stop):
                text[at + shift] = tokens.data[at]
            text[stop + shift], offsets[size + 1] = 10, stop + shift + 1
            slots[slot, 0], slots[slot, 1] = key, size
            size += 1
        ids[index] = slots[slot, 1]
        counts[slots[slot, 1]] += 1
    return last, size


@kernel
def _move_slots(slots: np.ndarray, larger: np.ndarray) -> None:
    for old in range(len(slots)):
        if slots[old, 0]:
            slot = _home(slots[old, 0], larger)
            while larger[slot, 0]:
                slot = _next(slot, larger)
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]
