"""Load any representation by its name, with the load flags applied."""

import re
from collections.abc import Mapping
from typing import Any

from hyperwords.errors import UsageError
from hyperwords.formats.artefact import PathLike, beside, reading
from hyperwords.representations.base import Representation
from hyperwords.representations.embedding import Embedding, EnsembleEmbedding, SVDEmbedding
from hyperwords.representations.sources import Source, find_source
from hyperwords.settings import Runtime, Settings

_POSITION = re.compile(r"_(-?\d+|L|R)$")


def load_representation(
    name: str, path: PathLike, settings: Settings | None = None, runtime: Runtime | None = None
) -> Representation:
    """Load `PPMI`, `SVD`, a trainer's vectors (`SGNS`, `GLOVE`, ...) or a file of `VECTORS`.

    `settings` gives the load flags: `neg` for PPMI, `eig` for SVD, `w_plus_c`, `unit_parts` and `nrm`. The first two
    mean nothing to the others, so the settings that built a model can also load it.
    """
    settings, source = settings or Settings(), find_source(name, path)
    representation: Representation
    if source.layout == "matrix":
        from hyperwords.representations.explicit import PositiveExplicit  # Only this one needs scipy.

        if settings.w_plus_c:
            raise UsageError("--w+c does not apply to PPMI, where a context is a column with no vector; drop it")
        representation = PositiveExplicit(source.stem, False, settings.neg)
    elif source.layout == "file" and not settings.w_plus_c:
        from hyperwords.formats.vectors import read_vectors

        words, matrix = read_vectors(source.stem, (runtime or Runtime()).threads)
        representation = Embedding.of(words, matrix, False, source.stem)
    elif settings.w_plus_c:
        representation = _sum_of_sides(source, settings)
    elif source.layout == "array":
        representation = Embedding(source.stem, False)
    else:
        representation = _side(source, settings, ".words")
    representation.normalize(settings.nrm)
    return representation


def load_sides(name: str, path: PathLike, settings: Settings | None = None) -> tuple[Embedding, Embedding]:
    """The word vectors and the context vectors of an SVD or a trainer, each normalised as `settings.nrm` says."""
    settings = settings or Settings()
    sides = _both_sides(find_source(name, path), settings)
    for side in sides:
        side.normalize(settings.nrm)
    return sides


def create_representation(args: Mapping[str, Any]) -> Representation:
    """Load from docopt's arguments: `<representation>`, `<representation_path>`, `--neg`, `--w+c` and `--eig`."""
    flags = {"neg": args.get("--neg"), "eig": args.get("--eig"), "w_plus_c": args.get("--w+c")}
    settings = Settings(**{name: value for name, value in flags.items() if value is not None})
    return load_representation(args["<representation>"], args["<representation_path>"], settings)


def without_position(context: str) -> str:
    """The word of a positional context, such as `word_-1` or `word_L`."""
    return _POSITION.sub("", context)


def _side(source: Source, settings: Settings, side: str) -> Embedding:
    if source.layout == "svd":
        return SVDEmbedding(source.stem, False, settings.eig, transpose=side == ".contexts")
    return Embedding(beside(source.stem, side), False)


def _both_sides(source: Source, settings: Settings) -> tuple[Embedding, Embedding]:
    if source.layout not in ("svd", "embedding"):
        raise UsageError(f"{source.stem} has no context vectors, which --w+c and --contexts need; drop the flag")
    with reading(source.stem):
        return _side(source, settings, ".words"), _side(source, settings, ".contexts")


def _sum_of_sides(source: Source, settings: Settings) -> Embedding:
    words, contexts = _both_sides(source, settings)
    # An SVD does not record how its counts were made, and the original's files record nothing: the names must tell.
    if all(map(_POSITION.search, contexts.iw)) and words.wi.keys() != contexts.wi.keys():
        example = contexts.iw[0]
        raise UsageError(f"--w+c does not apply to positional contexts such as {example}: a word has several; drop it")
    if words.wi.keys().isdisjoint(contexts.wi):
        raise UsageError(f"--w+c does not apply to {source.stem}, since none of its contexts is a word; drop it")
    if settings.unit_parts:
        words.normalize()
        contexts.normalize()
    return EnsembleEmbedding(words, contexts)
