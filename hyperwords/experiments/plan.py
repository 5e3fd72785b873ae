"""The steps that configurations need, each named by all that it depends on, so that equal steps are one step."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from hyperwords import __version__
from hyperwords.errors import InputError
from hyperwords.experiments.configuration import RANDOM, Configuration, settings_of
from hyperwords.experiments.results import ARTEFACTS, MEASUREMENTS
from hyperwords.formats.artefact import PathLike, beside, digest_files, reading
from hyperwords.settings import OPTIONS, Settings
from hyperwords.stages.steps import CHAINS, STEP_SETTINGS, depends_on
from hyperwords.training.warm_start import files_of

_FILES = ("vocab", "stop", "init")


@dataclass(frozen=True)
class Step:
    """One call of a stage. Its artefact's name, `out`, is its identity."""

    out: Path
    stage: str = field(compare=False)  # counts, a method, or a measurement: scores, tagging or timing.
    method: str = field(compare=False)  # Of a configuration that needs it.
    settings: Settings = field(compare=False)
    corpus: str = field(compare=False)  # The digest.
    source: "Step | None" = field(compare=False, default=None)  # None where it reads the corpus.
    data: Any = field(compare=False, default=None)  # The test sets or the tagging data.

    def chain(self) -> list["Step"]:
        """The steps from the corpus to this one."""
        return [*(self.source.chain() if self.source else ()), self]

    def is_done(self) -> bool:
        return is_complete(self.out)


class Planner:
    """Names steps in a folder. It looks at the files that settings name, but builds nothing."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()  # Workers have working folders of their own.
        self._digest_of = cache(_digest_of)

    def model(self, configuration: Configuration, corpus: str) -> Step:
        """The step whose artefact loads as this configuration, built from the corpus that has this digest."""
        method, settings, step = configuration.method, with_absolute_paths(configuration.settings), None
        for stage in CHAINS[method][1:]:  # The corpus's digest stands for the first, which reads the text.
            values = self._values(settings, STEP_SETTINGS[stage])
            if stage == "counts" and not _draws(settings):
                del values["seed"]
            name = _name(stage, step.out.name if step else corpus, values) + ".npz" * (stage == "counts")
            step = Step(self.folder / ARTEFACTS / name, stage, method, settings, corpus, step)
        assert step is not None
        return step

    def measurement(self, stage: str, model: Step, identity: object, **fields: Any) -> Step:
        """A step that measures a model. `identity` is all else that its result depends on."""
        out = self.folder / MEASUREMENTS / _name(stage, model.out.name, identity)
        return replace(replace(model, out=out, stage=stage, source=model), **fields)

    def baseline(self, step: Step, identity: object, settings: Settings) -> Step:
        """The same measurement of random vectors, which come from no model."""
        out = self.folder / MEASUREMENTS / _name(step.stage, RANDOM, identity)
        return replace(step, out=out, method=RANDOM, settings=settings, source=None)

    def pairs(self, step: Step) -> str:
        """A name for the set of word-context pairs that a step comes from. Steps of two sets share nothing."""
        return self.model(Configuration("ppmi", step.settings), step.corpus).chain()[0].out.name

    def _values(self, settings: Settings, names: Iterable[str]) -> dict[str, Any]:
        return {
            name: self._digest_of(name, value) if name in _FILES and value else value
            for name, value in settings.values(names).items()
        }


def steps_left(goals: Iterable[Step]) -> list[Step]:
    """What must still run to reach the goals. All that uses an artefact comes straight after it."""
    users: dict[Step | None, dict[Step, None]] = {}
    is_done = cache(Step.is_done)
    for goal in goals:
        step = None if is_done(goal) else goal
        while step:
            source = step.source if step.source and not is_done(step.source) else None
            users.setdefault(source, {})[step] = None
            step = source

    def below(source: Step | None) -> list[Step]:
        return [step for user in users.get(source, ()) for step in (user, *below(user))]

    return below(None)


def with_absolute_paths(settings: Settings) -> Settings:
    return replace(settings, **{name: path.absolute() for name in _FILES if (path := getattr(settings, name))})


def describe(step: Step) -> str:
    """The step, with those of its settings that are not the defaults."""
    measured = step.stage not in CHAINS
    names = settings_of(step.method) if measured else depends_on(step.stage)
    flags = step.settings.flags(name for name in names if getattr(step.settings, name) != OPTIONS[name].default)
    return f"{step.stage}{f' of {step.method}' * measured} {flags}".strip()


def is_complete(stem: Path) -> bool:
    """Whether an artefact is there with all its files."""
    try:
        with reading(stem) as sidecar:
            return bool(sidecar) and all(beside(stem, suffix).exists() for suffix in sidecar["files"])
    except InputError:
        return False


def _draws(settings: Settings) -> bool:
    return settings.dyn or (settings.sub > 0 and not settings.sub_weight)


def _digest_of(name: str, path: str) -> str:
    if name != "init" and not Path(path).is_file():
        raise InputError(path, f"--{name} found no file here; check the path")
    return digest_files(files_of(Path(path)) if name == "init" else [path])


def _name(stage: str, source: str, identity: object) -> str:
    text = json.dumps([__version__, stage, source, identity], sort_keys=True)
    return f"{stage}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
