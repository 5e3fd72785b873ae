"""A grid laid over a corpus: its samples, the items to score on, and the measurements to make of each run."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.samples import sample_lines
from hyperwords.corpus.windows import Windows
from hyperwords.errors import InputError
from hyperwords.experiments.configuration import RANDOM, SCORING, Configuration
from hyperwords.experiments.grid import Grid
from hyperwords.experiments.plan import (
    SCORES,
    TAGGING,
    TIMING,
    Measurement,
    measurement,
    model_job,
    pairs_of,
    shown_path,
    shown_paths,
)
from hyperwords.experiments.results import TaskItems
from hyperwords.experiments.scoring import TestSet, common_items
from hyperwords.experiments.tagging import TaggedText, tagged_with
from hyperwords.formats.artefact import PathLike
from hyperwords.methods.engine import Job, file_digest
from hyperwords.methods.records import METHODS
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings

_SAMPLE_SEED = 1  # Not the run's: all seeds are to be scored on the items of one vocabulary.
_FEWEST_ITEMS = {"similarity": 2, "analogy": 1}


class PlannedRun(NamedTuple):
    shard: int
    measurements: dict[Measurement, str]  # Each with the name of its tagging data, if it has any.


class Design:
    """Shards count from 1. All the runs on one set of pairs are in one shard, and the timed ones in the first."""

    def __init__(
        self,
        grid: Grid,
        corpus: Corpus,
        test_sets: dict[str, TestSet],
        tagged_texts: list[TaggedText],
        folder: PathLike,
        runtime: Runtime,
        shards: int = 1,
    ) -> None:
        self.grid, self.corpus, self.shards = grid, corpus, shards
        self._folder = folder = Path(folder).absolute()
        sizes = {each.sample for each in grid.configurations}
        self.samples = {size: _sample(corpus, size, runtime) for size in sorted(sizes)}
        self.corpora = {sample.digest: sample for sample in self.samples.values()}
        digest = cache(file_digest)  # A grid may name one large file thousands of times.
        models = {
            each: model_job(each, self.samples[each.sample].digest, folder, runtime.device, digest)
            for each in grid.configurations
        }
        self.tasks = self._fix_items(test_sets)
        self._test_sets = tuple(test_sets[name] for name in self.tasks)

        self.sets_of_pairs: dict[str, int] = {}  # The shard of each.
        self.runs: dict[Configuration, PlannedRun] = {}
        for configuration, model in models.items():
            if configuration.timed:
                timing = measurement(TIMING, model, [runtime.cpu, runtime.device], folder, sources=())
                self.runs[configuration] = PlannedRun(1, {timing: ""})
            else:
                next_shard = len(self.sets_of_pairs) % shards + 1
                shard = self.sets_of_pairs.setdefault(pairs_of(model), next_shard)
                self.runs[configuration] = PlannedRun(shard, {self._scores(model): ""} if self.tasks else {})
        for text in tagged_texts:
            self._add_tagging(text, models)

    def goals(self, shard: int, timed: bool) -> list[Job]:
        runs = (run for each, run in self.runs.items() if run.shard == shard and each.timed == timed)
        return [job for run in runs for job in run.measurements]

    def manifest(self) -> dict[str, Any]:
        """What `results.gather` needs to know."""
        names: dict[Configuration, str] = {}
        so_far: Counter[str] = Counter()
        entries = []
        shown = shown_paths(
            value for each in self.runs for value in vars(each.settings).values() if isinstance(value, Path)
        )
        for configuration, (shard, measurements) in self.runs.items():
            method, settings, seedless = configuration.method, configuration.settings, configuration.without_seed()
            if seedless not in names:
                so_far[method] += 1
                names[seedless] = f"{method}-{so_far[method]}"
            changed = settings.values(settings.changed())
            changed |= {name: shown[value] for name, value in vars(settings).items() if isinstance(value, Path)}
            entries.append(
                {"name": names[seedless], "method": method, "settings": changed, "timed": configuration.timed}
                | {"sample": configuration.sample, "tokens": len(self.samples[configuration.sample].ids)}
                | {"shard": shard, "measurements": {job.out.name: label for job, label in measurements.items()}}
            )
        head = {
            "grid": shown_path(self.grid.name),
            "corpus": shown_path(self.corpus.name),
            "tokens": len(self.corpus.ids),
        }
        tasks = {name: task.kind for name, task in self.tasks.items()}
        return head | {"shards": self.shards, "tasks": tasks, "runs": entries}

    def _scores(self, model: Job) -> Measurement:
        settings = replace(model.settings, **self.grid.common.values(SCORING))
        identity = [
            settings.values((*METHODS[model.method].load_flags, *SCORING)),
            [(each.kind, each.digest, each.settings.encoding) for each in self._test_sets],
        ]
        return measurement(SCORES, model, identity, self._folder, settings=settings, data=self._test_sets)

    def _add_tagging(self, text: TaggedText, models: dict[Configuration, Job]) -> None:
        """Tagging is slow, so only the vectors of the largest sample are tagged with."""
        name, common = text.tagging.name, self.grid.common.values(["exact_case"])
        largest = max(self.samples, key=lambda size: len(self.samples[size].ids))
        for configuration in tagged_with(text.tagging, [each for each in models if each.sample == largest]):
            model = models[configuration]
            settings = replace(model.settings, **common)
            identity = [text.digest, settings.values((*METHODS[model.method].load_flags, "exact_case", "seed"))]
            job = measurement(TAGGING, model, identity, self._folder, settings=settings, data=text)
            self.runs[configuration].measurements[job] = name

            baseline = Configuration(RANDOM, settings, largest)
            identity = [text.digest, settings.values(("dim", "exact_case", "seed"))]
            random = replace(model, name=RANDOM, method=RANDOM, settings=replace(baseline.settings, **common))
            job = measurement(TAGGING, random, identity, self._folder, sources=(), data=text)
            self.runs.setdefault(baseline, PlannedRun(1, {})).measurements[job] = name

    def _fix_items(self, test_sets: dict[str, TestSet]) -> dict[str, TaskItems]:
        choices = dict.fromkeys(
            (each.sample, Settings(**each.settings.select(("thr", "vocab", "stop"))))
            for each in self.grid.configurations
            if not each.timed
        )
        vocabularies, tasks = [], {}
        for sample, settings in choices:
            with suppress(InputError):  # Its runs will fail, and say why. That need not leave the others no items.
                vocabularies.append(Windows(self.samples[sample], settings).words)
        for name, test_set in test_sets.items() if vocabularies else ():
            task = common_items(test_set, vocabularies, self.grid.common, self.corpus.preparation)
            if task.items.sum() >= _FEWEST_ITEMS[task.kind]:
                tasks[name] = task
            else:
                covered = f"{task.items.sum()} of its {len(task.items):,} items"
                log.warning("%s is left out, since the vocabulary covers %s", name, covered)
        return tasks

    def check(self) -> None:
        """Refuse a sweep that could measure nothing."""
        scored = [each for each in self.grid.configurations if not each.timed]
        if scored and not self.tasks and not self.grid.tagging:
            Windows(self.samples[scored[0].sample], scored[0].settings)  # An empty vocabulary has its own message.
            problem = "its vocabulary covers too little of every test set; lower --thr, or use sets in its language"
            raise InputError(self.corpus.name, problem)


def _sample(corpus: Corpus, size: float, runtime: Runtime) -> Corpus:
    tokens = max(1, round(size * len(corpus.ids))) if size < 1 else int(size)
    return sample_lines(corpus, tokens, _SAMPLE_SEED, runtime) if size else corpus
