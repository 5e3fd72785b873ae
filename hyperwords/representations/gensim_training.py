"""What gensim's model classes need of a corpus and a trainer, beyond what the commands do."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.windows import Windows
from hyperwords.settings import Runtime, Settings
from hyperwords.training.cpu.sampling import CpuSamplingTrainer
from hyperwords.training.models import MODELS
from hyperwords.training.sampling import Piece, Totals

_INTEGER = "\0"  # A corpus has only strings, so an integer token is its digits after this.
_FILE_READERS = ("LineSentence", "PathLineSentences", "Text8Corpus", "BrownCorpus")  # gensim's
_LOCKINGS = 64  # In an epoch


class Passes:
    """The text of each epoch. A list, a file or a generator is read once.

    Any other iterable may give new text on each pass, as random walks do, so it is read until it repeats itself.
    """

    def __init__(self, source: Any, settings: Settings, runtime: Runtime) -> None:
        self._source, self._settings, self._runtime = source, settings, runtime
        self._is_whole = isinstance(source, str | os.PathLike | Corpus | Mapping) or hasattr(source, "columns")
        is_stored = isinstance(source, Collection) and hasattr(source, "__getitem__")
        is_file = type(source).__name__ in _FILE_READERS
        self._is_fixed = self._is_whole or is_stored or is_file or isinstance(source, Iterator)
        self.latest = self._read()

    def next(self) -> Corpus:
        if not self._is_fixed:
            corpus = self._read()
            self._is_fixed = corpus.digest == self.latest.digest
            self.latest = self.latest if self._is_fixed else corpus
        return self.latest

    def _read(self) -> Corpus:
        is_listed = isinstance(self._source, Iterable) and not self._is_whole
        source = map(_with_strings, self._source) if is_listed else self._source
        return Corpus(source, self._settings, self._runtime, quotable=False)


def token_of(key: Any) -> Any:
    return f"{_INTEGER}{key:d}" if isinstance(key, int | np.integer) else key


def key_of(token: str) -> str | int:
    return int(token[1:]) if token.startswith(_INTEGER) and token[1:].lstrip("-").isdecimal() else token


def _with_strings(sentence: Any) -> Any:
    if not isinstance(sentence, list):
        if isinstance(sentence, str | bytes | Mapping) or not isinstance(sentence, Iterable):
            return sentence
        sentence = sentence.tolist() if isinstance(sentence, np.ndarray) else list(sentence)
    try:
        "".join(sentence)  # The quickest way to see that all are strings
    except TypeError:
        return list(map(token_of, sentence))
    return sentence


class Epoch(NamedTuple):
    """All that an epoch's trainer is built from. A callback may change any of it."""

    method: str
    corpus: Corpus
    words: list[Any]
    settings: Settings
    runtime: Runtime


class EpochTrainer(CpuSamplingTrainer):
    """`locks` is gensim's vectors_lockf: the share of its steps that each word's vector takes, or that all do."""

    needs_examples = False  # gensim's own examples have too little text for one.

    def __init__(self, epoch: Epoch, counts: Mapping[Any, int]) -> None:
        """A word with no count, which did not come from a corpus, takes the one that it has in this text."""
        method, corpus, _, settings, runtime = self.epoch = epoch
        here = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        vocabulary = {token_of(key): count or here.get(token_of(key), 1) for key, count in counts.items()}
        windows = Windows(corpus, settings, vocabulary)
        super().__init__(MODELS[method](windows), settings, runtime)
        self.kept_tokens = float(windows.keep @ [here.get(token, 0) for token in vocabulary])
        self.locks = np.ones(1, np.float32)

    def train(self, pieces: Iterable[Piece]) -> Iterator[Totals]:
        """A test in the kernel would slow all training, so locked rows are put back many times in an epoch."""
        words = self.tables[0].values
        locks = np.broadcast_to(self.locks, len(words))
        if not len(rows := np.flatnonzero(locks != 1)):
            yield from super().train(pieces)
            return
        before, shares, waiting = words[rows], locks[rows, None], iter(pieces)
        while group := list(islice(waiting, max(self.size // (self.piece_size * _LOCKINGS), self.runtime.threads))):
            yield from super().train(group)
            if shares.any():
                before += shares * (words[rows] - before)
            words[rows] = before
