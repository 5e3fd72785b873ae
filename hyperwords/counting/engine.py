"""The one way that pairs are counted, whether they come from a corpus or from a file.

A source knows its totals, and so the final place of each row and column. As much of it as fits in memory is indexed
by row, and each row is added up on its own, so no pair is ever sorted or hashed. If the source does not fit at once,
each chunk's counts go to a run on disk, and the runs are added up row by row in the same way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from hyperwords.counting.ranking import Ranking
from hyperwords.counting.runs import Merge, is_whole_run, pack, write_run
from hyperwords.counting.tally import Summands, new_tally
from hyperwords.errors import InputError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.decimals import to_numbers
from hyperwords.formats.matrix import Rows
from hyperwords.native.threads import ordered_map, per_thread
from hyperwords.progress import Advance, progress
from hyperwords.settings import Runtime

Value = TypeVar("Value")

MIN_MEMORY = 2**24
_CHUNK_SHARE = 0.7  # Of --memory. The bands in flight have the rest.
_MAX_CHUNK = 2**31  # Positions in a chunk are uint32, and its pieces may be padded.
_MAX_BAND = 2**20
_BAND_BYTES = 600  # For each cell of a band: three bands to a thread, as text at worst, in a quarter of --memory.
_THREAD_SHARE = 0.25
_COLUMN_BYTES = 48  # For each thread: its tally, and three bands that are each one full row.
_LOADING_BYTES = 2**22  # For each thread: the piece that it loads.
_FAN_IN = 16


class CountSource(Protocol):
    """A sequence of items, such as tokens, that stand for weighted pairs."""

    rows: Ranking
    columns: Ranking
    decimals: int
    item_name: str
    item_bytes: int  # What an item takes in memory once it is loaded.

    def __len__(self) -> int: ...

    def load(self, span: range, threads: int) -> Summands: ...


def count(
    source: CountSource, finish: Callable[[Rows], Value], runtime: Runtime, parts: Sequence[Path] = ()
) -> Iterator[Value]:
    """Yield `finish(band)` for each band of rows, in order. It runs on all cores, and the band's data is in units.

    Given the files of all the `parts` that `count_part` wrote for this source, only merge them.
    """
    if not parts:
        return _count_span(source, range(len(source)), finish, runtime)
    runs = [ArrayFile(path.open("rb"), np.uint8) for path in parts]
    for path, run in zip(parts, runs, strict=True):
        if not is_whole_run(run, len(source.rows.tokens)):
            raise InputError(path, "this is not a whole part of these counts; count that part again")
    return _merge(source, runs, finish, runtime)


def count_numbers(source: CountSource, runtime: Runtime, parts: Sequence[Path] = ()) -> Iterator[Rows]:
    """The bands of rows, as a matrix holds them."""
    return count(source, lambda band: band._replace(data=to_numbers(band.data, source.decimals)), runtime, parts)


def count_part(source: CountSource, part: int, parts: int, path: Path, runtime: Runtime) -> None:
    """Count one of several equal parts, numbered from 0, into a file. Any machine may do so."""
    span = range(len(source) * part // parts, len(source) * (part + 1) // parts)
    with path.open("wb") as file:
        write_run(ArrayFile(file, np.uint8), len(source.rows.tokens), _count_span(source, span, pack, runtime))


def band_size(runtime: Runtime) -> int:
    """How many pairs or cells a thread takes on at once."""
    return min(max(runtime.memory, MIN_MEMORY) // (_BAND_BYTES * runtime.threads) + 1, _MAX_BAND)


def _count_span(source: CountSource, span: range, finish: Callable[[Rows], Value], runtime: Runtime) -> Iterator[Value]:
    capacity = min(int(max(runtime.memory, MIN_MEMORY) * _CHUNK_SHARE / source.item_bytes) + 1, _MAX_CHUNK)
    rows = len(source.rows.tokens)
    loaders = runtime.within(_LOADING_BYTES + 4 * rows, _THREAD_SHARE).threads  # Each has a cursor for every row.
    with progress("counting", len(span), source.item_name) as advance:
        if len(span) <= capacity:
            yield from _bands(source, source.load(span, loaders), finish, runtime, advance, len(span))
            return
        # Runs are merged in levels, so that few files are open and no cell is rewritten more than a few times.
        levels: dict[int, list[ArrayFile]] = defaultdict(list)
        for start in range(0, len(span), capacity):
            chunk, level = span[start : start + capacity], 0
            levels[0].append(_spill(source, source.load(chunk, loaders), runtime, advance, len(chunk)))
            while len(levels[level]) == _FAN_IN:
                levels[level + 1].append(_spill(source, Merge(levels.pop(level), rows), runtime, advance, 0))
                level += 1
    yield from _merge(source, [run for runs in levels.values() for run in runs], finish, runtime)


def _spill(source: CountSource, summands: Summands, runtime: Runtime, advance: Advance, work: int) -> ArrayFile:
    bands = _bands(source, summands, pack, runtime, advance, work)
    return write_run(ArrayFile.scratch(runtime.tmp, np.uint8), len(source.rows.tokens), bands)


def _merge(
    source: CountSource, runs: list[ArrayFile], finish: Callable[[Rows], Value], runtime: Runtime
) -> Iterator[Value]:
    size = sum(map(len, runs))
    with progress("merging", size, "bytes") as advance:
        yield from _bands(source, Merge(runs, len(source.rows.tokens)), finish, runtime, advance, size)


def _bands(
    source: CountSource,
    summands: Summands,
    finish: Callable[[Rows], Value],
    runtime: Runtime,
    advance: Advance,
    work: int,
) -> Iterator[Value]:
    """Add up all rows, in bands of about equal size. Progress advances by `work` in all."""
    columns = len(source.columns.tokens)
    runtime = runtime.within(_COLUMN_BYTES * columns, _THREAD_SHARE)
    own_tally, _ = per_thread(lambda: new_tally(columns))
    before = np.concatenate([[0], summands.sizes.cumsum()])
    cuts = [0, *(np.flatnonzero(np.diff(before[:-1] // band_size(runtime))) + 1).tolist(), len(summands.sizes)]
    bands = [range(start, stop) for start, stop in pairwise(cuts)]

    def add_up(rows: range) -> Value:
        room = summands.sizes[rows.start : rows.stop].clip(max=columns).sum()
        out = Rows(rows.start, np.zeros(len(rows) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.int64))
        summands.add_up(rows, own_tally(), out)
        return finish(out._replace(indices=out.indices[: out.indptr[-1]], data=out.data[: out.indptr[-1]]))

    steps = np.diff(np.rint(before[cuts] / max(before[-1], 1) * work).astype(np.int64)).tolist()
    for result, step in zip(ordered_map(add_up, bands, runtime.threads), steps, strict=True):
        yield result
        advance(step)
