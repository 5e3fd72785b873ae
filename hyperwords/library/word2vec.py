"""gensim's Word2Vec class, as a thin layer over our SGNS and CBOW."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import InitVar, dataclass, replace
from typing import Any, ClassVar, Self, cast

import numpy as np

from hyperwords.corpus.corpus import as_corpus
from hyperwords.corpus.encode import CorpusSource
from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.corpus.samples import line_bounds
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import Origin, PathLike, reading, writing
from hyperwords.formats.fitted import Weights
from hyperwords.library.fitting import GENSIM_NAMES
from hyperwords.library.vectors import WordVectors
from hyperwords.methods.presets import preset
from hyperwords.options import Real
from hyperwords.progress import log
from hyperwords.settings import OPTIONS, TRAINING, WINDOW, Runtime, Settings, split_runtime
from hyperwords.training.driver import run_epochs
from hyperwords.training.fitting import window_trainer
from hyperwords.training.model import WindowModel
from hyperwords.training.trainer import Table, randomise
from hyperwords.training.warm_start import copy_rows

TrimRule = Callable[[str, int, int], int]

_DISCARD, _KEEP = 1, 2  # What a trim_rule answers.
_NAMES = GENSIM_NAMES | {name: name for name in ("alpha", "seed", "epochs")}
# The one value that each of these may have, and what to do instead.
_ONLY = {
    "hs": (0, "we train by negative sampling, so use hs=0 and negative=5"),
    "cbow_mean": (1, "CBOW takes the mean of its window"),
    "max_vocab_size": (None, "every word is counted; max_final_vocab limits those that are kept"),
    "null_word": (0, "it is only for Doc2Vec"),
    "sorted_vocab": (1, "words always come most frequent first"),
}


@dataclass(eq=False, repr=False)
class Word2Vec:
    """`Word2Vec(sentences, vector_size=100, sg=1).wv` is a WordVectors. The arguments and defaults are gensim 4's.

    `sentences` is read once, so it may be a generator. `hashfxn` and `batch_words` change nothing, and the loss is
    known whatever `compute_loss` says.
    """

    _wv_class: ClassVar[type[WordVectors]] = WordVectors

    sentences: InitVar[CorpusSource | None] = None
    corpus_file: InitVar[PathLike | None] = None
    vector_size: int = 100
    alpha: float = 0.025
    window: int = 5
    min_count: int = 5
    max_vocab_size: int | None = None
    sample: float = 1e-3
    seed: int = 1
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
        self.running_training_loss = 0.0
        self._wv: WordVectors | None = None
        self._settings()
        if sentences is not None or corpus_file is not None:
            corpus = self._read(sentences, corpus_file)
            self.build_vocab(corpus, trim_rule=trim_rule)
            self.train(corpus, callbacks=callbacks)
        elif trim_rule or callbacks:
            log.warning("with no corpus, trim_rule and callbacks are not kept; give them to build_vocab and train")

    @property
    def wv(self) -> WordVectors:
        if self._wv is None:
            raise RuntimeError("there is no vocabulary yet; call build_vocab first")
        return self._wv

    @property
    def syn1neg(self) -> np.ndarray:
        """The context vectors."""
        return self._weights.tables["contexts"]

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
        corpus = self._read(corpus_iterable, corpus_file)
        self.corpus_count, self.corpus_total_words = len(line_bounds(corpus, Runtime())) - 1, len(corpus.ids)
        least = min_count or self.min_count
        if self.max_final_vocab is not None and self.max_final_vocab < len(corpus.counts):
            least = max(least, corpus.counts[self.max_final_vocab] + 1)
        counts = self._vocabulary() if update else {}
        for word, count in zip(corpus.words, corpus.counts.tolist(), strict=True):
            rule = trim_rule(word, count, least) if trim_rule else None
            if word in counts or rule == _KEEP or (rule != _DISCARD and count >= least):
                counts[word] = counts.get(word, 0) + count
        if keep_raw_vocab:
            self.raw_vocab = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        if not counts:
            raise InputError(corpus.name, f"no word is seen min_count={least} times; lower it, or add text")
        words = list(counts)
        tables = {name: np.zeros((len(words), self.vector_size), np.float32) for name in ("words", "contexts")}
        randomise(Table("words", words, tables["words"]), self.vector_size, self.seed)
        for name, values in tables.items() if update else ():
            copy_rows(self._weights, Table(name, words, values))
        weights = Weights(name=corpus.name, words=words, contexts=words, tables=tables, history=dict(corpus.history))
        weights.frequencies = np.array(list(counts.values()))
        self._hold(weights)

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
        self.alpha, self.min_alpha = start_alpha or self.alpha, end_alpha or self.min_alpha
        self.epochs, self.running_training_loss = self.epochs if epochs is None else epochs, 0.0
        weights, (settings, runtime), listeners = self._weights, self._settings(), list(callbacks)
        corpus, method = self._read(corpus_iterable, corpus_file), "sgns" if self.sg else "cbow"
        weights.history |= settings.values((*WINDOW, *TRAINING)) | {"method": method}
        trainer = window_trainer(method, corpus, settings, runtime, self._vocabulary())
        trainer.final_rate, trainer.needs_examples = self.min_alpha / self.alpha, False
        for table in trainer.tables:
            table.values[:] = weights.tables[table.name]

        def tell(event: str) -> None:
            for listener in (each for each in listeners if hasattr(each, event)):
                getattr(listener, event)(self)

        tell("on_train_begin")
        with closing(run_epochs(trainer, settings)) as losses:
            for _ in range(settings.epochs):
                tell("on_epoch_begin")
                self.running_training_loss += next(losses) * trainer.examples
                for table in trainer.tables:  # So Ctrl-C leaves the vectors of the last whole epoch.
                    weights.tables[table.name][:] = table.values
                self.wv.fill_norms(force=True)
                tell("on_epoch_end")
        if not self.running_training_loss:
            log.warning("nothing was learned: no two known words share a window; for so little text, try sample=0")
        self.train_count += 1
        tell("on_train_end")
        keep = dict(zip(weights.words, cast(WindowModel, trainer.model).windows.keep.tolist(), strict=True))
        kept = corpus.counts @ [keep.get(word, 0.0) for word in corpus.words]
        return round(kept * self.epochs), len(corpus.ids) * self.epochs

    def get_latest_training_loss(self) -> float:
        """The sum over all the examples of the last call of `train`, so far."""
        return self.running_training_loss

    def save(self, fname: PathLike) -> None:
        """Write `<fname>.*`, an ordinary model that every command reads. `fname` itself only says so."""
        with writing(fname, Origin("save", Weights.kind, self._weights.history)) as draft:
            self._weights.save(draft, Runtime())
            draft.path().write_bytes(b"This hyperwords model is in the files whose names start as this one's does.\n")
            own = {name: value for name, value in vars(self).items() if name not in ("_wv", "raw_vocab")}
            draft.notes["load_flags"] = {}
            draft.notes["word2vec"] = {name: np.asarray(value).item() for name, value in own.items()}

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        """Open what `save` wrote, or the output of the command sgns or cbow, to query it or to train it further."""
        weights = WordVectors.load(fname).fitted
        if (
            not isinstance(weights, Weights)
            or list(weights.contexts) != list(weights.words)
            or weights.frequencies is None
        ):
            raise InputError(fname, "this is not a whole SGNS or CBOW model; open it with hyperwords.load")
        history, model = weights.history, cls(vector_size=weights.tables["words"].shape[1])
        vars(model).update({name: history[ours] for name, ours in _NAMES.items() if ours in history})
        model.sg = int(history.get("method") != "cbow")
        with reading(weights.name) as sidecar:
            vars(model).update(sidecar.get("word2vec", {}))
        weights.tables = {name: np.array(weights.tables[name]) for name in ("words", "contexts")}
        model._hold(replace(weights, ngrams=None))
        return model

    def __repr__(self) -> str:
        words = 0 if self._wv is None else len(self._wv)
        return f"{type(self).__name__}<vocab={words}, vector_size={self.vector_size}, alpha={self.alpha}>"

    @property
    def _weights(self) -> Weights:
        return cast(Weights, self.wv.fitted)

    def _hold(self, weights: Weights) -> None:
        if self._wv is None:
            self._wv = self._wv_class(weights)
        else:  # Whoever holds `wv` sees the new words, as in gensim.
            self._wv.__dict__ = vars(self._wv_class(weights))

    def _vocabulary(self) -> dict[str, int]:
        return dict(zip(self.wv.index_to_key, np.asarray(self._weights.frequencies).tolist(), strict=True))

    def _settings(self) -> tuple[Settings, Runtime]:
        for name, (only, remedy) in _ONLY.items():
            if getattr(self, name) != only:
                raise UsageError(f"{name}={getattr(self, name)!r} is not supported: {remedy}")
        Real(0, 1e9).read("min_alpha", self.min_alpha)
        values = {ours: OPTIONS[ours].kind.read(name, getattr(self, name)) for name, ours in _NAMES.items()}
        values["seed"] += self.train_count  # Each call draws its own windows and negatives.
        values["cpu"] = min(values["cpu"], Runtime().threads)
        given, runtime = split_runtime(values)
        return preset("song", **given), runtime

    def _read(self, sentences: CorpusSource | None, corpus_file: PathLike | None) -> EncodedCorpus:
        if sentences is not None and corpus_file is None:
            return as_corpus(sentences, Settings(), self._settings()[1])
        if sentences is None and corpus_file is not None:
            return as_corpus(corpus_file, Settings(clean=False), self._settings()[1])
        raise TypeError("give either the sentences or a corpus_file")
