"""Rows of a table as columns of strings, which is what every reader of tables gives."""

import datetime
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from itertools import repeat
from operator import ior
from typing import Any

import numpy as np

from hyperwords.errors import InputError

Columns = dict[str, list[str]]

BATCH_BYTES = 2**20
MAX_KEYS = 1_000  # Each is a column, with a cell in every row.
MAX_DEPTH = 100
TOO_DEEP = f"its values nest more than {MAX_DEPTH} deep, which is the limit; leave that field out"

_ROWS = "the rows"


def column_named(typed: str, names: Collection[str], taken: Collection[str] = ()) -> str | None:
    """The name that is spelt so, or else the first that differs only in case and is not `taken`."""
    if typed in names:
        return typed
    wanted = typed.strip().casefold()
    return next((name for name in names if name.strip().casefold() == wanted and name not in taken), None)


def listed(names: Iterable[str], most: int = 25) -> str:
    """Names or values for a message of one line."""
    shown = [repr(name if len(name) <= 40 else name[:40] + "...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def as_columns(values: Mapping[Any, Sequence[Any]], depth: int = 0) -> Columns:
    """Columns of any values as strings. One that holds objects gives a column for each key, as in `meta.year`."""
    if depth > MAX_DEPTH:
        raise InputError(_ROWS, TOO_DEEP)
    columns: Columns = {}
    for name, cells in values.items():
        kinds = set(map(type, cells))
        if dict in kinds and kinds <= {dict, type(None)}:
            inner = transposed([cell or {} for cell in cells], f"{name}.")
            columns |= as_columns(inner, depth + 1)
            require_few_keys(columns)
        elif kinds <= {str, int}:
            columns[str(name)] = list(map(str, cells) if int in kinds else cells)
        else:
            columns[str(name)] = list(map(_cell, cells))
    return columns


def transposed(records: Sequence[dict[str, Any]], prefix: str = "") -> dict[str, list[Any]]:
    names = {f"{prefix}{key}": key for key in reduce(ior, records, dict[str, Any]())}
    require_few_keys(names)
    return {name: list(map(dict.get, records, repeat(key))) for name, key in names.items()}


def require_few_keys(names: Collection[str]) -> None:
    if len(names) > MAX_KEYS:
        problem = f"there are over {MAX_KEYS:,} different keys, which is the limit, such as {listed([*names][-2:])}"
        raise InputError(_ROWS, f"{problem}; leave out the field whose keys differ from row to row")


def values_of(column: Any) -> list[Any]:
    """Those of a column of pandas, polars or pyarrow. As a Python float, the float32 0.1 would be 0.10000000149."""
    is_arrow = hasattr(column, "to_pylist")
    values = column.to_pylist() if is_arrow else column.to_list()
    if str(column.type if is_arrow else column.dtype).lower() in ("float", "float32", "float[pyarrow]"):
        return [np.float32(value) if isinstance(value, float) else value for value in values]
    return values


def _cell(value: Any) -> str:
    """What a spreadsheet would show. A list of tokens is a line, and a list of such lists is several."""
    if isinstance(value, np.floating):
        value = float(str(value))  # The shortest decimal that gives it back
    elif isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").tolist()  # In nanoseconds it would become a number.
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return ("\n" if value and not isinstance(value[0], str) else " ").join(map(_cell, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, bool | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).removesuffix(".0")  # pandas turns a column of years into floats if one is missing.
