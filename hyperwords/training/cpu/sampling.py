"""Negative sampling on the processor's cores."""

from collections.abc import Iterable, Iterator
from itertools import islice

from hyperwords.native.memory import aligned_zeros, require_memory
from hyperwords.native.simd import LANES
from hyperwords.native.threads import ordered_map, per_thread
from hyperwords.settings import Runtime, Settings
from hyperwords.training.cpu import copies, lockstep
from hyperwords.training.cpu.walk import Network, scratch_for
from hyperwords.training.model import Model
from hyperwords.training.sampling import Piece, SamplingTrainer, Tally
from hyperwords.training.steps import Planner, Steps
from hyperwords.training.trainer import randomise

# A piece is long enough to hide Python's share, and short enough for Ctrl-C and for a small corpus to fill all cores.
_PIECE_MULTIPLICATIONS = 2**29
_PIECE_PAIRS = 2**18
_FEWEST_PIECES = 256


class CpuSamplingTrainer(SamplingTrainer):
    def __init__(self, model: Model, settings: Settings, runtime: Runtime) -> None:
        super().__init__(model, settings, runtime)
        words, stride = len(model.words), self.stride
        self.planner = planner = Planner(model, settings)

        pairs = min(_PIECE_PAIRS, _PIECE_MULTIPLICATIONS // ((1 + settings.k) * max(stride, 128)))
        self.piece_size = max(1, min(pairs // model.widest, max(64, model.size // _FEWEST_PIECES)))

        if settings.deterministic:
            outputs_per_step = planner.blocks * planner.width
            steps = lockstep.round_steps(outputs_per_step)
            self.ledgers = (
                lockstep.ledger_for(words, steps * planner.most_inputs),
                lockstep.ledger_for(planner.output_rows, steps * outputs_per_step),
            )
            spare = [ledger.touched.size for ledger in self.ledgers]
        else:
            hot = copies.hot_words(model.frequencies, 4 * stride * len(model.slot_names), runtime.threads)
            self.hot = (hot, planner.output_rows * hot // words)
            spare = [2 * count * runtime.threads for count in self.hot]
        rows = (words + spare[0], (planner.output_rows + spare[1]) * planner.slots_per_row)
        what = f"training {words:,} words and {self.context_rows:,} contexts with --dim {settings.dim}"
        require_memory(4 * stride * sum(rows), what, "lower --dim or raise --thr")
        inputs, outputs = (aligned_zeros((count, stride)) for count in rows)
        self.adopt(inputs, outputs)
        randomise(self.tables[0], settings.dim, settings.seed)
        self.network = Network(
            inputs=inputs.ravel(),
            outputs=outputs.ravel(),
            stride=stride,
            output_stride=stride * planner.slots_per_row,
            length=-(-settings.dim // LANES) * LANES,
            signs=planner.signs,
            pooled=planner.pooled,
            averaged=model.pooling == "mean",
            block=tuple(range(planner.width)),
        )

    def train(self, pieces: Iterable[Piece]) -> Iterable[Tally]:
        return self._train_in_lockstep(pieces) if self.settings.deterministic else self._train_freely(pieces)

    def _train_freely(self, pieces: Iterable[Piece]) -> Iterator[Tally]:
        """Threads share the weights with no locks. Now and then one overwrites another's update, which does no harm."""
        threads, rows = self.runtime.threads, (len(self.model.words), self.planner.output_rows)
        places = iter(range(threads))
        own_copies, all_copies = per_thread(lambda: copies.take_copies(self.network, rows, self.hot, next(places)))
        own_scratch, _ = per_thread(lambda: scratch_for(self.network))

        def train_piece(piece: Piece) -> Tally:
            steps, examples = self._plan(piece)
            loss = copies.walk_on_copies(self.network, own_copies(), threads, steps, piece.rates, own_scratch())
            return Tally(len(piece.span), loss, examples)

        yield from ordered_map(train_piece, pieces, threads)
        for taken in all_copies:
            copies.hand_in(taken)

    def _train_in_lockstep(self, pieces: Iterable[Piece]) -> Iterator[Tally]:
        threads, waiting = self.runtime.threads, iter(pieces)
        while batch := list(islice(waiting, lockstep.TRACKS)):
            tracks, examples = zip(*ordered_map(self._plan, batch, threads), strict=True)
            rates = (batch[0].rates[0], batch[-1].rates[1])
            terms = sum(examples) * (1 + self.model.directed + self.settings.k)
            loss = lockstep.walk_together(self.network, self.ledgers, tracks, rates, terms, threads)
            yield Tally(sum(len(piece.span) for piece in batch), loss, sum(examples))

    def _plan(self, piece: Piece) -> tuple[Steps, float]:
        """The steps of a piece, and the number of examples in them."""
        examples = self.model.examples(piece.span, piece.epoch)
        steps = self.planner.plan(examples, piece.key)
        if self.planner.pooled:
            return steps, len(steps.kinds)
        return steps, len(examples.windows) if examples.weights is None else examples.weights.sum()
