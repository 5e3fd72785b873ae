"""From a corpus, pairs or counts to trained vectors. Each function returns the mean loss of each epoch."""

from collections.abc import Callable, Sequence

from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.source import corpus_files
from hyperwords.counting.counts import load_counts
from hyperwords.counting.pairs import read_pairs
from hyperwords.errors import unknown_name
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.formats.vocabulary import read_token_counts
from hyperwords.methods.engine import saving
from hyperwords.methods.precompiling import precompiling
from hyperwords.methods.records import METHODS
from hyperwords.methods.steps import TRAIN_GLOVE, TRAIN_ON_PAIRS, Step
from hyperwords.model.fitted import Weights
from hyperwords.model.provenance import provenance_beside
from hyperwords.native.devices import check_device
from hyperwords.settings import Runtime, Settings
from hyperwords.training.models import MODELS
from hyperwords.training.models.given_pairs import CountedPairs, ListedPairs


def train(
    method: str,
    corpus: CorpusSource,
    out: PathLike,
    settings: Settings,
    runtime: Runtime | None = None,
    *,
    resume: bool = False,
    clean: bool = False,
) -> list[float]:
    """Train sgns, dsg, ssg, sssg, cbow or cwin on a corpus. Its tokens are taken as they are, unless `clean`."""
    if method not in MODELS:
        raise unknown_name("method", method, MODELS)
    step, runtime = METHODS[method].step, runtime or Runtime()
    step.check(settings)
    check_device(runtime, settings, step.settings)  # Before the corpus is so much as listed.

    def fit(checkpoint: Checkpoint) -> Weights:
        with precompiling(method, settings, runtime):
            encoded = Corpus(corpus, settings, runtime, tokenized=not clean, quotable=False)
        return step.run([encoded], settings, runtime, checkpoint=checkpoint)

    return _save(fit, step, [*corpus_files(corpus), *settings.files()], out, settings, runtime, resume)


def train_on_pairs(
    pairs: PathLike,
    out: PathLike,
    settings: Settings,
    runtime: Runtime | None = None,
    *,
    resume: bool = False,
    vocabularies: tuple[PathLike, PathLike] | None = None,
) -> list[float]:
    """Train SGNS on a file of pairs. `vocabularies` are `token count` files of the words and contexts to keep."""
    runtime = runtime or Runtime()

    def fit(checkpoint: Checkpoint) -> Weights:
        weights = fit_pairs(pairs, vocabularies, settings, runtime, checkpoint)
        weights.provenance = provenance_beside(pairs).after("sgns", **weights.provenance.settings)
        return weights

    return _save(fit, TRAIN_ON_PAIRS, [pairs, *(vocabularies or ())], out, settings, runtime, resume)


def fit_pairs(
    pairs: PathLike,
    vocabularies: tuple[PathLike, PathLike] | None,
    settings: Settings,
    runtime: Runtime,
    checkpoint: Checkpoint | None = None,
) -> Weights:
    given = (read_token_counts(vocabularies[0]), read_token_counts(vocabularies[1])) if vocabularies else None
    model = ListedPairs(read_pairs(pairs, runtime, settings.encoding), settings.seed, given)
    return TRAIN_ON_PAIRS.run([], settings, runtime, pairs=model, lists=vocabularies or (), checkpoint=checkpoint)


def train_on_counts(
    counts: PathLike, out: PathLike, settings: Settings, runtime: Runtime | None = None, *, resume: bool = False
) -> list[float]:
    """Train SGNS on the pairs that a file of counts stands for."""
    runtime = runtime or Runtime()

    def fit(checkpoint: Checkpoint) -> Weights:
        loaded = load_counts(counts, runtime, settings.encoding)
        model = CountedPairs(loaded, loaded.content_digest(), settings.seed, runtime)
        weights = TRAIN_ON_PAIRS.run([], settings, runtime, pairs=model, checkpoint=checkpoint)
        weights.provenance = loaded.provenance.after("sgns", **weights.provenance.settings)
        return weights

    return _save(fit, TRAIN_ON_PAIRS, [counts], out, settings, runtime, resume)


def glove(
    counts: PathLike, out: PathLike, settings: Settings, runtime: Runtime | None = None, *, resume: bool = False
) -> list[float]:
    """Train GloVe. `preset(name, "glove")` gives settings with its own rate and number of epochs."""
    runtime = runtime or Runtime()

    def fit(checkpoint: Checkpoint) -> Weights:
        loaded = load_counts(counts, runtime, settings.encoding)
        return TRAIN_GLOVE.run([loaded], settings, runtime, checkpoint=checkpoint)

    return _save(fit, TRAIN_GLOVE, [counts], out, settings, runtime, resume)


def _save(
    fit: Callable[[Checkpoint], Weights],
    step: Step,
    inputs: Sequence[PathLike],
    out: PathLike,
    settings: Settings,
    runtime: Runtime,
    resume: bool,
) -> list[float]:
    check_device(runtime, settings, step.settings)
    with saving(step, out, settings.values(step.settings), inputs) as draft:
        weights = fit(Checkpoint.of(draft, resume))
        weights.save(draft, runtime)
    return weights.notes["losses"]
