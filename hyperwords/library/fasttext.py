"""gensim's FastText class, as the same thin layer as Word2Vec."""

from dataclasses import replace
from typing import Any, Self

from hyperwords.corpus.encode import CorpusSource
from hyperwords.errors import UsageError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.fitted import SPELLING, Weights
from hyperwords.library.vectors import WordVectors
from hyperwords.library.word2vec import Word2Vec
from hyperwords.methods.blending import add_ngrams
from hyperwords.representations.guessing import guess_word
from hyperwords.settings import OPTIONS, Runtime, Settings


class FastTextVectors(WordVectors):
    """As in gensim, a word is `in` these if it can be given a vector. `key_to_index` has the words that were seen."""

    def __contains__(self, key: object) -> bool:
        return self.has_index_for(key) or (isinstance(key, str) and guess_word(self._raw, key) is not None)


class FastText(Word2Vec):
    """`FastText(sentences, vector_size=100, sg=1).wv["unseen"]`. The other keywords are those of Word2Vec.

    The method is not fastText's. Words are trained alone, and n-grams are fitted to them at the end of each `train`.
    N-grams are not hashed, so `bucket` matters only when it is 0, which turns them off, as `max_n=0` does.
    """

    _wv_class = FastTextVectors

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
        if word_ngrams != 1:
            raise UsageError(f"word_ngrams={word_ngrams!r} is not supported; for no n-grams, use max_n=0")
        self.min_n, self.max_n, self.bucket = min_n, max_n, bucket
        self._lengths()
        super().__init__(sentences, corpus_file, **keywords)

    def train(self, *arguments: Any, **keywords: Any) -> tuple[int, int]:
        """As Word2Vec's. Until it ends, callbacks see the trainer's own vectors, with no n-grams."""
        self._hold(self._without_ngrams())
        tokens = super().train(*arguments, **keywords)
        self._fit_ngrams()
        return tokens

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        model = super().load(fname)
        model._fit_ngrams()
        return model

    def _without_ngrams(self) -> Weights:
        tables = {name: values for name, values in self._weights.tables.items() if name != SPELLING}
        return replace(self._weights, tables=tables, ngrams=None)

    def _fit_ngrams(self) -> None:
        if lengths := self._lengths():
            weights = add_ngrams(self._weights, lengths, Runtime(cpu=min(self.workers, Runtime().threads)))
            self._hold(replace(weights, history=self._weights.history | weights.history))

    def _lengths(self) -> Settings | None:
        if not self.bucket or self.max_n < self.min_n:
            return None
        kind = OPTIONS["minn"].kind
        return Settings(minn=kind.read("min_n", self.min_n), maxn=kind.read("max_n", self.max_n))
