"""What many warps at once do to the vectors, emulated on the processor. It says nothing of a GPU's speed.

    python -m scripts.bench.crowding CORPUS sgns|cbow|glove [WARPS,]atomic|damped|overwritten... [SETTING=VALUE...]

Each warp works out an update from the weights as they are, and it lands only after every other warp has had a turn.
So all updates are as stale as that many warps can make them. Without WARPS, their number is what an H100 would get.
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.windows import Windows
from hyperwords.counting.counts import load_counts
from hyperwords.evaluation.mean_score import mean_score
from hyperwords.progress import Advance
from hyperwords.settings import OPTIONS, Runtime, Settings, preset
from hyperwords.stages.counts import corpus2counts
from hyperwords.training.cpu.adagrad import CLIP, GloveRow
from hyperwords.training.glove import GloveTrainer
from hyperwords.training.gpu import crowding
from hyperwords.training.model import Model
from hyperwords.training.models import MODELS
from hyperwords.training.sampling import Piece, SamplingTrainer, Totals
from hyperwords.training.trainer import generator
from hyperwords.vectors.word_vectors import WordVectors

_H100_WARPS = 2112
_PIECES = 8
_compiled = numba.njit(fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


class Minibatches(NamedTuple):
    starts: np.ndarray
    inputs: np.ndarray
    outputs: np.ndarray  # The target, and then the negatives.
    pooled: bool


class StaleSampling(SamplingTrainer):
    def __init__(self, model: Model, settings: Settings, warps: int, writes: str) -> None:
        super().__init__(model, settings, Runtime())
        self.warps, self.writes, self.piece_size = warps, writes, -(-model.size // _PIECES)
        self.weights = np.zeros((2 * len(model.words), self.stride), np.float32)
        self.adopt(*np.split(self.weights, 2))

    def train(self, pieces: Iterable[Piece]) -> Iterator[Totals]:
        words, noise = len(self.model.words), self.model.target_counts**self.settings.cds
        for piece in pieces:
            reads, windows, _ = self.model.examples(piece.span, piece.epoch)
            starts = np.flatnonzero(np.diff(windows, prepend=-1, append=-1))
            count, pooled = len(starts) - 1, bool(self.model.pooling)
            drawn = np.random.default_rng(piece.key).choice(words, (count, self.settings.k), p=noise / noise.sum())
            outputs = words + np.column_stack([reads.targets[starts[:-1]], drawn])
            examples = np.ones(count) if pooled else np.diff(starts)
            touches = np.bincount(outputs.ravel(), examples.repeat(outputs.shape[1]), 2 * words)
            touches += np.bincount(reads.inputs, minlength=2 * words)
            scales = crowding.damping(touches / count, self.warps if self.writes == "damped" else 1, piece.rates[0])
            pending = np.zeros((self.warps, self.model.widest + outputs.shape[1], self.stride), np.float32)
            rows, held = np.zeros(pending.shape[:2], int), np.zeros(self.warps, int)
            batches = Minibatches(starts, reads.inputs, outputs, pooled)
            under_way = (pending, rows, held, pending[0, 0].copy())
            loss = _sgd(self.weights, batches, piece.rates, scales, self.writes == "overwritten", under_way)
            yield Totals(len(piece.span), loss, examples.sum())


class StaleGlove(GloveTrainer):
    warps = 1

    def run_epoch(self, epoch: int, advance: Advance) -> float:
        random, loss = generator("tiles", self.settings.seed, epoch), 0.0
        for diagonal in self.tiles.diagonals(random):
            cells = np.concatenate([self.tiles.read(tile) for tile in diagonal])
            pending = np.zeros((self.warps, 2, self.row.sums + 1), np.float32)
            cells = cells[random.permutation(len(cells))]
            loss += _train_cells(tuple(self.state), self.row, cells, self.settings.alpha, pending)
        return loss / self.size


@_compiled
def _sgd(
    weights: np.ndarray,
    batches: Minibatches,
    rates: tuple[float, float],
    scales: np.ndarray,
    overwritten: bool,
    under_way: tuple[np.ndarray, ...],
) -> float:
    pending, rows, held, mean = under_way
    (warps, _, dim), count, loss = pending.shape, len(batches.outputs), 0.0
    turns = -(-count // warps)
    for turn in range(turns + 1):
        rate = rates[0] + (rates[1] - rates[0]) * turn / turns
        for warp in range(warps):
            own, changes = rows[warp], pending[warp]
            for at in range(held[warp]):
                row, scale, kept = own[at], np.float32(scales[own[at]]), np.float32(not overwritten)
                for d in range(dim):
                    weights[row, d] = kept * weights[row, d] + scale * changes[at, d]
            batch, held[warp] = count * warp // warps + turn, 0
            if batch >= count * (warp + 1) // warps:
                continue
            start, inputs = batches.starts[batch], batches.starts[batch + 1] - batches.starts[batch]
            held[warp] = inputs + batches.outputs.shape[1]
            mean[:] = 0
            for at in range(held[warp]):
                own[at] = batches.inputs[start + at] if at < inputs else batches.outputs[batch, at - inputs]
                share, kept = np.float32((at < inputs) / inputs), np.float32(overwritten)
                for d in range(dim):
                    changes[at, d] = kept * weights[own[at], d]
                    mean[d] += share * weights[own[at], d]
            for example in range(1 if batches.pooled else inputs):
                x = mean if batches.pooled else weights[own[example]]
                for at in range(inputs, held[warp]):
                    y, sign, score = weights[own[at]], 1 if at == inputs else -1, np.float32(0)
                    for d in range(dim):
                        score += x[d] * y[d]
                    odds = np.exp(np.minimum(-sign * score, 80.0))
                    loss, error = loss + np.log(1 + odds), np.float32(rate * sign * odds / (1 + odds))
                    _add(changes[at], error, x)
                    for mover in range(inputs) if batches.pooled else range(example, example + 1):
                        _add(changes[mover], error, y)
    return loss


@_compiled
def _add(total: np.ndarray, factor: float, vector: np.ndarray) -> None:
    for d in range(len(total)):
        total[d] += factor * vector[d]


@_compiled
def _train_cells(
    sides: tuple[np.ndarray, ...], layout: GloveRow, cells: np.ndarray, rate: float, pending: np.ndarray
) -> float:
    warps, (dim, bias, _), loss = len(pending), layout, 0.0
    for index in range(len(cells) + warps):
        steps = pending[index % warps]
        if index >= warps:
            landing = cells[index - warps]
            for row, step in ((sides[0][landing.word], steps[0]), (sides[1][landing.context], steps[1])):
                _move(row[:dim], row[dim:], step[:dim])
                _move(row[bias : bias + 1], row[bias + 1 :], step[dim:])
        if index < len(cells):
            word, context = sides[0][cells[index].word], sides[1][cells[index].context]
            error = word[bias] + context[bias] - cells[index].target
            for d in range(dim):
                error += word[d] * context[d]
            steps[0, dim] = steps[1, dim] = pull = cells[index].weight * error
            loss += pull * error
            for d in range(dim):
                steps[0, d] = min(max(context[d] * pull, -CLIP), CLIP) * rate
                steps[1, d] = min(max(word[d] * pull, -CLIP), CLIP) * rate
    return loss


@_compiled
def _move(values: np.ndarray, sums: np.ndarray, steps: np.ndarray) -> None:
    for d in range(len(values)):
        values[d] -= steps[d] / np.sqrt(sums[d])
        sums[d] += steps[d] * steps[d]


def main(path: str, method: str, *words: str) -> None:
    changes = {name: OPTIONS[name].read(value) for name, value in (word.split("=") for word in words if "=" in word)}
    settings, runtime = preset("song", method, **changes), Runtime()
    corpus = Corpus(path, settings, runtime, tokenized=True, quotable=False)
    with tempfile.TemporaryDirectory() as folder:
        if method == "glove":
            corpus2counts(corpus, Path(folder, "counts.npz"), settings, runtime)
            counts = load_counts(Path(folder, "counts.npz"), runtime)
        for *given, writes in (word.split(",") for word in words if "=" not in word):
            trainer: StaleGlove | StaleSampling
            if method == "glove":
                trainer = StaleGlove(counts, "", settings, runtime)
            else:
                trainer = StaleSampling(MODELS[method](Windows(corpus, settings)), settings, 1, writes)
            vectors, contexts = trainer.tables[:2]
            usual = crowding.warps_for(_H100_WARPS, len(vectors.tokens), trainer.size)
            trainer.warps = int(given[0]) if given else usual
            *_, loss = (trainer.run_epoch(epoch, lambda done: None) for epoch in range(settings.epochs))
            finite = np.isfinite(vectors.values).all() and np.isfinite(contexts.values).all()
            score = f"{mean_score(WordVectors.of(vectors.tokens, vectors.values))['mean']:.3f}" if finite else "none"
            print(f"{method}, {trainer.warps} warps, {writes}: last loss {loss:.4g}, mean score {score}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
