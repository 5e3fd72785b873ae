"""The Makefile's recipes: `python -m hyperwords.cli.make build|eval [METHOD...] VARIABLE=VALUE...`."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hyperwords.cli import console
from hyperwords.cli.dispatch import attempt, exit_after
from hyperwords.cli.pipelines import ALL_FLAGS
from hyperwords.cli.score_table import print_scores
from hyperwords.errors import UsageError, unknown_name
from hyperwords.evaluation.tasks import AnyTask, load_analogy_task, load_similarity_task
from hyperwords.formats.disk import locked
from hyperwords.methods.records import METHODS
from hyperwords.options import Switch
from hyperwords.progress import log
from hyperwords.settings import LOADING, OPTIONS, SCORING, Settings, preset, split_runtime
from hyperwords.stages.workspace import Workspace

_SETTINGS = {name.upper(): name for name in (*ALL_FLAGS, *SCORING)}
_OWN = ("CORPUS", "OUT", "PRESET", "WS", "ANALOGY", "WORDS", "DEL", "RESUME")
_SWITCH = dict.fromkeys(("1", "yes", "true", "on"), True) | dict.fromkeys(("0", "no", "false", "off"), False)


def run(words: Sequence[str]) -> int:
    with console.attached("hyperwords", quiet=False):
        return attempt("hyperwords", partial(_make, *words))


def _make(goal: str, *words: str) -> None:
    assignments = dict(word.split("=", 1) for word in words if "=" in word)
    variables = {name: value for name, value in assignments.items() if value}
    workspace = _workspace(variables)
    methods = [word for word in words if "=" not in word] or list(filter(workspace.has, METHODS))
    if not methods:
        raise UsageError(f"nothing is built in {workspace.folder}; name a method too, as in `make CORPUS=... svd eval`")
    for method in methods:
        workspace.check(method)
    tasks = _tasks(variables, workspace.settings_for(methods[0])) if goal == "eval" else []
    with locked(workspace.folder / ".lock"):  # Another run may want the same files made with other settings.
        for method in methods:
            if not workspace.update(method) and goal == "build":
                log.info("%s is up to date", workspace.folder / method)
        if goal == "eval":
            settings = {method: workspace.settings_for(method) for method in methods}
            print_scores(workspace.folder, settings, tasks, _split(variables, "WORDS"), workspace.runtime)


def _workspace(variables: Mapping[str, str]) -> Workspace:
    for name in variables.keys() - {*_OWN, *_SETTINGS}:
        raise unknown_name("variable", name, (*_OWN, *_SETTINGS))
    if "CORPUS" not in variables:
        raise UsageError("name the text, as in `make CORPUS=my.txt sgns eval`")
    given: dict[str, Any] = {}
    if "DEL" in variables:
        given["del_sub"] = given["del_rare"] = _switch(variables, "DEL")
    given |= {name: _value(variables, variable) for variable, name in _SETTINGS.items() if variable in variables}
    given, runtime = split_runtime(given)

    def settings_for(method: str) -> Settings:
        """One line may name several methods, so a load flag applies to those that have it."""
        idle = set(LOADING).difference(METHODS[method].settings)
        changes = {name: value for name, value in given.items() if name not in idle}
        return preset(variables.get("PRESET", "recommended"), method, **changes)

    corpus, folder = (Path(variables.get(name, "out")).expanduser() for name in ("CORPUS", "OUT"))
    return Workspace(corpus, folder, settings_for, runtime, _switch(variables, "RESUME"))


def _value(variables: Mapping[str, str], variable: str) -> Any:
    kind = OPTIONS[_SETTINGS[variable]].kind
    return _switch(variables, variable) if isinstance(kind, Switch) else kind.read(variable, variables[variable])


def _switch(variables: Mapping[str, str], variable: str) -> bool:
    value = variables.get(variable, "0")
    if value.lower() not in _SWITCH:
        raise UsageError(f"{variable} must be 1 or 0, not {value!r}")
    return _SWITCH[value.lower()]


def _tasks(variables: Mapping[str, str], settings: Settings) -> list[AnyTask]:
    tasks: list[AnyTask] = [load_similarity_task(name, settings) for name in _split(variables, "WS")]
    tasks += [load_analogy_task(name, settings) for name in _split(variables, "ANALOGY")]
    if not tasks:
        raise UsageError("there is nothing to score on; name a test set in WS or ANALOGY")
    return tasks


def _split(variables: Mapping[str, str], variable: str) -> list[str]:
    try:
        return shlex.split(variables.get(variable, ""))
    except ValueError:
        raise UsageError(f"{variable} has a quote that is not closed; quote its words as in a shell") from None


if __name__ == "__main__":
    exit_after(partial(run, sys.argv[1:]))
