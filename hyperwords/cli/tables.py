"""Results as tables for people, or as JSON for programs."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np

from hyperwords.cli.console import printable


def table(rows: Iterable[Sequence[str]], align: str = "") -> Iterator[str]:
    """The lines of a table whose first row is its heading, if it has one. `align` has < or > for each column."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "   ".join(map(_padded, row, widths, align.ljust(len(row), "<"))).rstrip()


def json_line(result: Any) -> str:
    """A result on one line. Dataclasses and named tuples become objects, and NaN becomes null."""
    return json.dumps(_plain(result))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return _plain(vars(value))
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return fspath(value) if isinstance(value, PathLike) else value


def _padded(cell: str, width: int, align: str) -> str:
    padding = " " * (width - _width(cell))
    return padding + cell if align == ">" else cell + padding


def _width(cell: str) -> int:
    """Columns on a terminal: two for a Chinese character, and none for a mark that sits on another."""
    spacing = (each for each in cell if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(each) in ("W", "F") else 1 for each in spacing)
