"""Measure how often drift's control flags a word where only chance is at work, and whether it finds planted changes.

Usage:
    false_flags.py [--splits N] [--longest N] [--thr N] <speeches.csv>

Deals the documents of a table into two halves at random, many times, and runs drift on the halves. docs/drift.md has
the results for the State of the Union addresses since 1933, which `hyperwords testsets --demo speeches.csv` writes.

Options:
    --splits N   Every tenth is also run with lines as the unit, and with a planted change [default: 100].
    --longest N  Leave out documents of more tokens than this, for speed [default: 3700].
    --thr N      Compare the words seen so often in each half, and plant among those seen 4 times that [default: 10].
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from docopt import docopt
from hyperwords.analysis.drift import Drift, drift_of_corpora
from scipy.stats import binomtest

import hyperwords as hw
from hyperwords.analysis.change import Measure
from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.corpus.samples import take_documents
from hyperwords.settings import Runtime, preset

RUNTIME = Runtime(cpu=1)
PAIRS = 3


def halves(corpus: EncodedCorpus, seed: int) -> list[EncodedCorpus]:
    order = np.random.default_rng([seed, 0]).permutation(len(corpus.documents))
    return [take_documents(corpus, np.sort(rows), RUNTIME) for rows in np.array_split(order, 2)]


def compared(
    periods: list[EncodedCorpus], thr: int, seed: int, unit: str = "document", words: Sequence[str] = ()
) -> Drift:
    settings = preset("recommended", "ppmi", thr=thr, seed=seed)
    return drift_of_corpora("ppmi", periods, Measure(min_count=thr), settings, RUNTIME, top=1, words=words, unit=unit)


def planted(periods: list[EncodedCorpus], thr: int, seed: int) -> Drift:
    """Drift on some frequent words, chosen at random, after they have traded places in the second period."""
    first, second = ({*period.words[: np.count_nonzero(period.counts >= 4 * thr)]} for period in periods)
    words = np.random.default_rng([seed, 1]).choice(sorted(first & second), 2 * PAIRS, replace=False).tolist()
    traded = dict(zip(words, reversed(words), strict=True))
    changed = replace(periods[1], words=[traded.get(word, word) for word in periods[1].words])
    return compared([periods[0], changed], thr, seed, words=words)


def rate(name: str, times: int, of: int) -> str:
    low, high = binomtest(times, of).proportion_ci()
    return f"{name}: {times} of {of} ({low:.1%} to {high:.1%})"


def main() -> None:
    arguments, count = docopt(__doc__), Counter[str]()
    thr = int(arguments["--thr"])
    recent = hw.Corpus(arguments["<speeches.csv>"], where="year>=1933", cpu=1)
    corpus = take_documents(recent, np.flatnonzero(recent.documents.lengths() <= int(arguments["--longest"])), RUNTIME)
    print(corpus, flush=True)
    for split in range(1, int(arguments["--splits"]) + 1):
        periods = halves(corpus, split)
        result = compared(periods, thr, split)
        count["document"] += result.control.flagged > 0
        if split % 10 == 0:
            count["line"] += compared(periods, thr, split, "line").control.flagged > 0
            count["found"] += sum(word.flagged for word in planted(periods, thr, split))
            rates = [
                rate("splits with a false flag", count["document"], split),
                rate("by lines", count["line"], split // 10),
                rate("planted words flagged", count["found"], 2 * PAIRS * split // 10),
            ]
            print(f"{result.compared} words", *rates, sep="; ", flush=True)


if __name__ == "__main__":
    main()
