"""Scoring a sweep's representations.

Each is scored on all the items that it covers. The sweep's common items are chosen when the results are read, so a
grid may gain a vocabulary without losing the scores that it has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.preparation import Preparation
from hyperwords.errors import InputError
from hyperwords.evaluation.analogy import evaluate_analogies
from hyperwords.evaluation.catalogue import CATALOGUE, locate
from hyperwords.evaluation.similarity import evaluate_similarity
from hyperwords.evaluation.tasks import AnalogyTask, AnyTask, SimilarityTask, load_analogy_task, load_similarity_task
from hyperwords.experiments.plan import Measurement, shown_paths
from hyperwords.experiments.results import TaskItems
from hyperwords.formats.artefact import Origin, digest_files, writing
from hyperwords.methods.loading import load_vectors
from hyperwords.settings import Runtime, Settings


class TestSet(NamedTuple):
    """All that another machine needs to load a task."""

    kind: str
    path: Path
    settings: Settings  # Its encoding and its column.
    digest: str

    def task(self) -> AnyTask:
        return _load(self)


def find_test_sets(listed: Sequence[tuple[str, str]], settings: Settings) -> dict[str, TestSet]:
    """Fetch and read each `(kind, path or catalogue name)`. A file is named by its stem, if that is its own."""
    stems = [Path(given).stem for _, given in listed]
    found, shown = {}, shown_paths(Path(given) for _, given in listed)
    for (kind, given), stem in zip(listed, stems, strict=True):
        path = Path(locate(given, "ws" if kind == "similarity" else kind))
        if not (path.is_file() or path.is_dir()):
            raise InputError(path, "a sweep reads its test sets more than once; save this one as a file")
        is_own = given not in CATALOGUE or path == Path(given)
        reading = Settings(**settings.values(("encoding", "column") if is_own else ()))
        test_set = TestSet(kind, path.absolute(), reading, _digest(path))
        test_set.task()
        found[stem if stems.count(stem) == 1 else shown[Path(given)]] = test_set
    return found


def common_items(
    test_set: TestSet, vocabularies: Iterable[Sequence[str]], settings: Settings, preparation: Preparation
) -> TaskItems:
    """The items that all these vocabularies cover. Each has its most frequent words first."""
    task = test_set.task()
    limit = settings.restrict if isinstance(task, AnalogyTask) else None
    masks = [task.covered_by(words[:limit], settings.exact_case, preparation) for words in vocabularies]
    items = np.logical_and.reduce(masks)
    return TaskItems(test_set.kind, items, task.gold if isinstance(task, SimilarityTask) else None, task.units)


def score(job: Measurement, runtime: Runtime) -> None:
    """Save the outcome of each item. A task that cannot be scored leaves its reason, and the others go on."""
    settings = replace(job.settings, oov="skip")
    with writing(job.out, Origin("sweep", "scores")) as draft:
        tasks = [test_set.task() for test_set in job.data]
        vectors = load_vectors(job.method, job.sources[0].out, settings, runtime)
        arrays: dict[str, np.ndarray] = {}
        notes = draft.notes["tasks"] = []
        for at, task in enumerate(tasks):
            try:
                if isinstance(task, SimilarityTask):
                    pairs = evaluate_similarity(vectors, task, settings)
                    signature, values = pairs.signature, {"covered": pairs.covered, "spearman": pairs.predicted}
                else:
                    answers = evaluate_analogies(vectors, task, settings, runtime)
                    signature, values = answers.signature, {"covered": answers.covered, **answers.right}
            except InputError as error:
                notes.append({"error": error.problem})
            else:
                notes.append({"signature": signature})
                arrays |= {f"{at}.{name}": array for name, array in values.items()}
        np.savez_compressed(draft.path(".npz"), **arrays)  # type: ignore[arg-type]


@lru_cache(maxsize=64)
def _load(test_set: TestSet) -> AnyTask:
    if _digest(test_set.path) != test_set.digest:
        raise InputError(test_set.path, "this test set has changed, or this machine cannot see it; run the sweep again")
    load = load_similarity_task if test_set.kind == "similarity" else load_analogy_task
    return load(test_set.path, test_set.settings)


def _digest(path: Path) -> str:
    return digest_files([path, *sorted(path.rglob("*"))])
