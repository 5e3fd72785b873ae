"""Measure the error rates of usage, documents and axis on real text, where the truth is known.

Usage:
    meaning_error_rates.py [--runs N] [--only TABLE] <vectors> <speeches>

<speeches> is the table that `hyperwords testsets --demo speeches.csv` writes, and <vectors> were built from it.
Prints the tables of docs/meaning.md. Each rate comes with its exact 95% binomial interval.

Options:
    --runs N        Random draws for each rate [default: 500].
    --only TABLE    One of sizes, authors, times, planted and intervals.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from docopt import docopt
from scipy.stats import binomtest

import hyperwords as hw
from hyperwords.analysis import axis
from hyperwords.analysis.axes import find_poles
from hyperwords.analysis.dictionary import Concept
from hyperwords.analysis.embedded import EmbeddedCorpus, fit_transform
from hyperwords.analysis.mentions import Mentions, Query
from hyperwords.analysis.regression import Pooling, Term, terms
from hyperwords.analysis.sif import DocumentVectors
from hyperwords.corpus.groups import Variable, choose_units, variables
from hyperwords.evaluation.significance import ERROR_RATE, Interval, mean_and_interval
from hyperwords.formats.arrays import unit_rows
from hyperwords.progress import log

Trial = Callable[[], Sequence[bool | None]]  # An outcome for each column, or None where there could be no test
Row = tuple[str, Trial]

WIN, PERMUTATIONS, PASSAGE = 6, 99, 100
WORDS, CONCEPT = ("freedom", "energy"), ("tax", "revenue", "budget")
random = np.random.default_rng(1)


class Observed(NamedTuple):
    """The vectors of a word's mentions, or the scores of documents or passages. The documents are in order."""

    values: np.ndarray
    documents: np.ndarray

    def thinned(self, most: np.ndarray) -> "Observed":
        """Each document keeps so many, which are drawn at random."""
        order = np.argsort(self.documents + random.random(len(self.documents)))
        kept = order[np.arange(len(order)) - np.searchsorted(self.documents, self.documents) < most[self.documents]]
        return Observed(self.values[kept], self.documents[kept])


class Study:
    """Vectors and scores are computed once. Each trial then chooses its units and tests, as the commands do."""

    def __init__(self, text: EmbeddedCorpus, transform: np.ndarray) -> None:
        self.text, self.transform, self.documents = text, transform, text.corpus.documents
        self.year, self.president = variables(self.documents, "year,president")
        self.count, self.time = len(self.documents), self.year.codes / self.year.codes.max()
        self.mentions = cache(self._mentions)
        self.documents.copies = cache(self.documents.copies)  # type: ignore[method-assign]
        self.documents.metadata.categories = cache(self.documents.metadata.categories)  # type: ignore[method-assign]
        self._stored = DocumentVectors(text, keep_common=False)
        self._concept = Concept(text, self._stored.sif.weights, CONCEPT, 0, None).direction()
        self.scores = self.scores_between(self.documents.bounds)

    def scores_between(self, bounds: np.ndarray) -> Observed:
        vectors = unit_rows(self._stored.sif.less_common(self._stored.sums_between(bounds)[0]))
        return Observed(vectors @ self._concept[:, None], self.documents.at(bounds[:-1]))

    def _mentions(self, word: str) -> Observed:
        found, means = self.text.contexts(WIN).means(Mentions.joined(Query(self.text.corpus, [word]).mentions()))
        return Observed(means @ self.transform.T.astype(np.float32), found.documents)

    def tests(self, by: list[Variable], observations: Sequence[Observed]) -> Iterator[tuple[Interval, float] | None]:
        units, pooling = choose_units(self.documents, None, by), Pooling(by, self.count)
        for values, documents in observations:
            pools = pooling.pooled(values, units.codes[documents], documents)
            has_groups = len(set(by[0].codes[pools.documents])) > 1
            yield test(term) if has_groups and (term := terms(pools, by)[0]).testable else None

    def finds(self, by: list[Variable], observations: Sequence[Observed] = ()) -> list[bool | None]:
        """By default, for each of the WORDS in usage, and for the CONCEPT in documents."""
        observations = observations or [*map(self.mentions, WORDS), self.scores]
        return [each and each[1] <= ERROR_RATE for each in self.tests(by, observations)]

    def labels(self, chance: float | np.ndarray = 0.5, owners: Variable | None = None) -> Variable:
        """Each speech, or each of its `owners`, joins the second group with this chance."""
        codes = np.arange(self.count) if owners is None else owners.codes
        chances = np.bincount(codes, np.broadcast_to(chance, self.count)) / np.bincount(codes)
        return label((random.random(len(chances)) < chances)[codes])


def label(codes: np.ndarray) -> Variable:
    return Variable("label", [*"ab"], codes.astype(np.int64))


def test(term: Term) -> tuple[Interval, float]:
    return term.t_test() if len(term.coefficient) == 1 else term.permutation_test(PERMUTATIONS, random)


def covers(interval: Interval | None, truth: float) -> bool:
    return interval is not None and interval.low <= truth <= interval.high


def sizes(study: Study) -> Iterator[Row]:
    """Labels that go with size. The first four rows are for the mentions of `government`."""
    government = study.mentions("government")

    def sized(first: list[int], second: list[int]) -> list[bool | None]:
        rich = np.flatnonzero(np.bincount(government.documents) >= max(first + second))
        drawn = random.choice(rich, len(first + second), replace=False)
        codes, most = np.full(study.count, -1), np.zeros(study.count, int)
        codes[drawn], most[drawn] = np.repeat([0, 1], [len(first), len(second)]), first + second
        return study.finds([label(codes)], [government.thinned(most)])

    yield "30 speeches with 5 mentions each, against the same", partial(sized, [5] * 30, [5] * 30)
    yield "30 with 2 each, against one with 20 and nine with 1", partial(sized, [2] * 30, [20] + [1] * 9)
    yield "30 with 5 each, against one with 20 and four with 1", partial(sized, [5] * 30, [20] + [1] * 4)
    yield "30 with 2 each, against ten with 20", partial(sized, [2] * 30, [20] * 10)
    passages = study.scores_between(np.union1d(study.documents.bounds, range(0, len(study.text.corpus.ids), PASSAGE)))

    def cut_short() -> list[bool | None]:
        labels = study.labels()
        most, passage = np.where(labels.codes, 1, 10**9), passages.thinned(np.ones(study.count, int))
        scores = study.scores._replace(values=np.where(labels.codes[:, None], passage.values, study.scores.values))
        return study.finds([labels], [*(study.mentions(word).thinned(most) for word in WORDS), scores])

    yield f"one group keeps one mention, or {PASSAGE} words, of each speech", cut_short


def authors(study: Study) -> Iterator[Row]:
    """Labels that go with copies, or with the speaker."""

    def of(corpus: hw.Corpus) -> Study:
        return Study(EmbeddedCorpus(study.text.vectors, corpus), study.transform)

    def mixed() -> Variable:
        is_spread = study.labels(0.2, study.president).codes
        return label(np.where(is_spread, study.labels().codes, study.labels(owners=study.president).codes))

    def numbered() -> Variable:
        numbers = random.normal(size=len(study.president.levels))[study.president.codes]
        levels, codes = np.unique(numbers, return_inverse=True)
        return Variable("number", list(map(str, levels)), codes, numbers, ordered=True)

    def leaning() -> Variable:
        return study.labels(random.random(len(study.president.levels))[study.president.codes])

    yield "half of the speeches", lambda: study.finds([study.labels()])
    twice = of(study.text.corpus.take(np.tile(np.arange(study.count), 2)))
    yield "every speech is there twice", lambda: twice.finds([label(np.tile(study.labels().codes, 2))])
    recent = of(study.text.corpus.where("year>=1946"))
    parties = partial(random.permutation, np.arange(len(recent.president.levels)) % 2)
    yield "half of the presidents since 1946", lambda: recent.finds([label(parties()[recent.president.codes])])
    yield "half of the presidents, of whom a fifth are in both groups", lambda: study.finds([mixed()])
    yield "each president leans to one group, by any amount", lambda: study.finds([leaning()])
    yield "a number for each president", lambda: study.finds([numbered()])


def times(study: Study) -> Iterator[Row]:
    """Labels that go with time."""
    rising, era = 0.1 + 0.8 * study.time, np.where(abs(study.time - 0.5) < 0.2, 0.8, 0.2)
    (decade,) = variables(study.documents, "year/10")

    def with_year(*arguments: np.ndarray | Variable | float) -> Trial:
        return lambda: study.finds([study.labels(*arguments), study.year])  # type: ignore[arg-type]

    yield "a label that grows commoner, with the year", with_year(rising)
    yield "a label of the middle years, with the year", with_year(era)
    yield "a president's label that grows commoner, with the year", with_year(rising, study.president)
    yield "half of the decades", lambda: study.finds([study.labels(owners=decade)])
    yield "half of the decades, with the year", with_year(0.5, decade)


def planted(study: Study) -> Iterator[Row]:
    """In a random half of the speeches, a share of the mentions of each word are replaced by those of `tariff`."""
    others = study.mentions("tariff").values

    def replaced(observed: Observed, chances: np.ndarray) -> Observed:
        values, chosen = observed.values.copy(), random.random(len(observed.values)) < chances[observed.documents]
        values[chosen] = others[random.integers(len(others), size=chosen.sum())]
        return observed._replace(values=values)

    def found(share: float) -> list[bool | None]:
        labels = study.labels()
        return study.finds([labels], [replaced(study.mentions(word), share * labels.codes) for word in WORDS])

    for share in (0.1, 0.25, 0.5):
        yield f"{share:.0%} of one half's mentions", partial(found, share)


def intervals(study: Study) -> Iterator[Row]:
    yield from _effect_intervals(study)
    yield from _mean_intervals(study)
    yield "axis: 3, 5 or 15 words for each pole, or 5 pairs", _axis_intervals(study.text.vectors)


def _effect_intervals(study: Study) -> Iterator[Row]:
    """The mentions of a random half of the speeches move towards those of another word, by a known squared norm."""

    def covered(observed: Observed, shifts: np.ndarray) -> list[bool | None]:
        labels = study.labels()
        moved = [observed.values + np.outer(labels.codes[observed.documents], shift) for shift in shifts]
        found = study.tests([labels], [observed._replace(values=values) for values in moved])
        return [each and covers(each[0], shift @ shift) for each, shift in zip(found, shifts, strict=True)]

    observed = study.mentions(WORDS[0])
    shifts = np.outer([0.15, 0.5], study.mentions("war").values.mean(axis=0) - observed.values.mean(axis=0))
    yield f"usage: {WORDS[0]} moved 15% or 50% of the way to war", partial(covered, observed, shifts)


def _mean_intervals(study: Study) -> Iterator[Row]:
    """Units are drawn with replacement, so the truth is the mean of them all."""

    def covered(means: np.ndarray, size: int) -> bool:
        return covers(mean_and_interval(random.choice(means, size), np.ones(size), np.arange(size))[1], means.mean())

    def row(name: str, values: np.ndarray, units: np.ndarray) -> Row:
        units = np.unique(units, return_inverse=True)[1]
        means = np.bincount(units, values) / np.bincount(units)
        return f"{name}, from 5 or 30", lambda: [covered(means, size) for size in (5, 30)]

    poles = find_poles(study.text.vectors, ["war", "army", "enemy"], ["peace", "trade"])
    direction, liberty = poles.direction(study.text.matrix), study.mentions("liberty")
    yield row("usage: the place of liberty in speeches", liberty.values @ direction, liberty.documents)
    yield row("documents: the mean of speeches", study.scores.values[:, 0], study.scores.documents)
    yield row("documents: the mean of presidents", study.scores.values[:, 0], study.president.codes)


def _axis_intervals(vectors: hw.WordVectors) -> Trial:
    """The true poles are the 100 words nearest to `army`, and to `commerce`. An axis is made from a few of each."""
    first, second = ([word for word, _ in vectors.most_similar(each, topn=100)] for each in ("army", "commerce"))
    pairs = np.array(
        [pair for pair in zip(first, second, strict=True) if pair[0] not in second and pair[1] not in first]
    )
    words = [word for word in vectors.words[100:2000] if word not in pairs]
    truth = {each.word: each.projection for each in axis(vectors, *pairs.T.tolist(), words).words}

    def covered(size: int, paired: bool) -> bool:
        rows, others = (random.choice(len(pairs), size, replace=False) for _ in range(2))
        poles = pairs[rows, 0].tolist(), pairs[rows if paired else others, 1].tolist()
        (found,) = axis(vectors, *poles, [words[random.integers(len(words))]], paired=paired).words
        return covers(found.interval, truth[found.word])

    return lambda: [covered(size, paired) for size, paired in ((3, False), (5, False), (15, False), (5, True))]


def rate(outcomes: Sequence[bool | None]) -> str:
    tested = [bool(each) for each in outcomes if each is not None]
    found = binomtest(sum(tested), len(tested))
    return "{:.1%} ({:.1%} to {:.1%})".format(found.statistic, *found.proportion_ci())


def main() -> None:
    arguments = docopt(__doc__)
    log.setLevel(logging.ERROR)
    text = EmbeddedCorpus(hw.load(arguments["<vectors>"]), hw.Corpus(arguments["<speeches>"]))
    study = Study(text, fit_transform(text, WIN))
    for table in (sizes, authors, times, planted, intervals):
        if arguments["--only"] in (None, table.__name__):
            print(f"\n{table.__name__}")
            for name, trial in table(study):
                columns = zip(*(trial() for _ in range(int(arguments["--runs"]))), strict=True)
                print(name, *map(rate, columns), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
