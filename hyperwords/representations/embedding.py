"""Dense vectors: from a trainer, from an SVD, or the sum of two sets."""

import os
from collections.abc import Sequence
from typing import Self

from numpy.typing import ArrayLike

from hyperwords.errors import UsageError
from hyperwords.formats.artefact import PathLike
from hyperwords.model.fitted import Weights
from hyperwords.model.sources import Source
from hyperwords.representations.base import Representation, nrm_for
from hyperwords.vectors.load_flags import Side, add_sides
from hyperwords.vectors.word_vectors import WordVectors

_ONE_SIDE = {"w_plus_c": False, "unit_parts": False}  # Whatever flags the model was saved with


class Embedding(Representation):
    """The vectors in `<path>.npy`, named by `<path>.vocab`: `Embedding("out/sgns.words")`."""

    def __init__(self, path: PathLike, normalize: bool = True) -> None:
        stem, _, side = os.fspath(path).rpartition(".")
        if side in ("words", "contexts") and (model := Source("embedding", stem)).exists():
            vectors = WordVectors.open(model, _ONE_SIDE | nrm_for(normalize))
            self._become(vectors if side == "words" else vectors.context_vectors())
        else:
            self._become(WordVectors.open(Source("array", os.fspath(path)), nrm_for(normalize)))

    @classmethod
    def of(cls, words: Sequence[str], m: ArrayLike, normalize: bool = True) -> Self:  # type: ignore[override]
        """Vectors that are in memory, a row for each word, most frequent first."""
        return cls.adapting(WordVectors(WordVectors.of(words, m).fitted, **nrm_for(normalize)))


class SVDEmbedding(Embedding):
    """The word vectors U S^eig of the factorisation at `path` or, with `transpose`, its context vectors V S^eig."""

    def __init__(self, path: PathLike, normalize: bool = True, eig: float = 0.0, transpose: bool = False) -> None:
        vectors = WordVectors.open(Source("svd", os.fspath(path)), _ONE_SIDE | nrm_for(normalize) | {"eig": eig})
        self._become(vectors.context_vectors() if transpose else vectors)


class EnsembleEmbedding(Embedding):
    """The sum of two embeddings, joined by token: the words of the first, then those that only the second has."""

    def __init__(self, emb1: Embedding, emb2: Embedding, normalize: bool = False) -> None:
        _require_one_space(emb1, emb2)
        words, values, counts = add_sides(*(Side(each.words, each.m, each.counts) for each in (emb1, emb2)))
        tables, provenance = {"words": values}, emb1.provenance
        weights = Weights(name=emb1.name, words=words, frequencies=counts, tables=tables, provenance=provenance)
        self._become(WordVectors(weights, **nrm_for(normalize)))


class DualEmbeddingWrapper:
    """Word vectors `ew` beside context vectors `ec`, to ask which contexts a word occurs with."""

    def __init__(self, ew: Embedding, ec: Embedding) -> None:
        _require_one_space(ew, ec)
        self.ew, self.ec = ew, ec

    def closest_contexts(self, w: str, n: int = 10) -> list[tuple[float, str]]:
        """The `n` best `(score, context)` for a word."""
        return self.ec._closest_to(self.ew.represent(w), n)

    def similarity_first_order(self, w: str, c: str) -> float:
        """The dot product of a word and a context, or 0 if either is unknown."""
        return float(self.ew.represent(w) @ self.ec.represent(c))


def _require_one_space(first: Embedding, second: Embedding) -> None:
    if first.dim != second.dim:
        raise UsageError(f"vectors of {first.dim} and of {second.dim} dimensions do not combine; use those of one run")
