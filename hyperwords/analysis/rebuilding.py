"""Build a representation again from other draws of a corpus's lines, to see how much of an answer is chance."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from hyperwords.corpus.encode import encode
from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.corpus.samples import join_corpora, line_bounds, repeat_lines
from hyperwords.errors import InputError
from hyperwords.experiments.build import build_models
from hyperwords.experiments.running import run_steps
from hyperwords.formats.artefact import PathLike
from hyperwords.progress import log
from hyperwords.representations.base import Representation
from hyperwords.representations.representation_factory import load_representation
from hyperwords.settings import Runtime, Settings

_LONGEST_LINE = 1 / 4  # As a share of the smallest period.


def read_corpus(corpus: PathLike, settings: Settings, runtime: Runtime) -> EncodedCorpus:
    """Read a text once for all its rebuilds, cleaned unless the settings say otherwise."""
    return encode(corpus, settings, runtime, settings.clean)


def scratch_folder(runtime: Runtime) -> tempfile.TemporaryDirectory[str]:
    if runtime.tmp:
        runtime.tmp.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="hyperwords-", dir=runtime.tmp)


def build(method: str, corpus: EncodedCorpus, settings: Settings, runtime: Runtime) -> Representation:
    """Run the method's stages in a folder under `runtime.tmp`, and load the result. No file is left."""
    with scratch_folder(runtime) as folder, _without_step_notices():
        (path,) = build_models([(method, corpus, settings)], folder, runtime)
        representation = load_representation(method, path, settings, runtime)
        representation.require_frequencies("a rebuild")  # They are read on first use, and the files are about to go.
    representation.path = corpus.name
    return representation


def bootstrapped(
    method: str, corpus: EncodedCorpus, samples: int, settings: Settings, runtime: Runtime
) -> Iterator[Representation]:
    """Yield a representation of each of several samples: as many lines as the corpus has, drawn with replacement.

    Each is built with a seed of its own, so the method's own chance counts too. All follow from `settings.seed`.
    """
    lines = len(line_bounds(corpus, runtime)) - 1
    if lines == 1:
        raise InputError(corpus.name, "the text is one line, so all samples are alike; add --lines sentence")
    for generator in np.random.default_rng(settings.seed).spawn(samples):
        sample = repeat_lines(corpus, np.bincount(generator.integers(lines, size=lines), minlength=lines), runtime)
        seed = int(generator.integers(2**31))
        yield build(method, sample, replace(settings, seed=seed), runtime)


def shuffled(
    method: str, periods: Sequence[EncodedCorpus], shuffles: int, settings: Settings, runtime: Runtime
) -> Iterator[list[Representation]]:
    """Yield, for each shuffle, a representation of each period after all the lines are dealt out again at random."""
    for dealt in deal_lines(periods, shuffles, settings.seed, runtime):
        yield [build(method, corpus, settings, runtime) for corpus in dealt]


def deal_lines(
    periods: Sequence[EncodedCorpus], shuffles: int, seed: int, runtime: Runtime
) -> Iterator[list[EncodedCorpus]]:
    """Each period keeps its number of tokens, to within a line, since the noise in vectors depends on that."""
    pool = join_corpora(periods, runtime)
    lengths, sizes = np.diff(line_bounds(pool, runtime)), [len(period.ids) for period in periods]
    if lengths.max() > _LONGEST_LINE * min(sizes):
        problem = f"a line of {lengths.max():,} tokens is too long to shuffle into a period of {min(sizes):,}"
        raise InputError(pool.name, f"{problem}; add --lines sentence, or break the text into shorter lines")
    owners = np.empty(len(lengths), np.int64)
    for generator in np.random.default_rng(seed).spawn(shuffles):
        order = generator.permutation(len(lengths))
        owners[order] = np.searchsorted(np.cumsum(sizes), np.cumsum(lengths[order]) - lengths[order] / 2)
        yield [repeat_lines(pool, (owners == at).astype(np.int64), runtime) for at in range(len(periods))]


@contextmanager
def _without_step_notices() -> Iterator[None]:
    """A line for each step is too much for dozens of builds, and a failure is raised in any case."""

    def is_other(record: logging.LogRecord) -> bool:
        return record.funcName != run_steps.__name__

    log.addFilter(is_other)
    try:
        yield
    finally:
        log.removeFilter(is_other)
