"""What the epoch driver needs from a trainer, and the weights that every trainer starts from."""

from collections.abc import Sequence

import numpy as np

from hyperwords.formats.arrays import row_blocks
from hyperwords.formats.checkpoint import Parameters
from hyperwords.native.draws import stream_key
from hyperwords.progress import Advance


class Trainer:
    tables: Sequence[Parameters]  # "words" and "contexts" first.
    state: Sequence[np.ndarray]  # All that one epoch hands to the next.
    frequencies: np.ndarray
    digest: str  # Of the training data.
    size: int  # The length of an epoch, in `unit`.
    unit: str
    untrained_loss: float  # The mean loss of vectors that are all zeros.

    def run_epoch(self, epoch: int, advance: Advance) -> float:
        """Train for one epoch, counted from 0, and return its mean loss. It may stop early with NaN."""
        raise NotImplementedError


def generator(purpose: str, *numbers: int) -> np.random.Generator:
    return np.random.default_rng(int(stream_key(purpose, *numbers)))


def randomise(table: Parameters, dim: int, seed: int, wide: bool = False) -> None:
    """Start a table uniform in ±0.5/dim or, if `wide`, in ±1/√dim."""
    random = generator(f"start of {table.name}", seed)
    for rows in row_blocks(table.values):
        rows[:] = (random.random(rows.shape, np.float32) - 0.5) / (dim**0.5 / 2 if wide else dim)
