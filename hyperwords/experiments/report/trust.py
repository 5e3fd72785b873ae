"""Reasons not to read noise as a win: few items, the choice of items and of seeds, and many comparisons."""

from collections.abc import Iterator
from math import comb

import numpy as np

from hyperwords.evaluation.significance import ERROR_RATE
from hyperwords.experiments.report import wording as say
from hyperwords.experiments.report.scoreboard import Scoreboard, by_method, cross_validate, score_of
from hyperwords.experiments.report.verdicts import SECTION_RATE, compare
from hyperwords.rendering.elements import Element, Inline, Paragraph, Table


def elements(board: Scoreboard) -> Iterator[Element]:
    if board.columns:
        yield Paragraph(
            "Compare enough configurations, and some will be ahead by luck. So every interval is widened for the "
            "number of comparisons, and for the number of configurations that each side was chosen from. "
            f"At most 1 report in {1 / ERROR_RATE:.0f} should call any lead clear that is not real. A lead that is too "
            "close to call may still be real. A verdict holds for this corpus, and for test items like these."
        )
        yield _coverage(board)
        yield from _leads(board)
        yield from _seeds(board)


def _coverage(board: Scoreboard) -> Table:
    rows = []
    for name, task in board.results.tasks.items():
        outcomes = [run.outcomes[name] for run in board.results.runs if name in run.outcomes]
        fewest = min((int((outcome.covered & task.items).sum()) for outcome in outcomes), default=None)
        counts = f"{len(task.items):,}", f"{task.items.sum():,}", f"{task.items.mean():.1%}"
        rows.append([name, *counts, say.NONE if fewest is None else f"{fewest:,}"])
    caption = (
        "Every configuration is scored on the items whose words are in every vocabulary of the sweep. One may still "
        "lack a vector for some of them, which count against it: the last column is for the run that knows fewest."
    )
    return say.table("Coverage", caption, ["Task", "Items", "Scored", "Share", "Known"], rows)


def _leads(board: Scoreboard) -> Iterator[Element]:
    rows: list[list[Inline]] = []
    for column in board.deciding:
        contenders = filter(None, (cross_validate(own, [column]) for own in by_method(board.main).values()))
        order = sorted(contenders, key=score_of, reverse=True)
        if len(order) > 1:
            lead = compare(order[0], order[1], SECTION_RATE / len(board.deciding) / comb(len(order), 2))
            names = [f"{say.method_name(each.best.candidate.method)} {say.score(score_of(each))}" for each in order[:2]]
            rows.append([say.column_name(column), *names, say.lead_cell(lead), say.verdict(lead, "a clear lead", "")])
    caption = f"The two best methods on each task, each tuned by cross-validation. {say.LEADS}"
    if rows:
        yield say.table("Is the lead real?", caption, ["Task", "First", "Second", "Lead", "Verdict"], rows)


def _seeds(board: Scoreboard) -> Iterator[Element]:
    rows = []
    for tokens, candidates in board.by_size.items():
        for method, own in by_method(each for each in candidates if len(each.runs) > 1).items():
            spreads = (_pooled_spread([each.seed_scores(column) for each in own]) for column in board.columns)
            seeds = str(max(len(each.runs) for each in own))
            rows.append([say.method_name(method), f"{tokens:,}", seeds, *map(say.score, spreads)])
    caption = "The standard deviation of a score when only the seed changes, pooled over a method's configurations."
    header = ["Method", "Tokens", "Seeds", *map(say.column_name, board.columns)]
    if rows:
        yield say.table("Spread over seeds", caption, header, rows)


def _pooled_spread(scores: list[list[float]]) -> float:
    variances = [np.var(seeds, ddof=1) for seeds in scores if len(seeds) > 1]
    return float(np.sqrt(np.mean(variances))) if variances else np.nan
