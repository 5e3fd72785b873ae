"""What holds a trainer beside the equations in `training.py`."""

from itertools import pairwise

import numpy as np

from hyperwords.corpus.windows import Windows
from hyperwords.settings import Settings
from hyperwords.training.models import MODELS
from tests.reference import training
from tests.reference.windows import encoded, list_pairs


def small_settings(method, **changes):
    """Six outputs to a step in every model, since each other number compiles the kernels anew."""
    return Settings(**{"thr": 1, "dim": 8, "neg": 4 if method == "dsg" else 5} | changes)


def model_of(method, lines, settings):
    return MODELS[method](Windows(encoded(lines), settings))


def write_corpus(path, lines):
    path.write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
    return path


def scatter(tables, seed=0):
    """Give every vector a length near 1, so that no score is trivially zero."""
    random = np.random.default_rng(seed)
    for table in tables:
        table.values[:] = random.normal(size=table.values.shape) / table.values.shape[1] ** 0.5


def vectors_of(tables):
    return {
        (table.name, token): row
        for table in tables
        for token, row in zip(table.tokens, table.values.astype(np.float64), strict=True)
    }


def terms_of_steps(model, planner, steps, lines):
    """For each step of a plan of a whole first epoch, its terms. Only the cuts and the negatives come from the plan."""
    settings = model.windows.settings
    pairs = list_pairs(lines, settings)
    if not model.pooling:
        pairs.sort(key=lambda pair: (pair.context_at, pair.word_at))
    assert len(pairs) == steps.starts[-1]
    negatives = steps.outputs[:, 1 + model.directed : planner.outputs] // planner.rows_per_target
    return [
        list(training.terms(model.name, pairs[start:stop], [model.targets[row] for row in rows], settings.pos))
        for (start, stop), rows in zip(pairwise(steps.starts), negatives, strict=True)
    ]
