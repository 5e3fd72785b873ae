"""Score a saved model by the part-of-speech tagger that can be trained on it."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

import numpy as np

from hyperwords.errors import HyperwordsError, InputError, UsageError
from hyperwords.evaluation.result import signature
from hyperwords.evaluation.tagging import TaggingResult, TaggingTask, load_tagging_task
from hyperwords.formats.artefact import PathLike
from hyperwords.methods.loading import load_vectors
from hyperwords.model.vocabulary import index_of
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.word_vectors import WordVectors

MAX_TAGGER_DIM = 10_000


def pos_eval(
    name: str,
    path: PathLike,
    files: Sequence[PathLike],
    settings: Settings,
    runtime: Runtime | None = None,
    tags: str = "xpos",
) -> TaggingResult:
    """Train and score a tagger. `name` is the kind of model; `files` are train, dev and test."""
    require_tagger()
    task = load_tagging_task(files, tags, settings)
    return evaluate_tagging(load_vectors(name, path, settings, runtime), task, settings, runtime or Runtime())


def pos_baseline(
    files: Sequence[PathLike], settings: Settings, runtime: Runtime | None = None, tags: str = "xpos"
) -> TaggingResult:
    """The same tagger on random vectors."""
    require_tagger()
    task = load_tagging_task(files, tags, settings)
    return evaluate_tagging(random_vectors(task, settings), task, settings, runtime or Runtime())


def random_vectors(task: TaggingTask, settings: Settings) -> WordVectors:
    """One of `settings.dim` numbers for each word of the training file."""
    _check_dim(settings.dim)
    words = sorted(set(_as_matched(task.words("train"), settings)))
    random = np.random.default_rng(settings.seed)
    return WordVectors.of(words, random.standard_normal((len(words), settings.dim), np.float32))


def require_tagger() -> None:
    """Stop if the tagger's libraries are absent."""
    if not (find_spec("torch") and find_spec("torchcrf")):
        raise HyperwordsError('the tagger needs torch and pytorch-crf; run `pip install ".[pos]"` in a checkout')


def evaluate_tagging(vectors: WordVectors, task: TaggingTask, settings: Settings, runtime: Runtime) -> TaggingResult:
    if not vectors.is_dense:
        raise UsageError("the tagger needs dense vectors, which PPMI's are not; factorise it with ppmi2svd")
    _check_dim(vectors.dim)
    from hyperwords.evaluation.tagger import UNKNOWN, Tagger, TaggerInput, fit, using_threads

    rows = {part: vectors.vocabulary.match(task.words(part), settings.exact_case) for part in task.parts}
    if (rows["train"] == UNKNOWN).all():
        problem = f"0 of the {len(rows['train']):,} training tokens are covered; use vectors of the same language"
        raise InputError(vectors.name, problem)
    used = np.setdiff1d(np.concatenate(list(rows.values())), UNKNOWN)
    tag_ids = index_of(task.tag_set)
    tokens = {
        part: TaggerInput(
            np.where(rows[part] == UNKNOWN, UNKNOWN, np.searchsorted(used, rows[part])),
            np.array([tag_ids.get(tag, UNKNOWN) for tag in task.tags(part)]),
            np.array([len(sentence.words) for sentence in sentences]),
        )
        for part, sentences in task.parts.items()
    }
    with using_threads(runtime.threads):
        tagger = Tagger(vectors.normalized[used] / _spread(vectors.normalized), len(tag_ids), settings.seed)
        epoch = fit(tagger, tokens["train"], tokens["dev"], settings.seed)
        right = {part: tagger.right(tokens[part]) for part in ("dev", "test")}
    seen = set(_as_matched(task.words("train"), settings))
    unseen = {part: np.array([word not in seen for word in _as_matched(task.words(part), settings)]) for part in right}
    signed = signature(task.digest, replace(settings, **vectors.load_flags), ["seed"], None)
    return TaggingResult(task.name, signed, right, unseen, rows["test"] != UNKNOWN, epoch)


def _spread(vectors: np.ndarray) -> float:
    """The root of the mean square. Dividing by it lets one learning rate suit vectors of any length."""
    return float(np.sqrt(np.einsum("ij,ij", vectors, vectors, dtype=float) / vectors.size))


def _as_matched(words: list[str], settings: Settings) -> list[str]:
    return words if settings.exact_case else [word.lower() for word in words]


def _check_dim(dim: int) -> None:
    if dim > MAX_TAGGER_DIM:
        raise UsageError(f"the tagger takes vectors of up to {MAX_TAGGER_DIM:,} numbers, not {dim:,}; lower --dim")
