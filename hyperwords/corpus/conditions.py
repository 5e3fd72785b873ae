"""The conditions of --where, such as `year>=1945`. They are parsed, and never evaluated as code."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.metadata import Metadata, no_columns, tidy
from hyperwords.corpus.values import MISSING, compare, is_ordered, loosely, number_in, unordered
from hyperwords.errors import HyperwordsError, UsageError, unknown_name
from hyperwords.formats.columns import column_named, listed
from hyperwords.progress import log

_CONDITION = re.compile(r"(?P<column>[^=<>!]+?)\s*(?P<sign>[=!<>]=|[=<>])\s*(?P<value>(?![=<>]).*)", re.DOTALL)
_ORDERS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_EXAMPLES = 8


class _Condition(NamedTuple):
    column: str
    sign: str
    value: str

    def holds(self, cell: str) -> bool:
        if self.sign not in _ORDERS:
            return any(_equals(cell, each) for each in [self.value, *self.value.split("|")]) != (self.sign == "!=")
        if cell in MISSING:
            return False
        if (order := compare(cell, self.value)) is None:
            raise HyperwordsError(unordered(self.column, cell, self.value))
        return order in _ORDERS[self.sign]


class Selection:
    """Chooses among documents as they go by, and can say afterwards why it chose none."""

    def __init__(self, where: str | None) -> None:
        self._where = where
        self._conditions = [_parse(each.strip()) for each in where.split("&&")] if where else []
        self._names: dict[str, None] = {}
        self._examples: dict[str, dict[str, None]] = {each.column: {} for each in self._conditions}
        self._look_alikes: dict[str, str] = {}
        self._seen = self._chosen = self._missing = 0

    def choose(self, length: int, columns: Mapping[str, Sequence[str]]) -> np.ndarray:
        """Whether each of these rows meets every condition."""
        chosen, missing = np.ones(length, bool), np.zeros(length, bool)
        self._names |= dict.fromkeys(columns)
        for condition in self._conditions:
            name = column_named(condition.column, columns)
            cells = [""] * length if name is None else columns[name]
            # Only rows that are still in question are looked at, so one condition can keep bad values from the next.
            values = {cell: tidy(cell) for cell in dict.fromkeys(compress(cells, chosen.tolist()))}
            passing = {cell for cell, value in values.items() if condition.holds(value)}
            if condition.sign not in _ORDERS:
                wanted = loosely(condition.value)
                alike = (value for value in values.values() if value != condition.value and loosely(value) == wanted)
                self._look_alikes |= dict.fromkeys(alike, condition.value)
            elif not MISSING.isdisjoint(values.values()):
                missing |= chosen & np.array([values.get(cell) in MISSING for cell in cells], bool)
            chosen &= np.array([cell in passing for cell in cells], bool)
            if len(self._examples[condition.column]) < _EXAMPLES:
                self._examples[condition.column] |= dict.fromkeys(list(values.values())[:_EXAMPLES])
        self._seen += length
        self._chosen += int(chosen.sum())
        self._missing += int(missing.sum())
        return chosen

    def require_columns(self) -> None:
        for condition in self._conditions:
            if not self._names:
                raise no_columns(condition.column)
            if column_named(condition.column, self._names) is None:
                raise unknown_name("column", condition.column, self._names)

    def report(self) -> None:
        """Say how many documents were chosen. It is an error if none was."""
        if not self._conditions:
            return
        self.require_columns()
        if not self._seen:
            return  # The reader goes on to say that there is no text.
        if not self._chosen:
            column, examples = [each for each in self._examples.items() if each[1]][-1]
            raise HyperwordsError(f"no document has {self._where}; {column} has values such as {listed(examples)}")
        for cell, value in self._look_alikes.items():
            log.warning("some documents have %r, which --where does not take for %r", cell, value)
        missing = f"; {self._missing:,} with no value to compare are left out" if self._missing else ""
        log.info("%s of %s documents have %s%s", f"{self._chosen:,}", f"{self._seen:,}", self._where, missing)


def rows_where(metadata: Metadata, where: str) -> np.ndarray:
    """The documents that meet the conditions, of a corpus that has been read already."""
    selection = Selection(where)
    chosen = [selection.choose(*batch) for batch in metadata.batches()]
    selection.report()
    return np.flatnonzero(np.concatenate(chosen))


def _parse(text: str) -> _Condition:
    found = _CONDITION.fullmatch(text)
    if not found:
        remedy = "in a shell, put quotes round one that has < or >"
        raise UsageError(f"--where takes a condition such as party=Whig or 'year>=1945', not {text!r}; {remedy}")
    value = tidy(found["value"])
    if quoted := re.fullmatch(r"""(["'])([^"']*)\1""", value):
        value = quoted[2]
    if found["sign"] in _ORDERS and not is_ordered(value):
        raise UsageError(f"in --where, {found['sign']} needs a number, or a date such as 1945-05-08, not {value!r}")
    return _Condition(found["column"], found["sign"], value)


def _equals(cell: str, given: str) -> bool:
    """1945.0 is 1945, and so is a day in that year."""
    given = given.strip()
    is_coarser = number_in(given) is None and len(cell) < len(given)
    return cell == given or (not is_coarser and compare(cell, given) == 0)
