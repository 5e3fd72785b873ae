"""The epochs of every trainer: progress, loss, divergence and checkpoints."""

import numpy as np

from hyperwords.errors import HyperwordsError
from hyperwords.formats.arrays import row_blocks
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.progress import log, progress
from hyperwords.settings import Settings
from hyperwords.training.trainer import Trainer
from hyperwords.training.warm_start import warm_start

_DIVERGED = 5  # An epoch has failed if its loss is this many times that of no training at all.


def run_epochs(trainer: Trainer, settings: Settings, checkpoint: Checkpoint, resume: bool) -> list[float]:
    """Train to the end, and return the mean loss of each epoch."""
    losses = _begin(trainer, settings, checkpoint, resume)
    with progress("training", (settings.epochs - len(losses)) * trainer.size, trainer.unit) as advance:
        for epoch in range(len(losses), settings.epochs):
            loss = trainer.run_epoch(epoch, advance)
            if not (loss <= _DIVERGED * trainer.untrained_loss and _is_finite(trainer)):
                raise HyperwordsError(
                    f"training diverged in epoch {epoch + 1}, with a mean loss of {loss:.3g}; "
                    f"try an --alpha well below {settings.alpha:g}"
                )
            losses.append(loss)
            if len(losses) < settings.epochs:
                checkpoint.save(losses, trainer.state)
            log.info("epoch %d of %d: mean loss %.5g", len(losses), settings.epochs, loss)
    return losses


def _begin(trainer: Trainer, settings: Settings, checkpoint: Checkpoint, resume: bool) -> list[float]:
    if resume and checkpoint.path.exists():
        losses = checkpoint.restore(trainer.state)
        log.info("resuming after epoch %d", len(losses))
        return losses
    if resume:
        log.info("there is no %s, so this run starts from the beginning", checkpoint.path)
    elif checkpoint.path.exists():
        log.warning("starting afresh; stop now and add --resume to go on from %s", checkpoint.path)
    if settings.init:
        warm_start(trainer.tables, settings.init)
    return []


def _is_finite(trainer: Trainer) -> bool:
    return all(np.isfinite(block).all() for array in trainer.state for block in row_blocks(array))
