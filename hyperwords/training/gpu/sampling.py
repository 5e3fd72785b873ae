"""Negative sampling on a CUDA card."""

from collections.abc import Iterable, Iterator

import numpy as np

from hyperwords.native.cuda import Array, launch_warps, multiprocessors, on_card, require_card_memory, xp
from hyperwords.native.memory import require_memory
from hyperwords.settings import Runtime, Settings
from hyperwords.training.gpu import crowding
from hyperwords.training.gpu.steps import Steps, plan, touches
from hyperwords.training.gpu.walk import Network, scratch_for, walk
from hyperwords.training.model import Model
from hyperwords.training.sampling import Piece, SamplingTrainer, Tally
from hyperwords.training.steps import Planner
from hyperwords.training.trainer import randomise

# A piece is long enough to hide Python's share, and short enough for Ctrl-C and for the pieces to be shuffled.
_PIECE_PER_WARP = 2**10
_FEWEST_PIECES = 8
_BYTES_PER_PAIR, _BYTES_PER_OUTPUT = 96, 8  # While a piece is being planned.
_LEAST_BUFFERS = 2**26


class GpuSamplingTrainer(SamplingTrainer):
    """The weights are on the card during an epoch, and in `state` between two."""

    def __init__(self, model: Model, settings: Settings, runtime: Runtime) -> None:
        super().__init__(model, settings, runtime)
        words = len(model.words)
        self.layout = Planner(model, settings)
        self.warps = crowding.warps_for(multiprocessors(), min(words, len(model.targets)), model.size)
        self.output_stride = self.stride * self.layout.slots_per_row

        weights, scratch = 4 * self.stride * (words + self.output_rows), 8 * self.warps * self.output_stride
        what = f"training {words:,} words and {self.context_rows:,} contexts with --dim {settings.dim}"
        spare = require_card_memory(weights + scratch + _LEAST_BUFFERS, what, "lower --dim, raise --thr")
        require_memory(weights, what, "lower --dim or raise --thr")
        buffers = min(runtime.memory, _LEAST_BUFFERS + spare // 2)
        fitting = buffers // (model.widest * (_BYTES_PER_PAIR + _BYTES_PER_OUTPUT * settings.k))
        self.piece_size = max(1, min(fitting, self.warps * _PIECE_PER_WARP, max(64, model.size // _FEWEST_PIECES)))

        self.adopt(np.zeros((words, self.stride), np.float32), np.zeros((self.output_rows, self.stride), np.float32))
        randomise(self.tables[0], settings.dim, settings.seed)

    def train(self, pieces: Iterable[Piece]) -> Iterator[Tally]:
        layout, noise = self.layout, xp.asarray(self.layout.noise)
        loss, count = xp.zeros(1), xp.zeros(1)
        with on_card(self.state) as (inputs, outputs):
            averaged = self.model.pooling == "mean"
            network = Network(inputs, outputs, self.stride, self.output_stride, layout.pooled, averaged)
            scratch = scratch_for(network, self.warps)
            for piece in pieces:
                examples = self.model.examples(piece.span, piece.epoch)
                if len(examples.windows):
                    steps = plan(layout, noise, examples, piece.key)
                    count += len(steps.outputs) if layout.pooled else steps.weights.sum(dtype=np.float64)
                    damping = self._damping(steps, piece.rates[0])
                    launch_warps(walk, self.warps, network, steps, damping, piece.rates, scratch, loss)
                # To ask for the loss would be to wait for the card, when the next piece could be read meanwhile.
                yield Tally(len(piece.span), 0, 0)
        yield Tally(0, float(loss[0]), float(count[0]))

    def _damping(self, steps: Steps, rate: float) -> tuple[Array, ...]:
        """For the rows of the inputs and of the outputs."""
        tables = touches(self.layout, len(self.model.words), steps)
        return tuple(crowding.damping(table, self.warps, rate).astype(np.float32) for table in tables)
