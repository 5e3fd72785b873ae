"""A sweep's measurements as tidy tables.

results.tsv has a row for each configuration, seed, task and metric. A setting's cell is empty where it does not
apply. Of a task's `total` items, `scored` count for every run, and the run knows the words of `covered` of those.
"""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hyperwords.experiments.results import Outcome, Results, Run, varied_in
from hyperwords.settings import OPTIONS

ResultRow = dict[str, Any]

_SCORE = ("task", "metric", "score", "covered", "scored", "total")
_SPEED = ("words_per_second", "seconds", "threads", "device")


def score_rows(results: Results) -> Iterator[ResultRow]:
    """The rows of results.tsv, with None for an empty cell: `pandas.DataFrame(score_rows(results))`."""
    for run in (*results.runs, *results.baselines):
        head = _head(run, results.varied)
        for task, outcome in run.outcomes.items():
            for metric in outcome.values:
                yield head | _score(task, metric, outcome.score(metric), outcome)
        for task, accuracies in run.tagging.items():
            for metric, score in accuracies.items():
                yield head | _score(task, metric, score, run.tagged[task] if metric == "test" else None)


def write_scores(path: Path, results: Results) -> None:
    _write(path, [*_columns(results.varied), *_SCORE], score_rows(results))


def write_speeds(path: Path, results: Results) -> None:
    shown = varied_in(results.timed)
    _write(path, [*_columns(shown), *_SPEED], (_head(run, shown) | run.speed for run in results.timed if run.speed))


def _score(task: str, metric: str, score: float, outcome: Outcome | None) -> ResultRow:
    row: ResultRow = dict.fromkeys(_SCORE) | {"task": task, "metric": metric, "score": score}
    if outcome:
        scored = outcome.scored
        row |= {"covered": int(outcome.covered[scored].sum()), "scored": int(scored.sum()), "total": len(scored)}
    return row


def _columns(settings: list[str]) -> list[str]:
    return ["configuration", "method", "tokens", *settings, "seed"]


def _head(run: Run, settings: list[str]) -> ResultRow:
    values = (_value(run, name) if run.configuration.depends_on(name) else None for name in settings)
    cells = run.name, run.configuration.method, run.tokens, *values, _value(run, "seed")
    return dict(zip(_columns(settings), cells, strict=True))


def _value(run: Run, name: str) -> Any:
    return getattr(run.configuration.settings, name)


def _write(path: Path, columns: list[str], rows: Iterator[ResultRow]) -> None:
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(column, row[column]) for column in columns] for row in rows)


def _cell(column: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", False: "false", True: "true"}[value]
    if isinstance(value, float):
        return OPTIONS[column].kind.show(value) if column in OPTIONS else f"{value:z.6f}"
    # A spreadsheet would run a name such as =1+1.
    return f"'{value}" if str(value).startswith(("=", "+", "-", "@")) else str(value)
