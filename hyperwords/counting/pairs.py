"""Files of pairs or of text counts, read once into scratch files of ids. A count is only a pair's weight."""

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.interning import TablePool
from hyperwords.counting.pair_lines import PAIRS, LineLayout, parse_lines
from hyperwords.counting.ranking import Ranking, rank
from hyperwords.errors import InputError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.decimals import MAX_UNITS, fit_decimals, rescale, to_numbers
from hyperwords.formats.text import LINE_ENDS, Block, plain_size, read_blocks
from hyperwords.native.jit import kernel
from hyperwords.native.threads import ordered_map, per_thread
from hyperwords.progress import progress
from hyperwords.settings import Runtime

_MEMORY_PER_BYTE = 64  # Of a block: its tokens' places, its lines and their ids, for two blocks in flight.
_LEAST_BLOCK = 2**16
_DIGESTED_AT_ONCE = 2**18  # Part of the digest's definition.


@dataclass(frozen=True)
class EncodedPairs:
    """Pairs in the order of their lines. Words and contexts are numbered by their totals, the largest first."""

    rows: Ranking
    columns: Ranking
    decimals: int
    _words: ArrayFile
    _contexts: ArrayFile
    _units: ArrayFile | None  # None where every pair weighs 1.
    _threads: int

    @property
    def words(self) -> Sequence[str]:
        return self.rows.tokens

    @property
    def contexts(self) -> Sequence[str]:
        return self.columns.tokens

    @property
    def word_totals(self) -> np.ndarray:
        return self.rows.totals

    @property
    def context_totals(self) -> np.ndarray:
        return self.columns.totals

    @cached_property
    def digest(self) -> str:
        """Of the pairs and their weights, however the text was stored."""

        def digest_from(start: int) -> bytes:
            columns = self.read_units(start, min(start + _DIGESTED_AT_ONCE, len(self)))
            return b"".join(hashlib.sha256(column.data).digest() for column in columns if column is not None)

        digest = hashlib.sha256(f"{self.decimals} {len(self.words)}\n".encode())
        digest.update(self.rows.tokens.text.data)
        digest.update(self.columns.tokens.text.data)
        for part in ordered_map(digest_from, range(0, len(self), _DIGESTED_AT_ONCE), self._threads):
            digest.update(part)
        return digest.hexdigest()

    def __len__(self) -> int:
        return len(self._words)

    def read(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Words and contexts as int32, and weights as float64, or None if all are 1. Threads may call this."""
        word, context, units = self.read_units(start, stop)
        return word, context, None if units is None else to_numbers(units, self.decimals).astype(np.float64, copy=False)

    def read_units(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The same, with the weights exact: as int64, in units of 10^-decimals."""
        word = self.rows.places.take(self._words.read(start, stop)).view(np.int32)
        context = self.columns.places.take(self._contexts.read(start, stop)).view(np.int32)
        return word, context, None if self._units is None else self._units.read(start, stop)


def read_pairs(path: PathLike, runtime: Runtime, encoding: str = "utf-8") -> EncodedPairs:
    """Read `word context` lines, each of which may end in a weight."""
    return encode_pairs([path], PAIRS, runtime, encoding)


def encode_pairs(paths: Sequence[PathLike], layout: LineLayout, runtime: Runtime, encoding: str) -> EncodedPairs:
    """Read several files as one."""
    for path in paths:
        if os.fspath(path) != "-":
            Path(path).stat()  # A missing file is an error now, not after the ones before it.
    reader = _Reader(layout, runtime)
    for path in paths:
        reader.read(path, encoding)
    return reader.finish(", ".join(map(str, paths)))


class _Stretch(NamedTuple):
    """What is kept in memory of one block."""

    lines: range
    tables: tuple[int, int]  # Whose numbers its words and its contexts have.
    weighted: bool  # Otherwise every line weighs 1, and no weights are stored.
    total: float
    smallest: float
    decimals: int


class _Reader:
    def __init__(self, layout: LineLayout, runtime: Runtime) -> None:
        self._layout, self._runtime = layout, runtime.within(_MEMORY_PER_BYTE * _LEAST_BLOCK, 0.5)
        self._pools = TablePool(runtime.memory // 8), TablePool(runtime.memory // 8)
        self._ids = ArrayFile.scratch(runtime.tmp, np.int32), ArrayFile.scratch(runtime.tmp, np.int32)
        self._digits, self._exponents = (ArrayFile.scratch(runtime.tmp, dtype) for dtype in (np.int64, np.int16))
        self._stretches: list[_Stretch] = []

    def read(self, path: PathLike, encoding: str) -> None:
        before = len(self._ids[0])
        for stretch, columns in ordered_map(self._number, self._blocks(path, encoding), self._runtime.threads):
            if stretch.lines:
                start = len(self._ids[0])
                for file, column in zip((*self._ids, self._digits, self._exponents), columns, strict=False):
                    file.write(start, column)
                self._stretches.append(stretch._replace(lines=range(start, len(self._ids[0]))))
        if len(self._ids[0]) == before:
            name, writer = self._layout.name, self._layout.writer
            raise InputError(path, f"there are no {name} in this file; check that {writer} ran without an error")

    def finish(self, name: str) -> EncodedPairs:
        """Give all blocks the same ids and the same units, and add up the totals."""
        stretches = self._stretches
        total = math.fsum(stretch.total for stretch in stretches)
        if total > MAX_UNITS:
            raise InputError(name, f"the counts add up to more than {MAX_UNITS:.1e}, the limit of 64 bits; scale them")
        wanted, smallest = max(each.decimals for each in stretches), min(each.smallest for each in stretches)
        decimals, weighted = fit_decimals(wanted, smallest, total, name), any(each.weighted for each in stretches)
        (words, _, word_ids), (contexts, _, context_ids) = (pool.merge() for pool in self._pools)
        threads = self._runtime.within(8 * (len(words) + len(contexts)), 0.25).threads
        own_totals, totals = per_thread(lambda: (np.zeros(len(words), np.int64), np.zeros(len(contexts), np.int64)))

        def settle(stretch: _Stretch) -> int:
            start, stop = stretch.lines.start, stretch.lines.stop
            if stretch.weighted:
                units = self._digits.read(start, stop)
                _to_units(units, self._exponents.read(start, stop), decimals)
            else:
                units = np.full(stop - start, 10**decimals)
            if weighted:
                self._digits.write(start, units)
            translations = word_ids[stretch.tables[0]], context_ids[stretch.tables[1]]
            for file, translation, sums in zip(self._ids, translations, own_totals(), strict=True):
                ids = file.read(start, stop)
                _translate_and_total(ids, translation, units, sums)
                file.write(start, ids)
            return stop - start

        with progress("totalling", len(self._ids[0]), "lines") as advance:
            for done in ordered_map(settle, stretches, threads):
                advance(done)
        word_units, context_units = (sum(side[1:], side[0]) for side in zip(*totals, strict=True))
        rows, columns = rank(words, word_units, decimals), rank(contexts, context_units, decimals)
        return EncodedPairs(rows, columns, decimals, *self._ids, self._digits if weighted else None, threads)

    def _blocks(self, path: PathLike, encoding: str) -> Iterator[Block]:
        size = max(_LEAST_BLOCK, min(2**20, self._runtime.memory // (_MEMORY_PER_BYTE * self._runtime.threads)))
        with progress(f"reading {self._layout.name}", plain_size(path), "bytes") as advance:
            for block in read_blocks(path, encoding, LINE_ENDS, size, check=False):
                yield block
                advance(len(block.data))

    def _number(self, block: Block) -> tuple[_Stretch, list[np.ndarray]]:
        words, contexts, digits, exponents = parse_lines(block, self._layout)
        with self._pools[0].borrow() as (first, word_table), self._pools[1].borrow() as (second, context_table):
            columns = [word_table.add(words), context_table.add(contexts)]
        weighted = bool((digits != 1).any() or exponents.any())
        decimals = -int(exponents.min(initial=0))
        stretch = _Stretch(range(len(digits)), (first, second), weighted, *_measure(digits, exponents), decimals)
        return stretch, [*columns, digits, exponents] if weighted else columns


@kernel
def _measure(digits: np.ndarray, exponents: np.ndarray) -> tuple[float, float]:
    """The sum of the weights, roughly, and the smallest."""
    total, smallest = 0.0, np.inf
    for line in range(len(digits)):
        weight = digits[line] * 10.0 ** np.int64(exponents[line])
        total, smallest = total + weight, min(smallest, weight)
    return total, smallest


@kernel
def _to_units(digits: np.ndarray, exponents: np.ndarray, decimals: int) -> None:
    for line in range(len(digits)):
        digits[line] = rescale(digits[line], exponents[line] + decimals)


@kernel
def _translate_and_total(ids: np.ndarray, translation: np.ndarray, units: np.ndarray, totals: np.ndarray) -> None:
    for line in range(len(ids)):
        ids[line] = translation[ids[line]]
        totals[ids[line]] += units[line]
