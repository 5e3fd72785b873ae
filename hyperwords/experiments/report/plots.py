"""Line plots as SVG."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hyperwords.analysis.figures.canvas import drawn, plain
from hyperwords.methods.records import METHODS

# Okabe and Ito's colours, which colour-blind readers can tell apart, and a shape for each in case of grey print.
_COLOURS = ("#e69f00", "#0072b2", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#000000", "#882255", "#777777")
_MARKERS = "osD^v<>PhX"  # One more than the colours, so that a colour comes round again with another shape.


class Curve(NamedTuple):
    label: str
    method: str
    x: Sequence[float]
    y: Sequence[float]
    ranges: Sequence[tuple[float, float]] = ()


def line_plot(curves: Sequence[Curve], ticks: dict[float, str], x_label: str, y_label: str) -> str:
    """Curves with ranges are set a little apart, so that the ranges do not hide one another."""

    def draw(figure: Any) -> None:
        figure.set_size_inches(4, 3)
        axes = figure.subplots()
        axes.axhline(0, color="#888888", linewidth=0.8)
        for at, curve in enumerate(curves):
            place = list(METHODS).index(curve.method)
            colour, marker = _COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)]
            dashes = ("-", "--", ":", "-.")[sum(each.method == curve.method for each in curves[:at]) % 4]
            x = [each + bool(curve.ranges) * 0.04 * (at - (len(curves) - 1) / 2) for each in curve.x]
            axes.plot(x, curve.y, label=plain(curve.label), color=colour, marker=marker, markersize=4, linestyle=dashes)
            if curve.ranges:
                axes.vlines(x, *zip(*curve.ranges, strict=True), color=colour, linewidth=3, alpha=0.3)
        axes.set_xticks(list(ticks), [plain(Path(text).name, 20) for text in ticks.values()])
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.grid(axis="y", color="#e6e6e6")
        columns = 4 if max(len(curve.label) for curve in curves) < 8 else 2
        figure.legend(loc="outside lower center", ncols=columns, frameon=False, columnspacing=1)

    return drawn(draw, "svg").decode()
