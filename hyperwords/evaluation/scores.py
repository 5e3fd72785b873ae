"""Score vectors on a test set of either kind."""

from hyperwords.evaluation.result import Evaluation, Scorable
from hyperwords.evaluation.similarity import evaluate_similarity
from hyperwords.evaluation.tasks import AnyTask, SimilarityTask
from hyperwords.settings import Runtime, Settings


def evaluate(vectors: Scorable, task: AnyTask, settings: Settings, runtime: Runtime) -> Evaluation:
    if isinstance(task, SimilarityTask):
        return evaluate_similarity(vectors, task, settings)
    from hyperwords.evaluation.analogy import evaluate_analogies  # It brings in numba.

    return evaluate_analogies(vectors, task, settings, runtime)
