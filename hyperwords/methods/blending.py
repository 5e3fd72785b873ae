"""The last two steps of blend, which any dense vectors can take too: join spaces, and learn from spelling."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hyperwords.errors import InputError
from hyperwords.factorization.joining import Space, join
from hyperwords.factorization.relatives import borrow
from hyperwords.factorization.subwords import fit_ngrams
from hyperwords.model.fitted import BORROWED, Factorization, Weights
from hyperwords.model.provenance import Provenance
from hyperwords.model.vocabulary import index_of
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.load_flags import Side

_SVD_WEIGHT, _SMALL = 0.7, 4e6  # The weight that suits a corpus of up to so many tokens


def join_branches(svd: Factorization, trained: Weights, settings: Settings, runtime: Runtime) -> Weights:
    weight = _suited_weight(trained) if settings.svd_weight is None else settings.svd_weight
    sides = [
        Side(trained.words, trained.tables["words"], trained.frequencies),
        Side(svd.words, svd.vectors(settings.eig), svd.frequencies),
    ]
    joined = join_spaces(trained.name, sides, [1, weight], settings.dim, runtime)
    if lost := len(trained.words) - len(joined.words):
        log.info("%d words never stand beside another, so they are left out", lost)
    return replace(
        joined, provenance=Provenance(settings={"svd_weight": weight}), digest=trained.digest, notes=trained.notes
    )


def join_spaces(name: str, sides: Sequence[Side], weights: Sequence[float], dim: int, runtime: Runtime) -> Weights:
    """One space for the words that all of these have, in the order of the first."""
    indexes = [index_of(side.tokens) for side in sides]
    words = [word for word in indexes[0] if all(word in index for index in indexes)]
    if len(words) < 2:
        raise InputError(name, "fewer than two words are in all of the spaces; check their language and case")
    rows = [np.array([index[word] for word in words]) for index in indexes]
    spaces = [Space(side.values, own, weight) for side, own, weight in zip(sides, rows, weights, strict=True)]
    counts = None if sides[0].counts is None else sides[0].counts[rows[0]]
    return Weights(name=name, words=words, frequencies=counts, tables={"words": join(spaces, dim, runtime.threads)})


def add_ngrams(weights: Weights, settings: Settings, runtime: Runtime) -> Weights:
    """The same vectors, beside those that have borrowed from their relatives, and n-grams for words never seen."""
    borrowed = borrow(weights.words, weights.tables["words"], weights.frequencies, threads=runtime.threads)
    return replace(
        weights,
        tables=weights.tables | {BORROWED: borrowed},
        ngrams=fit_ngrams(weights.words, borrowed, settings.minn, settings.maxn, runtime.threads),
        provenance=weights.provenance.after(weights.provenance.method, minn=settings.minn, maxn=settings.maxn),
    )


def _suited_weight(trained: Weights) -> float:
    """The more text a trainer has had, the less help it needs from the SVD."""
    assert trained.frequencies is not None
    tokens = int(trained.frequencies.sum())
    weight = round(_SVD_WEIGHT * (_SMALL / max(tokens, _SMALL)) ** 0.25, 2)
    log.info("for %s tokens of known words: --svd-weight %g", f"{tokens:,}", weight)
    return weight
