"""GloVe (Pennington, Socher & Manning 2014). Over the cells x of the counts, minimise

    Σ f(x) (w·c + b_w + b_c - log x)²,  where f(x) = min(1, (x / xmax)^0.75).

The cells wait on disk in a grid of tiles. A tile's rows fit in cache, and the tiles of one diagonal share no row, so
they train side by side. A tile waits only for the two before it that have its words and its contexts, and the result
never depends on the number of threads.
"""

import math
from collections.abc import Iterator
from itertools import chain
from threading import Event
from typing import NamedTuple

import numpy as np

from hyperwords.counting.counts import Counts
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.checkpoint import Parameters
from hyperwords.native.draws import stream_key
from hyperwords.native.memory import aligned_zeros, require_memory
from hyperwords.native.threads import ordered_map
from hyperwords.progress import Advance, progress
from hyperwords.settings import Runtime, Settings
from hyperwords.training.cpu.adagrad import CELL, glove_row, shuffle, train_cells
from hyperwords.training.trainer import Trainer, generator, randomise

WEIGHT_POWER = 0.75
_TILE_CELLS = 40_000
_SIDES = range(16, 257)  # At least a tile for each core, and few enough that a tile's number fits in 16 bits.
_BYTES_PER_CELL = 80  # While cells are being sorted into tiles.
_CELLS_PER_BOUND = 64  # Each span keeps a bound for every tile, and each is one read, so spans must not be short.


class Tiles:
    """The cells, by the remainders of their word's and their context's rows, which spreads frequent words evenly."""

    def __init__(self, counts: Counts, xmax: float, runtime: Runtime) -> None:
        self.matrix, self.xmax = counts.matrix, xmax
        self.side = min(max(math.isqrt(self.matrix.nnz // _TILE_CELLS), _SIDES[0]), _SIDES[-1])
        self._file = ArrayFile.scratch(runtime.tmp, CELL)
        least = _CELLS_PER_BOUND * self.side**2
        runtime = runtime.within(_BYTES_PER_CELL * least, 0.5)
        # The shuffle must not depend on these cuts, and does not: a tile is read back in the order of its rows.
        spans = self.matrix.spans(min(max(runtime.memory // (2 * runtime.threads * _BYTES_PER_CELL), least), 2**22))
        bounds, self.size, squares = [], 0, []
        with progress("shuffling", self.matrix.nnz, "cells") as advance:
            for starts, square in ordered_map(self._file_rows, spans, runtime.threads):
                bounds.append(starts)
                squares.append(square)
                self.size += int(starts[-1] - starts[0])
                advance(int(starts[-1] - starts[0]))
        self._bounds, self.untrained_loss = np.array(bounds), math.fsum(squares) / self.size

    def _file_rows(self, span: range) -> tuple[np.ndarray, float]:
        rows = self.matrix.rows(span.start, span.stop).without_zeros()
        words = np.arange(span.start, span.stop, dtype=np.int32).repeat(np.diff(rows.indptr))
        tiles = (words % self.side * self.side + rows.indices % self.side).astype(np.uint16)
        order = np.argsort(tiles, kind="stable")
        cells, logs = np.empty(len(order), CELL), np.log(rows.data[order].astype(np.float64))
        cells["word"], cells["context"], cells["target"] = words[order], rows.indices[order], logs
        cells["weight"] = np.exp(WEIGHT_POWER * np.minimum(logs - math.log(self.xmax), 0))
        lengths = np.bincount(tiles, minlength=self.side**2)
        # A target of 0 would make any error at all look like divergence.
        return self._file.append(cells) + np.append(0, lengths.cumsum()), float(np.sum(cells["weight"] * (1 + logs**2)))

    def read(self, tile: int) -> np.ndarray:
        return self._file.read_stretches(self._bounds[:, tile : tile + 2].tolist())

    def diagonals(self, random: np.random.Generator) -> Iterator[list[int]]:
        """Every tile once, in sets that share no word and no context."""
        columns = random.permutation(self.side)
        for shift in random.permutation(self.side):
            yield (np.arange(self.side) * self.side + np.roll(columns, shift)).tolist()


class _Turn(NamedTuple):
    tile: int
    after: list[Event]  # The tiles before it in its row and in its column of the grid
    done: Event


class GloveTrainer(Trainer):
    unit = "cells"

    def __init__(self, counts: Counts, digest: str, settings: Settings, runtime: Runtime) -> None:
        self.settings, self.runtime, self.digest, self.frequencies = settings, runtime, digest, counts.frequencies
        self.row, sides = glove_row(settings.dim), {"words": counts.words, "contexts": counts.contexts}
        sums, bias, width = self.row
        what = f"training {len(counts.words):,} words and {len(counts.contexts):,} contexts with --dim {settings.dim}"
        require_memory(4 * width * sum(counts.matrix.shape), what, "lower --dim, or count with a higher --thr")
        self.state = [aligned_zeros((len(tokens), width)) for tokens in sides.values()]
        vectors, biases = [], []
        for (name, tokens), rows in zip(sides.items(), self.state, strict=True):
            vectors.append(Parameters(name, tokens, rows[:, : settings.dim]))
            biases.append(Parameters(f"{name}.bias", tokens, rows[:, bias]))
            rows[:, sums:bias] = rows[:, bias + 1] = 1
        self.tables = vectors + biases
        for table in self.tables:
            randomise(table, settings.dim, settings.seed)
        self.tiles = Tiles(counts, settings.xmax, runtime)
        self.size, self.untrained_loss = self.tiles.size, self.tiles.untrained_loss

    def run_epoch(self, epoch: int, advance: Advance) -> float:
        seed, loss = self.settings.seed, 0.0
        words, contexts = (rows.ravel() for rows in self.state)

        def train_tile(turn: _Turn) -> tuple[int, float]:
            try:
                cells = self.tiles.read(turn.tile)
                shuffle(cells, stream_key("cells", seed, epoch, turn.tile))
                for earlier in turn.after:
                    earlier.wait()
                return len(cells), train_cells(words, contexts, self.row, cells, self.settings.alpha)
            finally:
                turn.done.set()

        for cells, tile_loss in ordered_map(train_tile, self._turns(epoch), self.runtime.threads):
            advance(cells)
            loss += tile_loss
            if not math.isfinite(loss):
                return math.nan
        return loss / self.size

    def _turns(self, epoch: int) -> Iterator[_Turn]:
        latest: dict[tuple[int, int], Event] = {}
        for tile in chain.from_iterable(self.tiles.diagonals(generator("tiles", self.settings.seed, epoch))):
            lines, done = list(enumerate(divmod(tile, self.tiles.side))), Event()
            yield _Turn(tile, [latest[line] for line in lines if line in latest], done)
            latest |= dict.fromkeys(lines, done)
