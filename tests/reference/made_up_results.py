"""A sweep's results with no sweep: any grid, and scores that the test decides. And a report's parts as text."""

from dataclasses import replace

import numpy as np

from hyperwords.experiments.results import Outcome, Results, Run, TaskItems
from hyperwords.rendering.elements import Notice, Paragraph, Table, pieces

TOKENS = 10_000_000


def made_up(configurations, tasks, values, **fields):
    """`tasks` gives each name's kind and size. `values(configuration, task)` gives the outcomes by metric."""
    items = {
        name: TaskItems(
            kind, np.ones(size, bool), np.arange(size, dtype=float) if kind == "similarity" else None, np.arange(size)
        )
        for name, (kind, size) in tasks.items()
    }
    names, runs = {}, []
    for each in configurations:
        name = names.setdefault(each.without_seed(), f"{each.method}-{len(names) + 1}")
        run = Run(name, each, int(each.sample) or TOKENS, 1)
        if each.timed:
            run.speed = {"words_per_second": 6e6 / each.settings.win, "seconds": 1, "threads": 2, "device": "cpu"}
        else:
            for task, (_, mask, gold, _) in items.items():
                run.outcomes[task] = Outcome(task, "", mask, mask, values(each, task), gold)
        runs.append(run)
    scored, timed = ([run for run in runs if run.configuration.timed == flag] for flag in (False, True))
    plain = {"grid": "grid.toml", "corpus": "my.txt", "tokens": TOKENS, "shards": 1, "baselines": []}
    return Results(tasks=items, runs=scored, timed=timed, **plain | fields)


def seeded(configurations, seeds=(1, 2, 3)):
    return [replace(each, settings=replace(each.settings, seed=seed)) for each in configurations for seed in seeds]


def first_right(count, size=100):
    """Analogies of which the first `count` are right by 3CosMul, and ten fewer by 3CosAdd."""
    return {"add": np.arange(size) < count - 10, "mul": np.arange(size) < count}


def with_swaps(swaps, size=100):
    """Cosines in the gold order but for some swaps of neighbours."""
    cosines = np.arange(size, dtype=float)
    cosines[: 2 * swaps] = cosines[: 2 * swaps].reshape(-1, 2)[:, ::-1].ravel()
    return {"spearman": cosines}


def rho_of_swaps(swaps, size=100):
    return 1 - 6 * 2 * swaps / (size**3 - size)


def plain(text):
    return "|".join(piece for piece in pieces(text) if piece != " ")


def tables(elements):
    found = (element for element in elements if isinstance(element, Table))
    return {table.title: [[plain(cell) for cell in row] for row in table.rows] for table in found}


def prose(elements):
    return " ".join("".join(pieces(element.text)) for element in elements if isinstance(element, Paragraph | Notice))
