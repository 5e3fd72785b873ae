"""Score `senses` against the senses that people marked, by the adjusted Rand index.

Usage:
    judged_senses.py [--seed N] <vectors> <table>

The table has a row for each sentence, with the columns target, gold and text. Each mention of the target in its
sentence is taken to have the sense that is marked. docs/mentions.md has the results for CoarseWSD-20.

Options:
    --seed N  That of `senses` [default: 1].
"""

import numpy as np
from docopt import docopt
from scipy.stats import bootstrap

import hyperwords as hw
from hyperwords.analysis import senses
from hyperwords.analysis.sense_clusters import adjusted_rand


def main() -> None:
    arguments, scores = docopt(__doc__), []
    vectors = hw.load(arguments["<vectors>"])
    for word, own in hw.Corpus(arguments["<table>"]).by("target").items():
        result = senses(vectors, own, word, passages=0, seed=arguments["--seed"])
        marked, found = zip(*((row["gold"], row["sense"] or 0) for row in result), strict=True)
        gold = np.unique(marked, return_inverse=True)[1]
        scores.append(adjusted_rand(gold, np.array(found)))
        print(f"{word}: {scores[-1]:.2f}, with {len(result.senses)} senses for {gold.max() + 1}", flush=True)
    low, high = bootstrap([scores], np.mean, random_state=0).confidence_interval
    print(f"mean: {np.mean(scores):.2f} ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
