"""Models on disk: which files a path stands for, and what they hold."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from hyperwords.errors import InputError
from hyperwords.formats import ngrams
from hyperwords.formats.arrays import map_array
from hyperwords.formats.artefact import SIDECAR, PathLike, Sidecar, beside, load_sidecar, reading
from hyperwords.formats.fasttext import is_fasttext
from hyperwords.formats.vocabulary import CONTEXTS, FREQUENCIES, WORDS, read_tokens
from hyperwords.model.archive import is_archive, read_archive, read_header
from hyperwords.model.fitted import BORROWED, Factorization, FastTextModel, Fitted, Weights, WordContextMatrix
from hyperwords.model.provenance import Provenance
from hyperwords.settings import Runtime

# The files of each layout. The first is the one that marks it.
_FILES = {
    "matrix": (".npz", WORDS, CONTEXTS),
    "svd": (".ut.npy", ".s.npy", ".vt.npy", WORDS, CONTEXTS),
    "embedding": (".words.npy", WORDS, ".contexts.npy", CONTEXTS, f".{BORROWED}.npy", ngrams.VECTORS, ngrams.LIST),
    "array": (".npy", ".vocab"),
    "file": ("",),
}
# What a shell's completion may have added to a stem.
_ENDINGS = (*(suffix for files in _FILES.values() for suffix in files if suffix), FREQUENCIES, SIDECAR, ".")
_CONTEXT_ENDINGS = (".vt.npy", ".contexts.npy", CONTEXTS)
_MOST_LISTED = 8


class Source(NamedTuple):
    """A model on disk. Its layout is matrix, svd, embedding, array (from text2numpy) or file."""

    layout: str
    stem: str

    def files(self) -> list[Path]:
        return [beside(self.stem, suffix) for suffix in _FILES[self.layout]]

    def exists(self) -> bool:
        mark = self.files()[0]
        return self == ("file", "-") or (mark.exists() and not mark.is_dir())

    def sidecar(self) -> Sidecar:
        with reading(self.stem) as sidecar:
            return sidecar

    def is_archive(self) -> bool:
        """Whether it is the one file that `Word2Vec.save` writes, which has no sidecar."""
        return self.layout == "file" and is_archive(self.stem)

    def provenance(self) -> Provenance:
        if self.is_archive():
            return read_header(self.stem)[0]
        return Provenance.read(self.stem, self.sidecar())

    def load_flags(self) -> dict[str, Any]:
        """Those that the vectors had when the library saved them."""
        return read_header(self.stem)[1] if self.is_archive() else self.sidecar().get("load_flags", {})

    def open(self, runtime: Runtime | None = None) -> Fitted:
        for kind in (WordContextMatrix, Factorization, Weights):
            if self.layout == kind.kind:
                return kind.open(self.stem)
        if self.is_archive():
            return read_archive(self.stem).weights
        if self.layout == "file" and is_fasttext(self.stem):
            return FastTextModel(self.stem)
        if self.layout == "file":
            from hyperwords.formats.vectors import read_vectors

            with reading(self.stem) as sidecar:
                words, vectors = read_vectors(self.stem, (runtime or Runtime()).threads)
        else:
            array, vocabulary = self.files()
            with reading(array) as sidecar:
                _refuse_histwords(array, vocabulary)
                vectors = map_array(array, 2)
                words = read_tokens(vocabulary, len(vectors))
        provenance = Provenance.read(self.stem, sidecar, words)
        return Weights(name=self.stem, words=words, tables={"words": vectors}, provenance=provenance, is_ranked=True)


def source_at(path: PathLike, layouts: Collection[str] = _FILES) -> Source:
    """The model of one of these layouts that a path stands for: its stem, one of its files, or its folder."""
    path = os.fspath(path)
    for source in (source for source in sources_at(path) if source.layout in layouts):
        if source.layout in ("svd", "embedding") and path.endswith(_CONTEXT_ENDINGS):
            raise InputError(path, f"this is the contexts' side; name {source.stem}, and see --w+c and --contexts")
        return source
    if Path(path).is_dir():
        return _only_model_in(Path(path), layouts)
    _refuse_histwords(Path(f"{path}-w.npy"), Path(f"{path}-w.vocab"))
    with reading(path):  # A run that was killed before its first file has a better explanation.
        expected = path if "file" in layouts else Source(next(iter(layouts)), path).files()[0]
        raise InputError(expected, "no such file; check the path")


def starting_point(path: PathLike) -> Source:
    """The dense vectors that --init or --extend names."""
    dense = [layout for layout in _FILES if layout != "matrix"]
    if Path(path).is_dir() or any(source.layout in dense for source in sources_at(os.fspath(path))):
        return source_at(path, dense)
    raise InputError(path, "found no vectors to start from; name a trainer's or an SVD's, or a word2vec or GloVe file")


def sources_at(path: str) -> list[Source]:
    """All that the path could mean, the likeliest first."""
    stems = [path, *(path.removesuffix(ending) for ending in (*_ENDINGS, ".words") if path.endswith(ending))]
    artefacts = [Source(layout, stem) for layout in _FILES if layout != "file" for stem in stems]
    found = [source for source in artefacts if source.exists()]
    if len(found) > 1:  # Any .npy file looks like an array, but the SVD's have no vocabulary of their own.
        found = [source for source in found if source.layout != "array" or source.files()[1].exists()]
    sidecar = load_sidecar(beside(path, SIDECAR)) or {}  # It may be unfinished, and the path that of a new output.
    # The library's `save` leaves alone any file that has the stem for its name.
    is_saved = any(source.stem == path for source in found) and "load_flags" in sidecar
    if is_saved and is_archive(path):  # Both were saved under this name, and the later one counts.
        is_saved = "" not in sidecar["files"] and beside(path, SIDECAR).stat().st_mtime > Path(path).stat().st_mtime
    if Source("file", path).exists() and not (found and (is_saved or path.endswith(_ENDINGS))):
        return [Source("file", path), *found]  # First, since what text2numpy made of it may be stale.
    return found


def _only_model_in(folder: Path, layouts: Collection[str]) -> Source:
    """Counts are no model. Nor is a file of vectors that lies beside one, since it is that model's export."""
    files = sorted(map(str, folder.iterdir()))
    marks = {layout: _FILES[layout][0] for layout in ("matrix", "svd", "embedding")}
    stems = [
        Source(layout, file.removesuffix(mark))
        for file in files
        for layout, mark in marks.items()
        if file.endswith(mark)
    ]
    models = [source for source in stems if beside(source.stem, WORDS).exists() and not _is_counts(source)]
    models += [Source("file", file) for file in files if is_archive(file)]
    if not models:
        arrays = [Source("array", file.removesuffix(".npy")) for file in files if file.endswith(".npy")]
        for array in arrays:
            _refuse_histwords(*array.files())
        exports = [Source("file", file) for file in files if _is_export(file)]
        models = exports or [array for array in arrays if array.files()[1].exists()]
    fitting = [source for source in models if source.layout in layouts]
    if len(fitting) == 1:
        return fitting[0]
    if not (listed := [source.stem for source in fitting or models]):
        raise InputError(folder, "this folder holds no model; name a model in one of its folders, or a file of vectors")
    shown = ", ".join(listed[:_MOST_LISTED]) + ", ..." * (len(listed) > _MOST_LISTED)
    problem = f"{len(fitting)} models" if fitting else "no model of that kind"
    raise InputError(folder, f"this folder holds {problem}; name one of {shown}")


def _is_counts(source: Source) -> bool:
    return beside(source.files()[0], WORDS).exists()  # Their stem has the ending too.


def _is_export(path: str) -> bool:
    sidecar = load_sidecar(beside(path, SIDECAR)) or {}
    return (sidecar.get("stage"), sidecar.get("kind")) == ("export", "text")


def _refuse_histwords(array: Path, vocabulary: Path) -> None:
    """HistWords has `1900-w.npy` beside `1900-vocab.pkl`."""
    pickled = array.with_name(array.name.removesuffix("-w.npy") + "-vocab.pkl")
    if pickled.is_file() and not vocabulary.exists():
        target = f"open({str(vocabulary)!r}, 'w', encoding='utf-8')"
        code = f"import pickle; print(*pickle.load(open({str(pickled)!r}, 'rb')), sep='\\n', file={target})"
        problem = "its words are in a pickle, which could run code if it were opened"
        raise InputError(array, f"{problem}; if you trust it, run `{code}` in Python, and then name {array}")
