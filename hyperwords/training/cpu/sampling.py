"""Negative sampling on the processor's cores."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from hyperwords.native.memory import aligned_zeros, require_memory
from hyperwords.native.simd import LANES
from hyperwords.native.threads import ordered_map, per_thread
from hyperwords.settings import Runtime, Settings
from hyperwords.training.cpu import copies, lockstep
from hyperwords.training.cpu.sgd import Network, scratch_for
from hyperwords.training.minibatches import Minibatches
from hyperwords.training.model import Model
from hyperwords.training.sampling import Piece, SamplingTrainer, Totals

# A piece is long enough to hide Python's share, and short enough for Ctrl-C and for a small corpus to fill all cores.
_PIECE_MULTIPLICATIONS = 2**30
_PIECE_PAIRS = 2**19
_FEWEST_PIECES = 256
_BYTES_PER_PAIR = 32  # While a piece is planned and trained, apart from its negatives.


class CpuSamplingTrainer(SamplingTrainer):
    def __init__(self, model: Model, settings: Settings, runtime: Runtime) -> None:
        super().__init__(model, settings, runtime)
        words, stride, planner = len(model.words), self.stride, self.planner

        pairs = min(_PIECE_PAIRS, _PIECE_MULTIPLICATIONS // ((1 + settings.k) * max(stride, 128)))
        self.piece_size = max(1, min(pairs // model.widest, max(64, model.size // _FEWEST_PIECES)))
        pair_bytes = _BYTES_PER_PAIR + 4 * settings.k * (not planner.shared)
        self.runtime = runtime = runtime.within(self.piece_size * model.widest * pair_bytes)

        if settings.deterministic:
            batches = lockstep.round_minibatches(planner.outputs)
            self.sharings = (
                lockstep.sharing_for(words, batches * planner.most_inputs),
                lockstep.sharing_for(planner.output_rows, batches * planner.outputs),
            )
            spare = [sharing.touched.size for sharing in self.sharings]
        else:
            hot = copies.hot_words(model.frequencies, 4 * stride * len(model.slot_names), runtime.threads)
            self.hot = (hot, planner.output_rows * hot // words)
            spare = [2 * count * runtime.threads for count in self.hot]
        rows = (words + spare[0], (planner.output_rows + spare[1]) * planner.slots_per_row)
        require_memory(4 * stride * sum(rows), self.job, "lower --dim or raise --thr")
        inputs, outputs = (aligned_zeros((count, stride)) for count in rows)
        self.adopt(inputs, outputs)
        self.network = Network(
            inputs=inputs.ravel(),
            outputs=outputs.ravel(),
            stride=stride,
            output_stride=self.output_stride,
            length=-(-settings.dim // LANES) * LANES,
            signs=planner.signs,
            first_shared=planner.first_shared,
            places=tuple(range(planner.width)),
            own=True if planner.first_shared else None,
            averaged=model.pooling == "mean" if model.pooling else None,
        )

    def train(self, pieces: Iterable[Piece]) -> Iterable[Totals]:
        return self._train_in_lockstep(pieces) if self.settings.deterministic else self._train_hogwild(pieces)

    def _train_hogwild(self, pieces: Iterable[Piece]) -> Iterator[Totals]:
        """Threads share the weights with no locks (Niu et al. 2011). The few updates that are lost do no harm."""
        threads, rows = self.runtime.threads, (len(self.model.words), self.planner.output_rows)
        places = iter(range(threads))
        own_copies, all_copies = per_thread(lambda: copies.take_copies(self.network, rows, self.hot, next(places)))
        own_scratch, _ = per_thread(lambda: scratch_for(self.network))

        def train_piece(piece: Piece) -> Totals:
            batches, examples = self._plan(piece)
            loss = copies.sgd_on_copies(self.network, own_copies(), threads, batches, piece.rates, own_scratch())
            return Totals(len(piece.span), loss, examples)

        yield from ordered_map(train_piece, pieces, threads)
        for taken in all_copies:
            copies.hand_in(taken)

    def _train_in_lockstep(self, pieces: Iterable[Piece]) -> Iterator[Totals]:
        threads, waiting = self.runtime.threads, iter(pieces)
        while group := list(islice(waiting, lockstep.TRACKS)):
            tracks, examples = zip(*ordered_map(self._plan, group, threads), strict=True)
            rates = (group[0].rates[0], group[-1].rates[1])
            terms = sum(examples) * (1 + self.model.directed + self.settings.k)
            loss = lockstep.sgd_in_lockstep(self.network, self.sharings, tracks, rates, terms, threads)
            yield Totals(sum(len(piece.span) for piece in group), loss, sum(examples))

    def _plan(self, piece: Piece) -> tuple[Minibatches, float]:
        """The minibatches of a piece, and the number of examples in them."""
        batches = self.planner.plan(piece.span, piece.epoch, piece.key)
        if self.planner.pooled:
            return batches, float((batches.kinds[batches.starts[1:] - 1] // 2 + 1).sum(dtype=np.int64))
        return batches, float(batches.weights.sum())
