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
# What a shell's completion may have added to a stem.
_ENDINGS = (*(suffix for files in _FILES.values() for suffix in files if suffix), FREQUENCIES, SIDECAR, ".")
_CONTEXT_ENDINGS = (".vt.npy", ".contexts.npy", CONTEXTS)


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
            if source.layout in ("svd", "embedding") and path.endswith(_CONTEXT_ENDINGS):
                raise InputError(path, f"this is the contexts' side; name {source.stem}, and see --w+c and --contexts")
            return source
    if artefacts := [source for source in found if source.layout != "file"]:
        right_name = next(each for each in NAMES if artefacts[0].layout in _LAYOUTS[each])
        raise InputError(path, f"this is not {name}; load it as `{right_name} {artefacts[0].stem}`")
    expected = Source(_LAYOUTS[name][0], path).files()[0]
    if found:
        raise InputError(path, f"{name} needs {expected}; if this is a word2vec or GloVe file, load it as VECTORS")
    if Path(path).is_dir():
        inside = (source for file in sorted(Path(path).iterdir()) for source in _sources_at(str(file)))
        example = next((source for source in inside if source.layout in _LAYOUTS[name]), None)
        hint = f", such as `{name} {example.stem}`" if example and name != "VECTORS" else ""
        raise InputError(path, f"this is a folder; name a representation in it{hint}")
    with reading(path):  # A run that was killed before its first file has a better explanation.
        raise InputError(expected, "no such file; check the path")


def _sources_at(path: str) -> list[Source]:
    """All that the path could mean, the likeliest first."""
    stems = [path, *(path.removesuffix(ending) for ending in (*_ENDINGS, ".words") if path.endswith(ending))]
    artefacts = [Source(layout, stem) for layout in _FILES if layout != "file" for stem in stems]
    found = [source for source in artefacts if source.exists()]
    if len(found) > 1:  # Any .npy file looks like an array, but the SVD's have no vocabulary of their own.
        found = [source for source in found if source.layout != "array" or source.files()[1].exists()]
    if Source("file", path).exists() and not (found and path.endswith(_ENDINGS)):
        return [Source("file", path), *found]  # First, since what text2numpy made of it may be stale.
    return found
