"""From the name and the path that a user gives, to the files that are meant."""

import os
from pathlib import Path
from typing import NamedTuple

from hyperwords.errors import InputError, unknown_name
from hyperwords.formats.artefact import SIDECAR, PathLike, beside, reading
from hyperwords.formats.vocabulary import CONTEXTS, FREQUENCIES, WORDS
from hyperwords.settings import METHODS, TRAINED_METHODS

NAMES = tuple(name.upper() for name in (*METHODS, "vectors"))

# The files of each layout. The first is the one that marks it.
_FILES = {
    "matrix": (".npz", WORDS, CONTEXTS),
    "svd": (".ut.npy", ".s.npy", ".vt.npy", WORDS, CONTEXTS),
    "embedding": (".words.npy", WORDS, ".contexts.npy", CONTEXTS),
    "array": (".npy", ".vocab"),
    "file": ("",),
}
_LAYOUTS = {"PPMI": ("matrix",), "SVD": ("svd",), "VECTORS": ("file", "array", "embedding")}
_LAYOUTS |= {method.upper(): ("embedding",) for method in TRAINED_METHODS}
# What completion in a shell adds to a stem. The contexts' own files are not here: who names them does not mean words.
_ENDINGS = (".npz", ".ut.npy", ".s.npy", ".words.npy", WORDS, FREQUENCIES, ".words", ".npy", ".vocab", SIDECAR, ".")


class Source(NamedTuple):
    """A representation on disk. Its layout is matrix, svd, embedding, array (from text2numpy) or file."""

    layout: str
    stem: str

    def files(self) -> list[Path]:
        return [beside(self.stem, suffix) for suffix in _FILES[self.layout]]

    def exists(self) -> bool:
        mark = self.files()[0]
        return self == ("file", "-") or (mark.exists() and not mark.is_dir())


def canonical_name(name: str) -> str:
    """One of `NAMES`, from any letter case."""
    if name.upper() not in NAMES:
        raise unknown_name("representation", name.upper(), NAMES)
    return name.upper()


def find_source(name: str, path: PathLike) -> Source:
    """Find a representation by its stem or by one of its files. Where it is not there, say what is."""
    name, path = canonical_name(name), os.fspath(path)
    found = _sources_at(path)
    for source in found:
        if source.layout in _LAYOUTS[name]:
            return source
    if found:
        raise InputError(path, f"this is not {name}; load it as `{_how_to_load(found[0])}`")
    if Path(path).is_dir():
        inside = (source for file in sorted(Path(path).iterdir()) for source in _sources_at(str(file)))
        example = next((source for source in inside if source.layout in _LAYOUTS[name]), None)
        hint = f", such as `{name} {example.stem}`" if example and name != "VECTORS" else ""
        raise InputError(path, f"this is a folder; name a representation in it{hint}")
    with reading(path):  # A run that was killed before its first file has a better explanation.
        missing = Source(_LAYOUTS[name][0], path).files()[0]
    raise InputError(missing, "no such file; check the path")


def _sources_at(path: str) -> list[Source]:
    stems = [path, *(path.removesuffix(ending) for ending in _ENDINGS if path.endswith(ending))]
    artefacts = [Source(layout, stem) for layout in _FILES if layout != "file" for stem in stems]
    found = [source for source in artefacts if source.exists()]
    is_part = any(path.endswith(ending) for ending in _ENDINGS if ending != ".words")
    # The file itself comes first, since what text2numpy made of it may be stale.
    return [Source("file", path), *found] if Source("file", path).exists() and not (found and is_part) else found


def _how_to_load(source: Source) -> str:
    name = next(name for name in NAMES if source.layout in _LAYOUTS[name])
    return f"{name} {source.stem}"
