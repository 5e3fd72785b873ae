"""What a sweep leaves in its folder, and `read_results`, which reads it at any time, finished or not.

    plan.json, plan.npz      every run and the names of its measurements; each task's items, units and gold scores
    measurements/scores-*    a representation's outcome on every item that it covers
    measurements/tagging-*   a tagger's accuracies, and its outcome on every test token
    measurements/timing-*    a trainer's speed
    measurements/*.failed    why a measurement could not be made
    artefacts/               counts, matrices and vectors, named by all that they depend on
    results.tsv, speeds.tsv  the measurements as tidy tables (see tables.py)

Shards write the same plan and different measurements, so reading the folder merges them.
"""

import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.evaluation.measures import accuracy, spearman
from hyperwords.evaluation.result import Evaluation
from hyperwords.evaluation.significance import Measure
from hyperwords.experiments.configuration import RANDOM, Configuration
from hyperwords.experiments.grid_keys import VARIABLE
from hyperwords.formats.artefact import PathLike, beside, reading
from hyperwords.methods.records import METHODS
from hyperwords.settings import OPTIONS, Settings, preset

PLAN, ARTEFACTS, MEASUREMENTS, FAILED = "plan", "artefacts", "measurements", ".failed"
METRICS = {"similarity": ("spearman",), "analogy": ("add", "mul")}


class TaskItems(NamedTuple):
    kind: str  # similarity or analogy
    items: np.ndarray  # The mask of the items that every vocabulary of the sweep covers. All runs are scored on them.
    gold: np.ndarray | None
    units: np.ndarray  # Items with one number are resampled together, and fall in one half.


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(Evaluation):
    """One run on one task: `score(metric, fold)`, `interval(metric)`, `against(other, metric)`, `measures()`."""

    values: dict[str, np.ndarray]  # By metric: each pair's cosine, or whether each answer is right.
    gold: np.ndarray | None

    def measures(self) -> dict[str, Measure]:
        if self.gold is not None:
            return {metric: spearman(values, self.gold) for metric, values in self.values.items()}
        return {metric: accuracy(right) for metric, right in self.values.items()}


@dataclass(eq=False)
class Run:
    """One configuration with one seed, and what has been measured of it."""

    name: str  # Such as svd-17. The runs that differ only in their seed have the same one.
    configuration: Configuration
    tokens: int  # In its corpus, or its sample of the corpus.
    shard: int
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # By task.
    gaps: dict[str, str] = field(default_factory=dict)  # Why a task has no outcome, though the run was scored.
    tagging: dict[str, dict[str, float]] = field(default_factory=dict)  # By data set, then by metric: dev, test, ...
    tagged: dict[str, Outcome] = field(default_factory=dict)  # By data set: each test token, as the metric "test".
    speed: dict[str, Any] | None = None  # Of a timed run: words_per_second, seconds, threads and device.
    failure: str | None = None
    pending: bool = False  # Whether some measurement has been neither made nor failed.


@dataclass(frozen=True)
class Results:
    grid: str
    corpus: str  # As it was typed.
    tokens: int
    shards: int
    tasks: dict[str, TaskItems]
    runs: list[Run]  # Those that are for scores, in the grid's order.
    timed: list[Run]  # Those that are for speed.
    baselines: list[Run]  # Taggers on random vectors. Only their seed, dim and tagging mean anything.

    @cached_property
    def varied(self) -> list[str]:
        """The settings, the seed aside, of which some method has more than one value."""
        return varied_in(self.runs)

    @property
    def failures(self) -> list[Run]:
        return [run for run in (*self.runs, *self.timed, *self.baselines) if run.failure]

    @property
    def pending(self) -> list[Run]:
        return [run for run in (*self.runs, *self.timed, *self.baselines) if run.pending]

    @property
    def missing_shards(self) -> list[str]:
        """The shards that have not finished, as --shard names them. A sweep in one piece has none."""
        unfinished = sorted({run.shard for run in self.pending}) if self.shards > 1 else []
        return [f"{shard}/{self.shards}" for shard in unfinished]

    def command(self, run: Run, out: str = "vectors") -> str:
        """The command line that builds a run's representation, from the whole corpus even if the run had a sample."""
        method, settings = run.configuration.method, run.configuration.settings
        # No flag leaves a setting to the size of the corpus. Only this preset does.
        is_sized = any(OPTIONS[name].sized and value is None for name, value in vars(settings).items())
        base = "recommended" if is_sized else "vanilla"
        words = ["hyperwords", "corpus2vectors", "--method", method, "--preset", base]
        return shlex.join([*words, *changed_flags(run.configuration, base), self.corpus, out])


def varied_in(runs: list[Run]) -> list[str]:
    values: dict[tuple[str, str], set[object]] = {}
    for each in (run.configuration for run in runs):
        for name in filter(each.depends_on, VARIABLE):
            values.setdefault((each.method, name), set()).add(getattr(each.settings, name))
    varied = {name for (_, name), seen in values.items() if len(seen) > 1}
    return [name for name in VARIABLE if name in varied and name != "seed"]


def changed_flags(configuration: Configuration, base: str) -> list[str]:
    """The words that turn a preset into this configuration."""
    start, words = preset(base, configuration.method), []
    start = replace(start, neg=start.k)
    # A PPMI matrix is saved as it is, and its load flags go to the commands that read it.
    method = METHODS[configuration.method]
    for name in dict.fromkeys(method.settings if method.is_dense else method.step.depends_on()):
        if (value := getattr(configuration.settings, name)) != getattr(start, name):
            words += OPTIONS[name].words(value) or [OPTIONS[name].flag.replace("--", "--no-")]
    return words


def read_results(folder: PathLike) -> Results:
    stem = Path(folder, PLAN)
    with reading(stem) as plan:
        if plan.get("kind") != "plan":
            raise InputError(folder, "no sweep has written here; name the folder that `hyperwords sweep` was given")
        with np.load(beside(stem, ".npz")) as arrays:
            tasks = {
                name: TaskItems(kind, arrays[f"{at}.items"], arrays.get(f"{at}.gold"), arrays[f"{at}.units"])
                for at, (name, kind) in enumerate(plan["tasks"].items())
            }
    return gather(Path(folder), plan, tasks)


def gather(folder: Path, plan: dict[str, Any], tasks: dict[str, TaskItems]) -> Results:
    """Join a plan with the measurements that have been made so far."""
    runs: dict[str, list[Run]] = {"runs": [], "timed": [], "baselines": []}
    for entry in plan["runs"]:
        settings = Settings(**{name: value for name, value in entry["settings"].items() if name in OPTIONS})
        configuration = Configuration(entry["method"], settings, entry["sample"], entry["timed"])
        run = Run(entry["name"], configuration, entry["tokens"], entry["shard"])
        for name, label in entry["measurements"].items():
            _read_measurement(folder / MEASUREMENTS / name, label, run, tasks)
        runs["timed" if entry["timed"] else "baselines" if entry["method"] == RANDOM else "runs"].append(run)
    return Results(plan["grid"], plan["corpus"], plan["tokens"], plan["shards"], tasks, **runs)


def _read_measurement(stem: Path, label: str, run: Run, tasks: dict[str, TaskItems]) -> None:
    try:
        with reading(stem) as sidecar:
            kind = sidecar.get("kind")
    except InputError:  # Its writer was killed, or is at work.
        kind = None
    if kind == "scores":
        _read_scores(stem, sidecar["tasks"], run, tasks)
    elif kind == "tagging":
        run.tagging[label] = sidecar["accuracy"]
        with np.load(beside(stem, ".npz")) as arrays:
            covered, right = arrays["covered"], {"test": arrays["test"]}
        run.tagged[label] = Outcome(label, sidecar["signature"], covered, np.ones_like(covered), right, None)
    elif kind == "timing":
        run.speed = sidecar["speed"]
    elif beside(stem, FAILED).exists():
        run.failure = beside(stem, FAILED).read_text("utf-8", "replace").strip()
    else:
        run.pending = True


def _read_scores(stem: Path, notes: list[dict[str, str]], run: Run, tasks: dict[str, TaskItems]) -> None:
    with np.load(beside(stem, ".npz")) as arrays:
        for at, ((name, task), note) in enumerate(zip(tasks.items(), notes, strict=True)):
            if "error" in note:
                run.gaps[name] = note["error"]
                continue
            values = {metric: arrays[f"{at}.{metric}"] for metric in METRICS[task.kind] if f"{at}.{metric}" in arrays}
            covered = arrays[f"{at}.covered"]
            outcome = Outcome(name, note["signature"], covered, task.items, values, task.gold, units=task.units)
            if task.gold is not None and np.isnan(outcome.score("spearman")):
                run.gaps[name] = "the vectors give every pair the same score"
            else:
                run.outcomes[name] = outcome
