"""The jobs of a sweep: where they are kept, and the measurements that are made of their results."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hyperwords.experiments.configuration import Configuration, settings_of
from hyperwords.experiments.results import ARTEFACTS, MEASUREMENTS
from hyperwords.methods.engine import Job, file_digest, job_name, plan
from hyperwords.methods.records import METHODS
from hyperwords.methods.steps import COUNTS, Step
from hyperwords.settings import Settings

# A step's version is to be raised when the same vectors come to be measured otherwise.
SCORES, TAGGING, TIMING = Step("scores"), Step("tagging"), Step("timing")


@dataclass(frozen=True)
class Measurement(Job):
    """Its step is one of those above."""

    data: Any = field(compare=False, default=None)  # The test sets or the tagging data.


def model_job(
    configuration: Configuration,
    corpus: str,
    folder: Path,
    device: str = "cpu",
    digest: Callable[[Path], str] = file_digest,
) -> Job:
    """The job whose artefact loads as this configuration, built from the corpus that has this digest."""
    step, settings = METHODS[configuration.method].step, with_absolute_paths(configuration.settings)
    return plan(step, settings, corpus, device, lambda job: folder / ARTEFACTS / job.name, digest)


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


def shown_paths(paths: Iterable[Path]) -> dict[Path, str]:
    """How a sweep's plan, tables and report name these files. They are shared, so they name no folder of this machine.

    A file within the working folder is named from there, and any other by as little as tells it from its namesakes.
    """
    here, whole = Path.cwd(), {path: Path(os.path.normpath(path.absolute())) for path in paths}
    others = {path for path in whole.values() if not path.is_relative_to(here)}

    def shown(path: Path) -> str:
        if path not in others:
            return path.relative_to(here).as_posix()
        endings = (path.parts[-length:] for length in range(1, len(path.parts) + 1))
        return "/".join(next(end for end in endings if sum(each.parts[-len(end) :] == end for each in others) == 1))

    return {given: shown(path) for given, path in whole.items()}


def shown_path(path: str) -> str:
    return shown_paths([Path(path)])[Path(path)]


def describe(job: Job) -> str:
    """The job, with those of its settings that are not the defaults."""
    measured = isinstance(job, Measurement)
    names = settings_of(job.method) if measured else job.step.depends_on()
    flags = job.settings.flags(job.settings.changed(names))
    return f"{job.step.name}{f' of {job.method}' * measured} {flags}".strip()
