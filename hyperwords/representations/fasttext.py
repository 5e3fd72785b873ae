"""gensim's FastText class: Word2Vec, and then word forms and n-grams as `blend` has them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from hyperwords.corpus.corpus import CorpusSource
from hyperwords.errors import UsageError
from hyperwords.formats.artefact import PathLike
from hyperwords.methods.blending import add_ngrams
from hyperwords.model.fitted import Weights
from hyperwords.representations.word2vec import Word2Vec
from hyperwords.settings import OPTIONS, Settings


class FastText(Word2Vec):
    """`FastText(sentences, vector_size=100, sg=1).wv["unseen"]`. The other keywords are those of Word2Vec.

    The method is not fastText's. Words are trained alone. At the end of each `train` they borrow from their own forms,
    and n-grams are fitted to them; until then, callbacks see the trainer's own vectors. N-grams are not hashed, so
    `bucket` matters only when it is 0, which turns them off, as `max_n=0` does.
    """

    def __init__(
        self,
        sentences: CorpusSource | None = None,
        corpus_file: PathLike | None = None,
        *,
        min_n: int = 3,
        max_n: int = 6,
        bucket: int = 2_000_000,
        word_ngrams: int = 1,
        **keywords: Any,
    ) -> None:
        self.min_n, self.max_n, self.bucket, self.word_ngrams = min_n, max_n, bucket, word_ngrams
        self._lengths()
        super().__init__(sentences, corpus_file, **keywords)

    def _finish(self) -> None:
        if lengths := self._lengths():
            weights, locks = self._trained(), self.wv.vectors_lockf
            spelt = add_ngrams(replace(weights, words=list(map(str, weights.words))), lengths, self._settings()[1])
            provenance = weights.provenance.after(weights.provenance.method, **lengths.values(["minn", "maxn"]))
            load_flags = {"spelling": 0} if np.any(np.asarray(locks) != 1) else {}  # Borrowing would move locked words.
            spelt = replace(spelt, words=weights.words, provenance=provenance, takes_any_string=True)
            self._hold(spelt, locks, **load_flags)

    def _word_vectors(self) -> np.ndarray:
        """As they were before they borrowed, unless they have been changed since."""
        return cast(Weights, self.wv.to_fitted()[0]).tables["words"] if self.wv.can_guess else self.wv.matrix

    def _saved(self) -> tuple[Weights, dict[str, Any]]:
        if not self.wv.can_guess:
            return super()._saved()
        fitted, load_flags = cast(tuple[Weights, dict[str, Any]], self.wv.to_fitted())
        return replace(fitted, tables=fitted.tables | {"contexts": self.syn1neg}), load_flags

    def _open(self, weights: Weights, locks: np.ndarray, load_flags: Mapping[str, Any]) -> None:
        self._hold(weights, locks, **load_flags)
        if not weights.ngrams and len(self.wv):
            self._finish()

    def _lengths(self) -> Settings | None:
        if self.word_ngrams != 1:
            raise UsageError(f"word_ngrams={self.word_ngrams!r} is not supported; for no n-grams, use max_n=0")
        if not self.bucket or self.max_n < self.min_n:
            return None
        kind = OPTIONS["minn"].kind
        return Settings(minn=kind.read("min_n", self.min_n), maxn=kind.read("max_n", self.max_n))
