"""Score `drift`'s distance against how far words changed as people judged it, by Spearman's rho.

Usage:
    judged_change.py [--vectors PATH] <table> <gold>

The table has the columns period and text, and is read without cleaning. The gold file has a word and its score on each
line, as in SemEval-2020 Task 1. docs/drift.md has the results.

Options:
    --vectors PATH  A model of the whole table. By default it is built, as `drift` builds it.
"""

from pathlib import Path

import numpy as np
from docopt import docopt
from scipy.stats import bootstrap, spearmanr

from hyperwords.analysis import drift


def main() -> None:
    arguments = docopt(__doc__)
    gold = {word: float(score) for word, score in map(str.split, Path(arguments["<gold>"]).read_text().splitlines())}
    options = {"vectors": arguments["--vectors"], "shuffles": 0, "restrict": 1, "clean": False}
    found = drift(arguments["<table>"], by="period", words=list(gold), **options).words
    pairs = np.array([(each.distance, gold[each.word]) for each in found if np.isfinite(each.distance)]).T
    interval = bootstrap(pairs, lambda *each: spearmanr(*each)[0], paired=True, n_resamples=999, random_state=0)
    low, high = interval.confidence_interval
    print(f"rho {spearmanr(*pairs)[0]:.2f} ({low:.2f} to {high:.2f}), for {pairs.shape[1]} of {len(gold)} words")


if __name__ == "__main__":
    main()
