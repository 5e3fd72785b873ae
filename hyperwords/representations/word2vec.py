"""gensim's Word2Vec class, over our SGNS and CBOW."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import PathLike, reading
from hyperwords.formats.checkpoint import Parameters
from hyperwords.keywords import GENSIM_NAMES
from hyperwords.model.archive import Archive, is_archive, read_archive, write_archive
from hyperwords.model.fitted import Weights
from hyperwords.model.provenance import Provenance
from hyperwords.model.vocabulary import index_of
from hyperwords.options import Real
from hyperwords.progress import log
from hyperwords.representations.gensim_training import Epoch, EpochTrainer, Passes, key_of
from hyperwords.settings import OPTIONS, Runtime, Settings, preset, split_runtime
from hyperwords.training.driver import run_epochs
from hyperwords.training.trainer import randomise
from hyperwords.vectors.word_vectors import WordVectors

TrimRule = Callable[[Any, int, int], int]

_DISCARD, _KEEP = 1, 2  # What a trim_rule answers.
_NAMES = GENSIM_NAMES | {name: name for name in ("alpha", "seed", "epochs")}
# The one value that each of these may have, and what to do instead.
_ONLY = {
    "hs": (0, "we train by negative sampling, so use hs=0 and negative=5, or gensim's own class"),
    "cbow_mean": (1, "CBOW takes the mean of its window"),
    "max_vocab_size": (None, "every word is counted; max_final_vocab limits those that are kept"),
    "null_word": (0, "it is only for Doc2Vec"),
    "sorted_vocab": (1, "words always come most frequent first"),
}
# gensim's other names, and what to say to one who reads or sets them
_ABSENT = {
    **dict.fromkeys(
        ("syn1", "score", "create_binary_tree"), "belongs to hierarchical softmax, which stays gensim's; use its class"
    ),
    **dict.fromkeys(
        ("scan_vocab", "prepare_vocab", "prepare_weights", "init_weights", "update_weights"),
        "is gensim's own; use build_vocab or build_vocab_from_freq",
    ),
    **dict.fromkeys(("cum_table", "make_cum_table"), "is gensim's own; negatives follow ns_exponent and the counts"),
    **dict.fromkeys(("random", "seeded_vector"), "is gensim's own; every draw here follows seed"),
    **dict.fromkeys(
        ("estimate_memory", "add_null_word", "add_lifecycle_event", "lifecycle_events"),
        "is gensim's own; use its class",
    ),
    **dict.fromkeys(("most_similar", "similarity", "doesnt_match", "intersect_word2vec_format"), "is a method of wv"),
    **dict.fromkeys(("load_fasttext_format", "load_binary_data"), "is gensim's own; hyperwords.load opens a .bin file"),
    "callbacks": "are not kept; give them to train",
    "trim_rule": "is not kept; give it to build_vocab",
    "iter": "is an older name of gensim's; use epochs",
    "size": "is an older name of gensim's; use vector_size",
}


@dataclass(eq=False, repr=False)
class Word2Vec:
    """`Word2Vec(sentences, vector_size=100, sg=1).wv` is a WordVectors. The arguments and defaults are gensim 4's.

    Each epoch starts from `wv`, `syn1neg` and the attributes as they then are, so a callback may change them.
    `hashfxn` and `batch_words` change nothing, and the loss is known whatever `compute_loss` says.
    """

    sentences: InitVar[CorpusSource | None] = None
    corpus_file: InitVar[PathLike | None] = None
    vector_size: int = 100
    alpha: float = 0.025
    window: int = 5
    min_count: int = 5
    max_vocab_size: int | None = None
    sample: float = 1e-3
    seed: int | None = 1
    workers: int = 3
    min_alpha: float = 0.0001
    sg: int = 0
    hs: int = 0
    negative: int = 5
    ns_exponent: float = 0.75
    cbow_mean: int = 1
    hashfxn: InitVar[Any] = None
    epochs: int = 5
    null_word: int = 0
    trim_rule: InitVar[TrimRule | None] = None
    sorted_vocab: int = 1
    batch_words: int = 10_000
    compute_loss: bool = False
    callbacks: InitVar[Iterable[Any]] = ()
    comment: str | None = None
    max_final_vocab: int | None = None
    shrink_windows: bool = True

    def __post_init__(
        self,
        sentences: CorpusSource | None,
        corpus_file: PathLike | None,
        _: Any,
        trim_rule: TrimRule | None,
        callbacks: Iterable[Any],
    ) -> None:
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.running_training_loss = self.total_train_time = 0.0
        self.min_alpha_yet_reached, self.effective_min_count = self.alpha, self.min_count
        self._drawn_seed = secrets.randbits(32)  # For seed=None
        self._wv = WordVectors(self._settings()[0].dim)
        self._context_words, self._contexts = list[Any](), np.zeros((0, self.vector_size), np.float32)
        if sentences is not None or corpus_file is not None:
            text = self._passes(sentences, corpus_file)
            self.build_vocab(text.latest, trim_rule=trim_rule)
            self._train(text, callbacks)
        elif trim_rule or callbacks:
            log.warning("with no corpus, trim_rule and callbacks are not kept; give them to build_vocab and train")

    # The vectors

    @property
    def wv(self) -> WordVectors:
        return self._wv

    @wv.setter
    def wv(self, vectors: Any) -> None:
        """Ours, or a copy of gensim's KeyedVectors."""
        if not isinstance(vectors, WordVectors):
            vectors = WordVectors.of(vectors.index_to_key, vectors.vectors, vectors.expandos.get("count"))
        if not vectors.is_dense:
            raise UsageError('PPMI is sparse, and a trainer needs dense vectors; fit "svd" in its place')
        self._wv, self.vector_size = vectors, vectors.dim

    @property
    def syn1neg(self) -> np.ndarray:
        """The context vectors, a row for each word of `wv`. That of a word which is new there is zeros."""
        if self._context_words != self.wv.words or self._contexts.shape[1] != self.wv.dim:
            self.syn1neg = _rows_for(self.wv.words, self._context_words, self._contexts, np.zeros_like(self.wv.matrix))
        return self._contexts

    @syn1neg.setter
    def syn1neg(self, values: np.ndarray) -> None:
        if np.shape(values) != (shape := (len(self.wv), self.wv.dim)):
            raise UsageError(f"syn1neg must have the shape of wv.vectors, {shape}, not {np.shape(values)}")
        self._context_words, self._contexts = list(self.wv.words), np.require(values, np.float32, "W")

    @property
    def layer1_size(self) -> int:
        return self.vector_size

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def predict_output_word(self, context_words_list: Sequence[Any], topn: int = 10) -> list[tuple[Any, float]] | None:
        """The likeliest words to stand in the middle of these, with their softmax. None if all of these are unknown."""
        if not self.syn1neg.any():
            raise RuntimeError("there are no context vectors yet; call train first")
        if not (rows := [self.wv.get_index(word) for word in context_words_list if self.wv.has_index_for(word)]):
            log.warning("none of these words is in the vocabulary, so nothing is predicted")
            return None
        scores = self.syn1neg @ self._word_vectors()[rows].mean(axis=0)
        odds = np.exp(scores - scores.max())
        return [(self.wv.words[row], float(odds[row] / odds.sum())) for row in np.argsort(-odds, kind="stable")[:topn]]

    # The vocabulary

    def build_vocab(
        self,
        corpus_iterable: CorpusSource | None = None,
        corpus_file: PathLike | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
    ) -> None:
        """Choose the words, and start their vectors. With `update`, the present words keep their rows and vectors."""
        corpus = self._passes(corpus_iterable, corpus_file).latest
        counts = dict(zip(map(key_of, corpus.words), corpus.counts.tolist(), strict=True))
        sentences = len(corpus.documents.lines())
        self._choose_words(counts, corpus.name, Provenance.of(corpus), update, trim_rule, min_count)
        self.corpus_count, self.corpus_total_words = sentences, len(corpus.ids)
        self.raw_vocab = counts if keep_raw_vocab else {}

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """The same, from the words' counts."""
        counts = dict(sorted(word_freq.items(), key=lambda item: -item[1]))
        self._choose_words(counts, "the counts", self.wv.provenance, update, trim_rule, None)
        self.corpus_count, self.raw_vocab = corpus_count or 0, counts if keep_raw_vocab else {}

    def reset_from(self, other_model: "Word2Vec") -> None:
        """Start afresh, with another model's vocabulary."""
        counts, wv = other_model._counts(), other_model.wv
        self._choose_words(counts, wv.name, wv.provenance, False, lambda *_: _KEEP, None)
        self.corpus_count = other_model.corpus_count

    def _choose_words(
        self,
        found: Mapping[Any, int],
        name: str,
        provenance: Provenance,
        update: bool,
        trim_rule: TrimRule | None,
        min_count: int | None,
    ) -> None:
        """`found` has the most frequent first."""
        least = self.min_count if min_count is None else min_count
        if self.max_final_vocab is not None and self.max_final_vocab < len(found):
            least = max(least, next(islice(found.values(), self.max_final_vocab, None)) + 1)
        if update:
            self._require_words()
        counts = self._counts() if update else {}
        for word, count in found.items():
            rule = trim_rule(word, count, least) if trim_rule else None
            if word in counts or rule == _KEEP or (rule != _DISCARD and count >= least):
                counts[word] = counts.get(word, 0) + count
        if not counts:
            raise InputError(name, f"no word is seen min_count={least} times; lower it, or add text")
        words, settings = list(counts), self._settings()[0]
        vectors, contexts = (np.zeros((len(words), settings.dim), np.float32) for _ in range(2))
        randomise(Parameters("words", words, vectors), settings.dim, settings.seed, wide=not self.sg)
        if update:
            vectors[: len(self.wv)], contexts[: len(self.wv)] = self._word_vectors(), self.syn1neg
        tables, frequencies = {"words": vectors, "contexts": contexts}, np.array(list(counts.values()))
        weights = Weights(name=name, words=words, contexts=words, frequencies=frequencies, tables=tables)
        weights.provenance = self.wv.provenance if update else provenance
        self._hold(weights, self._locks(len(words)) if update else None)
        self.effective_min_count = least

    def _counts(self) -> dict[Any, int]:
        counts = np.zeros(len(self.wv), int) if self.wv.counts is None else self.wv.counts
        return dict(zip(self.wv.words, counts.tolist(), strict=True))

    def _require_words(self) -> None:
        if not len(self.wv):
            raise RuntimeError("there is no vocabulary yet; call build_vocab first, without update")
        if self.vector_size != self.wv.dim:
            raise UsageError(f"vector_size is {self.vector_size}, and wv has {self.wv.dim}; call build_vocab afresh")

    # Training

    def train(
        self,
        corpus_iterable: CorpusSource | None = None,
        corpus_file: PathLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
    ) -> tuple[int, int]:
        """Train further on a text. Its size is counted, so the totals need not be given.

        Returns the tokens that subsampling is expected to keep, and all tokens, over all epochs.
        """
        self._require_words()
        self.alpha, self.min_alpha = start_alpha or self.alpha, end_alpha or self.min_alpha
        self.epochs = self.epochs if epochs is None else epochs
        return self._train(self._passes(corpus_iterable, corpus_file), callbacks)

    def get_latest_training_loss(self) -> float:
        """The sum over all the examples of the last call of `train`, so far."""
        return self.running_training_loss

    def _train(self, text: Passes, callbacks: Iterable[Any]) -> tuple[int, int]:
        listeners, began = list(callbacks), time.monotonic()

        def tell(event: str) -> None:
            for listener in (each for each in listeners if hasattr(each, event)):
                getattr(listener, event)(self)

        self.running_training_loss = 0.0
        if getattr(self.wv.fitted, "tables", {}).get("contexts") is not self.syn1neg or self.wv.can_guess:
            self._hold(self._trained(), self.wv.vectors_lockf)
        tell("on_train_begin")
        trainer, epoch, examples, kept, tokens = None, 0, 0.0, 0.0, 0
        while epoch < self.epochs:
            tell("on_epoch_begin")
            trainer = self._trainer(text.next() if epoch else text.latest, trainer)
            self._run_epoch(trainer, epoch)
            epoch, examples = epoch + 1, examples + trainer.examples
            kept, tokens = kept + trainer.kept_tokens, tokens + trainer.size
            tell("on_epoch_end")
        if not examples:
            log.warning("nothing was learned: no two known words share a window; for so little text, try sample=0")
        self.train_count += 1
        self.total_train_time += time.monotonic() - began
        self._finish()
        tell("on_train_end")
        return round(kept), tokens

    def _trainer(self, corpus: Corpus, last: EpochTrainer | None) -> EpochTrainer:
        """The last epoch's, unless the text, the words or a setting has changed."""
        self._require_words()
        (settings, runtime), method = self._settings(), "sgns" if self.sg else "cbow"
        plan = Epoch(method, corpus, list(self.wv.words), settings, runtime)
        if last and last.epoch == plan:
            return last
        self.wv.fitted.provenance = self.wv.provenance.after(method, **settings.values(set(_NAMES.values()) - {"cpu"}))
        return EpochTrainer(plan, self._counts())

    def _run_epoch(self, trainer: EpochTrainer, epoch: int) -> None:
        """The trainer works on a copy, so Ctrl-C leaves the vectors of the last whole epoch."""
        words, contexts = (table.values for table in trainer.tables)
        words[:], contexts[:] = self.wv.matrix, self.syn1neg
        trainer.final_rate, trainer.locks = self.min_alpha / self.alpha, self._locks(len(words))
        (loss,) = run_epochs(trainer, replace(trainer.settings, epochs=epoch + 1), first=epoch)
        self.wv.vectors[:], self.syn1neg[:] = words, contexts
        self.running_training_loss += loss * trainer.examples
        self.min_alpha_yet_reached = self.alpha - (self.alpha - self.min_alpha) * (epoch + 1) / self.epochs

    def _locks(self, rows: int) -> np.ndarray:
        """`wv.vectors_lockf`, which is one number for all words or one for each. A word that came later is free."""
        locks = np.asarray(self.wv.vectors_lockf, np.float32).ravel()
        return locks if len(locks) == 1 else np.append(locks, np.ones(rows, np.float32))[:rows]

    def _finish(self) -> None:
        """What a subclass does once the words are trained."""

    def _word_vectors(self) -> np.ndarray:
        """Those that training goes on from."""
        return self.wv.matrix

    def _trained(self) -> Weights:
        """The words and the contexts as they are now."""
        tables, words = {"words": np.array(self._word_vectors()), "contexts": self.syn1neg}, list(self.wv.words)
        name, counts, provenance = self.wv.name, self.wv.counts, self.wv.provenance
        return Weights(name=name, words=words, contexts=words, frequencies=counts, tables=tables, provenance=provenance)

    def _hold(self, weights: Weights, locks: np.ndarray | None, **load_flags: Any) -> None:
        """`wv` stays the same object, so whoever has it sees the new words, as in gensim."""
        WordVectors.__init__(self._wv, weights, **load_flags)
        self._wv.ignores_case, self.syn1neg = False, weights.tables["contexts"]
        if locks is not None:
            self._wv.vectors_lockf = locks

    def _settings(self) -> tuple[Settings, Runtime]:
        for name, (only, remedy) in _ONLY.items():
            if getattr(self, name) != only:
                raise UsageError(f"{name}={getattr(self, name)!r} is not supported: {remedy}")
        Real(0, 1e9).read("min_alpha", self.min_alpha)
        chosen = vars(self) | ({"seed": self._drawn_seed} if self.seed is None else {})
        values = {ours: OPTIONS[ours].kind.read(name, chosen[name]) for name, ours in _NAMES.items()}
        values["seed"] += self.train_count  # Each call draws its own windows and negatives.
        values["cpu"] = min(values["cpu"], Runtime().threads)
        given, runtime = split_runtime(values)
        return preset("song", **given), runtime

    def _passes(self, sentences: CorpusSource | None, corpus_file: PathLike | None) -> Passes:
        if (sentences is None) == (corpus_file is None):
            raise TypeError("give either the sentences or a corpus_file")
        if corpus_file is not None:
            return Passes(corpus_file, Settings(clean=False), self._settings()[1])
        return Passes(sentences, Settings(), self._settings()[1])

    # Saving

    def save(
        self,
        fname_or_handle: PathLike,
        separately: Any = None,
        sep_limit: Any = None,
        ignore: Any = None,
        pickle_protocol: Any = None,
    ) -> None:
        """Write one file, which `load`, `hyperwords.load` and every command read.

        The other arguments are gensim's, and change nothing, since nothing is pickled.
        """
        own = {name: value for name, value in vars(self).items() if name[0] != "_" and name != "raw_vocab"}
        own["vectors_lockf"] = self.wv.vectors_lockf
        write_archive(fname_or_handle, Archive(*self._saved(), own))

    def _saved(self) -> tuple[Weights, dict[str, Any]]:
        """The model, and the load flags with which it gives `wv`."""
        return self._trained(), {}

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        """Open what `save` wrote, or the output of the command sgns or cbow, to query it or to train it further."""
        weights, load_flags, attributes = read_archive(fname) if is_archive(fname) else _read_artefact(fname)
        model, attributes = cls(vector_size=weights.tables["words"].shape[1]), dict(attributes)
        locks = np.array(attributes.pop("vectors_lockf", [1]), np.float32)
        vars(model).update(attributes)
        model._open(weights, locks, load_flags)
        return model

    def _open(self, weights: Weights, locks: np.ndarray, load_flags: Mapping[str, Any]) -> None:
        tables = {name: weights.tables[name] for name in ("words", "contexts")}
        self._hold(replace(weights, tables=tables, ngrams=None, takes_any_string=False), locks)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

    if not TYPE_CHECKING:  # A type checker would then allow any name.

        def __getattr__(self, name):
            why = f"{name} {_ABSENT[name]}" if name in _ABSENT else f"{type(self).__name__} has no attribute {name!r}"
            raise AttributeError(why, name=name, obj=self)

        def __setattr__(self, name, value):
            if name in _ABSENT:  # It would be ignored.
                raise AttributeError(f"{name} {_ABSENT[name]}")
            super().__setattr__(name, value)


def _read_artefact(stem: PathLike) -> Archive:
    """A command's model, or that of a Word2Vec which was saved as several files."""
    weights = WordVectors.load(stem, spelling=0).fitted
    if not isinstance(weights, Weights) or list(weights.contexts) != list(weights.words) or weights.frequencies is None:
        raise InputError(stem, "this is not a whole SGNS or CBOW model; open it with hyperwords.load")
    weights.tables, provenance = {name: np.array(values) for name, values in weights.tables.items()}, weights.provenance
    attributes = {name: provenance.settings[ours] for name, ours in _NAMES.items() if ours in provenance.settings}
    with reading(weights.name) as sidecar:
        return Archive(weights, {}, attributes | {"sg": int(provenance.method != "cbow")} | sidecar.get("word2vec", {}))


def _rows_for(words: Sequence[Any], known: Sequence[Any], values: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`out`, with the row of `values` for each of the words that is among the `known`."""
    if values.shape[1] == out.shape[1]:
        index = index_of(known)
        rows = np.array([index.get(word, -1) for word in words], int)
        out[rows >= 0] = values[rows[rows >= 0]]
    return out
