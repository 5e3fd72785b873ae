"""A BiLSTM-CRF (Huang, Xu & Yu 2015) on frozen vectors. This is the one module that imports torch."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torchcrf import CRF

from hyperwords.progress import log, progress

STATE_SIZE = 200
MAX_EPOCHS = 100
LEAST_GAIN = 0.001  # An epoch that adds less to the best score on dev is a setback, and halves the rate.
PATIENCE = 4  # Setbacks in all. By then the rate is too low for much to change.
UNKNOWN = -1

_BATCH_TOKENS = 256
_RATE = 0.003
_DROPOUT = 0.3
_WORD_DROPOUT = 0.05  # Without it, the unknown word's vector is not trained where the vectors cover the training file.
_MAX_GRADIENT = 5.0


class TaggerInput(NamedTuple):
    """Sentences laid end to end."""

    rows: np.ndarray  # Of the vectors, or UNKNOWN.
    tags: np.ndarray
    lengths: np.ndarray

    def batches(self, random: np.random.Generator | None = None) -> list[np.ndarray]:
        """Places of tokens, as (words x sentences). A batch's sentences are equally long, so none needs padding."""
        starts, batches = np.cumsum(self.lengths) - self.lengths, []
        for length in np.unique(self.lengths):
            alike = starts[self.lengths == length]
            pieces = min(len(alike), -(-len(alike) * length // _BATCH_TOKENS))
            for piece in np.array_split(random.permutation(alike) if random else alike, pieces):
                batches.append(np.arange(length)[:, None] + piece)
        return [batches[at] for at in random.permutation(len(batches))] if random else batches


class Tagger(torch.nn.Module):
    """It draws from its own generator, so that taggers in other threads cannot change its result."""

    def __init__(self, vectors: np.ndarray, tags: int, seed: int) -> None:
        super().__init__()
        self.vectors = torch.from_numpy(vectors)
        self.unknown = torch.nn.Parameter(torch.empty(vectors.shape[1]))
        self.lstm = torch.nn.LSTM(vectors.shape[1], STATE_SIZE, bidirectional=True)
        self.emit = torch.nn.Linear(2 * STATE_SIZE, tags)
        self.crf = CRF(tags)
        self.generator = torch.Generator().manual_seed(seed)
        for weights in self.parameters():
            torch.nn.init.uniform_(weights, -(STATE_SIZE**-0.5), STATE_SIZE**-0.5, self.generator)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Each tag's score at each place."""
        known = (rows != UNKNOWN) & self._kept(rows, _WORD_DROPOUT)
        inputs = torch.where(known[..., None], self.vectors[rows], self.unknown)
        states, _ = self.lstm(self._dropout(inputs))
        return self.emit(self._dropout(states))

    @torch.no_grad()
    def right(self, tokens: TaggerInput) -> np.ndarray:
        """For each token, whether the best path gives it its tag."""
        self.eval()
        guesses = np.empty_like(tokens.tags)
        for places in tokens.batches():
            mask = torch.ones(places.shape, dtype=torch.bool)  # The default is of bytes, which torch warns about.
            guesses[places.T] = self.crf.decode(self(torch.from_numpy(tokens.rows[places])), mask)
        return guesses == tokens.tags

    def _kept(self, like: torch.Tensor, dropped: float) -> torch.Tensor:
        return torch.rand(like.shape, generator=self.generator) >= dropped if self.training else torch.tensor(True)

    def _dropout(self, values: torch.Tensor) -> torch.Tensor:
        return values * self._kept(values, _DROPOUT) / (1 - _DROPOUT) if self.training else values


def fit(tagger: Tagger, train: TaggerInput, dev: TaggerInput, seed: int) -> int:
    """Train until dev stops improving. Leave the tagger as it was after its best epoch, and return that epoch."""
    optimizer, random = torch.optim.Adam(tagger.parameters(), _RATE, fused=True), np.random.default_rng(seed)
    best, best_epoch, best_weights, setbacks = -1.0, 0, tagger.state_dict(), 0
    for epoch in range(1, MAX_EPOCHS + 1):
        _train_epoch(tagger, optimizer, train, random, f"epoch {epoch}")
        score = tagger.right(dev).mean()
        log.info("epoch %d: %.4f on dev", epoch, score)
        setbacks += int(score < best + LEAST_GAIN)
        if score > best:
            best, best_epoch, best_weights = score, epoch, copy.deepcopy(tagger.state_dict())
        if setbacks == PATIENCE:
            break
        optimizer.param_groups[0]["lr"] = _RATE / 2**setbacks
    tagger.load_state_dict(best_weights)
    return best_epoch


def log_likelihood(crf: CRF, scores: torch.Tensor, tags: torch.Tensor) -> torch.Tensor:
    """`crf(scores, tags)`, by the scaled forward algorithm. The CRF's own, in logarithms, takes a third of an epoch."""
    log_chances, transitions = scores.log_softmax(-1), crf.transitions.exp()
    gold = log_chances.gather(2, tags[..., None]).sum() + crf.transitions[tags[:-1], tags[1:]].sum()
    gold = gold + crf.start_transitions[tags[0]].sum() + crf.end_transitions[tags[-1]].sum()
    arriving, scales = crf.start_transitions.exp(), []
    for chances in log_chances.exp():
        paths = arriving * chances
        scales.append(paths.sum(1, keepdim=True))
        paths = paths / scales[-1]
        arriving = paths @ transitions
    return gold - torch.stack(scales).log().sum() - (paths @ crf.end_transitions.exp()).log().sum()


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _train_epoch(
    tagger: Tagger, optimizer: torch.optim.Optimizer, train: TaggerInput, random: np.random.Generator, label: str
) -> None:
    tagger.train()
    with progress(label, len(train.rows), "tokens") as advance:
        for places in train.batches(random):
            rows, tags = torch.from_numpy(train.rows[places]), torch.from_numpy(train.tags[places])
            likelihood = log_likelihood(tagger.crf, tagger(rows), tags)
            optimizer.zero_grad()
            # Not divided by the batch's own size, which would give the few sentences of a rare length more say.
            (-likelihood / _BATCH_TOKENS).backward()
            torch.nn.utils.clip_grad_norm_(tagger.parameters(), _MAX_GRADIENT)
            optimizer.step()
            advance(places.size)
