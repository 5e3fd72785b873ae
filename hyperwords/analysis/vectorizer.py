"""Documents' vectors as features for scikit-learn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np

from hyperwords.analysis.embedded import matrix_to_average
from hyperwords.analysis.sif import DOCUMENTS_AT_ONCE, Sif, means_of
from hyperwords.corpus.groups import MIN_UNITS
from hyperwords.formats.arrays import unit_rows
from hyperwords.methods.fit import fit
from hyperwords.vectors.word_vectors import VectorsLike, as_vectors

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError:
    raise ImportError("DocumentVectorizer needs scikit-learn; run `pip install scikit-learn`") from None

Texts = Iterable[str | Sequence[str]]


class DocumentVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Gives each text the vector that `hyperwords.analysis.documents` would, whatever other texts come with it.

    A text is a string, which is cleaned as the vectors' own text was, or a list of tokens. One with no known word gets
    zeros. `fit` learns how frequent each word is, and the direction that the texts have in common.

    Args:
        vectors: `WordVectors`, or the path of a model. With none, `fit` builds them from its texts.
        keep_common: Leave the common direction in.
        normalize: Scale each row to length 1, which suits a linear classifier's usual penalty.
        fit_keywords: For `hyperwords.fit`, where it builds the vectors, as in `{"dim": 100}`.
    """

    def __init__(
        self,
        vectors: VectorsLike | None = None,
        *,
        keep_common: bool = False,
        normalize: bool = True,
        fit_keywords: Mapping[str, Any] | None = None,
    ) -> None:
        self.vectors, self.keep_common, self.normalize, self.fit_keywords = (
            vectors,
            keep_common,
            normalize,
            fit_keywords,
        )

    def fit(self, X: Texts, y: Any = None) -> Self:
        self._fit(_listed(X))
        return self

    def fit_transform(self, X: Texts, y: Any = None) -> np.ndarray:
        return self._features(self._fit(_listed(X)))

    def transform(self, X: Texts) -> np.ndarray:
        check_is_fitted(self)
        return self._features(self._rows(_listed(X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fit(self, texts: list[Any]) -> list[np.ndarray]:
        """Returns the rows of each text's tokens."""
        vectors = fit(texts, **self.fit_keywords or {}) if self.vectors is None else as_vectors(self.vectors)
        self.vectors_, self._n_features_out = vectors, vectors.dim
        rows = self._rows(texts)
        tokens = np.concatenate([np.empty(0, np.int32), *rows])
        if not (tokens >= 0).any():
            raise ValueError(f"no word of these texts is in {vectors.name}; check the language and the cleaning")
        shares = np.bincount(tokens[tokens >= 0], minlength=len(vectors.words)) / len(tokens)
        self.sif_ = Sif(matrix_to_average(vectors), shares)
        if not self.keep_common and sum(len(each) > 0 for each in rows) >= MIN_UNITS:
            self.sif_.find_common(self._means(rows))
        return rows

    def _rows(self, texts: list[Any]) -> list[np.ndarray]:
        tokenized = [self.vectors_.tokenize(text) if isinstance(text, str) else text for text in texts]
        words = list(set(chain.from_iterable(tokenized)))
        row_of = dict(zip(words, self.vectors_.lookup(words).tolist(), strict=True))
        return [np.fromiter(map(row_of.__getitem__, tokens), np.int32, len(tokens)) for tokens in tokenized]

    def _means(self, rows: list[np.ndarray]) -> Iterator[np.ndarray]:
        for block in (rows[at : at + DOCUMENTS_AT_ONCE] for at in range(0, len(rows), DOCUMENTS_AT_ONCE)):
            yield means_of(*self.sif_.sums(np.concatenate(block), np.array(list(map(len, block)))))

    def _features(self, rows: list[np.ndarray]) -> np.ndarray:
        nothing = np.empty((0, self._n_features_out), np.float32)
        features = self.sif_.less_common(np.vstack([nothing, *self._means(rows)]))
        return unit_rows(features) if self.normalize else features


def _listed(texts: Texts) -> list[Any]:
    """A string would be read as its letters, and a frame as the names of its columns."""
    if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns"):
        raise ValueError(f"expected a list of texts, or one column of a frame, and not a {type(texts).__name__}")
    listed = list(texts)
    for at, text in enumerate(listed):
        if not (isinstance(text, str) or (isinstance(text, list | tuple) and all(isinstance(t, str) for t in text))):
            raise ValueError(f"text {at} is {text!r:.40}, and not a string or a list of tokens; use '' for no text")
    return listed
