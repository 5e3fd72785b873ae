"""All the stages in one go: from text to a method's vectors."""

import os
from contextlib import ExitStack
from itertools import compress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.source import corpus_files
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import Draft, Origin, PathLike, commit, reading, remove, writing_stream
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.formats.vectors import write_vectors
from hyperwords.methods.engine import fit_corpus, saving
from hyperwords.methods.precompiling import precompiling
from hyperwords.methods.records import method_named
from hyperwords.model.fitted import Fitted, WordContextMatrix
from hyperwords.model.sources import source_at
from hyperwords.progress import log
from hyperwords.settings import LOADING, Runtime, Settings
from hyperwords.vectors.word_vectors import WordVectors

VECTORS = "vectors.txt"
_FUNCTION_WORDS = 200


def corpus2vectors(
    method: str,
    corpus: CorpusSource,
    folder: PathLike,
    settings: Settings,
    runtime: Runtime | None = None,
    *,
    resume: bool = False,
) -> Path:
    """Write `<folder>/<method>.*` and, for a dense method, `vectors.txt` as word2vec does. Returns the former's stem.

    `preset("recommended", method)` gives the command's settings. The counts and matrices on the way are not kept.
    """
    record, runtime = method_named(method), runtime or Runtime()
    if runtime.device != "cpu" and not any(step.on_gpu for step in record.step.chain()):
        raise UsageError(f"--device does not apply to {method}, which has no step on a GPU; drop it")
    record.check(settings, runtime)
    out, text = Path(folder, record.name), Path(folder, VECTORS)
    inputs, values = input_files(corpus, folder, settings), settings.values(record.step.depends_on())
    with ExitStack() as outputs:  # Neither appears until both are written.
        if record.is_dense:
            origin = Origin("export", "text", values | settings.values(LOADING), inputs)
            exported = outputs.enter_context(writing_stream(text, origin))
        draft = outputs.enter_context(saving(record.step, out, values, inputs))
        checkpoint = Checkpoint.of(draft, resume)
        with precompiling(record.name, settings, runtime):
            encoded = Corpus(corpus, settings, runtime, quotable=False)
        fitted, draft.digest = fit_corpus(method, encoded, settings, runtime, checkpoint), encoded.digest
        fitted.save(draft, runtime)
        if flags := settings.changed(record.load_flags):  # So that the model gives the vectors that vectors.txt has.
            draft.notes["load_flags"] = settings.values(flags)
        if record.is_dense:
            write_text(*exported, fitted, settings, runtime, "word2vec", encoded.digest)
            commit(draft, exported[1])
    if not record.is_dense:
        _remove_stale(text)
    return out


def write_text(
    stream: BinaryIO, draft: Draft, fitted: Fitted, settings: Settings, runtime: Runtime, format: str, digest: str
) -> None:
    vectors, draft.digest = WordVectors.under(fitted, settings), digest
    fitted.provenance.record(draft)
    write_vectors(stream, vectors.words, vectors.normalized, format, runtime.threads)


def example_word(stem: PathLike) -> str:
    """A word to try a query with: one that has a vector and is frequent, but is no function word if that can be."""
    fitted = source_at(stem).open()
    # A matrix may be larger than memory.
    known = np.diff(fitted.matrix.indptr) if isinstance(fitted, WordContextMatrix) else WordVectors(fitted).known
    candidates = list(compress(fitted.words, known)) or fitted.words
    past_the_commonest = candidates[min(_FUNCTION_WORDS, len(candidates) // 10) :]
    return next((word for word in past_the_commonest if len(word) > 5 and word.isalpha()), past_the_commonest[0])


def input_files(corpus: CorpusSource, folder: PathLike, settings: Settings) -> list[PathLike]:
    """The text and the word lists of a run that writes into `folder`. A missing one is an error before the work."""
    text = Path(corpus).resolve() if isinstance(corpus, str | os.PathLike) else None
    if text and text.is_dir() and Path(folder).resolve().is_relative_to(text):
        raise InputError(folder, "this is inside the corpus, so its files would be read as text; name another folder")
    return [path for given in (corpus, *settings.files()) for path in corpus_files(given)]


def _remove_stale(text: Path) -> None:
    """An earlier run's vectors.txt would pass for this one's. Its model stays, so nothing is lost."""
    with reading(text) as sidecar:
        is_a_runs = sidecar.get("stage") == "export" and "win" in sidecar.get("settings", ())
    if is_a_runs:
        remove(text)
        log.warning("%s was another method's, so it is removed; `hyperwords export` writes it again", text)
