"""Word vectors as users hold them, and as every query, score, export and analysis takes them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, Unpack, cast, overload
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hyperwords.corpus.preparation import Preparation
from hyperwords.errors import HyperwordsError, InputError, UnknownWordError, UsageError, unknown_name
from hyperwords.evaluation.result import Evaluation
from hyperwords.evaluation.scores import evaluate
from hyperwords.evaluation.tasks import load_task
from hyperwords.formats.arrays import row_lengths, unit_rows
from hyperwords.formats.artefact import Origin, PathLike, writing
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.keywords import LoadingKeywords, RuntimeKeywords, ScoringKeywords
from hyperwords.model.fitted import FastTextModel, Fitted, Weights, WordContextMatrix
from hyperwords.model.provenance import Provenance
from hyperwords.model.sources import Source, source_at
from hyperwords.model.vocabulary import Vocabulary, index_of
from hyperwords.progress import log
from hyperwords.settings import LOADING, SCORING, Runtime, Settings, split_runtime
from hyperwords.vectors import gensim_forms
from hyperwords.vectors.guessing import Guesser
from hyperwords.vectors.load_flags import (
    ONLY_FOR,
    Side,
    applies,
    chosen_flags,
    context_side,
    counts_of,
    finite,
    word_side,
)
from hyperwords.vectors.matrix import VectorMatrix, read_only
from hyperwords.vectors.search import Neighbour, QueryVector, best_wanted, search, terms_of

Key = str | int | np.integer  # A word, or its row
WordOrVector = Key | np.ndarray
Terms = WordOrVector | Sequence[WordOrVector | tuple[WordOrVector, float]] | None

_COSMUL_EPSILON = 1e-6  # gensim's
_OWN_TOKENS = Provenance(preparation=Preparation(clean=False))


class _LoadKeywords(LoadingKeywords, RuntimeKeywords, total=False):
    pass


class _EvaluateKeywords(ScoringKeywords, RuntimeKeywords, total=False):
    encoding: str
    device: str


class _NearestKeywords(TypedDict, total=False):
    min_count: int
    contexts: bool
    exact_case: bool
    cpu: int | None


class WordVectors:
    """A vector for each word. `fit` and `load` return these, and they have the methods of gensim's KeyedVectors.

        vectors["war"]; "war" in vectors; len(vectors)
        vectors.most_similar(positive=["king", "woman"], negative=["man"])
        vectors.evaluate("simlex999")
        vectors.save("out/mine")

    Attributes:
        fitted: All that the method made, such as the context vectors.
        load_flags: How the vectors follow from that: any of `eig`, `neg`, `w_plus_c`, `unit_parts`, `spelling`, `nrm`.
        vocabulary: The words, with their counts.
        ignores_case: Whether a question takes a word in another letter case where that is the only one. It does not
            in vectors that come from gensim's calls.
    """

    _guesser: Guesser | None

    def __init__(
        self,
        fitted: Fitted | int | None = None,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        *,
        vector_size: int | None = None,
        **load_flags: Any,
    ) -> None:
        """From what a method made or, as in gensim, from the length of the vectors that are to be added."""
        self.ignores_case = isinstance(fitted, Fitted)
        if not isinstance(fitted, Fitted):
            fitted = _empty(fitted if vector_size is None else vector_size, dtype)
        for name in load_flags.keys() - LOADING:
            raise unknown_name("load flag", name, LOADING)
        for name in (name for name in load_flags if not applies(name, fitted.kind)):
            raise UsageError(f"{name} does not apply to {fitted.name}, since {ONLY_FOR[name][1]}; drop it")
        self._settings = Settings(**load_flags)
        self.fitted, self.load_flags = fitted, self._settings.values(load_flags)
        self.vectors_lockf = np.ones(1, np.float32)
        self._hold(side := word_side(fitted, self._settings))
        if isinstance(fitted, Weights) and not self._settings.w_plus_c:
            ngrams = fitted.file if isinstance(fitted, FastTextModel) and fitted.file.maxn else fitted.ngrams
            if ngrams:
                self._guesser = Guesser(ngrams, side.tokens, VectorMatrix(side.values), fitted.takes_any_string)

    def _hold(self, side: Side) -> None:
        self._numbers = VectorMatrix(side.values)
        self.vocabulary = Vocabulary(side.tokens, side.counts, self.preparation, self._numbers.has_vector)
        self._guesser = None
        self._may_differ = False  # From what `fitted` gives

    # Loading and saving

    @classmethod
    def load(cls, path: PathLike, mmap: str | None = None, **flags: Unpack[_LoadKeywords]) -> Self:
        """Open any model: a command's output or its folder, what `save` wrote, or a word2vec, fastText or GloVe file.

        The keywords are the load flags, such as `eig=1` and `w_plus_c=True`, and `cpu`. Arrays are always mapped
        from the disk, so gensim's `mmap` changes nothing.
        """
        given, runtime = split_runtime(flags)
        return cls.open(source_at(path), given, runtime)

    @classmethod
    def open(cls, source: Source, load_flags: Mapping[str, Any], runtime: Runtime | None = None) -> Self:
        """The one loader. A flag that is not given is as it was when the vectors were saved."""
        vectors = cls(source.open(runtime), **{**source.load_flags(), **load_flags})
        if not (len(vectors) and vectors.dim):
            raise InputError(source.stem, "there are no vectors here; build them again")
        return vectors

    @classmethod
    def under(cls, fitted: Fitted, settings: Settings) -> Self:
        """With the load flags that are among a run's settings."""
        return cls(fitted, **chosen_flags(settings, fitted.kind))

    @classmethod
    def of(cls, words: Sequence[str], matrix: ArrayLike, counts: ArrayLike | None = None) -> Self:
        """Vectors of your own, with a row for each word, the most frequent first."""
        values, frequencies = np.asarray(matrix), None if counts is None else np.asarray(counts)
        if values.ndim != 2 or len(values) != len(words) or not values.size:
            raise UsageError(f"there are {len(words):,} words and a matrix of shape {values.shape}; give each a row")
        if frequencies is not None and frequencies.shape != (len(words),):
            raise UsageError(f"there are {len(words):,} words; give a count for each")
        return cls(_own_weights("an array", list(words), values, frequencies))

    def save(
        self,
        path: PathLike,
        separately: Any = None,
        sep_limit: Any = None,
        ignore: Any = None,
        pickle_protocol: Any = None,
    ) -> Path:
        """Write the files `<path>.*`, which `load` and every command read. Returns the path.

        The other arguments are gensim's, and change nothing, since nothing is pickled.
        """
        fitted, load_flags = self.to_fitted()
        with writing(path, Origin("save", fitted.kind, fitted.provenance.settings)) as draft:
            fitted.save(draft, Runtime())
            draft.notes["load_flags"] = load_flags
        return Path(path)

    def to_fitted(self) -> tuple[Fitted, dict[str, Any]]:
        """A model and the load flags that give these vectors as they are now, with every change to them."""
        if not self._differs():
            return self.fitted, self.load_flags
        labels, values = self.fitted.labels(), self._matrix.values
        labels.update(words=list(self.words), frequencies=self.counts, provenance=self.provenance)
        load_flags: dict[str, Any] = {} if self.has_cosines else {"nrm": "none"}
        if isinstance(self.fitted, WordContextMatrix):
            matrix = SparseMatrix.from_scipy(values, "ppmi", self._settings.neg or self.fitted.shift)
            return WordContextMatrix.of(matrix, **labels), load_flags
        tables = self._context_tables()
        if not tables:
            labels["contexts"] = ()
        ngrams = self._current_guesser().ngrams if self.can_guess else None
        labels["takes_any_string"] = self._takes_any_string
        weights = Weights(tables={"words": values, **tables}, ngrams=ngrams, is_ranked=self._is_ranked, **labels)
        return weights, load_flags | ({"spelling": 0.0} if ngrams else {})  # They have borrowed already.

    def __reduce__(self) -> tuple[Any, ...]:
        """All else is worked out again, and need not be sent."""
        derived = ("fitted", "load_flags", "vocabulary")
        others = {name: value for name, value in vars(self).items() if name not in derived and name[0] != "_"}
        return _rebuilt, (type(self), *self.to_fitted()), others

    def __repr__(self) -> str:
        size = f"{len(self):,} words x {self.dim:,} {'dimensions' if self.is_dense else 'contexts'}"
        flags = "".join(f", {name}={value!r}" for name, value in self.load_flags.items())
        return f"<{type(self).__name__}: {self.method}, {size}{flags}, from {self.name}>"

    # What they are made of

    @property
    def name(self) -> str:
        """For messages: the model's path, or the corpus that it was fitted to."""
        return self.fitted.name

    @property
    def provenance(self) -> Provenance:
        return self.fitted.provenance

    @property
    def preparation(self) -> Preparation:
        return self.provenance.preparation

    @property
    def method(self) -> str:
        """Such as `sgns`, or `vectors` where that is not known."""
        return self.provenance.method or {"matrix": "ppmi", "svd": "svd"}.get(self.fitted.kind, "vectors")

    @property
    def words(self) -> list[str]:
        """The word of each row."""
        return self.vocabulary.words

    @property
    def index(self) -> dict[str, int]:
        """The row of each word."""
        return self.vocabulary.index

    @property
    def counts(self) -> np.ndarray | None:
        """How often the corpus has each word, or None where the files do not say."""
        return self.vocabulary.counts

    @property
    def columns(self) -> Sequence[str]:
        """For PPMI, the context of each column."""
        return () if self.is_dense else self.fitted.contexts

    @property
    def dim(self) -> int:
        return self._numbers.shape[1]

    @property
    def is_dense(self) -> bool:
        return self._numbers.is_dense

    @property
    def matrix(self) -> Any:
        """A row for each word, with the length that the method gave it: a float32 array or, for PPMI, a CSR matrix."""
        return read_only(self._matrix.values)

    @property
    def unit(self) -> Any:
        """The same with rows of unit length, whose products are cosines."""
        return read_only(self._matrix.unit)

    @property
    def has_cosines(self) -> bool:
        """Whether scores, `nearest` and exports take the rows at unit length, as they do unless `nrm` says not to."""
        return self._settings.nrm in ("row", "both")

    @property
    def normalized(self) -> Any:
        """The matrix as `nrm` leaves it."""
        return self.unit if self.has_cosines else self.matrix

    @property
    def known(self) -> np.ndarray:
        """For each row, whether it holds anything. Some collections mark an absent word by a row of zeros."""
        return read_only(self._matrix.known)

    @property
    def _matrix(self) -> VectorMatrix:
        self._require_a_row_each()
        return self._numbers.current()

    def _require_a_row_each(self) -> None:
        """`vectors` and `index_to_key` are set one after the other, so they may disagree for a time."""
        if self._numbers.shape[0] != len(self.words):
            sizes = f"{self._numbers.shape[0]:,} vectors for {len(self.words):,} words"
            raise UsageError(f"there are {sizes}; set `vectors` and `index_to_key` to the same length")

    @property
    def _is_ranked(self) -> bool:
        return isinstance(self.fitted, Weights) and self.fitted.is_ranked

    @property
    def _takes_any_string(self) -> bool:
        return self._guesser is not None and self._guesser.takes_any_string

    def take(self, rows: ArrayLike) -> np.ndarray:
        """A dense copy of these rows of `matrix`."""
        return self._numbers.take(rows)

    def context_vectors(self) -> "WordVectors":
        """The other side of an SVD or of a trainer: a vector for each context."""
        return self._with(context_side(self.fitted, self._settings))

    def snapshot(self) -> "WordVectors":
        """The same for a long job that only reads them, and so need not look for changes at each step."""
        if self._numbers.lent is None:
            return self
        other = object.__new__(type(self))
        vars(other).update(vars(self), _numbers=self._matrix)
        return other

    def _with(self, side: Side) -> "WordVectors":
        other = object.__new__(WordVectors)
        vars(other).update(vars(self))
        other._hold(side)
        other._may_differ = True
        return other

    # Finding words

    def tokenize(self, text: str) -> list[str]:
        """The tokens that a text would have had in the model's corpus: cleaned, replaced and joined as that was."""
        if not isinstance(text, str):
            raise UsageError(f"tokenize takes one string, not {type(text).__name__}; call it for each text")
        return self.preparation.tokenize(text)

    def lookup(self, words: Iterable[str], exact_case: bool = False) -> np.ndarray:
        """The row of each word as it is typed, as the text was prepared, or in another letter case; or else -1."""
        if isinstance(words, str):
            raise UsageError(f"this takes a list of words, and {words!r} is one string; put it in brackets")
        return self.vocabulary.lookup(words, exact_case)

    def row(self, word: str, exact_case: bool = False) -> int:
        """The same for one word. An unknown one is an error that offers what may have been meant."""
        if (row := self._asked_row(word, exact_case)) < 0 or not self._numbers.row(row).any():
            raise UnknownWordError(f"{self.name}: {self.vocabulary.why_unknown(word)}")
        return row

    def require_counts(self, purpose: str) -> np.ndarray:
        """The counts, or an error that names what they were needed for."""
        if self.counts is None:
            raise InputError(
                self.name,
                f"{purpose} needs word frequencies, which the original's files and files of vectors do not have; "
                "leave it out, or build the vectors with this version",
            )
        return self.counts

    def by_frequency(self) -> np.ndarray:
        """The rows, most frequent first. A file of vectors is taken to be in that order already."""
        if self.counts is not None or not self._is_ranked:
            return np.argsort(-self.require_counts("--restrict"), kind="stable")
        if (words := list(map(str, self.words))) == sorted(words):
            log.warning("%s is in alphabetical order, so its first words may not be the most frequent", self.name)
        return np.arange(len(self))

    def forms(self, words: Sequence[str]) -> list[list[str]]:
        """For each word, its own forms, such as `railroads` for `railroad`. Ask for many words at once."""
        from hyperwords.factorization.relatives import forms_of

        rows, forms = self.lookup(words), [list[str]() for _ in words]
        if self.is_dense and (rows >= 0).any():
            has_borrowed = self._guesser and self._guesser.ngrams and list(self.fitted.words) == self.words
            by_use = cast(Weights, self.fitted).tables["words"] if has_borrowed else self.matrix
            found = forms_of(list(map(str, self.words)), by_use, self.counts, rows[rows >= 0].tolist())
            for at, own in zip(np.flatnonzero(rows >= 0).tolist(), found, strict=True):
                forms[at] = [self.words[row] for row in own]
        return forms

    @property
    def can_guess(self) -> bool:
        """Whether they have n-grams, which give a vector to a word that was never seen."""
        return self._guesser is not None

    def guess(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word from its spelling alone, or zeros if it has none of the n-grams."""
        if not self.can_guess:
            raise InputError(self.name, "this has no n-grams to guess from; drop --oov guess, or run subwords on it")
        if self._settings.nrm in ("col", "both"):
            raise UsageError("a vector cannot be guessed from spelling under --nrm col or both; drop that flag")
        return self._current_guesser().guess(self.preparation.spell(words))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, key: object) -> bool:
        """As in gensim, every string is in the vectors of a `FastText`."""
        return self.has_index_for(key) or (self._takes_any_string and isinstance(key, str))

    def has_index_for(self, key: object) -> bool:
        return self._held_row(key) >= 0

    def __getitem__(self, keys: Key | Iterable[Key]) -> np.ndarray:
        """One word's vector, or a matrix with a row for each of several."""
        if isinstance(keys, Key):
            return self.get_vector(keys)
        return np.array([self.get_vector(key) for key in keys], np.float32).reshape(-1, self.dim)

    def get_index(self, key: Key, default: int | None = None) -> int:
        if (row := self._held_row(key)) >= 0:
            return row
        if default is None:
            raise self._unknown(key)
        return default

    def get_vector(self, key: Key, norm: bool = False) -> np.ndarray:
        """A model with n-grams guesses the vector of an unknown word from its spelling, and warns that it does."""
        if self.can_guess and not self.has_index_for(key):
            vector = self._term(key).vector
        else:
            vector = self._numbers.row(self.get_index(key))
        return unit_rows(vector) if norm else vector

    def _held_row(self, key: object) -> int:
        """As a dictionary would have it: never in another letter case, unless the text was put in lower case."""
        if isinstance(key, str):
            return self.vocabulary.find(key)
        if not isinstance(key, int | np.integer):
            return -1
        return self.index.get(cast(str, key), int(key) if 0 <= key < len(self) else -1)

    def _asked_row(self, key: Key, exact_case: bool = False) -> int:
        if not (isinstance(key, str) and (self.ignores_case or exact_case)):
            return self._held_row(key)
        row = int(self.lookup([key], exact_case)[0])
        if row >= 0 and self.words[row] != key:
            log.info("taking %r for %r", self.words[row], key)
        return row

    def _known_term(self, term: WordOrVector, exact_case: bool = False) -> QueryVector | None:
        """What every question takes a word for: its vector and its row, or else a guess from its spelling."""
        if isinstance(term, np.ndarray):
            if term.shape != (self.dim,):
                raise UsageError(f"a vector here has {self.dim:,} numbers, not the shape {term.shape}")
            return QueryVector(term.astype(np.float32, copy=False))
        self._require_a_row_each()
        row = self.index.get(cast(str, term), -1)
        if row >= 0 and (vector := self._numbers.row(row)).any():  # The usual case, which must be quick
            return QueryVector(vector, [row])
        if (row := self._asked_row(term, exact_case)) >= 0 and (vector := self._numbers.row(row)).any():
            return QueryVector(vector, [row])
        if not (self.can_guess and isinstance(term, str) and (vector := self.guess([term])[0]).any()):
            return None
        cast(Guesser, self._guesser).warn(term)
        return QueryVector(vector)

    def _term(self, term: WordOrVector) -> QueryVector:
        if (found := self._known_term(term)) is None:
            raise self._unknown(term)
        return found

    def _unknown(self, key: object) -> UnknownWordError:
        if not isinstance(key, str) and (row := self._held_row(key)) >= 0:
            key = str(self.words[row])
        if isinstance(key, str):
            return UnknownWordError(self.vocabulary.why_unknown(key))
        return UnknownWordError(f"{key!r} is neither a word nor one of the {len(self):,} rows")

    # Neighbours

    @overload
    def nearest(self, queries: str, top: int = 10, **how: Unpack[_NearestKeywords]) -> list[Neighbour]: ...  # type: ignore[overload-overlap]

    @overload
    def nearest(
        self, queries: Iterable[str], top: int = 10, **how: Unpack[_NearestKeywords]
    ) -> list[list[Neighbour]]: ...

    def nearest(
        self,
        queries: str | Iterable[str],
        top: int = 10,
        *,
        min_count: int = 0,
        contexts: bool = False,
        exact_case: bool = False,
        cpu: int | None = None,
    ) -> Any:
        """What the command `nearest` lists, as `(word, score)`, for one query or for each of several.

        A query is a word, a list such as `"poverty,welfare"`, or a sum such as `"king - man + woman"`. Its own words
        are left out. Many queries take far less time together than one after another.
        """
        asked = [self._query(text, exact_case) for text in ([queries] if isinstance(queries, str) else queries)]
        frequent = self.require_counts("--min-count") >= min_count if min_count else None
        if contexts:
            answers = self._collocates(asked, top, frequent)
        else:
            matrix = self._matrix
            wanted = matrix.known if frequent is None else matrix.known & frequent
            found = search(matrix, asked, top, wanted, self.has_cosines, Runtime(cpu=cpu).threads)
            answers = [[Neighbour(self.words[row], score) for row, score in each] for each in found]
        return answers[0] if isinstance(queries, str) else answers

    def terms_of(self, query: str) -> list[tuple[int, list[str]]]:
        """The lists of words that a query adds and subtracts, each with its sign."""
        return terms_of(query, self.index.__contains__)

    def _query(self, text: str, exact_case: bool) -> QueryVector:
        total, own = np.zeros(self.dim), list[int]()
        for sign, words in self.terms_of(text):
            terms = {word: self._known_term(word, exact_case) for word in words}
            if not (found := [term for term in terms.values() if term]):
                raise UnknownWordError(f"{self.name}: {self.vocabulary.why_unknown(words[0])}")
            _warn_of_absent([word for word, term in terms.items() if not term])
            vectors = np.array([term.vector for term in found])
            total += sign * (unit_rows(vectors) if self.has_cosines else vectors).mean(axis=0, dtype=float)
            own += [row for term in found for row in term.own]
        if not total.any():
            raise UsageError(f"the words of {text!r} cancel out; ask for another sum")
        return QueryVector(unit_rows(total) if self.has_cosines else total.astype(np.float32), own)

    def _collocates(self, asked: Sequence[QueryVector], top: int, frequent: np.ndarray | None) -> list[list[Neighbour]]:
        """The highest cells of PPMI, or the nearest context vectors. A context is as frequent as its word."""
        if self._settings.w_plus_c:
            raise UsageError("--contexts compares words with contexts, and --w+c merges the two; drop one")
        side = self.context_vectors() if self.is_dense else None
        names = self.columns if side is None else side.words
        rows = np.array([self.vocabulary.row_of_context(name) for name in names])
        allowed = np.ones(len(names), bool) if frequent is None else (rows >= 0) & frequent[rows]
        answers = []
        for vector, own in asked:
            scores = vector.copy() if side is None else side._matrix.scores(vector, self.has_cosines)
            wanted = allowed & (vector > 0 if side is None else side.known) & ~np.isin(rows, own)
            answers.append([Neighbour(names[at], score) for at, score in best_wanted(scores, top, wanted)])
        return answers

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The words nearest to the sum of the `positive` less the `negative`, as `(word, cosine)`, without those.

        A term is a word, a vector, or a pair of one and its weight. `restrict_vocab` keeps to the first rows.
        With `topn=None`, this and the methods like it give every word's score instead.
        """
        signed = [(term, sign) for terms, sign in ((positive, 1), (negative, -1)) for term in _listed(terms)]
        weighted = [(term, sign) if isinstance(term, WordOrVector) else term for term, sign in signed]
        terms, weights = [term for term, _ in weighted], [float(weight) for _, weight in weighted]
        found = [self._term(term) for term in terms]
        direction = self._direction(found[0].vector if weights == [1] else _mean(terms, found, weights, True), terms)
        if indexer is not None and topn is not None:
            return indexer.most_similar(direction, topn)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        matrix = self._matrix
        return self._best(matrix, matrix.scores(direction, True, rows), rows, found, topn)

    def most_similar_cosmul(
        self, positive: Terms = None, negative: Terms = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The same by 3CosMul (Levy & Goldberg 2014), which multiplies and divides where that adds and subtracts."""
        positive, negative, rows = _listed(positive), _listed(negative), slice(0, restrict_vocab or None)
        if not positive:
            raise UsageError("3CosMul needs a positive word; name one")
        terms, matrix = [*positive, *negative], self._matrix
        found = [self._term(term) for term in terms]
        shifted = [(1 + matrix.scores(vector, True, rows)) / 2 for vector in _vectors_of(terms, found, True)]
        above, below = np.prod(shifted[: len(positive)], axis=0), np.prod(shifted[len(positive) :], axis=0)
        return self._best(matrix, above / (below + _COSMUL_EPSILON), rows, found, topn)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([word], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_word(key, topn, restrict_vocab)

    def similar_by_vector(self, vector: np.ndarray, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def _best(
        self, matrix: VectorMatrix, scores: np.ndarray, rows: slice, found: list[QueryVector], topn: int | None
    ) -> Any:
        if topn is None:
            return scores
        span = range(len(self))[rows]
        own = [row - span.start for term in found for row in term.own if row in span]
        return [(self.words[span[at]], score) for at, score in best_wanted(scores, int(topn), matrix.known[rows], own)]

    # Similarities

    def cosines(self, rows: ArrayLike, others: ArrayLike | None = None) -> np.ndarray:
        """The cosine of each of these rows with each of the others, or with every row."""
        ours = unit_rows(self.take(rows))
        theirs = self.unit if others is None else unit_rows(self._numbers.rows(others))
        # Nearly all pairs of words share a context, so for PPMI too a dense product beats a sparse one.
        return ours @ theirs.T if self.is_dense else np.ascontiguousarray((theirs @ ours.T).T)

    def pair_scores(self, rows: ArrayLike, partners: ArrayLike) -> np.ndarray:
        """The product of each of these rows of `normalized` with its partner."""
        first, second = self._numbers.rows(rows), self._numbers.rows(partners)
        if self.has_cosines:
            first, second = unit_rows(first), unit_rows(second)
        if self.is_dense:
            return np.einsum("ij,ij->i", first, second)
        return np.asarray(first.multiply(second).sum(axis=1), np.float32).ravel()

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two words."""
        return _cosine(self._term(w1).vector, self._term(w2).vector)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        """The cosine of the means of two lists of words. Words that have no vector are skipped."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("one of the lists is empty")
        return _cosine(*(self.get_mean_vector(words, pre_normalize=False) for words in (ws1, ws2)))

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """Their cosine, as a share of the sum of those of the first word's neighbours."""
        return self.similarity(wa, wb) / sum(score for _, score in self.most_similar([wa], topn=topn))

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        return max(keys_list, key=lambda key: self.similarity(key1, key))

    def distance(self, w1: Key, w2: Key) -> float:
        return 1 - self.similarity(w1, w2)

    def distances(self, word_or_vector: WordOrVector, other_words: Sequence[Key] = ()) -> np.ndarray:
        """One less the cosine with each of the other words, or with every word."""
        direction = self._direction(self._term(word_or_vector).vector, [word_or_vector])
        if not len(other_words):
            return 1 - self._matrix.scores(direction, True)
        return 1 - self.cosine_similarities(direction, np.array([self._term(word).vector for word in other_words]))

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> np.ndarray:
        return unit_rows(np.asarray(vectors_all)) @ unit_rows(np.asarray(vector_1))

    def closer_than(self, key1: Key, key2: Key) -> list[str]:
        """The words that are nearer to the first than the second is, in the order of the rows."""
        distances, first, second = self.distances(key1), self._term(key1), self._term(key2)
        limit = distances[second.own[0]] if second.own else 1 - _cosine(first.vector, second.vector)
        return [self.words[row] for row in np.flatnonzero(distances < limit).tolist() if row not in first.own]

    def rank(self, key1: Key, key2: Key) -> int:
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality(self, words: Sequence[str], use_norm: bool = True) -> list[tuple[float, str]]:
        """`(score, word)`, the nearest to the mean of all first. Unknown words are skipped, with a warning."""
        terms = [(word, self._known_term(word)) for word in words]
        if not (found := [(word, term.vector) for word, term in terms if term]):
            raise UsageError("none of these words is in the vocabulary; name some that are")
        _warn_of_absent([word for word, term in terms if not term])
        vectors = np.array([vector for _, vector in found])
        vectors = unit_rows(vectors) if use_norm else vectors
        scores = (vectors @ unit_rows(vectors.mean(axis=0))).tolist()
        return sorted(zip(scores, (word for word, _ in found), strict=True), reverse=True)

    def doesnt_match(self, words: Sequence[str]) -> str:
        """The word that is farthest from the mean of all."""
        return self.rank_by_centrality(words)[-1][1]

    def get_mean_vector(
        self,
        keys: Sequence[WordOrVector] | np.ndarray,
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """The weighted mean of some words or vectors. Those that have no vector are skipped; if all are, it is 0."""
        weights = np.ones(len(keys)) if weights is None else np.asarray(weights)
        if not len(keys) or len(keys) != len(weights):
            raise UsageError("a mean needs at least one word, and one weight for each")
        found = {at: term for at, key in enumerate(keys) if (term := self._known_term(key))}
        if len(found) < len(keys) and not ignore_missing:
            raise self._unknown(next(key for at, key in enumerate(keys) if at not in found))
        if not found:
            warn(f"none of these {len(keys):,} words is in the vocabulary, so their mean is zeros", stacklevel=2)
            return np.zeros(self.dim, np.float32)
        mean = _mean([keys[at] for at in found], list(found.values()), weights[list(found)], pre_normalize)
        return unit_rows(mean) if post_normalize else mean

    def get_sentence_vector(self, sentence: Sequence[WordOrVector]) -> np.ndarray:
        return self.get_mean_vector(sentence)

    def _direction(self, vector: np.ndarray, terms: Sequence[WordOrVector]) -> np.ndarray:
        if not vector.any():
            named = ", ".join(repr(term) if isinstance(term, Key) else "a vector" for term in terms)
            raise UnknownWordError(f"the vector of {named} is all zeros, so it has no cosines; ask for another")
        return unit_rows(vector)

    # Scores

    def evaluate(self, task: PathLike, **flags: Unpack[_EvaluateKeywords]) -> Evaluation:
        """Score on a set of similarities or of analogies, given its path or a name such as `simlex999` or `google`.

        The keywords are the flags of ws_eval and analogy_eval, such as `oov="skip"`.
        """
        given, runtime = split_runtime(flags)
        for name in given.keys() - {*SCORING, "encoding"}:
            raise unknown_name("keyword", name, SCORING)
        settings = Settings(**given)
        return evaluate(self.snapshot(), load_task(task, settings), settings, runtime)

    def evaluate_word_pairs(
        self,
        pairs: PathLike,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's correlations with their p-values, and the percentage of pairs that are unknown.

        The file itself shows its `delimiter`.
        """
        settings = replace(gensim_forms.scoring(case_insensitive, dummy4unknown), encoding=encoding)
        return gensim_forms.correlations(self._by_cosine(restrict_vocab), pairs, settings)

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and the `correct` and `incorrect` questions of each `section`. The last is the total."""
        settings = gensim_forms.scoring(case_insensitive, dummy4unknown)
        return gensim_forms.sections(self._by_cosine(restrict_vocab), analogies, settings, similarity_function)

    def _by_cosine(self, rows: int | None) -> "WordVectors":
        counts = None if self.counts is None else self.counts[:rows]
        first = self._with(Side(self.words[:rows], self._matrix.values[:rows], counts))
        first._settings = Settings()
        return first

    # Changing them. These names, and those in the next part, are gensim's.

    @property
    def vectors(self) -> Any:
        """`matrix`, to be changed in place. Queries and `save` see the changes, and a loaded file stays as it was."""
        self._will_change()
        return self._numbers.lend()

    @vectors.setter
    def vectors(self, matrix: ArrayLike) -> None:
        if matrix is not self._numbers.lent:  # It is, after `vectors *= 2`.
            values = self._rows_to_add(matrix, None)
            self._will_change()
            self._numbers.replace(values)

    @property
    def index_to_key(self) -> list[str]:
        return self.words

    @index_to_key.setter
    def index_to_key(self, words: Iterable[str]) -> None:
        self._will_change()
        words = list(words)
        counts = None if self.counts is None else counts_of(words, self.words, self.counts)
        self.vocabulary = Vocabulary(words, counts, self.preparation, self._numbers.has_vector)

    @property
    def key_to_index(self) -> dict[str, int]:
        return self.index

    @key_to_index.setter
    def key_to_index(self, index: dict[str, int]) -> None:
        self.vocabulary.index = index
        self.vocabulary.forget()

    @property
    def vector_size(self) -> int:
        return self.dim

    @vector_size.setter
    def vector_size(self, size: int) -> None:
        if size != self.dim:
            raise UsageError(f"these vectors have {self.dim:,} numbers, not {size!r}; set `vectors` first")

    @property
    def norms(self) -> np.ndarray:
        """The length of each vector."""
        return read_only(self._matrix.lengths)

    @norms.setter
    def norms(self, lengths: ArrayLike | None) -> None:
        if lengths is not None and not np.allclose(lengths, row_lengths(self.matrix)):
            raise UsageError("norms are the lengths of the vectors; change `vectors`, and they follow")
        self._numbers.forget()

    def __setitem__(self, keys: Key | Iterable[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Give one word a vector, and return its row."""
        self[key] = vector
        return self.get_index(key)

    def add_vectors(
        self,
        keys: Key | Iterable[Key],
        weights: ArrayLike,
        extras: Mapping[str, Sequence[Any]] | None = None,
        replace: bool = False,
    ) -> None:
        """Add words, exactly as they are spelt. One that is here already keeps its vector, unless `replace`."""
        if isinstance(keys, Key):
            keys, weights = [keys], np.reshape(weights, (1, -1))
        words: list[Any] = [key.item() if isinstance(key, np.generic) else key for key in keys]
        if not words:
            return
        rows = self._rows_to_add(weights, (len(words), self.dim))
        places = {word: at for at, word in enumerate(words)} if replace else index_of(words)
        new = {word: at for word, at in places.items() if word not in self.index}
        old = {word: at for word, at in places.items() if word in self.index and replace}
        self._will_change()
        if old:
            self._numbers.assign([self.index[word] for word in old], rows[list(old.values())])
        if new:
            self._numbers.append(rows[list(new.values())])
            self.vocabulary.extend(list(new))
        self.vocabulary.forget()
        for attr, values in (extras or {}).items():
            for word, at in (old | new).items():
                self.set_vecattr(word, attr, values[at])

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the words that are here. Training moves them by the share `lockf` of its steps."""
        other = WordVectors.load_word2vec_format(fname, encoding=encoding)
        if other.dim != self.dim:
            raise InputError(fname, f"these vectors have {other.dim} dimensions, and ours {self.dim}; make them alike")
        if not (shared := [word for word in other.words if word in self.index]):
            raise InputError(fname, "none of its words is in this vocabulary; check the language and the letter case")
        self[shared] = other.take([other.index[word] for word in shared])
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))  # gensim repeats a short one too.
        self.vectors_lockf[[self.index[word] for word in shared]] = lockf

    def unit_normalize_all(self) -> None:
        self.vectors = self.unit

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, scale every vector to unit length. Nothing else needs to be done before a query."""
        if replace:
            self.unit_normalize_all()

    def fill_norms(self, force: bool = False) -> None:
        """`force` is needed only after a change that did not go through `vectors`, as to an array given to `of`."""
        if force:
            self._numbers.forget()

    @property
    def expandos(self) -> Mapping[str, np.ndarray]:
        return MappingProxyType({} if self.counts is None else {"count": read_only(self.counts)})

    def get_vecattr(self, key: Key, attr: str) -> int | float:
        """The only attribute is `count`: how often the word occurs in the corpus."""
        gensim_forms.require_count(attr)
        return self.require_counts("a word's count")[self.get_index(key)].item()

    def set_vecattr(self, key: Key, attr: str, val: float) -> None:
        gensim_forms.require_count(attr)
        if self.counts is None or self.counts is self.fitted.frequencies or val != int(val):
            counts = np.zeros(len(self), np.int64) if self.counts is None else self.counts
            self.vocabulary.counts = counts.astype(np.result_type(counts, type(val)))
        cast(np.ndarray, self.counts)[self.get_index(key)] = val
        self._will_change()

    def _rows_to_add(self, matrix: ArrayLike, shape: tuple[int, int] | None) -> np.ndarray:
        gensim_forms.require_dense(self.is_dense)
        with np.errstate(over="ignore"):
            rows = np.array(matrix, np.float32, order="C")
        if rows.ndim != 2 or rows.shape != (shape or rows.shape):
            raise UsageError(f"these vectors have the shape {rows.shape}; give a row of {self.dim:,} for each word")
        if not np.isfinite(rows).all():
            raise UsageError("a value of these vectors is NaN or infinite; give finite ones")
        return rows

    def _will_change(self) -> None:
        """A trainer's table is changed in place, so that its training can go on. One with n-grams is copied first."""
        if self._guesser and self._guesser.ngrams and not self._may_differ:
            self._numbers.replace(np.array(self._numbers.values))
        self._may_differ = True

    def _differs(self) -> bool:
        if not self._may_differ and (self._settings.w_plus_c or self.words == list(self.fitted.words)):
            return False
        side, values = word_side(self.fitted, self._settings), self._matrix.values
        made = VectorMatrix(side.values).values
        if list(side.tokens) != self.words or not np.array_equal(cast(Any, side.counts), cast(Any, self.counts)):
            return True
        return not np.array_equal(made, values) if self.is_dense else bool((made != values).nnz)

    def _context_tables(self) -> dict[str, np.ndarray]:
        """Those of a trainer, while these are still its word vectors, so that it can train further."""
        is_plain = isinstance(self.fitted, Weights) and not self._settings.w_plus_c
        tables = cast(Weights, self.fitted).tables if is_plain and self.fitted.contexts else {}
        fits = tables and tables["words"].shape[1] == self.dim
        return {name: values for name, values in tables.items() if fits and not name.startswith("words")}

    def _current_guesser(self) -> Guesser:
        guesser = cast(Guesser, self._guesser)
        if self._may_differ:
            guesser.follow(self.index, self._numbers)
        return guesser

    # To and from gensim, and word2vec's files

    def get_normed_vectors(self) -> Any:
        return unit_rows(self._matrix.values)

    def word_vec(self, word: Key, use_norm: bool = False, norm: bool = False) -> np.ndarray:
        return self.get_vector(word, use_norm or norm)

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "WordVectors":
        """New vectors for those of these words that have one, or whose vector can be guessed."""
        guessing = allow_inference and self.can_guess
        kept = [key for key in dict.fromkeys(keys) if self.has_index_for(key) or (guessing and self._known_term(key))]
        chosen = WordVectors(self.dim)
        chosen.add_vectors(kept, self[kept])
        if copy_vecattrs and self.counts is not None:
            chosen.vocabulary.counts = counts_of(chosen.words, self.words, self.counts)
        return chosen

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Read a word2vec, fastText or GloVe file, or its first `limit` rows. `fvocab` has the words' counts.

        The file itself shows whether it is `binary` or has `no_header`. A word that is cut inside a character is
        read with U+FFFD and a warning, whatever `unicode_errors` says.
        """
        gensim_forms.refuse(datatype=np.dtype(datatype) != np.float32)
        vectors = cls(_own_weights(os.fspath(fname), *gensim_forms.read_word2vec(fname, fvocab, encoding, limit)))
        vectors.ignores_case = False
        return vectors

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write the vectors as they are, the most frequent first. `fvocab` gets the words' counts."""
        gensim_forms.refuse(append=append, total_vec=total_vec not in (None, len(self)))
        gensim_forms.refuse(sort_attr=sort_attr != "count", write_header=binary and not write_header)
        gensim_forms.require_dense(self.is_dense)
        counts = self.require_counts("fvocab") if fvocab else self.counts
        format = "word2vec-bin" if binary else "word2vec" if write_header else "glove"
        side = Side([f"{prefix}{word}" for word in self.words], self.matrix, counts)
        gensim_forms.write_word2vec(fname, fvocab, side, format, self.provenance)

    def to_gensim(self) -> Any:
        """A copy as gensim's own KeyedVectors, for the methods that are not here."""
        gensim_forms.require_dense(self.is_dense)
        try:
            from gensim.models import KeyedVectors
        except ImportError:
            raise HyperwordsError("to_gensim needs gensim; run `pip install gensim`") from None
        keyed = KeyedVectors(self.dim)
        keyed.add_vectors(self.words, np.array(self.matrix))
        if self.counts is not None:
            keyed.expandos["count"] = self.counts.copy()
        return keyed

    if not TYPE_CHECKING:  # A type checker would then allow any name.

        def __getattr__(self, name):
            raise AttributeError(gensim_forms.why_absent(type(self).__name__, name), name=name, obj=self)

        def __setattr__(self, name, value):
            if name in gensim_forms.ABSENT:  # It would be ignored.
                raise AttributeError(gensim_forms.why_absent(type(self).__name__, name))
            super().__setattr__(name, value)


KeyedVectors = WordVectors
load = WordVectors.load
VectorsLike: TypeAlias = WordVectors | PathLike


def as_vectors(vectors: VectorsLike) -> WordVectors:
    """What an analysis takes its first argument for."""
    if isinstance(vectors, WordVectors):
        return vectors.snapshot()
    if isinstance(vectors, str | os.PathLike):
        return load(vectors)
    if hasattr(vectors, "wv"):
        return as_vectors(vectors.wv)
    raise UsageError(
        f"this takes vectors from fit or load, or their path, not {type(vectors).__name__}; "
        "for others, use WordVectors.of(words, matrix)"
    )


def _own_weights(name: str, words: list[str], matrix: np.ndarray, counts: np.ndarray | None) -> Weights:
    tables = {"words": finite(matrix, name)}
    return Weights(name=name, words=words, frequencies=counts, tables=tables, provenance=_OWN_TOKENS, is_ranked=True)


def _empty(size: object, dtype: DTypeLike) -> Weights:
    if not isinstance(size, int | np.integer) or size < 1:
        raise UsageError("vectors come from fit or load; for your own, use WordVectors.of(words, matrix)")
    gensim_forms.refuse(dtype=np.dtype(dtype) != np.float32)
    return _own_weights("an array", [], np.empty((0, size), np.float32), None)


def _rebuilt(cls: type[WordVectors], fitted: Fitted, load_flags: dict[str, Any]) -> WordVectors:
    vectors = object.__new__(cls)
    WordVectors.__init__(vectors, fitted, **load_flags)
    return vectors


def _listed(terms: Terms) -> list[Any]:
    if terms is None:
        return []
    return [terms] if isinstance(terms, Key) or (isinstance(terms, np.ndarray) and terms.ndim == 1) else list(terms)


def _vectors_of(terms: Sequence[WordOrVector], found: Sequence[QueryVector], pre_normalize: bool) -> list[np.ndarray]:
    """As in gensim, a vector that is given as such keeps its length."""
    pairs = zip(terms, found, strict=True)
    return [unit_rows(each.vector) if pre_normalize and isinstance(term, Key) else each.vector for term, each in pairs]


def _mean(
    terms: Sequence[WordOrVector], found: Sequence[QueryVector], weights: ArrayLike, pre_normalize: bool
) -> np.ndarray:
    if not terms:
        raise UsageError("a mean needs at least one word, and one weight for each")
    weights = np.asarray(weights, np.float32)
    return weights @ np.array(_vectors_of(terms, found, pre_normalize)) / (np.abs(weights).sum() or 1)


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    """In this order and precision, a vector's cosine with itself is exactly 1. That of zeros is 0."""
    a, b = first.astype(float), second.astype(float)
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or 1))


def _warn_of_absent(words: Sequence[str]) -> None:
    if words:
        log.warning("left out, as not in the vocabulary: %s", ", ".join(map(repr, words)))
