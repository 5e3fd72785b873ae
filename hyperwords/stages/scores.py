"""Score a saved model on test sets.

The sets are read first, so that a misspelt name is an error before large vectors are loaded.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hyperwords.evaluation.similarity import SimilarityResult, evaluate_similarity
from hyperwords.evaluation.tasks import load_analogy_task, load_similarity_task
from hyperwords.formats.artefact import PathLike
from hyperwords.methods.loading import load_vectors
from hyperwords.native.devices import check_device
from hyperwords.settings import Runtime, Settings

if TYPE_CHECKING:
    from hyperwords.evaluation.analogy import AnalogyResult


def ws_eval(
    name: str, path: PathLike, tasks: Sequence[PathLike], settings: Settings, runtime: Runtime | None = None
) -> list[SimilarityResult]:
    """The result on each word similarity set. `name` is the kind of model, such as SGNS."""
    loaded = [load_similarity_task(task, settings) for task in tasks]
    vectors = load_vectors(name, path, settings, runtime)
    return [evaluate_similarity(vectors, task, settings) for task in loaded]


def analogy_eval(
    name: str, path: PathLike, tasks: Sequence[PathLike], settings: Settings, runtime: Runtime | None = None
) -> list["AnalogyResult"]:
    """The result on each set of analogies. `name` is the kind of model, such as SGNS."""
    from hyperwords.evaluation.analogy import evaluate_analogies  # It brings in numba, which ws_eval does without.

    check_device(runtime or Runtime(), settings)
    loaded = [load_analogy_task(task, settings) for task in tasks]
    vectors = load_vectors(name, path, settings, runtime)
    return [evaluate_analogies(vectors, task, settings, runtime) for task in loaded]
