"""The jobs of a sweep: where they are kept, and the measurements that are made of their results."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hyperwords.experiments.configuration import Configuration, settings_of
from hyperwords.experiments.results import ARTEFACTS, MEASUREMENTS
from hyperwords.methods.engine import Job, job_name, plan
from hyperwords.methods.records import METHODS
from hyperwords.methods.steps import COUNTS, Step
from hyperwords.settings import Settings

# A step's version is to be raised when the same vectors come to be measured otherwise.
SCORES, TAGGING, TIMING = Step("scores"), Step("tagging"), Step("timing")


@dataclass(frozen=True)
class Measurement(Job):
    """Its step is one of those above."""

    data: Any = field(compare=False, default=None)  # The test sets or the tagging data.


def model_job(configuration: Configuration, corpus: str, folder: Path, device: str = "cpu") -> Job:
    """The job whose artefact loads as this configuration, built from the corpus that has this digest."""
    step, settings = METHODS[configuration.method].step, with_absolute_paths(configuration.settings)
    return plan(step, settings, corpus, device, lambda job: folder / ARTEFACTS / job.name)


def measurement(step: Step, of: Job, identity: object, folder: Path, **fields: Any) -> Measurement:
    """`identity` is all that its result depends on, beside the job whose result it measures."""
    name = job_name(step, of.name, identity)
    own: dict[str, Any] = {"name": name, "step": step, "sources": (of,), "out": folder / MEASUREMENTS / name}
    return Measurement(**vars(of) | own | fields)


def pairs_of(job: Job) -> str:
    """A name for the set of word-context pairs that a job comes from. Jobs of two sets share nothing."""
    job = next((each for each in job.chain() if each.step == COUNTS), job)  # Blends that train otherwise share these.
    return plan(COUNTS, Configuration("ppmi", job.settings).settings, job.corpus).name


def with_absolute_paths(settings: Settings) -> Settings:
    """Workers have working folders of their own."""
    paths: dict[str, Any] = {name: path.absolute() for name, path in vars(settings).items() if isinstance(path, Path)}
    return replace(settings, **paths)


def describe(job: Job) -> str:
    """The job, with those of its settings that are not the defaults."""
    measured = isinstance(job, Measurement)
    names = settings_of(job.method) if measured else job.step.depends_on()
    flags = job.settings.flags(job.settings.changed(names))
    return f"{job.step.name}{f' of {job.method}' * measured} {flags}".strip()
