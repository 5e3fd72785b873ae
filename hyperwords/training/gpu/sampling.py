"""Negative sampling on a GPU."""

from collections.abc import Iterable, Iterator

import numpy as np

from hyperwords.native.cuda import Array, on_gpu, require_gpu_memory, resident_warps, warp_queue, xp
from hyperwords.native.memory import require_memory
from hyperwords.settings import Runtime, Settings
from hyperwords.training.gpu import crowding
from hyperwords.training.gpu.minibatches import GpuMinibatches, plan, touches
from hyperwords.training.gpu.sgd import GpuNetwork, scratch_for, sgd
from hyperwords.training.model import Model
from hyperwords.training.sampling import Piece, SamplingTrainer, Totals

# A piece is long enough to hide Python's share, and short enough for Ctrl-C and for the pieces to be shuffled.
_PIECE_PER_WARP = 2**10
_FEWEST_PIECES = 8
_BYTES_PER_PAIR, _BYTES_PER_OUTPUT = 96, 8  # While a piece is being planned.
_LEAST_BUFFERS = 2**26


class GpuSamplingTrainer(SamplingTrainer):
    """The weights are on the GPU during an epoch, and in `state` between two."""

    def __init__(self, model: Model, settings: Settings, runtime: Runtime) -> None:
        super().__init__(model, settings, runtime)
        words = len(model.words)
        self.warps = crowding.warps_for(resident_warps(), min(words, len(model.targets)), model.size)

        weights, scratch = 4 * self.stride * (words + self.output_rows), 8 * self.warps * self.output_stride
        spare = require_gpu_memory(weights + scratch + _LEAST_BUFFERS, self.job, "lower --dim, raise --thr")
        require_memory(weights, self.job, "lower --dim or raise --thr")
        buffers = min(runtime.memory, _LEAST_BUFFERS + spare // 2)
        fitting = buffers // (model.widest * (_BYTES_PER_PAIR + _BYTES_PER_OUTPUT * settings.k))
        self.piece_size = max(1, min(fitting, self.warps * _PIECE_PER_WARP, max(64, model.size // _FEWEST_PIECES)))

        self.adopt(np.zeros((words, self.stride), np.float32), np.zeros((self.output_rows, self.stride), np.float32))

    def train(self, pieces: Iterable[Piece]) -> Iterator[Totals]:
        planner, noise = self.planner, xp.asarray(self.planner.noise)
        loss, count = xp.zeros(1), xp.zeros(1)
        with on_gpu(self.state) as (inputs, outputs), warp_queue() as launch:
            averaged = self.model.pooling == "mean"
            network = GpuNetwork(inputs, outputs, self.stride, self.output_stride, planner.pooled, averaged)
            scratch = scratch_for(network, self.warps)
            for piece in pieces:
                examples = self.model.examples(piece.span, piece.epoch)
                if len(examples.windows):
                    batches = plan(planner, noise, examples, piece.key)
                    count += len(batches.outputs) if planner.pooled else batches.weights.sum(dtype=np.float64)
                    damping = self._damping(batches, piece.rates[0])
                    launch(sgd, self.warps, network, batches, damping, piece.rates, scratch, loss)
                # To ask for the loss would be to wait for the GPU, when the next piece could be read meanwhile.
                yield Totals(len(piece.span), 0, 0)
        yield Totals(0, float(loss[0]), float(count[0]))

    def _damping(self, batches: GpuMinibatches, rate: float) -> tuple[Array, ...]:
        """For the rows of the inputs and of the outputs."""
        tables = touches(self.planner, len(self.model.words), batches)
        return tuple(crowding.damping(table, self.warps, rate).astype(np.float32) for table in tables)
