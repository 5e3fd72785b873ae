"""Run an analysis for a command: its flags become keywords, and its result is printed and written."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from hyperwords.analysis.arguments import recording
from hyperwords.analysis.figures.canvas import FIGURE_FORMS
from hyperwords.analysis.record import Record
from hyperwords.analysis.result import FORMS, PLOT_FORMS, Result, form_of, saving
from hyperwords.cli.call import Call
from hyperwords.cli.loading import NamedModel
from hyperwords.corpus.source import corpus_files
from hyperwords.errors import UsageError
from hyperwords.formats.artefact import commit
from hyperwords.settings import LOADING, RESOURCES

_Result = TypeVar("_Result", bound=Result)
_OUTPUT_FLAGS = ("--json", "-o", "--plot", "--quiet", "--help", "--help-all")


def answer(
    call: Call,
    analysis: Callable[..., _Result],
    *arguments: Any,
    also: Mapping[str | None, Callable[[_Result], Result]] | None = None,
    **keywords: Any,
) -> _Result:
    """Call the analysis with these arguments, and with a keyword for each flag that was typed and that it takes.

    An argument that is a `NamedModel`, or a list of them, is loaded once the outputs are known to be good. `also` names
    further files, each with a function that picks the result to write there. None is a file that was not asked for.
    """
    models = [each for argument in arguments for each in _listed(argument) if isinstance(each, NamedModel)]
    record = Record(call.name, call.words(), files=[file for model in models for file in model.source.files()])
    record.files += corpus_files(call["<corpus>"]) if call.get("<corpus>") else []

    printed = "jsonl" if call.get("--json") else "txt"
    outputs: list[tuple[str, str, Callable[[_Result], Result]]] = []  # Each file, its form, and what goes there
    outputs += [(path, form_of(path, FORMS + FIGURE_FORMS), pick) for path, pick in (also or {}).items() if path]
    outputs += [(path, form_of(path, PLOT_FORMS), _whole) for path in [call.get("--plot")] if path]
    outputs += [(path, form_of(path) if Path(path).suffix else printed, _whole) for path in [call.get("-o")] if path]
    if not any(printed.startswith(form) and pick is _whole for _, form, pick in outputs):  # A file of it is enough.
        outputs.append(("-", printed, _whole))
    if len({Path(path).resolve() for path, _, _ in outputs}) < len(outputs):
        raise UsageError("two of the outputs have the same name; choose another for one")

    keywords = _keywords(call, analysis, len(arguments), bool(models)) | keywords
    with ExitStack() as stack:
        writers = [(*stack.enter_context(saving(path, form, record)), pick) for path, form, pick in outputs]
        with recording(record):
            result = analysis(*map(_loaded, arguments), **keywords)
        for write, draft, pick in writers:
            if not draft.pending:  # A reader such as `head` may close the pipe, and the files must not go with it.
                commit(*(draft for _, draft, _ in writers))
                if result.is_listing and printed == "txt" and call.get("-o") not in (None, "-"):
                    continue
            write(pick(result))
    return result


def _keywords(call: Call, analysis: Callable[..., Result], placed: int, has_models: bool) -> dict[str, Any]:
    """`--min-count 5` is `min_count="5"`. An analysis with `**flags` also takes the settings that load no model."""
    parameters = list(inspect.signature(analysis).parameters.values())[placed:]
    named = {each.name for each in parameters if each.kind != each.VAR_KEYWORD}
    own = {flag[2:].replace("-", "_"): value for flag, value in call.own_flags().items() if flag not in _OUTPUT_FLAGS}
    settings = call.typed | {name: getattr(call.runtime, name) for name in RESOURCES}
    if call.runtime.device != "cpu":
        settings["device"] = call.runtime.device
    if "preset" in own:
        settings["preset"] = own.pop("preset")
    if len(named) < len(parameters):
        named |= settings.keys() - ({*LOADING, "preset"} if has_models else set())
    return {name: value for name, value in (own | settings).items() if name in named}


def _whole(result: Result) -> Result:
    return result


def _listed(argument: Any) -> list[Any]:
    return argument if isinstance(argument, list) else [argument]


def _loaded(argument: Any) -> Any:
    if isinstance(argument, list):
        return list(map(_loaded, argument))
    return argument.vectors() if isinstance(argument, NamedModel) else argument
