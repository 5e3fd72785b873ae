"""Dense vectors: from a trainer, from an SVD, or the sum of two sets."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import PathLike, reading
from hyperwords.formats.fitted import Factorization, Fitted, Weights, history_of
from hyperwords.formats.sources import Source
from hyperwords.formats.vocabulary import read_frequencies
from hyperwords.representations.base import Representation, best, has, inverse_lengths


class Embedding(Representation):
    """The vectors in `<path>.npy`, named by `<path>.vocab`: `Embedding("out/sgns.words")`.

    Unless it is normalised, `m` is a read-only map of the file.
    """

    m: np.ndarray
    is_dense = True

    def __init__(self, path: PathLike, normalize: bool = True) -> None:
        fitted = Source("array", os.fspath(path)).open()
        if Path(path).suffix in (".words", ".contexts"):
            with reading(stem := Path(path).with_suffix("")) as sidecar:
                fitted.name, fitted.history = str(stem), history_of(sidecar)
                fitted.frequencies = read_frequencies(stem, fitted.words)
        fitted.is_ranked = Path(path).suffix not in (".words", ".contexts")
        self._become(side_of(fitted), normalize)

    def _become(self, other: "Embedding", normalize: bool) -> None:
        vars(self).update(vars(other))
        self.normalize("row" if normalize else "none")

    @staticmethod
    def of(words: Sequence[str], m: ArrayLike, normalize: bool = True, path: PathLike = "the vectors") -> "Embedding":
        """Vectors that are in memory, a row for each word, most frequent first. `path` names them in messages."""
        m = _floats(np.asarray(m), path)
        if m.ndim != 2 or len(m) != len(words):
            raise InputError(path, f"{len(words):,} words for a matrix of shape {m.shape}; give a row for each word")
        embedding = Embedding.__new__(Embedding)
        Representation.__init__(embedding, m, words, path, None, {"ranked": True})
        embedding.normalize("row" if normalize else "none")
        return embedding

    def represent(self, w: str) -> np.ndarray:
        return self.take([self.wi[w]])[0] if has(self.wi, w) else np.zeros(self.dim, np.float32)

    def scores(self, rows: ArrayLike) -> np.ndarray:
        return self.take(rows) @ self.m.T

    def pair_scores(self, rows1: ArrayLike, rows2: ArrayLike) -> np.ndarray:
        return np.einsum("ij,ij->i", self.take(rows1), self.take(rows2))

    def _unit_along(self, axis: int) -> np.ndarray:
        # In 64 bits, where the square of any float32 fits.
        squares = np.einsum("ij,ij->i" if axis else "ij,ij->j", self.m, self.m, dtype=np.float64)
        factors = np.expand_dims(inverse_lengths(squares), axis)
        return np.multiply(self.m, factors, out=np.empty(self.m.shape, np.float32))

    def _nonzero_rows(self) -> np.ndarray:
        return np.asarray(self.m.any(axis=1))


class SVDEmbedding(Embedding):
    """The word vectors U S^eig of the factorisation at `path` or, with `transpose`, its context vectors V S^eig."""

    def __init__(self, path: PathLike, normalize: bool = True, eig: float = 0.0, transpose: bool = False) -> None:
        self._become(side_of(Factorization.open(path), eig, transpose), normalize)


class EnsembleEmbedding(Embedding):
    """The sum of two embeddings, joined by token: the words of the first, then those that only the second has."""

    def __init__(self, emb1: Embedding, emb2: Embedding, normalize: bool = False) -> None:
        _require_one_space(emb1, emb2)
        words = emb1.iw + [word for word in emb2.wi if word not in emb1.wi]
        counts = None if emb1.frequencies is None else np.pad(emb1.frequencies, (0, len(words) - len(emb1.iw)))
        Representation.__init__(
            self, np.zeros((len(words), emb1.dim), np.float32), words, emb1.path, counts, emb1.history
        )
        if emb1.iw == emb2.iw:
            np.add(emb1.m, emb2.m, out=self.m)
        else:
            self.m[[self.wi[word] for word in emb2.wi]] = emb2.m[list(emb2.wi.values())]
            self.m[: len(emb1.m)] += emb1.m
        self.normalize("row" if normalize else "none")


class DualEmbeddingWrapper:
    """Word vectors `ew` beside context vectors `ec`, to ask which contexts a word occurs with."""

    def __init__(self, ew: Embedding, ec: Embedding) -> None:
        _require_one_space(ew, ec)
        self.ew, self.ec = ew, ec

    def closest_contexts(self, w: str, n: int = 10) -> list[tuple[float, str]]:
        """The `n` best `(score, context)` for a word."""
        return best(self.ec.m @ self.ew.represent(w), self.ec.iw, n)

    def similarity_first_order(self, w: str, c: str) -> float:
        """The dot product of a word and a context, or 0 if either is unknown."""
        return float(self.ew.represent(w) @ self.ec.represent(c))


def side_of(fitted: Fitted, eig: float = 0.0, contexts: bool = False) -> Embedding:
    """The word vectors, or the context vectors, of an SVD or a trainer. They are not normalised."""
    if isinstance(fitted, Factorization):
        m = fitted.vectors(eig, contexts)
    else:
        m = cast(Weights, fitted).tables["contexts" if contexts else "words"]
    side = Embedding.of(fitted.contexts if contexts else fitted.words, m, False, fitted.name)
    side.frequencies = fitted.frequencies
    side.history = fitted.history | {"ranked": getattr(fitted, "is_ranked", False)}
    if contexts and fitted.frequencies is not None:
        counts = dict(zip(fitted.words, fitted.frequencies.tolist(), strict=True))
        side.frequencies = np.array([counts.get(context, 0) for context in side.iw])
    return side


def _require_one_space(first: Embedding, second: Embedding) -> None:
    if first.dim != second.dim:
        raise UsageError(f"vectors of {first.dim} and of {second.dim} dimensions do not combine; use those of one run")


def _floats(array: np.ndarray, path: PathLike) -> np.ndarray:
    """The array in float32, with no copy if it is so already."""
    if not array.size:
        raise InputError(path, "there are no vectors here; build them again")
    with np.errstate(over="ignore"):
        array = array.astype(np.float32, copy=False)
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        raise InputError(path, "a value is NaN or infinite; build the vectors again, with a lower rate if trained")
    return array
