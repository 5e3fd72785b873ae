"""From what a method made to a row for each word: --neg, --eig, --w+c, --unit-parts, --spelling and --nrm col apply."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hyperwords.errors import InputError, UsageError
from hyperwords.formats.arrays import unit_rows
from hyperwords.model.fitted import BORROWED, Factorization, FastTextModel, Fitted, Weights, WordContextMatrix
from hyperwords.model.vocabulary import index_of, is_positional
from hyperwords.settings import LOADING, Settings
from hyperwords.vectors.matrix import VectorMatrix, unit_columns

# The kind of model that each of these is for, and why it means nothing to the others
ONLY_FOR = {"neg": ("matrix", "its --neg was fixed when it was built"), "eig": ("svd", "it has no singular values")}


class Side(NamedTuple):
    """The words of a model or its contexts, with their vectors."""

    tokens: Sequence[str]
    values: Any  # What a VectorMatrix takes
    counts: np.ndarray | None


def applies(flag: str, kind: str) -> bool:
    return flag not in ONLY_FOR or ONLY_FOR[flag][0] == kind


def chosen_flags(settings: Settings, kind: str) -> dict[str, Any]:
    """The load flags that are not at their defaults, and that mean something to this kind of model."""
    names = [name for name in LOADING if applies(name, kind)]
    defaults = Settings().values(names)
    return {name: value for name, value in settings.values(names).items() if value != defaults[name]}


def word_side(fitted: Fitted, settings: Settings) -> Side:
    return _scaled(_words(fitted, settings), settings)


def _scaled(side: Side, settings: Settings) -> Side:
    """Columns are scaled once. Rows keep their lengths, which gensim's methods and a text's vector need."""
    if settings.nrm not in ("col", "both"):
        return side
    return side._replace(values=unit_columns(VectorMatrix(side.values).values))


def _words(fitted: Fitted, settings: Settings) -> Side:
    if isinstance(fitted, WordContextMatrix):
        return _ppmi(fitted, settings)
    if settings.spelling is not None and _is_export_of_borrowed(fitted):
        problem = f"--spelling does not apply to {fitted.name}, whose vectors were settled when it was written"
        raise UsageError(f"{problem}; drop it, or name the model that this was exported from")
    if settings.spelling is not None and isinstance(fitted, FastTextModel):
        raise UsageError("--spelling does not apply to fastText, whose n-grams were trained into its words; drop it")
    has_borrowed = isinstance(fitted, Weights) and fitted.ngrams is not None and not settings.w_plus_c
    weight = float(has_borrowed) if settings.spelling is None else settings.spelling
    if isinstance(fitted, FastTextModel) and not settings.w_plus_c:
        return Side(fitted.words, fitted.file, fitted.frequencies)
    if isinstance(fitted, Weights) and has_borrowed and weight == 1 and BORROWED in fitted.tables:
        return Side(fitted.words, finite(fitted.tables[BORROWED], fitted.name), fitted.frequencies)
    side = _sum_of_sides(fitted, settings) if settings.w_plus_c else _own_side(fitted, settings.eig)
    if not weight:
        return side
    from hyperwords.factorization.relatives import borrow  # Most queries do without these two.
    from hyperwords.vectors.older_blend import borrow_once

    use = list(map(str, side.tokens)), side.values, side.counts
    return side._replace(values=borrow_once(*use) if has_borrowed and weight == 1 else borrow(*use, weight))


def context_side(fitted: Fitted, settings: Settings) -> Side:
    return _scaled(_contexts(fitted, settings.eig), settings)


def _contexts(fitted: Fitted, eig: float) -> Side:
    """A context counts as often as the word that has its name."""
    if isinstance(fitted, Factorization) and fitted.contexts:
        values = fitted.vectors(eig, contexts=True)
    elif isinstance(fitted, Weights) and fitted.contexts:
        values = fitted.tables["contexts"]
    else:
        raise UsageError(f"{fitted.name} has no context vectors, which --w+c and --contexts need; leave it out")
    counts = None if fitted.frequencies is None else counts_of(fitted.contexts, fitted.words, fitted.frequencies)
    return Side(fitted.contexts, finite(values, fitted.name), counts)


def counts_of(tokens: Sequence[str], words: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """The count of each token, given those of some words. It is 0 for one that is not among them."""
    known = dict(zip(words, counts.tolist(), strict=True))
    return np.array([known.get(token, 0) for token in tokens], counts.dtype)


def add_sides(first: Side, second: Side) -> Side:
    """Their sum, joined by token: the tokens of the first, and then those that only the second has."""
    if list(first.tokens) == list(second.tokens):
        return first._replace(values=first.values + second.values)
    own, others = index_of(first.tokens), index_of(second.tokens)
    tokens = [*first.tokens, *(token for token in others if token not in own)]
    values, rows = np.zeros((len(tokens), first.values.shape[1]), np.float32), index_of(tokens)
    values[[rows[token] for token in others]] = second.values[list(others.values())]
    values[: len(first.tokens)] += first.values
    counts = None if first.counts is None else np.pad(first.counts, (0, len(tokens) - len(first.tokens)))
    return Side(tokens, values, counts)


def finite(array: np.ndarray, name: str) -> np.ndarray:
    """The array in float32, with no copy if it is so already."""
    with np.errstate(over="ignore"):
        array = array.astype(np.float32, copy=False)
    if not (np.isfinite(array.min(initial=0)) and np.isfinite(array.max(initial=0))):
        raise InputError(name, "a value is NaN or infinite; build the vectors again, with a lower rate if trained")
    return array


def _is_export_of_borrowed(fitted: Fitted) -> bool:
    is_file = isinstance(fitted, Weights) and fitted.is_ranked and fitted.ngrams is None
    return is_file and "minn" in fitted.provenance.settings


def _own_side(fitted: Fitted, eig: float) -> Side:
    assert isinstance(fitted, Factorization | Weights)
    values = np.ascontiguousarray(fitted.vectors(eig)) if isinstance(fitted, Factorization) else fitted.tables["words"]
    return Side(fitted.words, finite(values, fitted.name), fitted.frequencies)


def _ppmi(fitted: WordContextMatrix, settings: Settings) -> Side:
    from hyperwords.factorization.pmi import shifted_ppmi

    if settings.w_plus_c:
        raise UsageError("--w+c does not apply to PPMI, where a context is a column with no vector; drop it")
    if settings.spelling:
        raise UsageError("--spelling needs dense vectors, and PPMI is sparse; drop it, or use the SVD")
    return Side(fitted.words, shifted_ppmi(fitted.matrix, settings.neg, fitted.name).to_scipy(), fitted.frequencies)


def _sum_of_sides(fitted: Fitted, settings: Settings) -> Side:
    contexts, words = _contexts(fitted, settings.eig), _own_side(fitted, settings.eig)
    # The original's files do not record how their counts were made, so the names must tell.
    if all(map(is_positional, map(str, contexts.tokens))) and set(words.tokens) != set(contexts.tokens):
        example = contexts.tokens[0]
        raise UsageError(f"--w+c does not apply to positional contexts such as {example}: a word has several; drop it")
    if set(words.tokens).isdisjoint(contexts.tokens):
        raise UsageError(f"--w+c does not apply to {fitted.name}, since none of its contexts is a word; drop it")
    if settings.unit_parts:
        words, contexts = (side._replace(values=unit_rows(side.values)) for side in (words, contexts))
    return add_sides(words, contexts)
