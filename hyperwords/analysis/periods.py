"""The periods that `drift` compares, and the shuffles of their units against which it tests them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import ID_MASK, spans_of
from hyperwords.corpus.groups import MIN_UNITS, MOST_GROUPS, Variable, choose_units, counted_units, groups_of
from hyperwords.corpus.samples import join_corpora
from hyperwords.errors import InputError

_PASSAGES = 50  # Into which plain lines are gathered. With more, one long text fills several, and causes false flags.
_LONG_LINE = 1_000  # Tokens. Lines that are so long on average are whole documents.
_MOST_UNITS = 5_000  # More add time and memory, and next to no power.
_RUNS_IN_A_PERIOD = 10  # At least, where units are gathered
_REPEATS_IN_A_ROW = 1_000  # After so many shuffles that have come before, there are taken to be no more.


class Shares(NamedTuple):
    """A share is all that one unit has in one period. They come in the order of their units."""

    of_pieces: np.ndarray  # The share of each of the `Units`' pieces, or -1 if it is in no period
    units: np.ndarray
    periods: np.ndarray


class Periods:
    """One corpus, and the period of each of its documents. Periods are any groups, such as parties.

    Attributes:
        codes: Each document's place in `names`, or -1.
        ordered: Whether they follow each other, so that a change has a date.
        units: What is shuffled.
    """

    def __init__(self, corpora: Sequence[Corpus], names: Sequence[str], by: str | None, unit: str | None) -> None:
        self.corpus = corpora[0] if len(corpora) == 1 else join_corpora(corpora, corpora[0].runtime)
        if by:
            groups = groups_of(self.corpus.documents, by, MOST_GROUPS)
            self.names, self.codes, self.ordered, labels = groups.names, groups.codes, groups.ordered, groups.variables
            if len(self.names) < 2:
                problem = f"--by {by} makes one group, {self.names[0]}"
                raise InputError(self.corpus.name, f"{problem}; name a column that makes more")
        else:
            self.names, self.ordered = list(names), True
            self.codes = np.repeat(np.arange(len(corpora)), [len(each.documents) for each in corpora])
            labels = [Variable("period", self.names, self.codes, ordered=True)]
        if self.ordered:  # A test takes all periods before a date together, so each need not have speakers enough.
            labels = [label._replace(numbers=label.codes) for label in labels]
        self.units = choose_units(self.corpus.documents, unit, labels)
        plain = (each for each in corpora if each.documents.name == "line")
        self._in_passages = unit is None and any(len(each.ids) < _LONG_LINE * len(each.documents) for each in plain)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def tokens(self) -> np.ndarray:
        return np.bincount(self.codes + 1, self.corpus.documents.lengths(), len(self) + 1)[1:].astype(np.int64)

    def counts(self, at_least: int) -> np.ndarray:
        """How often each period has each word, for the ids that the whole corpus has so many times."""
        documents, frequent = self.corpus.documents, np.count_nonzero(self.corpus.counts >= at_least)
        counts = np.zeros((len(self) + 1, frequent + 1), np.int32)  # The last of each takes what is left out.
        for span in spans_of(self.corpus.ids):
            ids = np.minimum(self.corpus.ids.read(span.start, span.stop) & ID_MASK, frequent)
            first, last = documents.at(np.array([span.start, span.stop - 1]))
            own = self.codes[first : last + 1]
            codes = np.repeat(own, np.diff(documents.bounds[first : last + 2].clip(span.start, span.stop)))
            for period in np.unique(own):
                counts[period] += np.bincount(ids[codes == period], minlength=frequent + 1)
        return counts[:-1, :-1].T

    def keep(self, periods: Sequence[int]) -> None:
        """Leave the others out. It must come before any shuffle."""
        codes = np.full(len(self) + 1, -1)
        codes[list(periods)] = np.arange(len(periods))
        self.names, self.codes, self.tokens = (
            [self.names[at] for at in periods],
            codes[self.codes],
            self.tokens[periods],
        )

    @cached_property
    def shares(self) -> Shares:
        periods = self.codes[self.corpus.documents.at(self.units.bounds[:-1]).clip(max=len(self.codes) - 1)]
        counted = (periods >= 0) & (np.diff(self.units.bounds) > 0)
        units, periods = self.units.codes[counted].astype(np.int64), periods[counted]
        units = self._gathered(units, periods, np.diff(self.units.bounds)[counted])
        of_pieces = np.full(len(counted), -1)
        shares, of_pieces[counted] = np.unique(units * len(self) + periods, return_inverse=True)
        return Shares(of_pieces, np.unique(shares // len(self), return_inverse=True)[1], shares % len(self))

    def shares_at(self, places: np.ndarray) -> np.ndarray:
        return self.shares.of_pieces[np.searchsorted(self.units.bounds, places, "right") - 1]

    @cached_property
    def unit_count(self) -> int:
        return len(np.unique(self.units.codes[self.shares.of_pieces >= 0]))

    def notes(self) -> list[str]:
        """What a reader should know of the units."""
        runs, notes = int(self.shares.units.max()) + 1, list(self.units.notes)
        if runs < self.unit_count:
            reason = ", since those of one speech or book go together; --unit line overrides that" * self._in_passages
            notes.append(f"The {self.units} were shuffled in {runs:,} runs of neighbours{reason}.")
        return notes

    def why_too_few(self) -> str | None:
        """Why these units can give no control, if they cannot."""
        counts = np.bincount(self.shares.periods, minlength=len(self))
        if counts.sum() - counts.max() >= MIN_UNITS:
            return None
        found = counted_units(int(counts.min()), self.units.name)
        return f"{self.names[counts.argmin()]} has only {found}, too few for a control, which needs {MIN_UNITS}"

    def deals(self, shuffles: int, seed: int) -> np.ndarray:
        """A row with the real period of each share, and then one for each shuffle, or for as many as there can be."""
        return np.array(list(islice(self._deals(np.random.default_rng(seed)), shuffles + 1)), np.int16)

    def _deals(self, random: np.random.Generator) -> Iterator[np.ndarray]:
        """No two are the same, and the real one is as likely as any other.

        A unit moves whole, and each period keeps its number of units. One that has text in several periods, such as a
        newspaper, keeps them, and its shares change places. But a president who spoke in two of twenty decades
        belongs to his time, so he counts in the middle one of his own.
        """
        _, owners, real = self.shares
        sizes = np.bincount(owners)
        firsts = sizes.cumsum() - sizes
        span = real[firsts + sizes - 1] - real[firsts] + 1
        is_whole = (sizes == 1) | (self.ordered & (2 * span < len(self)))
        middles = real[firsts + (sizes - 1) // 2]
        dealt, seen, repeats = np.where(is_whole[owners], middles[owners], real), set[int](), 0
        while repeats < _REPEATS_IN_A_ROW:
            # Deals that differ only in the periods' names give the same distances.
            _, earliest, kinds = np.unique(dealt, return_index=True, return_inverse=True)
            partition = hash(earliest[kinds].tobytes())
            repeats = repeats + 1 if partition in seen else 0
            if not repeats:
                seen.add(partition)
                yield dealt
            middles[is_whole] = random.permutation(middles[is_whole])
            dealt = np.where(is_whole[owners], middles[owners], real[np.lexsort((random.random(len(real)), owners))])

    def _gathered(self, units: np.ndarray, periods: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Plain lines, and units that are very many, are gathered into runs of about the same length."""
        units = np.unique(units, return_inverse=True)[1]
        if not self._in_passages and units.max() < _MOST_UNITS:
            return units
        total, sizes = lengths.sum(), np.bincount(units, lengths)
        length = min(total / (_PASSAGES if self._in_passages else _MOST_UNITS), self.tokens.min() / _RUNS_IN_A_PERIOD)
        length = max(length, total / (10 * _MOST_UNITS))
        kinds, others = np.zeros((2, len(sizes)), np.int64)  # A unit's period, or one more for those that have several
        kinds[units] = periods
        others[units[kinds[units] != periods]] = 1
        kinds[others > 0] = len(self)
        order, runs = np.argsort(kinds, kind="stable"), np.empty(len(sizes), np.int64)
        runs[order] = (sizes[order].cumsum() - sizes[order] / 2) // length + kinds[order]
        return runs[units]


def period_names(paths: Sequence[str]) -> list[str]:
    """What tells the paths apart: 1900 and 2000, of out/1900/svd and out/2000/svd, or of 1900.txt and 2000.txt."""
    whole = list(map(Path, paths))
    if len({path.suffix for path in whole}) == 1 and len({path.stem for path in whole}) > 1:
        whole = [path.with_suffix("") for path in whole]
    differing = [parts for parts in zip_longest(*(path.parts for path in whole)) if len(set(parts)) > 1]
    names = ["/".join(filter(None, parts)) for parts in zip(*differing, strict=True)]
    return names if len(set(names) - {""}) == len(whole) else [str(number + 1) for number in range(len(whole))]
