"""The trainer of all the negative-sampling models: their weights, the order of their data and their learning rate."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hyperwords.formats.checkpoint import Parameters
from hyperwords.native.draws import stream_key
from hyperwords.native.simd import padded
from hyperwords.progress import Advance
from hyperwords.settings import Runtime, Settings
from hyperwords.training.minibatches import Planner, Rates
from hyperwords.training.model import Model
from hyperwords.training.trainer import Trainer, generator, randomise


class Piece(NamedTuple):
    """A span of the data, at its turn in the training."""

    span: range
    epoch: int
    key: np.uint64  # Of its negatives.
    rates: Rates


class Totals(NamedTuple):
    """What came of some pieces."""

    size: int
    loss: float
    examples: float  # Pairs by their weights, or windows for a model that pools them.


class SamplingTrainer(Trainer):
    """A device's subclass holds the weights, and gives `train`."""

    piece_size: int
    final_rate = 1e-4  # As a share of the first.
    needs_examples = True  # Whether a first epoch that finds none is an error.
    examples = 0.0  # In the last epoch.

    def __init__(self, model: Model, settings: Settings, runtime: Runtime) -> None:
        self.model, self.settings, self.runtime = model, settings, runtime
        self.frequencies, self.digest, self.size, self.unit = model.frequencies, model.digest, model.size, model.unit
        self.untrained_loss = (1 + model.directed + settings.k) * math.log(2)
        self.planner, self.stride = Planner(model, settings), padded(settings.dim)
        self.output_stride = self.stride * self.planner.slots_per_row
        self.output_rows = self.planner.output_rows * self.planner.slots_per_row
        contexts = len(model.targets) * len(model.slot_names)
        self.job = f"training {len(model.words):,} words and {contexts:,} contexts with --dim {settings.dim}"

    def adopt(self, inputs: np.ndarray, outputs: np.ndarray) -> None:
        """Name the parts of the weights, and start them. Both arrays have rows of `stride` numbers."""
        model, dim = self.model, self.settings.dim
        contexts = [target + slot for target in model.targets for slot in model.slot_names]
        self.state = inputs, outputs = inputs[: len(model.words)], outputs[: self.output_rows]
        self.tables = [
            Parameters("words", model.words, inputs[:, :dim]),
            Parameters("contexts", contexts, outputs[:: 1 + model.directed, :dim]),
            *([Parameters("directions", contexts, outputs[1::2, :dim])] if model.directed else []),
        ]
        randomise(self.tables[0], dim, self.settings.seed, wide=model.pooling == "mean")

    def train(self, pieces: Iterable[Piece]) -> Iterable[Totals]:
        raise NotImplementedError

    def run_epoch(self, epoch: int, advance: Advance) -> float:
        loss = examples = 0.0
        for totals in self.train(self._pieces(epoch)):
            advance(totals.size)
            loss, examples = loss + totals.loss, examples + totals.examples
            if not math.isfinite(loss):
                return math.nan
        self.examples = examples
        if self.needs_examples and not examples and not epoch:
            raise self.model.no_examples()
        return loss / (examples or 1)

    def _pieces(self, epoch: int) -> Iterator[Piece]:
        """In a shuffled order, so that the end of a corpus does not have the last word in every epoch."""
        seed, done = self.settings.seed, epoch * self.size
        for start in map(int, generator("order", seed, epoch).permutation(np.arange(0, self.size, self.piece_size))):
            span = range(start, min(start + self.piece_size, self.size))
            rates = (self._rate(done), self._rate(done + len(span)))
            yield Piece(span, epoch, stream_key("negatives", seed, epoch, start), rates)
            done += len(span)

    def _rate(self, done: int) -> float:
        return self.settings.alpha * (1 - (1 - self.final_rate) * done / (self.settings.epochs * self.size))
