"""All the stages in one go: from text to a method's vectors."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from hyperwords.corpus.encode import encode
from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.corpus.source import corpus_files
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import Origin, PathLike, beside, reading, writing
from hyperwords.formats.matrix import open_matrix
from hyperwords.formats.vocabulary import CONTEXTS, FREQUENCIES, WORDS, read_tokens
from hyperwords.representations.representation_factory import load_representation
from hyperwords.settings import TRAINED_METHODS, Runtime, Settings
from hyperwords.stages.conversion import export
from hyperwords.stages.counts import corpus2counts
from hyperwords.stages.matrices import counts2ppmi
from hyperwords.stages.steps import CHAINS, check, depends_on
from hyperwords.stages.svd import ppmi2svd
from hyperwords.stages.training import glove, train

VECTORS = "vectors.txt"
_FUNCTION_WORDS = 200


def corpus2vectors(
    method: str,
    corpus: PathLike,
    folder: PathLike,
    settings: Settings,
    runtime: Runtime | None = None,
    *,
    resume: bool = False,
) -> Path:
    """Write `<folder>/<method>.*` and, for a dense method, `vectors.txt` as word2vec does. Returns the former's stem.

    `preset("recommended", method)` gives the command's settings. The counts and matrices on the way are not kept.
    """
    runtime, out = runtime or Runtime(), Path(folder, method)
    if method == "ppmi" and runtime.device != "cpu":
        raise UsageError("--device does not apply to ppmi, which has no step on a GPU; drop it")
    check(method, settings, runtime)
    inputs, values = input_files(corpus, folder, settings), settings.values(depends_on(method))
    with ExitStack() as outputs:
        if method in TRAINED_METHODS:
            model = out  # Its checkpoints must outlast a run that fails.
        else:
            model = outputs.enter_context(held_back(out, "matrix" if method == "ppmi" else "svd", values, inputs))
        if method != "ppmi":
            vectors = outputs.enter_context(held_back(Path(folder, VECTORS), "text", values, inputs))
        scratch = (model if method == "ppmi" else vectors).parent

        made: PathLike | EncodedCorpus = encode(corpus, settings, runtime, settings.clean)
        for step in CHAINS[method][1:]:
            target = model if step == method else scratch / file_name(step)
            run_step(step, made, target, settings, runtime, resume=resume)
            made = target
        if method != "ppmi":
            export(method, model, vectors, settings, runtime)
    return out


def example_word(method: str, stem: PathLike, settings: Settings) -> str:
    """A word to try a query with: one that has a vector and is frequent, but is no function word if that can be."""
    if method == "ppmi":  # The matrix may be larger than memory.
        words, known = read_tokens(beside(stem, WORDS)), np.diff(open_matrix(beside(stem, ".npz")).indptr) > 0
    else:
        vectors = load_representation(method, stem, settings)
        words, known = vectors.iw, vectors.known
    candidates = list(compress(words, known)) or words
    past_the_commonest = candidates[min(_FUNCTION_WORDS, len(candidates) // 10) :]
    return next((word for word in past_the_commonest if len(word) > 5 and word.isalpha()), past_the_commonest[0])


def run_step(
    step: str,
    source: PathLike | EncodedCorpus,
    out: PathLike,
    settings: Settings,
    runtime: Runtime,
    *,
    resume: bool = False,
) -> None:
    """Run a step that comes after the text, on the result of the step before it."""
    if step == "counts":
        corpus2counts(source, out, settings, runtime)
    elif isinstance(source, EncodedCorpus) or CHAINS[step][-2] == "text":
        train(step, source, out, settings, runtime, resume=resume)
    elif step == "glove":
        glove(source, out, settings, runtime, resume=resume)
    else:
        {"ppmi": counts2ppmi, "svd": ppmi2svd}[step](source, out, settings, runtime)


def file_name(step: str) -> str:
    """What to call a step's result. The name decides the format of counts, and binary is the faster."""
    return "counts.npz" if step == "counts" else step


def input_files(corpus: PathLike, folder: PathLike, settings: Settings) -> list[PathLike]:
    """The text and the word lists of a run that writes into `folder`. A missing one is an error before the work."""
    if Path(corpus).is_dir() and Path(folder).resolve().is_relative_to(Path(corpus).resolve()):
        raise InputError(folder, "this is inside the corpus, so its files would be read as text; name another folder")
    return [path for given in (corpus, settings.vocab, settings.stop) if given for path in corpus_files(given)]


@contextmanager
def held_back(stem: Path, kind: str, values: Mapping[str, Any], inputs: list[PathLike]) -> Iterator[Path]:
    """Yield a hidden name for a stage to write, whose artefact becomes `stem` only if the whole block succeeds.

    Its sidecar gains the settings in `values`. Other files in the hidden folder go with that folder.
    """
    with writing(stem, Origin("", kind, inputs=inputs)) as draft:
        # A name that cannot be used, as when --vocab is an earlier run's, is refused before the work.
        hidden, *_ = map(draft.path, ("", WORDS, CONTEXTS, FREQUENCIES))
        yield hidden
        with reading(hidden) as sidecar:
            draft.origin = Origin(sidecar["stage"], kind, {**values, **sidecar["settings"]}, inputs)
            draft.notes = {key: value for key, value in sidecar.items() if key != "settings"}
            draft.digest, draft.suffixes = sidecar["inputs_sha256"], sidecar["files"]
