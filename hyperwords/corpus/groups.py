"""Documents put together by their metadata: the groups of --by, which are compared, and the units of --unit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hyperwords.corpus.values import MISSING, compare, is_ordered, is_year, loosely, number_in, require_year, unordered
from hyperwords.errors import HyperwordsError, UsageError
from hyperwords.formats.columns import column_named
from hyperwords.progress import log

if TYPE_CHECKING:  # They bring in numba, which the intervals of a query do without.
    from hyperwords.corpus.documents import Documents
    from hyperwords.corpus.metadata import Metadata

MIN_UNITS = 3  # Fewer in a group say next to nothing about how it varies.
MOST_GROUPS = 100  # That an analysis compares

_FEWEST_TO_SHUFFLE = 7  # Six units divide in only ten ways, so p could not be below 0.1.
_FEWEST_DATES = 20  # For a column of --by to be its own unit, as the years are in their periods
_YEARS_IN_A_STRETCH = (5, 10, 20, 25, 50)
# Shares of a label's variance. If one speaker in five is spread evenly over the groups, the speakers hold 0.8 of it.
_ALL, _NEARLY_ALL, _PARTLY = 0.9, 0.7, 0.1
_FEWEST_TO_HOLD_A_PART = 10  # Values of a column. Fewer are kinds of document, and no speakers.
_BEYOND_CHANCE = 3.5  # Standard deviations of a share
_MOST_DOCUMENTS = 0.8
_SHORTEST_COPY = 4  # Tokens. Shorter lines of running text, such as "Thank you", are the same by chance.
_AS_FINE_AS_DOCUMENTS = 0.95  # Values for each document, as in a column of dates

# Units that have a plain plural: ours, and the usual names of a column
_NOUNS = frozenset(("mention", "line", "passage", "document", "president", "speaker", "author", "user", "year"))


class Variable(NamedTuple):
    """One column of --by."""

    name: str
    levels: list[str]  # In order
    codes: np.ndarray  # Each document's place in `levels`, or -1 if it has no value
    numbers: np.ndarray | None = None  # Each document's value or NaN, if all are numbers and there are no cuts
    ordered: bool = False  # Whether the levels are numbers or periods


@dataclass(frozen=True, eq=False)
class Groups:
    names: list[str]
    codes: np.ndarray  # Each document's place in `names`, or -1 if it is in none
    variables: list[Variable]

    @property
    def ordered(self) -> bool:
        """Whether they follow each other, as periods do, so that a figure may join them by a line."""
        return len(self.variables) == 1 and self.variables[0].ordered


@dataclass(frozen=True, eq=False)
class Units:
    """What is resampled. Piece `i`, a document or a line, is the tokens from `bounds[i]` up to `bounds[i + 1]`."""

    name: str  # "line", "document" or a column
    bounds: np.ndarray
    codes: np.ndarray  # The unit that each piece is in
    count: int
    notes: tuple[str, ...] = ()  # For the reader of a result: why these are the units, where the user did not say

    def __str__(self) -> str:
        return counted_units(self.count, self.name)

    def at(self, places: np.ndarray) -> np.ndarray:
        """The units that hold these tokens."""
        return self.codes[np.searchsorted(self.bounds, places, "right") - 1]

    def sizes(self) -> np.ndarray:
        """The tokens in each unit."""
        return np.bincount(self.codes, np.diff(self.bounds), self.count).astype(np.int64)


class _Column(NamedTuple):
    """A column as --by names it."""

    name: str
    cuts: list[str]
    step: Decimal | None = None


def variables(documents: Documents, by: str) -> list[Variable]:
    """The columns that `by` names, as in `party,year:1880,1946` or `year/10`. A cut is the first value of a level."""
    found = [_variable(documents.metadata, column) for column in _parse(by, documents.metadata)]
    for variable in found:
        _warn_of_look_alikes(variable.name, variable.levels)
    return found


def groups_of(documents: Documents, by: str, most: int | None = None) -> Groups:
    """The groups that `by` names. More than `most` are refused."""
    return combined(variables(documents, by), most)


def combined(found: list[Variable], most: int | None = None) -> Groups:
    """A group for each combination of levels that occurs."""
    by = ",".join(variable.name for variable in found)
    levels = np.column_stack([variable.codes for variable in found])
    complete = (levels >= 0).all(axis=1)
    if not complete.any():
        raise HyperwordsError(f"no document has a value for --by {by}; choose another column")
    codes = np.full(len(levels), -1, np.int32)
    combinations, codes[complete] = np.unique(levels[complete], axis=0, return_inverse=True)
    if most is not None:
        require_few(by, len(combinations), most)
    if missing := len(levels) - int(complete.sum()):
        columns = " or ".join(variable.name for variable in found if (variable.codes < 0).any())
        log.warning("%s with no %s left out", counted_units(missing, "document"), columns)
    names = [", ".join(each.levels[at] for each, at in zip(found, row, strict=True)) for row in combinations]
    return Groups(names, codes, found)


def require_few(by: str, groups: int, most: int = MOST_GROUPS) -> None:
    if groups > most:
        remedy = "choose another column, or make periods, as in --by year/10 or --by year:1900,1950"
        raise HyperwordsError(f"--by {by} makes {groups:,} groups, and the limit is {most:,}; {remedy}")


def choose_units(documents: Documents, unit: str | None = None, by: Sequence[Variable] = ()) -> Units:
    """What counts as one observation: a "line", a "document", or the documents that share a value of a column.

    With no `unit`, it is the column that the labels of `by` belong to, such as the speaker, and otherwise the document.
    A copy of a document is in the unit of its original.
    """
    documents = documents.lines() if unit == "line" else documents
    bounds = documents.bounds
    if unit == "line":
        return Units(unit, bounds, np.arange(len(documents)), len(documents))
    has_words = documents.lengths() > 0
    originals = np.where(has_words, documents.copies(), has_words.argmax())  # An empty one is no unit of its own.
    if documents.name == "line":
        originals = np.where(has_words & (documents.lengths() < _SHORTEST_COPY), np.arange(len(documents)), originals)
    is_original, notes = originals == np.arange(len(originals)), list[str]()
    if unit is None:
        column, notes = _speakers(documents.metadata, by, is_original)
    else:
        column = None if unit == "document" else _named_unit(documents.metadata, unit)
    if copies := int((has_words & ~is_original).sum()):
        notes.append(f"Copies count as one with their originals: {counted_units(copies, documents.name)}.")
    distinct, codes = np.unique(originals if column is None else _filled(column.codes)[originals], return_inverse=True)
    return Units(documents.name if column is None else column.name, bounds, codes, len(distinct), tuple(notes))


def counted_units(count: int, name: str) -> str:
    return f"{count:,} {one_unit(name) if count == 1 else many_units(name)}"


def one_unit(name: str) -> str:
    """What follows "each" in a sentence."""
    return name if name in _NOUNS else f"value of {name}"


def many_units(name: str) -> str:
    return f"{name}s" if name in _NOUNS else f"values of {name}"


def _named_unit(metadata: Metadata, unit: str) -> Variable:
    columns = _parse(unit, metadata)
    if len(columns) > 1:
        raise UsageError(f"--unit takes one column, not {unit!r}; choose the one that has the fewest values")
    column = _variable(metadata, columns[0])
    _warn_of_look_alikes(column.name, column.levels)
    if missing := int((column.codes < 0).sum()):
        log.warning("each document with no %s is a unit by itself: %s in all", column.name, f"{missing:,}")
    return column._replace(name=unit) if columns[0].cuts or columns[0].step else column


def _filled(codes: np.ndarray) -> np.ndarray:
    """Each document that has no value gets one of its own."""
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


class _Candidate(NamedTuple):
    """A column that might be the unit, beside a label of --by. The arrays are for the documents that count."""

    column: Variable
    label: Variable
    units: np.ndarray
    labels: np.ndarray

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    def share(self) -> float:
        """How much of the label's variance lies between these units, and not within them: an adjusted R squared.

        For periods and numbers, near values are nearly the same, so a year belongs to a president, as a party does.
        """
        units, labels, sizes = self.units, self.labels, np.bincount(self.units)
        if self.label.ordered:
            total, within = labels.var(), ((labels - (np.bincount(units, labels) / sizes)[units]) ** 2).sum()
        else:
            owners, _, shared = self._meetings()
            total = 1 - ((np.bincount(labels) / len(labels)) ** 2).sum()
            within = len(labels) - shared**2 @ (1 / sizes[owners])
        return float(1 - within / (len(units) - self.unit_count) / total) if total > 0 else 0

    def least_share(self) -> float:
        """At which it will do if no better column is there: beyond chance, and enough to mislead a test."""
        if self.label.ordered or self.unit_count < _FEWEST_TO_HOLD_A_PART:
            return _NEARLY_ALL
        by_chance = math.sqrt(2 * self.unit_count / len(self.units) / (len(self.units) - self.unit_count))
        return min(max(_PARTLY, _BEYOND_CHANCE * by_chance), _NEARLY_ALL)

    def is_enough(self) -> bool:
        """Whether two groups could be told apart, and most documents are in groups that could."""
        if self.unit_count < _FEWEST_TO_SHUFFLE:
            return False
        if self.label.numbers is not None and len(self.label.levels) > 2:
            return True
        held = np.bincount(self._meetings()[1])
        second, first = np.sort(held)[-2:]
        can_differ = second >= MIN_UNITS and first + second >= _FEWEST_TO_SHUFFLE
        return bool(can_differ and (held[self.labels] >= MIN_UNITS).mean() >= _MOST_DOCUMENTS)

    def _meetings(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each unit and label that have documents in common, and how many."""
        keys, shared = np.unique(self.units * len(self.label.levels) + self.labels, return_counts=True)
        return keys // len(self.label.levels), keys % len(self.label.levels), shared


def _speakers(metadata: Metadata, by: Sequence[Variable], counted: np.ndarray) -> tuple[Variable | None, list[str]]:
    """The first column that a label belongs to and that leaves enough units, and what to tell the reader."""
    counted, notes = np.logical_and.reduce([counted, *(label.codes >= 0 for label in by)]), list[str]()
    for each in _candidates(metadata, by, counted) if by and counted.any() else ():
        column, label = each.column.name, each.label.name
        alike = f"documents with the same {column} tend to be alike in {label}"
        if each.is_enough():
            reason = f", since {alike}" * (label != column)
            return each.column, [*notes, f"Each {one_unit(column)} counts as one observation{reason}."]
        is_speaker = column in metadata.names and each.unit_count > len(np.unique(each.labels))
        if not notes and is_speaker and each.share() >= _NEARLY_ALL:
            notes.append(
                f"Although {alike}, the groups have too few {many_units(column)} for each to count as one observation. "
                f"So a difference between groups may be only a difference between these {many_units(column)}."
            )
    return None, notes


def _candidates(metadata: Metadata, by: Sequence[Variable], counted: np.ndarray) -> list[_Candidate]:
    """The columns that hold nearly all of a label, from the coarsest, and then those that hold the most of it.

    The years of a period are not its speakers, so a column of `by` itself comes last, and only if it has many values.
    The date counts as the year.
    """
    own, found = {label.name for label in by}, list[tuple[_Candidate, float]]()
    times = {column_named(name, metadata.names) or "" for name in ("year", "date")}
    own |= times if own & times else set()

    def consider(column: Variable, labels: Iterable[Variable], least: float = 0) -> None:
        distinct, units = np.unique(_filled(column.codes)[counted], return_inverse=True)
        if _FEWEST_DATES * (column.name in own) <= len(distinct) <= _AS_FINE_AS_DOCUMENTS * len(units):
            for each in (_Candidate(column, label, units, label.codes[counted]) for label in labels):
                if (share := each.share()) >= max(each.least_share(), least):
                    found.append((each, share))

    columns = {name: _variable(metadata, _Column(name, [])) for name in metadata.names}
    for column in columns.values():
        consider(column, by)
    year = columns.get(column_named("year", columns) or "")
    held = {each.label.name for each, share in found if share >= _ALL and each.column is not year and each.is_enough()}
    # A label that no speaker holds may belong to stretches of time, as war does.
    if year and year.numbers is not None:
        loose = [label for label in by if not label.ordered and label.name not in held]
        recurring = [label for label in loose if _recurs(label.codes[counted], year.codes[counted])]
        for step in _YEARS_IN_A_STRETCH if recurring else ():
            codes = np.unique(year.numbers // step, return_inverse=True)[1]
            consider(Variable(f"{year.name}/{step}", [], np.where(year.codes < 0, -1, codes)), recurring, _NEARLY_ALL)

    def rank(each: _Candidate, share: float) -> tuple[bool, float, int, bool]:
        return each.column.name in own, -min(share, _NEARLY_ALL), each.unit_count, each.column is not year

    return [each for each, _ in sorted(found, key=lambda pair: rank(*pair))]


def _recurs(labels: np.ndarray, times: np.ndarray) -> bool:
    """Whether labels come and go, and are not just the names of periods."""
    return int(np.count_nonzero(np.diff(labels[np.lexsort((labels, times))]))) > 2 * len(np.unique(labels))


def _parse(by: str, metadata: Metadata) -> list[_Column]:
    if name := column_named(by, metadata.names):  # It may have a comma or a colon of its own.
        return [_Column(name, [])]
    columns: list[_Column] = []
    for part in map(str.strip, by.split(",")):
        if columns and columns[-1].cuts and is_ordered(part):
            columns[-1].cuts.append(part)
        elif name := column_named(part, metadata.names):
            columns.append(_Column(name, []))
        elif ":" in part:
            name, _, cut = part.rpartition(":")
            columns.append(_Column(metadata.name_of(name), [cut.strip()]))
        elif "/" in part:
            name, _, typed = part.rpartition("/")
            name, step = metadata.name_of(name), number_in(typed.strip())
            if step is None or step <= 0:
                raise UsageError(f"the step in {part!r} must be a number above 0, as in --by year/10")
            columns.append(_Column(name, [], step))
        else:
            columns.append(_Column(metadata.name_of(part), []))
    for name, cuts, _ in columns:
        if not all(map(is_ordered, cuts)) or any(compare(*pair) != -1 for pair in pairwise(cuts)):
            raise UsageError(f"the cuts of {name} must be numbers or dates that rise, as in --by year:1880,1946")
    return columns


def _variable(metadata: Metadata, column: _Column) -> Variable:
    values, codes = metadata.categories(column.name)
    present = [value for value in values if value not in MISSING]
    are_numbers = bool(present) and all(number_in(value) is not None for value in present)
    ordered = sorted(present, key=lambda value: (Decimal(value) if are_numbers else 0, value))
    if column.cuts:
        level_of = _between_cuts(column.name, ordered, column.cuts)
    elif column.step:
        level_of = _in_steps(column.name, ordered, column.step)
    else:  # A spreadsheet may write 1945 as 1945.0.
        level_of = {value: value.removesuffix(".0") if are_numbers else value for value in ordered}
    levels = {level: at for at, level in enumerate(dict.fromkeys(level_of.values()))}
    places = np.array([levels[level_of[value]] if value in level_of else -1 for value in values], np.int32)[codes]
    if column.cuts or column.step:
        return Variable(column.name, list(levels), places, ordered=True)
    # Where two spellings have one value, as 1.1 and 1.10 have, they are codes and not amounts.
    if are_numbers and len(set(map(Decimal, levels))) == len(levels):
        return Variable(column.name, list(levels), places, np.array([*map(float, levels), np.nan])[places], True)
    return Variable(column.name, list(levels), places, ordered=not are_numbers and all(map(is_ordered, levels)))


def _in_steps(name: str, ordered: list[str], step: Decimal) -> dict[str, str]:
    """Levels such as 1880s, or 1875-1899. A date counts as its year."""
    starts = {}
    for value in ordered:
        if not is_ordered(value):
            remedy = "write numbers as in 1945 or 0.5, and dates as in 1945-05-08"
            raise HyperwordsError(f"the column {name!r} has {value[:40]!r}, which is no number or date; {remedy}")
        require_year(name, value)
        number = number_in(value)
        starts[value] = math.floor((Decimal(value[:4]) if number is None else number) / step) * step
    are_whole = step % 1 == 0 and all(float(number_in(value) or 0).is_integer() for value in ordered)

    def label(start: Decimal) -> str:
        if not are_whole:
            return f"{start:f} to {start + step:f}"
        first, last = int(start), int(start + step - 1)
        if step == 10 and first > 0:
            return f"{first}s"
        return str(first) if step == 1 else f"{first}{' to ' if first < 0 else '-'}{last}"

    return {value: label(starts[value]) for value in sorted(starts, key=starts.__getitem__)}


def _warn_of_look_alikes(name: str, levels: Iterable[str]) -> None:
    firsts: dict[str, str] = {}
    for level in levels:
        if (first := firsts.setdefault(loosely(level), level)) != level:
            log.warning("%s has both %r and %r, which count as two values", name, first, level)
            return


def _between_cuts(name: str, ordered: list[str], cuts: list[str]) -> dict[str, str]:
    """Each level is named for the least and the greatest value in it, as in 1790-1879."""
    spans: dict[int, list[str]] = {}
    for value in ordered:
        if any(map(is_year, cuts)):
            require_year(name, value)
        orders = [compare(value, cut) for cut in cuts]
        if None in orders:
            raise HyperwordsError(unordered(name, value, cuts[orders.index(None)]))
        spans.setdefault(len(cuts) - orders.count(-1), []).append(value)
    if len(spans) <= len(cuts) and ordered:
        log.warning("%s goes from %s to %s, so a cut leaves an empty group", name, ordered[0], ordered[-1])
    level_of: dict[str, str] = {}
    for values in spans.values():
        ends = dict.fromkeys((values[0], values[-1]))
        level_of |= dict.fromkeys(values, (" to " if "-" in "".join(ends) else "-").join(ends))
    return level_of
