"""The epochs of every trainer: progress, loss, divergence and checkpoints."""

from collections.abc import Generator

import numpy as np

from hyperwords.errors import HyperwordsError
from hyperwords.formats.arrays import row_blocks
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.model.fitted import Weights
from hyperwords.progress import log, progress
from hyperwords.settings import Settings
from hyperwords.training.trainer import Trainer
from hyperwords.training.warm_start import extended, warm_start

_DIVERGED = 5  # An epoch has failed if its loss is this many times that of no training at all.


def train(trainer: Trainer, settings: Settings, earlier: Weights | None, checkpoint: Checkpoint | None) -> Weights:
    """Train to the end. The result's notes have the mean loss of each epoch."""
    losses = (
        _resumed(trainer, checkpoint) if checkpoint and (checkpoint.resume or checkpoint.path != settings.init) else []
    )
    if earlier and not losses:
        warm_start(trainer.tables, earlier, keeps_all=bool(settings.extend))
    for loss in run_epochs(trainer, settings, first=len(losses)):
        losses.append(loss)
        if checkpoint and len(losses) < settings.epochs:
            checkpoint.save(losses, trainer.state, trainer.tables)
        log.info("epoch %d of %d: mean loss %.5g", len(losses), settings.epochs, loss)
    weights = weights_of(trainer)
    weights.notes["losses"] = losses
    return extended(weights, earlier) if earlier and settings.extend else weights


def run_epochs(trainer: Trainer, settings: Settings, first: int = 0) -> Generator[float, None, None]:
    """Yield the mean loss of each epoch, when it is over."""
    with progress("training", (settings.epochs - first) * trainer.size, trainer.unit) as advance:
        for epoch in range(first, settings.epochs):
            loss = trainer.run_epoch(epoch, advance)
            if not (loss <= _DIVERGED * trainer.untrained_loss and _is_finite(trainer)):
                raise HyperwordsError(
                    f"training diverged in epoch {epoch + 1}, with a mean loss of {loss:.3g}; "
                    f"try an --alpha well below {settings.alpha:g}"
                )
            yield loss


def weights_of(trainer: Trainer) -> Weights:
    """Views of the trainer's own numbers, which go on changing if it goes on."""
    words, contexts = (table.tokens for table in trainer.tables[:2])
    tables = {table.name: table.values for table in trainer.tables}
    return Weights(
        name="", words=words, contexts=contexts, frequencies=trainer.frequencies, tables=tables, digest=trainer.digest
    )


def _resumed(trainer: Trainer, checkpoint: Checkpoint) -> list[float]:
    """The losses of the epochs that need not be run again."""
    if checkpoint.resume and checkpoint.path.exists():
        losses = checkpoint.restore(trainer.state)
        log.info("resuming after epoch %d", len(losses))
        return losses
    if checkpoint.resume:
        log.info("there is no %s, so this run starts from the beginning", checkpoint.path)
    elif checkpoint.path.exists():
        log.warning("starting afresh; stop now and add --resume to go on from %s", checkpoint.path)
    return []


def _is_finite(trainer: Trainer) -> bool:
    return all(np.isfinite(block).all() for array in trainer.state for block in row_blocks(array))
