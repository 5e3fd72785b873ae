"""The workloads that are library calls, as programs: `python -m scripts.bench.programs NAME ARGUMENT...`.

Each imports only what it needs, since its whole process is timed. A line `figure X` reports a measurement from inside.
"""

import sys
import time
from pathlib import Path


def gensim_train(method: str, epochs: str, threads: str) -> None:
    from gensim.models import Word2Vec

    song = {"vector_size": 200, "window": 5, "min_count": 5, "sample": 1e-4, "negative": 5, "alpha": 0.025}
    model = Word2Vec(
        corpus_file="corpus.txt", sg=int(method == "sgns"), epochs=int(epochs), workers=int(threads), **song
    )
    model.wv.save_word2vec_format(f"gensim-{method}.bin", binary=True)


def gensim_demo(threads: str) -> None:
    from gensim.models import Word2Vec

    model = Word2Vec(corpus_file="demo-clean.txt", sg=1, workers=int(threads))
    model.wv.save_word2vec_format("gensim-first-run.bin", binary=True)


def token_lists(library: str, epochs: str, threads: str) -> None:
    """One script for both libraries. The figure is the seconds of the call, on the corpus's first 10 million tokens."""
    from importlib import import_module

    sentences, tokens = [], 0
    with Path("corpus.txt").open(encoding="utf-8") as lines:
        while tokens < 10**7 and (line := lines.readline()):
            sentences.append(line.split())
            tokens += len(sentences[-1])
    module, start = import_module("gensim.models" if library == "gensim" else library), time.perf_counter()
    model = module.Word2Vec(sentences, sg=1, epochs=int(epochs), workers=int(threads))
    print("figure", time.perf_counter() - start)
    model.wv.save_word2vec_format("gensim-lists.bin" if library == "gensim" else "lists.bin", binary=True)


def gensim_analogies(vectors: str, questions: str) -> None:
    from gensim.models import KeyedVectors

    loaded = KeyedVectors.load_word2vec_format(vectors, binary=True)
    print("3CosAdd", loaded.evaluate_word_analogies(questions, restrict_vocab=len(loaded))[0])


def gensim_load(path: str) -> None:
    from gensim.models import KeyedVectors

    print("shape", *KeyedVectors.load_word2vec_format(path).vectors.shape)


def gensim_phrases() -> None:
    """Two rounds, as `hyperwords phrases` makes, listed in the same way."""
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
    from gensim.models.word2vec import LineSentence

    rule = {"min_count": 5, "threshold": 0.5, "scoring": "npmi", "connector_words": ENGLISH_CONNECTOR_WORDS}
    short = Phrases(LineSentence("corpus.txt"), **rule).freeze()
    second = Phrases(short[LineSentence("corpus.txt")], delimiter=" ", **rule).export_phrases()
    found = {phrase.replace(" ", "_"): score for phrase, score in second.items() if "_" in phrase} | short.phrasegrams
    lines = [f"{phrase}\t{score}\n" for phrase, score in found.items() if phrase.count("_") < 4]
    Path("gensim-phrases.tsv").write_text("".join(["phrase\tnpmi\n", *lines]), encoding="utf-8")


def most_similar(library: str, queries: str) -> None:
    """One query after another. The figure is their seconds, after a first that makes the vectors ready."""
    from importlib import import_module

    module = import_module("gensim.models" if library == "gensim" else library)
    vectors = module.KeyedVectors.load_word2vec_format("random.bin", binary=True)
    vectors.most_similar("word0")
    start = time.perf_counter()
    for row in range(int(queries)):
        vectors.most_similar(f"word{row}")
    print("figure", time.perf_counter() - start)


def nearest(queries: str) -> None:
    """The same queries at once, as the command `nearest` takes them, and timed in the same way."""
    from hyperwords import load

    vectors = load("random.bin")
    vectors.nearest(["word0"])
    start = time.perf_counter()
    vectors.nearest([f"word{row}" for row in range(int(queries))])
    print("figure", time.perf_counter() - start)


def load(path: str) -> None:
    from hyperwords.formats.vectors import read_vectors
    from hyperwords.settings import Runtime

    print("shape", *read_vectors(path, Runtime().threads).matrix.shape)


def arpack(matrix: str, dim: str) -> None:
    """scipy's solver in float32, at its default tolerance. The figure is the seconds of the solve alone."""
    import numpy as np
    from scipy.sparse import load_npz
    from scipy.sparse.linalg import svds

    cells = load_npz(matrix).astype(np.float32, copy=False)
    start = time.perf_counter()
    factors = svds(cells, int(dim))
    print("figure", time.perf_counter() - start)
    for name, array in zip(("u", "s", "vt"), factors, strict=True):
        np.save(f"arpack.{name}.npy", array)


def random_vectors(stem: str, rows: str) -> None:
    """A text file of 300 numbers to a row, with six decimals, as word2vec writes them, and the same in binary."""
    import numpy as np

    from hyperwords.formats.vectors import write_vectors
    from hyperwords.settings import Runtime

    matrix = np.random.default_rng(1).normal(0, 0.4, (int(rows), 300)).round(6).astype(np.float32)
    for suffix, form in ((".txt", "word2vec"), (".bin", "word2vec-bin")):
        with Path(stem + suffix).open("wb") as file:
            write_vectors(file, [f"word{row}" for row in range(len(matrix))], matrix, form, Runtime().threads)


def with_bars(*words: str) -> None:
    """A hyperwords command that draws its progress bars even in a log, which then shows how far it got."""
    from hyperwords.cli.dispatch import exit_after, run

    sys.stderr.isatty = lambda: True  # type: ignore[method-assign]
    exit_after(lambda: run(list(words)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
