"""The planner without a grid: build a list of models on given corpora, and share what they have in common."""

from collections.abc import Iterable
from pathlib import Path

from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.errors import HyperwordsError
from hyperwords.experiments.configuration import Configuration
from hyperwords.experiments.plan import Planner
from hyperwords.experiments.running import ThisMachine, run_steps
from hyperwords.formats.artefact import PathLike
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.steps import check


def build_models(
    models: Iterable[tuple[str, EncodedCorpus, Settings]],
    folder: PathLike,
    runtime: Runtime | None = None,
    *,
    drop: bool = True,
) -> list[Path]:
    """Build each `(method, corpus, settings)` that `folder` lacks, and return the paths for `load_representation`.

    The first failure is raised. With `drop`, the counts and matrices on the way are not kept.
    """
    planner, goals, corpora = Planner(folder), [], {}
    for method, corpus, settings in models:
        check(method, settings)
        goals.append(planner.model(Configuration(method, settings), corpus.digest))
        corpora[corpus.digest] = corpus
    for _, failure in run_steps(goals, ThisMachine(corpora, runtime or Runtime()), drop):
        raise HyperwordsError(failure)
    return [goal.out for goal in goals]
