"""The original's all-in-one scripts and its trainer, word2vecf, with the files that they leave."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hyperwords.corpus.encode import encode
from hyperwords.formats.artefact import Origin, PathLike, beside, reading, writing_stream
from hyperwords.formats.vectors import write_vectors
from hyperwords.representations.embedding import Embedding
from hyperwords.settings import TRAINING, Runtime, Settings
from hyperwords.stages.conversion import export
from hyperwords.stages.counts import corpus2counts
from hyperwords.stages.matrices import counts2pmi
from hyperwords.stages.pipeline import VECTORS, file_name, held_back, input_files
from hyperwords.stages.steps import check, depends_on
from hyperwords.stages.svd import ppmi2svd
from hyperwords.stages.training import train, train_on_pairs


def corpus2svd(corpus: PathLike, folder: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Write `counts`, `pmi`, `svd` and `vectors.txt`, which has no header, into `folder`."""
    runtime = runtime or Runtime()
    check("svd", settings, runtime)
    with _outputs("svd", {"pmi": "matrix", "svd": "svd"}, corpus, folder, settings) as out:
        encoded, binary = encode(corpus, settings, runtime, settings.clean), out["pmi"].with_name(file_name("counts"))
        corpus2counts(encoded, out["counts"], settings, runtime)
        corpus2counts(encoded, binary, settings, runtime)  # Counting again is faster than reading the text back.
        counts2pmi(binary, out["pmi"], settings, runtime)
        ppmi2svd(out["pmi"], out["svd"], settings, runtime)
        export("SVD", out["svd"], out[VECTORS], settings, runtime, "glove")


def corpus2sgns(corpus: PathLike, folder: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Write `counts`, `sgns` and `vectors.txt`, which has no header, into `folder`."""
    runtime = runtime or Runtime()
    check("sgns", settings, runtime)
    with _outputs("sgns", {"sgns": "embedding"}, corpus, folder, settings) as out:
        encoded = encode(corpus, settings, runtime, settings.clean)
        corpus2counts(encoded, out["counts"], settings, runtime)
        train("sgns", encoded, out["sgns"], settings, runtime)
        export("SGNS", out["sgns"], out[VECTORS], settings, runtime, "glove")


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
    origin = Origin("word2vecf", "text", settings.values(TRAINING), [pairs, *(vocabularies or ())])
    files = {".words": words, ".contexts": contexts}
    with ExitStack() as stack:
        outputs = {side: stack.enter_context(writing_stream(path, origin)) for side, path in files.items() if path}
        _, draft = outputs[".words"]
        scratch = draft.path().parent if draft.suffixes else runtime.tmp  # The next run clears a killed one's draft.
        model = Path(stack.enter_context(TemporaryDirectory(prefix="hyperwords-", dir=scratch)), "sgns")
        train_on_pairs(pairs, model, settings, runtime, vocabularies=vocabularies)
        with reading(model) as sidecar:
            for side, (stream, draft) in outputs.items():
                vectors, draft.digest = Embedding(beside(model, side), False), sidecar["inputs_sha256"]
                write_vectors(stream, vectors.iw, vectors.m, format, runtime.threads)


@contextmanager
def _outputs(
    method: str, kinds: dict[str, str], corpus: PathLike, folder: PathLike, settings: Settings
) -> Iterator[dict[str, Path]]:
    """Where to write each artefact, by its name. None of them appears in `folder` until all are made."""
    inputs = input_files(corpus, folder, settings)
    with ExitStack() as stack:
        places = {}
        for name, kind in ({VECTORS: "text", "counts": "counts"} | kinds).items():
            values = settings.values(depends_on(method if name in (VECTORS, method) else "counts"))
            places[name] = stack.enter_context(held_back(Path(folder, name), kind, values, inputs))
        yield places
