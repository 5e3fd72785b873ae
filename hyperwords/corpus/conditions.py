"""The conditions of --where, such as `year>=1945`. They are parsed, and never evaluated as code."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import compress

import numpy as np

from hyperwords.corpus.metadata import Metadata, no_columns
from hyperwords.corpus.values import (
    MISSING,
    compare,
    is_ordered,
    is_year,
    loosely,
    may_be_a_date,
    not_years,
    number_in,
    require_year,
    unordered,
    value_of,
)
from hyperwords.errors import HyperwordsError, UsageError, unknown_name
from hyperwords.formats.columns import column_named, listed
from hyperwords.progress import log

_CONDITION = re.compile(r"(?P<column>[^=<>!]+?)\s*(?P<sign>[=!<>]=|[=<>])\s*(?P<value>(?![=<>]).*)", re.DOTALL)
_ORDERS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_EXAMPLES = 8
_MOST_SEEN = 10_000
_WHOLE = re.compile(r"\.0+$")


class _Condition:
    """One comparison, and what it has met so far."""

    def __init__(self, text: str) -> None:
        self.column, self.sign, self.value = _parse(text)
        self.is_order = self.sign in _ORDERS
        self.seen: dict[str, None] = {}  # Some of the column's values
        self._choices = [value_of(self.column, each) for each in self.value.split("|")]
        self._matched: set[str] = set()

    def holds(self, value: str) -> bool:
        if len(self.seen) < _MOST_SEEN:
            self.seen[value] = None
        if not self.is_order:
            matches = self._choices if value == self.value else [each for each in self._choices if _equals(value, each)]
            self._matched.update(matches)
            return bool(matches) != (self.sign == "!=")
        if value in MISSING:
            return False
        if is_year(self.value):
            require_year(self.column, value)
        if (order := compare(value, self.value)) is None:
            raise HyperwordsError(unordered(self.column, value, self.value))
        return order in _ORDERS[self.sign]

    def check(self) -> None:
        """Once all documents have gone by, refuse what cannot have been meant."""
        present = [value for value in self.seen if value not in MISSING]
        if self.is_order:
            if is_year(self.value) and present and all(map(may_be_a_date, present)):
                raise HyperwordsError(not_years(self.column, present[0]))
            return
        for choice in self._choices:
            alike = [value for value in present if _are_alike(value, choice) and not _equals(value, choice)]
            if choice not in self._matched:
                self._refuse(choice, alike or _near(choice, present), present)
            elif unasked := [value for value in alike if value not in self._choices]:
                log.warning("some documents have %r, which --where does not take for %r", unasked[0], choice)

    def _refuse(self, choice: str, near: list[str], present: list[str]) -> None:
        problem = f"no document has {self.column}={choice}"
        if near:
            raise HyperwordsError(f"{problem}; did you mean {' or '.join(map(repr, near))}?")
        if self.sign != "!=":
            raise HyperwordsError(f"{problem}; {self.column} has values such as {listed(present[:_EXAMPLES])}")
        log.info("%s, so none is left out for that", problem)


class Selection:
    """Chooses among documents as they go by, and can say afterwards why it chose none."""

    def __init__(self, where: str | None) -> None:
        self._where = where
        self._conditions = [_Condition(each.strip()) for each in where.split("&&")] if where else []
        self._names: dict[str, None] = {}
        self._seen = self._chosen = self._missing = 0

    def choose(self, length: int, columns: Mapping[str, Sequence[str]]) -> np.ndarray:
        """Whether each of these rows meets every condition."""
        chosen, missing = np.ones(length, bool), np.zeros(length, bool)
        self._names |= dict.fromkeys(columns)
        for condition in self._conditions:
            name = column_named(condition.column, columns)
            cells = [""] * length if name is None else columns[name]
            # Only rows that are still in question are put in order, so one condition can keep bad values from the next.
            asked = compress(cells, chosen.tolist()) if condition.is_order else cells
            values = {cell: value_of(condition.column, cell) for cell in dict.fromkeys(asked)}
            passing = {cell for cell, value in values.items() if condition.holds(value)}
            if condition.is_order and not MISSING.isdisjoint(values.values()):
                missing |= chosen & np.array([values.get(cell) in MISSING for cell in cells], bool)
            chosen &= np.array([cell in passing for cell in cells], bool)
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
        for condition in self._conditions:
            condition.check()
        if not self._chosen:
            last = [condition for condition in self._conditions if condition.seen][-1]
            examples = listed(list(last.seen)[:_EXAMPLES])
            raise HyperwordsError(f"no document has {self._where}; {last.column} has values such as {examples}")
        missing = f"; {self._missing:,} with no value to compare are left out" if self._missing else ""
        log.info("%s of %s documents have %s%s", f"{self._chosen:,}", f"{self._seen:,}", self._where, missing)


def rows_where(metadata: Metadata, where: str) -> np.ndarray:
    """The documents that meet the conditions, of a corpus that has been read already."""
    selection = Selection(where)
    chosen = [selection.choose(*batch) for batch in metadata.batches()]
    selection.report()
    return np.flatnonzero(np.concatenate(chosen))


def _parse(text: str) -> tuple[str, str, str]:
    found = _CONDITION.fullmatch(text)
    if not found:
        remedy = "in a shell, put quotes round one that has < or >"
        raise UsageError(f"--where takes a condition such as party=Whig or 'year>=1945', not {text!r}; {remedy}")
    value = found["value"].strip()
    if quoted := re.fullmatch(r"""(["'])([^"']*)\1""", value):
        value = quoted[2]
    value = value_of(found["column"], value)
    if found["sign"] in _ORDERS and not is_ordered(value):
        raise UsageError(f"in --where, {found['sign']} needs a number, or a date such as 1945-05-08, not {value!r}")
    return found["column"], found["sign"], value


def _equals(value: str, given: str) -> bool:
    """1945.0 is 1945, and so is a day in that year. But 01 is not 1, nor is 1.10 1.1, since such are often codes."""
    if number_in(value) is not None and number_in(given) is not None:
        return _WHOLE.sub("", value) == _WHOLE.sub("", given)
    return value == given or (len(value) >= len(given) and compare(value, given) == 0)


def _are_alike(value: str, given: str) -> bool:
    return loosely(value) == loosely(given) or (number_in(given) is not None and number_in(value) == number_in(given))


def _near(given: str, values: list[str]) -> list[str]:
    """Those that `given` may be a slip for. One number is no slip for another."""
    return [] if is_ordered(given) else get_close_matches(given, values, cutoff=0.7)
