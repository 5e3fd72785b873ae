"""Results for programs: flat rows for a data frame or a spreadsheet, and JSON."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from os import PathLike, fspath
from types import SimpleNamespace
from typing import Any

import numpy as np

from hyperwords.formats.cells import cell


def flat(row: Any) -> dict[str, Any]:
    """A dict, dataclass or named tuple as columns that each hold a number or a text.

    An `interval` becomes `low` and `high`, an array `d1`, `d2`, ..., and a list one text. A dict, such as a document's
    columns, is spread out; where one of its names is taken, the dict's own name goes before it.
    """
    own = _members(row)
    columns: dict[str, Any] = {}
    for name, value in own.items():
        if name == "interval" or name.endswith("_interval"):
            before = name.removesuffix("interval")
            columns[before + "low"], columns[before + "high"] = map(float, value) if value else (math.nan, math.nan)
        elif isinstance(value, np.ndarray):
            columns |= {f"d{at}": each for at, each in enumerate(value.tolist(), 1)}
        elif isinstance(value, Mapping):
            columns |= {f"{name}_{key}" if key in own else key: each for key, each in value.items()}
        elif isinstance(value, list | tuple):
            columns[name] = " | ".join(map(str, value))
        else:
            columns[name] = value.item() if isinstance(value, np.generic) else value
    return columns


def delimited_lines(rows: Iterable[dict[str, Any]], delimiter: str) -> Iterator[str]:
    """A heading, and a line for each flat row."""

    writer = csv.writer(SimpleNamespace(write=str), delimiter=delimiter, lineterminator="")  # It returns each line.

    def line(values: Iterable[Any]) -> str:
        return writer.writerow(map(_cell, values))

    names: list[str] = []
    for row in rows:
        if not names:
            yield line(names := list(row))
        yield line(map(row.get, names))


def json_line(value: Any) -> str:
    return json.dumps(plain(value))


def plain(value: Any) -> Any:
    """What JSON can hold. A dataclass or a named tuple becomes an object, an interval a pair, and NaN null."""
    if is_object(value):
        return {name: plain(each) for name, each in _members(value).items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return fspath(value) if isinstance(value, PathLike) else value


def is_object(value: Any) -> bool:
    named = getattr(value, "_fields", None) not in (None, ("low", "high"))
    return named or is_dataclass(value) or isinstance(value, Mapping)


def _members(value: Any) -> Mapping[str, Any]:
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value) if not each.name.startswith("_")}
    return value if isinstance(value, Mapping) else value._asdict()


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:z.8g}"
    return "" if value is None else cell(value, is_quoted=True) if isinstance(value, str) else str(value)
