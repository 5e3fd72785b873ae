"""Load any model as one of the original's classes."""

from collections.abc import Mapping
from typing import Any

from hyperwords.formats.artefact import PathLike
from hyperwords.methods.loading import find_source, load_vectors
from hyperwords.representations.base import Representation
from hyperwords.representations.embedding import Embedding
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.load_flags import applies, chosen_flags
from hyperwords.vectors.word_vectors import WordVectors


def load_representation(
    name: str | None, path: PathLike, settings: Settings | None = None, runtime: Runtime | None = None
) -> Representation:
    """Load `PPMI`, `SVD`, a trainer's vectors (`SGNS`, `GLOVE`, ...), a file of `VECTORS` or, for None, any of them.

    `settings` gives the load flags. One that it leaves at its default is as the vectors were saved.
    """
    return _adapted(load_vectors(name, path, settings, runtime))


def load_sides(name: str | None, path: PathLike, settings: Settings | None = None) -> tuple[Embedding, Embedding]:
    """The word vectors and the context vectors of an SVD or a trainer, each normalised as `settings.nrm` says."""
    source = find_source(name, path)
    words = WordVectors.open(source, chosen_flags(settings or Settings(), source.layout) | {"w_plus_c": False})
    return Embedding.adapting(words), Embedding.adapting(words.context_vectors())


def create_representation(args: Mapping[str, Any]) -> Representation:
    """Load from docopt's arguments: `<representation>`, `<representation_path>`, `--neg`, `--w+c` and `--eig`."""
    source = find_source(args["<representation>"], args["<representation_path>"])
    given = {"neg": args.get("--neg"), "eig": args.get("--eig"), "w_plus_c": args.get("--w+c") or None}
    flags = {name: value for name, value in given.items() if value is not None and applies(name, source.layout)}
    return _adapted(WordVectors.open(source, flags))


def _adapted(vectors: WordVectors) -> Representation:
    if vectors.is_dense:
        return Embedding.adapting(vectors)
    from hyperwords.representations.explicit import PositiveExplicit  # Only this one needs scipy.

    return PositiveExplicit.adapting(vectors)
