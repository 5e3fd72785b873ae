"""One number for the quality of English vectors, by which benchmarks hold speed at equal quality."""

from statistics import fmean

from hyperwords.evaluation.analogy import evaluate_analogies
from hyperwords.evaluation.result import Scorable
from hyperwords.evaluation.similarity import evaluate_similarity
from hyperwords.evaluation.tasks import load_analogy_task, load_similarity_task
from hyperwords.settings import Runtime, Settings

_SIMILARITY = ("ws353", "bruni_men", "simlex999", "luong_rare")
_ANALOGY = ("google", "msr")
_SETTINGS = Settings(oov="skip", restrict=30_000)


def mean_score(vectors: Scorable, runtime: Runtime | None = None) -> dict[str, float]:
    """Spearman's rho on four sets, 3CosAdd on two over the 30,000 most frequent words, and their "mean".

    Items with an unknown word are left out.
    """
    scores = {}
    for name in _SIMILARITY:
        scores[name] = evaluate_similarity(vectors, load_similarity_task(name), _SETTINGS).score("spearman")
    for name in _ANALOGY:
        scores[name] = evaluate_analogies(vectors, load_analogy_task(name), _SETTINGS, runtime).score("add")
    return scores | {"mean": fmean(scores.values())}
