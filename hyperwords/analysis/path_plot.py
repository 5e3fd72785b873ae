"""A map of one word's path through the periods, among the neighbours that it had on the way."""

import warnings
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import vstack

from hyperwords.analysis.alignment import align, unit_rows
from hyperwords.analysis.drift import Drift, WordDrift
from hyperwords.errors import HyperwordsError, UsageError
from hyperwords.formats.artefact import Origin, PathLike, writing_stream
from hyperwords.progress import log

_NO_DATES: dict[str, dict[str, None]] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "hyperwords", "font.size": 9}
_NEIGHBOURS_DRAWN = 30  # Over all periods


class Point(NamedTuple):
    word: str
    period: int
    x: float
    y: float


def word_path(drift: Drift, word: WordDrift) -> list[Point]:
    """The word in each period, then each neighbour in the first period that lists it, on their two principal axes."""
    spaces, measure = drift.spaces, drift.measure
    firsts: dict[str, int] = {}
    for period, use in enumerate(word.periods):
        for neighbour in use.neighbours[: max(1, _NEIGHBOURS_DRAWN // len(spaces))]:
            firsts.setdefault(neighbour, period)
    marks = [*((word.word, period) for period in range(len(spaces))), *firsts.items()]
    fits = [align(space, spaces[-1], min_count=measure.min_count, restrict=measure.restrict) for space in spaces]
    rows = [spaces[period].m[[spaces[period].wi[name]]] @ fits[period].transform for name, period in marks]
    vectors = unit_rows(np.vstack(rows) if spaces[0].is_dense else vstack(rows).toarray())
    axes, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    xy = np.pad(axes * lengths, ((0, 0), (0, 1)))[:, :2]
    xy *= np.where(xy[0] > 0, -1, 1)  # An axis has no sign of its own, and time should start on the left.
    return [Point(*mark, *place) for mark, place in zip(marks, xy.tolist(), strict=True)]


def check_plot(path: PathLike) -> None:
    """Refuse now what `plot_path` would refuse after the work."""
    if Path(path).suffix.lower() not in _NO_DATES:
        raise UsageError(f"--plot takes its format from the name, which must end in {', '.join(_NO_DATES)}")
    if not find_spec("matplotlib"):
        raise HyperwordsError('--plot needs matplotlib; run `pip install ".[report]"` in a checkout')


def plot_path(drift: Drift, word: WordDrift, path: PathLike) -> None:
    """Draw one of `drift.words` in a .png, .svg or .pdf file."""
    check_plot(path)
    import matplotlib.style

    suffix = Path(path).suffix.lower()
    with (
        writing_stream(path, Origin("drift", "plot", {"word": word.word})) as (stream, _),
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        _figure(word, word_path(drift, word)).savefig(stream, format=suffix[1:], metadata=_NO_DATES[suffix])
    if suffix != ".svg" and any("missing from" in str(each.message) for each in caught):
        log.warning("%s: the font lacks some of these letters; a browser will draw them from a .svg plot", path)


def _figure(word: WordDrift, points: list[Point]) -> Any:
    from matplotlib import colormaps
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

    figure = Figure(figsize=(6.4, 4.2), dpi=110, layout="constrained")
    axes, periods = figure.subplots(), len(word.periods)
    colours = colormaps["plasma"](np.linspace(0, 0.7, periods))
    axes.set(xticks=[], yticks=[], title=_text(f"{word.word}, among its neighbours in each period"))
    axes.margins(0.22, 0.14)
    for before, after in pairwise(points[:periods]):
        arrow = {"arrowstyle": "-|>", "color": "#bbbbbb", "shrinkA": 6, "shrinkB": 6}
        axes.annotate("", (after.x, after.y), (before.x, before.y), arrowprops=arrow, zorder=1)
    labels = []
    for at, point in enumerate(points):
        name, size, weight = (word.periods[at].period, 60, "bold") if at < periods else (point.word, 8, "normal")
        axes.scatter(point.x, point.y, size, color=colours[point.period])
        style = {"color": colours[point.period], "weight": weight, "va": "center", "textcoords": "offset points"}
        labels.append(axes.annotate(_text(name), (point.x, point.y), (6, 0), in_layout=False, **style))
    figure.draw_without_rendering()
    centres = axes.transData.transform([(point.x, point.y) for point in points])
    _set_apart(labels, [Bbox([centre - 3, centre + 3]) for centre in centres])
    return figure


def _set_apart(labels: list[Any], boxes: list[Any]) -> None:
    """Move each label to the nearest place beside its point where it covers none of the boxes, nor an earlier label."""
    for label in labels:
        for height, side in ((height, side) for height in sorted(range(-60, 61, 5), key=abs) for side in (1, -1)):
            label.set(position=(6 * side, height), ha="left" if side > 0 else "right")
            if not label.get_window_extent().count_overlaps(boxes):
                break
        boxes.append(label.get_window_extent())


def _text(text: str) -> str:
    """Control characters would break an SVG file, and a path may be any bytes."""
    return "".join(each if each.isprintable() else "\ufffd" for each in text)
