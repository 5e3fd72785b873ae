"""What is fuzzed. A reader is given the name of the file that was damaged, with the other samples whole beside it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hyperwords.counting.counts import load_counts
from hyperwords.counting.pairs import read_pairs
from hyperwords.experiments.grid import load_grid
from hyperwords.formats.analogies import read_analogies
from hyperwords.formats.matrix import open_matrix
from hyperwords.formats.tagged import read_tagged
from hyperwords.formats.vectors import read_vectors
from hyperwords.formats.vocabulary import read_token_counts, read_tokens, write_tokens
from hyperwords.formats.word_list import read_words
from hyperwords.formats.word_pairs import read_scored_pairs, read_word_pairs
from hyperwords.methods.loading import find_source, name_of
from hyperwords.settings import Runtime
from hyperwords.vectors.word_vectors import WordVectors
from scripts.fuzz import corpora, samples

_RUNTIME = Runtime(cpu=1)


class Reader(NamedTuple):
    write_samples: Callable[[], None]
    read: Callable[[str], object]
    damaged: str = "*"  # Which of the samples.


def _vectors(path: str) -> None:
    words, matrix = read_vectors(path)
    assert len(set(words)) == len(words) == len(matrix) > 0 and np.isfinite(matrix).all()
    write_tokens(Path("saved.vocab"), words)
    assert read_tokens("saved.vocab") == words


def _pairs(path: str) -> None:
    pairs = read_pairs(path, _RUNTIME)
    words, contexts, _ = pairs.read(0, len(pairs))
    assert words.max() < len(pairs.words) and contexts.max() < len(pairs.contexts)


def _counts(path: str) -> None:
    counts = load_counts(path, _RUNTIME)
    assert counts.matrix.to_scipy().shape == (len(counts.words), len(counts.contexts))


def _matrix(path: str) -> None:
    open_matrix(path).to_scipy().check_format()


def _model(file: str) -> None:
    stem = file.partition(".")[0]
    name_of(find_source(None, stem))
    vectors = WordVectors.load(stem)
    assert np.isfinite(vectors.cosines([0])).all() and repr(vectors)
    vectors.lookup(["The", "café"])
    vectors.by_frequency()


def _model_with_ngrams(_: str) -> None:
    vectors = WordVectors.load("model")
    assert np.isfinite(vectors.matrix).all() and np.isfinite(vectors["cafés"]).all()


def _similarities(path: str) -> None:
    pairs, gold = read_scored_pairs(path)
    assert len(pairs) == len(gold) > 0 and np.isfinite(gold).all()


READERS = {
    "text vectors": Reader(samples.vectors("word2vec", "glove"), _vectors),
    "binary vectors": Reader(samples.vectors("word2vec-bin"), _vectors),
    "pairs": Reader(samples.pairs, _pairs),
    "text counts": Reader(samples.counts, _counts),
    "binary counts": Reader(samples.binary_counts, lambda _: _counts("counts.npz")),
    "matrices": Reader(samples.matrices, _matrix),
    "models": Reader(samples.models, _model),
    "sidecars": Reader(samples.models, _model, "*.json"),
    "n-grams": Reader(samples.ngrams, _model_with_ngrams, "*ngrams*"),
    "fasttext": Reader(samples.fasttext, _model_with_ngrams),
    "checkpoints": Reader(
        samples.checkpoint, lambda _: samples.CHECKPOINT.restore([samples.MATRIX.copy(), samples.MATRIX[0].copy()])
    ),
    "row names": Reader(samples.vocabularies, partial(read_tokens, rows=4)),
    "token counts": Reader(samples.vocabularies, read_token_counts),
    "word lists": Reader(samples.word_lists, read_words),
    "similarity sets": Reader(samples.similarities, _similarities),
    "lists of pairs": Reader(samples.similarities, read_word_pairs),
    "analogies": Reader(samples.analogies, read_analogies),
    "tagged text": Reader(samples.tagged, read_tagged),
    "grids": Reader(samples.grids, load_grid),
    "cleaning": Reader(corpora.prose, corpora.clean),
    "csv and tsv": Reader(corpora.tables, corpora.read),
    "jsonl": Reader(corpora.records, corpora.read),
    "conllu": Reader(corpora.conllu, corpora.read),
    "vertical": Reader(corpora.vertical, corpora.read),
    "subtitles": Reader(corpora.subtitles, corpora.read),
    "index": Reader(corpora.index, lambda _: corpora.read("index"), "index*"),
    "tei": Reader(corpora.tei, corpora.read),
    "html": Reader(corpora.html, corpora.read),
    "metadata": Reader(corpora.folder, corpora.read_folder, "*.csv"),
    "where": Reader(corpora.conditions, corpora.choose),
    "by": Reader(corpora.groupings, corpora.group),
    "replace": Reader(corpora.replacements, corpora.replace, "*.txt"),
    "phrases": Reader(corpora.phrases, corpora.join_phrases, "*.txt"),
}
