"""The original's all-in-one scripts and its trainer, word2vecf, with the files that they leave."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from hyperwords.corpus.corpus import Corpus
from hyperwords.formats.artefact import Draft, Origin, PathLike, commit, writing_stream
from hyperwords.formats.vectors import write_vectors
from hyperwords.formats.vocabulary import WORDS
from hyperwords.methods.engine import plan, results, saving
from hyperwords.methods.records import METHODS
from hyperwords.methods.steps import COUNTS, EXP_PMI, FACTORIZE, TEXT, TRAIN_ON_PAIRS, Step
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.counts import write_counts
from hyperwords.stages.pipeline import VECTORS, input_files, write_text
from hyperwords.stages.training import fit_pairs


def corpus2svd(corpus: PathLike, folder: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Write `counts`, `pmi`, `svd` and `vectors.txt`, which has no header, into `folder`."""
    _write_all(replace(FACTORIZE, sources=(EXP_PMI,)), corpus, folder, settings, runtime or Runtime())


def corpus2sgns(corpus: PathLike, folder: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Write `counts`, `sgns` and `vectors.txt`, which has no header, into `folder`."""
    _write_all(METHODS["sgns"].step, corpus, folder, settings, runtime or Runtime())


def word2vecf(
    pairs: PathLike,
    words: PathLike,
    contexts: PathLike | None,
    settings: Settings,
    runtime: Runtime | None = None,
    *,
    vocabularies: tuple[PathLike, PathLike] | None = None,
    format: str = "word2vec",
) -> None:
    """Train SGNS on pairs. Write the word vectors, and the context vectors if they are given a file, not normalised."""
    runtime = runtime or Runtime()
    origin = Origin("word2vecf", "text", settings.values(TRAIN_ON_PAIRS.settings), [pairs, *(vocabularies or ())])
    files = {"words": words, "contexts": contexts}
    with ExitStack() as stack:
        outputs = {side: stack.enter_context(writing_stream(path, origin)) for side, path in files.items() if path}
        weights = fit_pairs(pairs, vocabularies, settings, runtime)
        for side, (stream, draft) in outputs.items():
            draft.digest = weights.digest
            write_vectors(stream, weights.tokens_of(side), weights.tables[side], format, runtime.threads)
        commit(*(draft for _, draft in outputs.values()))


def _write_all(goal: Step, corpus: PathLike, folder: PathLike, settings: Settings, runtime: Runtime) -> None:
    """Nothing appears in `folder` until all is made."""
    METHODS[goal.name].check(settings, runtime)
    inputs = input_files(corpus, folder, settings)
    with ExitStack() as stack:

        def stream(name: str, stage: str, kind: str, step: Step) -> tuple[BinaryIO, Draft]:
            origin = Origin(stage, kind, settings.values(step.depends_on()), inputs)
            return stack.enter_context(writing_stream(Path(folder, name), origin))

        text, counts = stream(VECTORS, "export", "text", goal), stream("counts", COUNTS.stage, COUNTS.kind, COUNTS)
        counts[1].path(WORDS)  # A name that cannot be used is refused before the work.
        drafts = {
            step: stack.enter_context(saving(step, Path(folder, step.name), settings.values(step.depends_on()), inputs))
            for step in goal.chain()
            if step not in (TEXT, COUNTS)
        }
        encoded = Corpus(corpus, settings, runtime, quotable=False)
        write_counts(*counts, COUNTS.run([encoded], settings, runtime), runtime, encoded.digest)
        made = {job.step: value for job, value in results(plan(goal, settings, ""), lambda: encoded, runtime)}
        for step, draft in drafts.items():
            draft.digest = encoded.digest
            made[step].save(draft, runtime)
        write_text(*text, made[goal], settings, runtime, "glove", encoded.digest)
        commit(counts[1], *drafts.values(), text[1])
