"""How the evaluators print their results."""

import json
from collections.abc import Sequence
from pathlib import Path

from hyperwords.cli import console
from hyperwords.cli.call import Call
from hyperwords.evaluation.result import Result
from hyperwords.representations.sources import find_source


def input_files(call: Call) -> list[Path]:
    """The files that -o must not replace."""
    return [*find_source(call["<rep>"], call["<path>"]).files(), *map(Path, call["<task>"])]


def result_line(call: Call, result: Result, metrics: Sequence[str], seed: int) -> str:
    if call["--json"]:
        return json.dumps({"representation": call["<rep>"], "path": call["<path>"]} | result.summary(seed))
    scores = [show_score(result.score(metric) if metric in result.measures() else None) for metric in metrics]
    line = " \t".join([f"{call['<rep>']} {call['<path>']}", *scores])
    return f"{line}\t{result.task}" if len(call["<task>"]) > 1 else line


def show_score(score: float | None) -> str:
    return "n/a" if score is None else f"{score:z.3f}"


def say_coverage(call: Call, result: Result) -> None:
    """A score means little without its coverage, so --quiet does not hide it."""
    console.say(f"{call.name}: {result.task}: {result.coverage()}")
