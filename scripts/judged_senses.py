"""Score `senses` against the senses that people marked, by the adjusted Rand index.

Usage:
    judged_senses.py [--seed N] <vectors> <table>
    judged_senses.py [--seed N] --pairs N <vectors> <corpus>

The table has a row for each sentence, with the columns target, gold and text. Each mention of the target in its
sentence is taken to have the sense that is marked. docs/mentions.md has the results for CoarseWSD-20.

Options:
    --seed N   That of `senses` [default: 1].
    --pairs N  In place of marks, count so many random pairs of words as one word each, and see if they are told apart.
"""

import numpy as np
from docopt import docopt
from scipy.stats import bootstrap

import hyperwords as hw
from hyperwords.analysis import senses
from hyperwords.analysis.sense_clusters import adjusted_rand


def marked(vectors: hw.WordVectors, table: hw.Corpus, seed: int) -> None:
    scores = []
    for word, own in table.by("target").items():
        result = senses(vectors, own, word, passages=0, seed=seed)
        marks, found = zip(*((row["gold"], row["sense"] or 0) for row in result), strict=True)
        gold = np.unique(marks, return_inverse=True)[1]
        scores.append(adjusted_rand(gold, np.array(found)))
        print(f"{word}: {scores[-1]:.2f}, with {len(result.senses)} senses for {gold.max() + 1}", flush=True)
    low, high = bootstrap([scores], np.mean, random_state=0).confidence_interval
    print(f"mean: {np.mean(scores):.2f} ({low:.2f} to {high:.2f})")


def paired(vectors: hw.WordVectors, corpus: hw.Corpus, pairs: int, seed: int) -> None:
    """The rarer word is found if most of its mentions are in senses where it leads, and other senses remain."""
    random = np.random.default_rng(seed)
    for share in (0.5, 0.2, 0.05):
        found = 0
        for first in random.choice(np.flatnonzero((corpus.counts >= 600) & (corpus.counts <= 1500)), pairs):
            nearest = np.argsort(np.abs(corpus.counts - corpus.counts[first] * share / (1 - share)))[:100]
            common, rare = corpus.words[first], corpus.words[random.choice(nearest[nearest != first])]
            rows = list(senses(vectors, corpus, [common, rare], passages=0, seed=seed))
            labels = np.array([row["sense"] or 0 for row in rows])
            own, sizes = (
                np.bincount(labels, [common not in vectors.tokenize(row["match"]) for row in rows]),
                np.bincount(labels),
            )
            found += own[own > sizes / 2].sum() > own.sum() / 2 and sizes[own <= sizes / 2].sum() > len(rows) / 4
        print(f"a word with {share:.0%} of the mentions is found in {found} of {pairs} pairs", flush=True)


def main() -> None:
    arguments = docopt(__doc__)
    vectors, seed = hw.load(arguments["<vectors>"]), int(arguments["--seed"])
    if arguments["--pairs"]:
        paired(vectors, hw.Corpus(arguments["<corpus>"]), int(arguments["--pairs"]), seed)
    else:
        marked(vectors, hw.Corpus(arguments["<table>"]), seed)


if __name__ == "__main__":
    main()
