"""What all figures share: their look, and the bytes of their files."""

import io
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from hyperwords.errors import HyperwordsError
from hyperwords.formats.cells import printable
from hyperwords.progress import log

# Each has a contrast of 4.5 to 1 or more with white. The first six have Okabe and Ito's hues, for colour-blind readers.
COLOURS = ("#0072b2", "#bd4f00", "#007c5a", "#ab478c", "#8a6a00", "#222222", "#5e3cb0", "#882233", "#5f7210", "#14788c")
GREY = "#777777"
WIDTH = 6.4  # Inches: a page's width of text

FIGURE_FORMS = ("png", "svg", "pdf")

_NO_DATES: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
}
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "hyperwords",  # The same results give the same bytes.
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def require_extra(module: str, purpose: str) -> None:
    if not find_spec(module):
        raise HyperwordsError(f'{purpose} needs {module}; run `pip install ".[figures]"` in a checkout')


def drawn(draw: Callable[[Any], None], form: str, title: str = "") -> bytes:
    """The file of a matplotlib figure, once `draw` has drawn on it."""
    import matplotlib.style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = Figure(figsize=(WIDTH, 4.2), dpi=200, layout="constrained")
        FigureCanvasAgg(figure)  # One renderer then measures all the labels.
        if title:
            figure.suptitle(plain(title, 72), x=0.01, ha="left", size=10.5, weight="bold")
        draw(figure)
        figure.savefig(file := io.BytesIO(), format=form, metadata=_NO_DATES[form])
    if form != "svg" and any("missing from" in str(each.message) for each in caught):
        log.warning("the figure's font lacks some of these letters; a browser will draw them from a .svg plot")
    return file.getvalue()


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def plain(text: str, longest: int = 40) -> str:
    """Control characters would break an SVG file, and one long label would squeeze out the figure."""
    text = "".join(each if printable(each) == each else "\ufffd" for each in text)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def few(words: list[str], room: int = 40) -> str:
    """The first words of a list, up to three and about so many letters."""
    shown = words[: max([1, *(count for count in (2, 3) if len(", ".join(words[:count])) <= room)])]
    return plain(", ".join(shown), room) + (", …" if len(words) > len(shown) else "")
