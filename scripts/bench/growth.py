"""How blend's last two steps grow with the vocabulary: `python -m scripts.bench.growth WORDS [DIM]`.

The words are made of stems and endings, and the vectors are random. The two branches are held as the engine holds them.
"""

import resource
import sys
import time

import numpy as np

from hyperwords.methods.blending import add_ngrams, join_branches
from hyperwords.model.fitted import Factorization, Weights
from hyperwords.settings import Runtime, Settings

_LETTERS = np.array(list("etaoinshrdlcumwfgypbvkjxqz"))
_ENDINGS = ("", "s", "ed", "ing", "er", "ly", "ness", "ation")


def made_up_words(count: int, random: np.random.Generator) -> list[str]:
    chances = 0.88 ** np.arange(len(_LETTERS))
    rows = random.choice(_LETTERS, (count, 9), p=chances / chances.sum()).view("<U9").ravel().tolist()
    stems = [row[: 5 + at % 5] for at, row in enumerate(rows)]
    words = (stem + _ENDINGS[(at + form) % len(_ENDINGS)] for at, stem in enumerate(stems) for form in range(3))
    return list(dict.fromkeys(words))[:count]


def main(count: int, dim: int = 200) -> None:
    random, settings, runtime = np.random.default_rng(1), Settings(dim=dim), Runtime(cpu=1)
    words = made_up_words(count, random)

    def table() -> np.ndarray:
        return random.random((len(words), dim), np.float32)

    labels = {"name": "made up", "words": words, "contexts": words, "frequencies": np.full(len(words), 5)}
    svd = Factorization(u=table(), s=np.ones(dim, np.float32), v=table(), **labels)  # type: ignore[arg-type]
    tables = {name: table() for name in ("words", "contexts", "directions")}
    start = time.process_time()
    joined = join_branches(svd, Weights(tables=tables, **labels), settings, runtime)  # type: ignore[arg-type]
    del svd, tables
    model = add_ngrams(joined, settings, runtime)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    ngrams = len(model.ngrams.tokens) if model.ngrams else 0
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"{len(words):,} words, {ngrams:,} n-grams: {seconds:.1f} CPU seconds, {gigabytes:.1f} GB at the peak")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
