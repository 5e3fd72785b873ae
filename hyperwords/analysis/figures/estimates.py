"""Charts of named values with their intervals: in rows, or as curves where the names have an order."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hyperwords.analysis.figures.canvas import COLOURS, GREY, WIDTH, colour, plain

MOST_ROWS = 60
TOO_FEW = "too few units"

_MARKERS = "osD^v<>PhX"  # So that the series can be told apart in grey print
_MOST_BARS = 40  # More intervals than these, side by side, are drawn as a band.
_MOST_TICKS = 24


class Estimate(NamedTuple):
    name: str
    value: float
    interval: tuple[float, float] | None = None
    colour: str = COLOURS[0]
    note: str = ""  # A second line under its name


def fit_rows(figure: Any, rows: int, margins: float = 1.1) -> None:
    """Make the figure as high as its rows need. The `margins` are in inches, beside those of the title and the key."""
    figure.set_size_inches(WIDTH, 0.5 + margins + 0.2 * max(min(rows, MOST_ROWS + 1), 4))


def draw_rows(axes: Any, estimates: Sequence[Estimate], lacking: str | None = TOO_FEW) -> None:
    """A row for each, from the top down. Of too many, the first and the last are drawn, and a row says so.

    A point with no interval is hollow, and the key gives `lacking` as the reason. None: these never have one.
    """
    if (left_out := len(estimates) - MOST_ROWS) > 1:
        half = MOST_ROWS // 2
        estimates = [*estimates[:half], Estimate(f"({left_out:,} more)", np.nan), *estimates[-half:]]
    for row, each in enumerate(estimates):
        _draw_point(axes, each.value, row, each.colour, is_hollow=bool(lacking) and not each.interval)
        if each.interval:
            axes.plot(each.interval, (row, row), color=each.colour, linewidth=1.2)
    _name_rows(axes, [plain(each.name) + (each.note and f"\n{each.note}") for each in estimates])
    _draw_key(axes, estimates, lacking)


def draw_groups(
    axes: Any, estimates: Sequence[Estimate], scale: str, ordered: bool | None = None, **options: Any
) -> None:
    """One value for each group. It takes the options of `draw_series`."""
    draw_series(axes, {"": estimates}, scale, ordered, **options)


def draw_series(
    axes: Any,
    series: Mapping[str, Sequence[Estimate]],
    scale: str,
    ordered: bool | None = None,
    *,
    across: str = "",
    percent: bool = False,
    from_zero: bool = False,
    lacking: str | None = TOO_FEW,
) -> None:
    """Some series, such as senses, that each have an estimate for the same groups. NaN is a value that is missing.

    Groups that are `ordered`, as periods are, make curves. Others get rows, since no line may join them. `scale` says
    what the values are, and `across` what the groups are. With `percent`, the values are shares from 0 to 1.
    """
    column, names = _without_column([each.name for each in next(iter(series.values()))])
    if ordered is None:
        ordered = all(name.lstrip("-")[:1].isdigit() and ", " not in name for name in names)
    as_curves = ordered and len(names) > 2
    if as_curves:
        places = _name_columns(axes, names)
        axes.set(xlabel=plain(across or column), ylabel=wrapped(scale, 48))
    else:
        fit_rows(axes.figure, round(len(names) * (1 + len(series)) / 2), 0.7 + 0.2 * len(series))
        places = np.arange(len(names), dtype=float)
        _name_rows(axes, [plain(name) for name in names])
        axes.set(xlabel=wrapped(scale, 72), ylabel=plain(across or column))

    apart = min(0.6 / len(series), 0.1 if as_curves else 1) * (np.diff(places).min() if len(places) > 1 else 1)
    keys = []
    for at, own in enumerate(series.values()):
        shifted = places + apart * (at - (len(series) - 1) / 2)
        keys.append(_draw_one(axes, own, shifted, at, as_curves, bool(lacking)))
    if len(series) > 1:
        axes.figure.legend(keys, [plain(name, 80) for name in series], loc="outside lower center", fontsize=8)
    _draw_key(axes, [each for own in series.values() for each in own], lacking)

    low, high = axes.get_ylim()
    if as_curves and low < 0 < high:
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
    if percent or from_zero:
        highest = (axes.get_ylim() if as_curves else axes.get_xlim())[1]
        highest = min(highest, 1.03) if percent else highest
        (axes.set_ylim if as_curves else axes.set_xlim)(-0.03 * highest, highest)
    if percent:
        (axes.yaxis if as_curves else axes.xaxis).set_major_formatter(lambda share, _: f"{100 * share:g}%")


def wrapped(label: str, width: int) -> str:
    """An axis's label, in lines that fit the figure."""
    return "\n".join(textwrap.fill(plain(line, 4 * width), width) for line in label.splitlines())


def _draw_one(
    axes: Any, estimates: Sequence[Estimate], places: np.ndarray, number: int, as_curve: bool, marks_lack: bool
) -> Any:
    """Returns what stands for the series in the key."""
    ink, marker = colour(number), _MARKERS[number % len(_MARKERS)]
    values = [each.value for each in estimates]
    lows, highs = np.array([each.interval or (np.nan, np.nan) for each in estimates], float).T
    is_crowded = as_curve and len(estimates) > _MOST_BARS
    if is_crowded:
        axes.fill_between(places, lows, highs, color=ink, alpha=0.2, linewidth=0)
    else:
        (axes.vlines if as_curve else axes.hlines)(places, lows, highs, color=ink, linewidth=1.2, alpha=0.6)
    if as_curve:
        axes.plot(places, values, color=ink, linewidth=1.2)
    for place, each in zip(places, estimates, strict=True):
        x, y = (place, each.value) if as_curve else (each.value, place)
        _draw_point(axes, x, y, ink, marks_lack and not each.interval, marker, 2.5 if is_crowded else 4.5)
    return axes.plot([], [], "-" * as_curve + marker, color=ink, markersize=4.5)[0]


def _draw_point(axes: Any, x: float, y: float, ink: str, is_hollow: bool, marker: str = "o", size: float = 4.5) -> None:
    axes.plot(x, y, marker, color=ink, markerfacecolor="white" if is_hollow else ink, markersize=size, zorder=3)


def _draw_key(axes: Any, estimates: Sequence[Estimate], lacking: str | None) -> None:
    """What the bars and the hollow points mean, above the chart."""
    known, keys = [each for each in estimates if not np.isnan(each.value)], {}
    if any(each.interval for each in known):
        keys["With its 95% interval"] = axes.plot([], [], "o-", color=GREY, markersize=4.5, linewidth=1.2)[0]
    if lacking and not all(each.interval for each in known):
        keys[f"No interval: {lacking}"] = axes.plot([], [], "o", color=GREY, markerfacecolor="white", markersize=4.5)[0]
    if keys:
        axes.legend(keys.values(), keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, fontsize=8, borderaxespad=0)
        axes.set_title(axes.get_title(), pad=18)


def _name_rows(axes: Any, names: Sequence[str]) -> None:
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y", color="#eeeeee")


def _name_columns(axes: Any, names: Sequence[str]) -> np.ndarray:
    """Returns their places. Years and decades stand at their own values, so that one that is missing leaves a gap."""
    places = np.arange(len(names), dtype=float)
    if all(re.fullmatch(r"-?\d+(\.\d+)?s?", name) for name in names):
        values = np.array([float(name.removesuffix("s")) for name in names])
        places = values if (np.diff(values) > 0).all() else places
    if len(names) <= _MOST_TICKS or places[-1] == len(names) - 1:
        step = -(-len(names) // _MOST_TICKS)
        shown = [plain(name) for name in names[::step]]
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if len("  ".join(shown)) > 72 else {}
        axes.set_xticks(places[::step], shown, **slant)
    axes.grid(axis="y", color="#eeeeee")
    return places


def _without_column(names: Sequence[str]) -> tuple[str, list[str]]:
    """`year = 1880s` and `year = 1890s` are the column `year`, and its values."""
    column, found, _ = names[0].partition(" = ")
    if found and all(name.startswith(column + found) and name.count(found) == 1 for name in names):
        return column, [name.removeprefix(column + found) for name in names]
    return "", list(names)
