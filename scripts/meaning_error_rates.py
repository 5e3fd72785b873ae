"""Measure the error rates of usage, documents and axis on real text, where the truth is known.

Usage:
    meaning_error_rates.py [--runs N] [--only TABLE] <vectors> <speeches>

<speeches> is the table that `hyperwords testsets --demo speeches.csv` writes, and <vectors> were built from it.
Prints the tables of docs/meaning.md. Each rate comes with its exact 95% binomial interval.

Options:
    --runs N        Random draws for each rate [default: 500].
    --only TABLE    One of false_findings, planted_differences and intervals.
"""

import logging
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from docopt import docopt
from scipy.stats import binomtest

import hyperwords as hw
from hyperwords.analysis import axis, documents
from hyperwords.analysis.axes import find_poles
from hyperwords.analysis.embedded import EmbeddedCorpus, fit_transform
from hyperwords.analysis.mentions import Mentions, Query
from hyperwords.analysis.regression import Pooling, Term, terms
from hyperwords.corpus.groups import Variable, choose_units, variables
from hyperwords.evaluation.significance import ERROR_RATE, Interval, mean_and_interval
from hyperwords.progress import log

Trial = Callable[[], bool]
Row = tuple[str, list[Trial]]

WIN, PERMUTATIONS = 6, 199
WORDS, CONCEPT = ("freedom", "energy", "government"), "tax,revenue,budget"
random = np.random.default_rng(1)


class Observed(NamedTuple):
    """The vectors of a word's mentions, or the documents' scores."""

    values: np.ndarray
    documents: np.ndarray

    def only(self, kept: np.ndarray) -> "Observed":
        return Observed(self.values[kept], self.documents[kept])


class Design(NamedTuple):
    """Labels that were drawn at random."""

    by: list[Variable]
    most: np.ndarray | None = None  # How many mentions each document keeps, which are drawn at random


class Study:
    """Vectors and scores are computed once. Each trial then chooses its units and tests, as the commands do."""

    def __init__(self, text: EmbeddedCorpus, transform: np.ndarray) -> None:
        self.text, self.transform, self.documents = text, transform, text.corpus.documents
        self.year, self.president = variables(self.documents, "year,president")
        self.count, self.time = len(self.documents), self.year.codes / self.year.codes.max()
        self.mentions = cache(self._mentions)
        self.documents.copies = cache(self.documents.copies)  # type: ignore[method-assign]
        scores = documents(text.vectors, text.corpus, concept=CONCEPT).scores
        assert scores is not None
        self.scores = Observed(scores[:, None], np.arange(self.count))

    def _mentions(self, word: str) -> Observed:
        found, means = self.text.contexts(WIN).means(Mentions.joined(Query(self.text.corpus, [word]).mentions()))
        return Observed(means @ self.transform.T.astype(np.float32), found.documents)

    def term(self, observed: Observed, design: Callable[[], Design]) -> Term:
        """Labels that leave a group too small to test are drawn again."""
        while True:
            by, most = design()
            kept = (
                observed
                if most is None
                else observed.only(_places_within(observed.documents) < most[observed.documents])
            )
            units = choose_units(self.documents, None, by)
            pools = Pooling(by, self.count).pooled(kept.values, units.codes[kept.documents], kept.documents)
            if len(set(by[0].codes[pools.documents])) > 1 and (term := terms(pools, by)[0]).testable:
                return term

    def rejects(self, observed: Observed, design: Callable[[], Design]) -> bool:
        return test(self.term(observed, design))[1] <= ERROR_RATE

    def row(self, name: str, design: Callable[[], Design]) -> Row:
        return name, [partial(self.rejects, each, design) for each in (*map(self.mentions, WORDS), self.scores)]

    def labels(self, chance: float | np.ndarray = 0.5, owners: np.ndarray | None = None) -> Variable:
        """Each speech, or each of its `owners`, joins the second group with this chance."""
        owners = np.arange(self.count) if owners is None else owners
        owners = np.unique(owners, return_inverse=True)[1]
        chances = np.bincount(owners, np.broadcast_to(chance, self.count)) / np.bincount(owners)
        return label((random.random(len(chances)) < chances)[owners])

    def sized(self, first: list[int], second: list[int]) -> Design:
        """Two groups of speeches that keep so many mentions of `government` each."""
        rich = np.flatnonzero(np.bincount(self.mentions("government").documents) >= max(first + second))
        drawn = random.choice(rich, len(first + second), replace=False)
        codes, most = np.full(self.count, -1), np.zeros(self.count, int)
        codes[drawn], most[drawn] = np.repeat([0, 1], [len(first), len(second)]), first + second
        return Design([label(codes)], most)


def label(codes: np.ndarray) -> Variable:
    return Variable("label", [*"abc"], codes.astype(np.int64))


def test(term: Term) -> tuple[Interval, float]:
    return term.t_test() if len(term.coefficient) == 1 else term.permutation_test(PERMUTATIONS, random)


def covers(interval: Interval | None, truth: float) -> bool:
    return interval is not None and interval.low <= truth <= interval.high


def _places_within(documents: np.ndarray) -> np.ndarray:
    """Each mention's place in a random order of its own document's. The documents are in order."""
    return np.argsort(np.argsort(documents + random.random(len(documents)))) - np.searchsorted(documents, documents)


def false_findings(study: Study) -> Iterator[Row]:
    """The columns are the three WORDS in usage, and the CONCEPT in documents."""
    for name, sizes in {
        "30 speeches with 5 mentions each, against the same": ([5] * 30, [5] * 30),
        "30 with 2 each, against one with 20 and nine with 1": ([2] * 30, [20] + [1] * 9),
        "30 with 5 each, against one with 20 and four with 1": ([5] * 30, [20] + [1] * 4),
        "30 with 2 each, against ten with 20": ([2] * 30, [20] * 10),
    }.items():
        name, trials = study.row(name, partial(study.sized, *sizes))
        yield name, trials[2:3]

    def thinned() -> Design:
        labels = study.labels()
        return Design([labels], np.where(labels.codes, 1, 10**9))

    def mixed() -> Design:
        is_spread = study.labels(0.2, study.president.codes).codes
        return Design(
            [label(np.where(is_spread, study.labels().codes, study.labels(owners=study.president.codes).codes))]
        )

    def numbered() -> Design:
        numbers = random.normal(size=len(study.president.levels))[study.president.codes]
        levels, codes = np.unique(numbers, return_inverse=True)
        return Design([Variable("number", list(map(str, levels)), codes, numbers, ordered=True)])

    yield study.row("half of the speeches", lambda: Design([study.labels()]))
    yield study.row("one group keeps one mention in each speech", thinned)
    text = study.text
    twice = Study(EmbeddedCorpus(text.vectors, text.corpus.take(np.tile(np.arange(study.count), 2))), study.transform)
    yield twice.row("every speech is there twice", lambda: Design([label(np.tile(study.labels().codes, 2))]))
    recent = Study(EmbeddedCorpus(text.vectors, text.corpus.where("year>=1946")), study.transform)
    parties = partial(random.permutation, np.arange(len(recent.president.levels)) % 2)
    yield recent.row("half of the presidents since 1946", lambda: Design([label(parties()[recent.president.codes])]))
    yield study.row("half of the presidents, of whom a fifth are in both groups", mixed)
    yield study.row("a number for each president", numbered)

    rising, era = 0.1 + 0.8 * study.time, np.where(abs(study.time - 0.5) < 0.2, 0.8, 0.2)
    yield study.row("a label that grows commoner, with the year", lambda: Design([study.labels(rising), study.year]))
    yield study.row("a label of the middle years, with the year", lambda: Design([study.labels(era), study.year]))
    of_presidents = partial(study.labels, rising, study.president.codes)
    yield study.row(
        "a president's label that grows commoner, with the year", lambda: Design([of_presidents(), study.year])
    )
    (decade,) = variables(study.documents, "year/10")
    yield study.row("half of the decades", lambda: Design([study.labels(owners=decade.codes)]))
    yield study.row(
        "half of the decades, with the year", lambda: Design([study.labels(owners=decade.codes), study.year])
    )


def planted_differences(study: Study) -> Iterator[Row]:
    """In a random half of the speeches, a share of the mentions of each word are replaced by those of `tariff`."""
    others = study.mentions("tariff").values

    def found(observed: Observed, share: float) -> bool:
        labels, values = study.labels(), observed.values.copy()
        planted = (labels.codes[observed.documents] == 1) & (random.random(len(values)) < share)
        values[planted] = others[random.integers(len(others), size=planted.sum())]
        return study.rejects(observed._replace(values=values), lambda: Design([labels]))

    for share in (0.1, 0.25):
        yield f"{share:.0%} of one half's mentions", [partial(found, study.mentions(word), share) for word in WORDS]


def intervals(study: Study) -> Iterator[Row]:
    yield from _effect_intervals(study)
    yield from _mean_intervals(study)
    yield "axis: 3, 5 or 15 words for each pole, or 5 pairs", _axis_intervals(study.text.vectors)


def _effect_intervals(study: Study) -> Iterator[Row]:
    """The mentions of a random half of the speeches move towards those of another word, by a known squared norm."""

    def covered(observed: Observed, shift: np.ndarray) -> bool:
        labels = study.labels()
        moved = observed._replace(values=observed.values + np.outer(labels.codes[observed.documents], shift))
        return covers(test(study.term(moved, lambda: Design([labels])))[0], shift @ shift)

    for word in WORDS[:2]:
        observed = study.mentions(word)
        gap = study.mentions("war").values.mean(axis=0) - observed.values.mean(axis=0)
        yield (
            f"usage: {word} moved 15% or 50% of the way to war",
            [partial(covered, observed, way * gap) for way in (0.15, 0.5)],
        )


def _mean_intervals(study: Study) -> Iterator[Row]:
    """Units are drawn with replacement, so the truth is the mean of them all."""

    def covered(means: np.ndarray, size: int) -> bool:
        return covers(mean_and_interval(random.choice(means, size), np.ones(size), np.arange(size))[1], means.mean())

    def row(name: str, values: np.ndarray, units: np.ndarray) -> Row:
        units = np.unique(units, return_inverse=True)[1]
        return f"{name}, from 5 or 30", [
            partial(covered, np.bincount(units, values) / np.bincount(units), size) for size in (5, 30)
        ]

    direction = find_poles(study.text.vectors, ["war", "army", "enemy"], ["peace", "trade"]).direction(
        study.text.matrix
    )
    liberty = study.mentions("liberty")
    yield row("usage: the place of liberty in speeches", liberty.values @ direction, liberty.documents)
    yield row("documents: the mean of speeches", study.scores.values[:, 0], study.scores.documents)
    yield row("documents: the mean of presidents", study.scores.values[:, 0], study.president.codes)


def _axis_intervals(vectors: hw.WordVectors) -> list[Trial]:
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

    return [partial(covered, size, paired) for size, paired in ((3, False), (5, False), (15, False), (5, True))]


def main() -> None:
    arguments = docopt(__doc__)
    log.setLevel(logging.ERROR)
    text, runs = (
        EmbeddedCorpus(hw.load(arguments["<vectors>"]), hw.Corpus(arguments["<speeches>"])),
        int(arguments["--runs"]),
    )
    study = Study(text, fit_transform(text, WIN))
    for table in (false_findings, planted_differences, intervals):
        if arguments["--only"] in (None, table.__name__):
            print(f"\n{table.__name__}")
            for name, trials in table(study):
                rates = [binomtest(sum(bool(trial()) for _ in range(runs)), runs) for trial in trials]
                cells = ["{:.1%} ({:.1%} to {:.1%})".format(rate.statistic, *rate.proportion_ci()) for rate in rates]
                print(" | ".join([name, *cells]), flush=True)


if __name__ == "__main__":
    main()
