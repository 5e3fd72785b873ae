"""What one setting does to a method, measured between configurations that differ in nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from hyperwords.errors import UsageError
from hyperwords.experiments.report import wording as say
from hyperwords.experiments.report.plots import Curve, line_plot
from hyperwords.experiments.report.scoreboard import Candidate, Column, Scoreboard, by_method
from hyperwords.rendering.elements import Code, Element, Figure, Paragraph, Plot
from hyperwords.settings import OPTIONS

_RANGE = (0.1, 0.9)


def elements(board: Scoreboard) -> Iterator[Element]:
    names = say.varying(each.configuration for each in board.main)
    kinds = board.by_kind(board.headline)
    plots = {name: [_plot(board.main, name, *kind) for kind in kinds.items()] for name in names}
    for kind, drawn in zip(kinds, zip(*plots.values(), strict=True), strict=False):
        caption = (
            "A point is the mean change in score when one setting moves and all others stay, "
            "from the value at which its line is 0. A bar holds the middle 80% of those changes: "
            "where it crosses 0, the effect depends on the other settings, or on chance. "
            "The plots describe these runs, and test nothing."
        )
        if any(drawn):
            yield Figure(list(filter(None, drawn)), say.KINDS[kind].capitalize(), caption)
    if tied := [OPTIONS[name].flag for name, drawn in plots.items() if drawn and not any(drawn)]:
        yield Paragraph(["No two scored configurations differ only in one of ", Code(" ".join(tied)), "."])


def changes(candidates: Sequence[Candidate], name: str, columns: Sequence[Column]) -> dict[Any, list[float]]:
    """For each value of a setting, what each of one method's candidates gains over its twin at the base value.

    The base is the setting's default, or else its lowest value. Empty where no candidate has a twin.
    """
    values = say.values_of(name, (each.configuration for each in candidates))
    if len(values) < 2:
        return {}
    base = OPTIONS[name].default if OPTIONS[name].default in values else values[0]
    scores = {each.configuration: each.score(columns) for each in candidates if each.configuration.depends_on(name)}
    gains: dict[Any, list[float]] = {value: [] for value in values}
    for configuration, score in scores.items():
        with suppress(UsageError):  # Such a twin cannot exist.
            twin = replace(configuration, settings=replace(configuration.settings, **{name: base}))
            if np.isfinite(gain := score - scores.get(twin, np.nan)):
                gains[getattr(configuration.settings, name)].append(gain)
    return {value: own for value, own in gains.items() if own} if sum(map(bool, gains.values())) > 1 else {}


def _plot(candidates: list[Candidate], name: str, kind: str, columns: list[Column]) -> Plot | None:
    values, flag = say.values_of(name, (each.configuration for each in candidates)), OPTIONS[name].flag
    curves, described = [], []
    for method, own in by_method(candidates).items():
        if gains := changes(own, name, columns):
            label, means = say.method_name(method), {value: float(np.mean(each)) for value, each in gains.items()}
            ranges = [tuple(np.quantile(each, _RANGE)) for each in gains.values()]
            curves.append(Curve(label, method, [*map(values.index, gains)], [*means.values()], ranges))
            points = (f"{say.change(mean)} at {say.value_name(name, value)}" for value, mean in means.items())
            described.append(f"{label} {', '.join(points)}")
    if not curves:
        return None
    ticks = {float(at): say.value_name(name, value) for at, value in enumerate(values)}
    svg = line_plot(curves, ticks, f"The value of {flag}", f"Change in score on {say.KINDS[kind]}")
    return Plot(f"{kind}-{name}", f"The effect of {flag} on {say.KINDS[kind]}: {'; '.join(described)}", svg)
