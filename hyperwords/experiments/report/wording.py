"""How methods, settings and figures are written."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from hyperwords.experiments.configuration import RANDOM, Configuration
from hyperwords.experiments.grid_keys import VARIABLE
from hyperwords.experiments.report.scoreboard import Column, Contender, Entry, grouped, score_of
from hyperwords.experiments.report.verdicts import Lead, clear_winner
from hyperwords.methods.records import METHODS
from hyperwords.rendering.elements import Aside, Code, Inline, Strong, Table
from hyperwords.settings import OPTIONS

NONE = "—"
KINDS = {"similarity": "word similarity", "analogy": "analogies"}
RULES = {"add": "3CosAdd", "mul": "3CosMul"}
LEADS = "A lead is bold where it is clear. Its interval allows for the items, the seeds and the number of comparisons."
WINNERS = "Bold marks a score that clearly beats its rivals, given the items, the seeds and the number of comparisons."


def table(
    title: str, caption: Inline, heading: Sequence[Inline], rows: Sequence[Sequence[Inline]], labels: int = 1
) -> Table:
    """The first `labels` columns name a row, and the others hold figures."""
    return Table(heading, rows, ("<" * labels).ljust(len(heading), ">"), title=title, caption=caption, labels=labels)


def method_name(method: str) -> str:
    return "Random vectors" if method == RANDOM else METHODS[method].label


def column_name(column: Column) -> Inline:
    return [column.task, Aside("" if column.metric == "spearman" else column.metric)]


def value_name(name: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "none", False: "off", True: "on"}[value]
    return OPTIONS[name].kind.show(value)


def varying(configurations: Iterable[Configuration]) -> list[str]:
    """The settings that tell apart some of these configurations of one method."""
    methods = grouped(configurations, lambda each: each.method).values()
    return [name for name in VARIABLE if name != "seed" and any(len(values_of(name, own)) > 1 for own in methods)]


def values_of(name: str, configurations: Iterable[Configuration]) -> list[Any]:
    """The values that a setting has where it applies, in order."""
    values = {getattr(each.settings, name) for each in configurations if each.depends_on(name)}
    return sorted(values, key=lambda value: (value is not None, value))


def flags(configuration: Configuration, names: Iterable[str]) -> Code:
    """These settings as they are typed. One that is off, or does not apply, is left out."""
    return Code(configuration.settings.flags(filter(configuration.depends_on, names)))


def label(configuration: Configuration, names: Iterable[str]) -> list[str]:
    """The method, and its flags for these settings."""
    typed = flags(configuration, names)
    return [method_name(configuration.method), " " if typed else "", typed]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def score(value: float) -> str:
    return f"{value:z.3f}" if np.isfinite(value) else NONE


def change(value: float) -> str:
    return f"{value:+z.3f}" if np.isfinite(value) else NONE


def rule_aside(entry: Entry) -> Aside:
    return Aside(RULES[entry.rule] if entry.rule else "")


def verdict(
    lead: Lead, ahead: str, behind: str, close: str = "too close to call", unsettled: str = "needs more seeds"
) -> str:
    """The words that fit this lead."""
    if lead.is_clear:
        return ahead if lead.value > 0 else behind
    return close if lead.is_close else unsettled


def interval(lead: Lead) -> str:
    if np.isinf(lead.margin):
        return "(too few items)"
    ends = f"{change(lead.value - lead.margin)} to {change(lead.value + lead.margin)}"
    return f"({ends})" if lead.seeds_known else f"({ends}, or wider: one seed)"


def lead_in_words(lead: Lead) -> str:
    return f"{change(lead.value)} {interval(lead)}"


def lead_cell(lead: Lead | None) -> list[str]:
    if lead is None:
        return [NONE]
    return [(Strong if lead.is_clear else str)(change(lead.value)), Aside(interval(lead))]


def winners_in_bold(
    rows: Sequence[Sequence[Contender | None]], error_rate: float, show: Callable[[float], str] = score
) -> list[list[str]]:
    """Each contender's score. Those of one column are rivals."""
    columns = list(zip(*rows, strict=True))
    winners = [clear_winner(column, error_rate / len(columns)) for column in columns]
    return [
        [
            (Strong if each and each is winner else str)(show(score_of(each)))
            for each, winner in zip(row, winners, strict=True)
        ]
        for row in rows
    ]
