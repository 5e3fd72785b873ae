"""The one way that steps are chained, for `fit`, corpus2vectors, make, sweeps and the analyses.

`plan` turns a method into jobs. A job is named by all that its result depends on, so equal jobs are one job.
`results` runs them. One that has a place is kept there, and is not run again; any other lives in memory.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from hyperwords.corpus.corpus import Corpus
from hyperwords.counting.counts import load_counts
from hyperwords.errors import InputError
from hyperwords.formats.artefact import Draft, Origin, PathLike, beside, digest_files, reading, writing
from hyperwords.formats.checkpoint import SUFFIX, Checkpoint
from hyperwords.formats.vocabulary import WORDS
from hyperwords.methods.records import method_named
from hyperwords.methods.steps import COUNTS, TEXT, Step
from hyperwords.model.fitted import Fitted
from hyperwords.model.sources import Source
from hyperwords.settings import STARTS, Runtime, Settings
from hyperwords.training.warm_start import starting_file
from hyperwords.vectors.word_vectors import WordVectors

NOWHERE = Path()


@dataclass(frozen=True)
class Job:
    """A step with its settings, on one corpus."""

    name: str
    step: Step = field(compare=False)
    method: str = field(compare=False)  # One that needs it.
    settings: Settings = field(compare=False)
    corpus: str = field(compare=False)  # The digest.
    sources: tuple["Job", ...] = field(compare=False, default=())  # The corpus is not among them.
    out: Path = field(compare=False, default=NOWHERE)  # Where its result is kept.

    def chain(self) -> list["Job"]:
        """This job and all that lead up to it, each after its sources."""
        return list(dict.fromkeys([*(job for source in self.sources for job in source.chain()), self]))

    def is_done(self) -> bool:
        return self.out != NOWHERE and is_complete(self.out, self.name)


def file_digest(path: Path) -> str:
    """A file counts by what it holds, since its date and its size can stay the same through an edit."""
    return digest_files([path])


def plan(
    goal: Step,
    settings: Settings,
    corpus: str,
    device: str = "cpu",
    place: Callable[[Job], Path] = lambda job: NOWHERE,
    digest: Callable[[Path], str] = file_digest,
) -> Job:
    """The job that gives a step's result on the corpus that has this digest. Nothing is built."""

    def job_for(step: Step, settings: Settings) -> Job:
        sources = tuple(job_for(source, step.branches(source, settings)) for source in step.sources if source != TEXT)
        inputs = [corpus] * (TEXT in step.sources) + [source.name for source in sources]
        name = job_name(step, " ".join(inputs), identity(step, settings, device, digest)) + ".npz" * (step == COUNTS)
        job = Job(name, step, goal.name, settings, corpus, sources)
        return replace(job, out=place(job))

    return job_for(goal, settings)


def identity(
    step: Step, settings: Settings, device: str = "cpu", digest: Callable[[Path], str] = file_digest
) -> dict[str, Any]:
    """All that a step's result depends on, beside its sources. With no defaults, a new setting renames nothing."""
    values = settings.select(settings.changed(step.settings))
    values |= {name: digest(_file(name, value)) for name, value in values.items() if isinstance(value, Path)}
    if step == COUNTS and not settings.draws:
        values.pop("seed", None)
    return values | ({"device": device} if step.on_gpu and device != "cpu" else {})


def job_name(step: Step, source: str, identity: object) -> str:
    text = json.dumps([step.name, step.version, source, identity], sort_keys=True)
    return f"{step.name}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def jobs_left(goals: Iterable[Job]) -> list[Job]:
    """What must still run to reach the goals. All that uses a result comes as soon after it as it can."""
    is_done, left = cache(Job.is_done), dict[Job, None]()

    def add(job: Job) -> None:
        if job not in left and not is_done(job):
            for source in job.sources:
                add(source)
            left[job] = None

    def path(job: Job) -> list[int]:
        return [*max((path(source) for source in job.sources if source in left), default=[]), places[job]]

    for goal in goals:
        add(goal)
    places = {job: place for place, job in enumerate(left)}
    return sorted(left, key=path)


def results(
    goal: Job, corpus: Callable[[], Corpus], runtime: Runtime, checkpoint: Checkpoint | None = None
) -> Iterator[tuple[Job, Any]]:
    """Work out a job's value, after those that it needs and that are not kept. Each is held only while it is needed."""
    values: dict[Job, Any] = {}
    waiting = jobs_left([replace(goal, out=NOWHERE)])
    while waiting:
        job = waiting.pop(0)
        earlier = (values[source] if source in values else _kept(source, runtime) for source in job.sources)
        sources = [corpus() if step == TEXT else next(earlier) for step in job.step.sources]
        options = {"checkpoint": checkpoint} if job.step.has_epochs else {}
        values[job] = job.step.run(sources, job.settings, runtime, **options)
        yield job, values[job]
        values = {each: values[each] for later in waiting for each in later.sources if each in values}


def result(goal: Job, corpus: Callable[[], Corpus], runtime: Runtime, checkpoint: Checkpoint | None = None) -> Any:
    return next(value for job, value in results(goal, corpus, runtime, checkpoint) if job == goal)


def keep(job: Job, corpus: Callable[[], Corpus], runtime: Runtime, resume: bool = False) -> None:
    """Run a job whose sources are done, and save its result in its place."""
    with saving(job.step, job.out, job.settings.values(job.step.depends_on())) as draft:
        draft.digest, draft.notes["job"] = job.corpus, job.name
        result(job, corpus, runtime, Checkpoint.of(draft, resume)).save(draft, runtime)


@contextmanager
def saving(step: Step, out: PathLike, values: dict[str, Any], inputs: Iterable[PathLike] = ()) -> Iterator[Draft]:
    """Write a step's artefact. Enter this before the work, so that a name that cannot be used is refused at once."""
    with writing(out, Origin(step.stage or step.name, step.kind, values, list(inputs))) as draft:
        draft.path(WORDS)
        yield draft
    if any(each.has_epochs for each in step.chain()):
        beside(draft.stem, SUFFIX).unlink(missing_ok=True)


def fit_corpus(
    method: str, corpus: Corpus, settings: Settings, runtime: Runtime, checkpoint: Checkpoint | None = None
) -> Fitted:
    """Run all of a method's steps on a corpus, and keep nothing."""
    job = plan(method_named(method).step, settings, corpus.digest)
    return result(job, lambda: corpus, runtime, checkpoint)


def build_vectors(method: str, corpus: Corpus, settings: Settings, runtime: Runtime) -> WordVectors:
    """The same, with the load flags applied."""
    return WordVectors.under(fit_corpus(method, corpus, settings, runtime), settings)


def is_complete(stem: Path, job: str | None = None) -> bool:
    """Whether an artefact is there with all its files and, given a job's name, is the result of that job."""
    try:
        with reading(stem) as sidecar:
            whole = bool(sidecar) and all(beside(stem, suffix).exists() for suffix in sidecar["files"])
            return whole and job in (None, sidecar.get("job", stem.name))
    except InputError:
        return False


def _kept(job: Job, runtime: Runtime) -> Fitted:
    return load_counts(job.out, runtime) if job.step == COUNTS else Source(job.step.kind, str(job.out)).open()


def _file(name: str, path: Path) -> Path:
    path = starting_file(path) if name in STARTS else path
    if not path.exists():
        raise InputError(path, f"--{name} found no file here; check the path")
    return path
