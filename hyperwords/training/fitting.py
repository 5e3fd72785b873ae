"""From a corpus, pairs or counts to trained vectors, on either device."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.preparation import Preparation, warn_if_spelled_otherwise
from hyperwords.corpus.samples import shuffled
from hyperwords.corpus.windows import Windows, choose_vocabulary
from hyperwords.counting.counts import Counts
from hyperwords.formats.artefact import PathLike, digest_files
from hyperwords.formats.checkpoint import DATA, Checkpoint
from hyperwords.model.fitted import Factorization, Weights
from hyperwords.model.provenance import Provenance
from hyperwords.settings import Runtime, Settings
from hyperwords.training.cpu.sampling import CpuSamplingTrainer
from hyperwords.training.driver import train
from hyperwords.training.glove import GloveTrainer
from hyperwords.training.model import Model
from hyperwords.training.models import MODELS
from hyperwords.training.sampling import SamplingTrainer
from hyperwords.training.trainer import Trainer
from hyperwords.training.warm_start import earlier_weights, start_from_svd, starting_file


class _Device(NamedTuple):
    windows: type[Windows]
    sampling: type[SamplingTrainer]
    glove: type[GloveTrainer]


def train_on_windows(
    method: str,
    corpus: Corpus,
    settings: Settings,
    runtime: Runtime,
    checkpoint: Checkpoint | None = None,
    sketch: Factorization | None = None,
) -> Weights:
    def prepare(earlier: Weights | None) -> Trainer:
        vocabulary = None
        if earlier and settings.extend:  # Its words are trained further, however rare they are here.
            ids = choose_vocabulary(corpus, settings, exempt=set(earlier.words))
            vocabulary = {corpus.words[at]: corpus.counts[at] for at in ids.tolist()}
        return window_trainer(method, corpus, settings, runtime, vocabulary)

    lists = [path for path in (settings.vocab, settings.stop) if isinstance(path, Path)]
    return _fit(corpus.name, corpus.preparation, lists, prepare, settings, runtime, checkpoint, sketch)


def train_from_svd(
    method: str,
    corpus: Corpus,
    svd: Factorization,
    settings: Settings,
    runtime: Runtime,
    checkpoint: Checkpoint | None = None,
) -> Weights:
    return train_on_windows(method, corpus, settings, runtime, checkpoint, svd)


def window_trainer(
    method: str, corpus: Corpus, settings: Settings, runtime: Runtime, vocabulary: Mapping[str, int] | None
) -> SamplingTrainer:
    device = _device(runtime)
    if settings.shuffle:
        corpus = shuffled(corpus, settings.seed, runtime)
    return device.sampling(MODELS[method](device.windows(corpus, settings, vocabulary)), settings, runtime)


def train_on_given_pairs(
    settings: Settings,
    runtime: Runtime,
    pairs: Model,
    lists: Sequence[PathLike] = (),
    checkpoint: Checkpoint | None = None,
) -> Weights:
    """SGNS on one of `models.given_pairs`. `lists` are the files of any vocabularies that it was given."""

    def prepare(_: Weights | None) -> Trainer:
        return _device(runtime).sampling(pairs, settings, runtime)

    return _fit("the pairs", Preparation(), lists, prepare, settings, runtime, checkpoint)


def train_glove(counts: Counts, settings: Settings, runtime: Runtime, checkpoint: Checkpoint | None = None) -> Weights:
    def prepare(_: Weights | None) -> Trainer:
        return _device(runtime).glove(counts, counts.content_digest(), settings, runtime)

    return _fit(counts.name, counts.provenance.preparation, (), prepare, settings, runtime, checkpoint)


def _device(runtime: Runtime) -> _Device:
    if runtime.device == "cpu":
        return _Device(Windows, CpuSamplingTrainer, GloveTrainer)
    from hyperwords.training.gpu.glove import GpuGloveTrainer
    from hyperwords.training.gpu.sampling import GpuSamplingTrainer
    from hyperwords.training.gpu.windows import GpuWindows

    return _Device(GpuWindows, GpuSamplingTrainer, GpuGloveTrainer)


def _fit(
    data: str,
    preparation: Preparation,
    lists: Sequence[PathLike],
    prepare: Callable[[Weights | None], Trainer],
    settings: Settings,
    runtime: Runtime,
    checkpoint: Checkpoint | None,
    sketch: Factorization | None = None,
) -> Weights:
    earlier = earlier_weights(settings, runtime)
    if earlier:
        warn_if_spelled_otherwise(earlier.name, earlier.provenance.preparation, data, preparation)
    trainer = prepare(earlier)
    if sketch and not earlier:
        start_from_svd(trainer.tables, sketch, runtime.threads)
    start = settings.init or settings.extend
    others = [*lists, *([starting_file(start)] if start else ())]
    notes = {"other_inputs_sha256": digest_files(others)} if others else {}
    if checkpoint:
        inputs = {DATA: trainer.digest, "the vocabularies or the --init vectors": notes.get("other_inputs_sha256")}
        checkpoint = checkpoint._replace(run={**checkpoint.run, **inputs})
    weights = train(trainer, settings, earlier, checkpoint)
    weights.name, weights.notes = data, notes | weights.notes
    weights.provenance = Provenance(settings={"neg": settings.k} if isinstance(trainer, SamplingTrainer) else {})
    return weights
