"""From the path that a user gives, with or without the name of a method, to the model that is meant."""

import os

from hyperwords.errors import InputError, unknown_name
from hyperwords.formats.artefact import PathLike
from hyperwords.methods.records import METHODS
from hyperwords.model.sources import Source, source_at, sources_at
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.load_flags import chosen_flags
from hyperwords.vectors.word_vectors import WordVectors


def layouts() -> dict[str, tuple[str, ...]]:
    """What each <rep> can load."""
    own = {name.upper(): (method.step.kind,) for name, method in METHODS.items()}
    return own | {"VECTORS": ("file", "array", "embedding")}


def canonical_name(name: str) -> str:
    if name.upper() not in layouts():
        raise unknown_name("representation", name.upper(), layouts())
    return name.upper()


def name_of(source: Source) -> str:
    """The method that the sidecar names. With no sidecar, the first whose files are like these."""
    fitting = [name for name, own in layouts().items() if source.layout in own]
    method = str(source.provenance().method).upper()
    return method if method in fitting else fitting[0]


def find_source(name: str | None, path: PathLike) -> Source:
    """The model that a path stands for. Where it is not of the kind that `name` says, the error says what it is."""
    if not name:
        return source_at(path)
    name, found = canonical_name(name), sources_at(os.fspath(path))
    if found and not any(source.layout in layouts()[name] for source in found):
        for source in (source for source in found if source.layout != "file"):
            raise InputError(path, f"this is not {name}; load it as `{name_of(source)} {source.stem}`")
        expected = Source(layouts()[name][0], os.fspath(path)).files()[0]
        raise InputError(path, f"{name} needs {expected}; if this is a word2vec or GloVe file, load it as VECTORS")
    return source_at(path, layouts()[name])


def load_vectors(
    name: str | None, path: PathLike, settings: Settings | None = None, runtime: Runtime | None = None
) -> WordVectors:
    """Load `PPMI`, `SVD`, a trainer's vectors (`SGNS`, `GLOVE`, ...), a file of `VECTORS` or, for None, any of them.

    A load flag that `settings` leaves at its default is as the vectors were saved. `neg` is only for PPMI and `eig`
    only for the SVD, so the settings that built a model can also load it.
    """
    source = find_source(name, path)
    return WordVectors.open(source, chosen_flags(settings or Settings(), source.layout), runtime)
