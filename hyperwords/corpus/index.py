"""An index: a corpus kept as it was read, so that no later question, process or machine need read the text again.

The file that has the index's own name holds a uint32 for each token. Beside it are `.words.vocab`, the table in
`.metadata`, the printed text in `.printed`, and the smaller arrays, each in a `.npy` file.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from hyperwords.corpus.documents import Documents
from hyperwords.corpus.encoded import TokenIds, digest_of, spans_of
from hyperwords.corpus.metadata import Metadata
from hyperwords.corpus.preparation import Preparation
from hyperwords.corpus.printed import MovedText, Printed, PrintedText
from hyperwords.corpus.source import INDEX, index_suffixes
from hyperwords.corpus.tokens import TokenList
from hyperwords.errors import InputError
from hyperwords.formats.arrays import ArrayFile, map_array, save_array
from hyperwords.formats.artefact import Draft, Origin, PathLike, Sidecar, beside, digest_files, reading, writing
from hyperwords.formats.clashes import note_input
from hyperwords.formats.vocabulary import WORDS
from hyperwords.progress import progress
from hyperwords.settings import Runtime

_METADATA, _PRINTED = ".metadata", ".printed"
_PRINTED_TABLES = ("anchors", "documents", "pages", "labels")
_DAMAGED = "this index has changed since it was made, or a file of it is missing; make it again with `hyperwords index`"


class Contents(NamedTuple):
    """What a `Corpus` is composed of."""

    encoded: TokenIds
    documents: Documents
    preparation: Preparation


@contextmanager
def writing_index(path: PathLike, inputs: Sequence[PathLike] = ()) -> Iterator[Draft]:
    """Enter this before the text is read, so that a bad place is an error at once."""
    if Path(path).is_file() and not index_suffixes(path):
        raise InputError(path, "this file is not an index, and would be replaced; choose another name")
    with writing(path, Origin(INDEX, "ids", inputs=inputs)) as draft:
        draft.path()
        yield draft


def write_index(draft: Draft, contents: Contents) -> None:
    encoded, documents, preparation = contents
    words = TokenList.of(encoded.words)
    arrays = {"counts": encoded.counts, "offsets": words.offsets, "bounds": documents.bounds}
    _write(draft.path(), _chunks(encoded.ids), len(encoded.ids) * 4)
    draft.path(WORDS).write_bytes(words.text.data)
    table = Metadata()
    for length, columns in documents.metadata.batches():
        table.append(length, columns, draft.folder)
    assert table.file is not None
    _write(draft.path(_METADATA), _chunks(table.file), len(table.file))
    arrays["batches"] = np.array(table.starts)
    if encoded.printed:
        arrays |= _write_printed(draft, encoded.printed, documents.bounds)
    for name, array in arrays.items():
        save_array(draft.path(f".{name}.npy"), array)
    notes = {"unit": documents.name, "columns": table.names, "arrays": list(arrays)}
    draft.digest = encoded.digest
    draft.notes |= {
        "corpus": PurePath(encoded.name).name or encoded.name,
        "index": notes | {"sha256": _seal(notes, {suffix: draft.path(suffix) for suffix in _sealed(arrays)})},
    }
    preparation.save(draft)


def read_index(path: PathLike, runtime: Runtime) -> Contents:
    """The ids stay in their file. Kernels index with them unchecked, so they are held against their digest first."""
    with reading(path) as sidecar:
        for suffix in sidecar["files"]:
            note_input(beside(path, suffix))
        try:
            contents = _read(path, sidecar, runtime)
        except (FileNotFoundError, KeyError, TypeError):
            contents = None
    if contents is None or digest_of(*_tokens_of(contents.encoded), runtime) != contents.encoded.digest:
        raise InputError(path, _DAMAGED)
    return contents


def _read(path: PathLike, sidecar: Sidecar, runtime: Runtime) -> Contents | None:
    notes = dict(sidecar["index"])
    seal = notes.pop("sha256")
    if _seal(notes, {suffix: beside(path, suffix) for suffix in _sealed(notes["arrays"])}) != seal:
        return None
    arrays = {name: map_array(beside(path, f".{name}.npy"), _dimensions(name)) for name in notes["arrays"]}
    words = TokenList(np.fromfile(beside(path, WORDS), np.uint8), np.array(arrays["offsets"]))
    ids, printed = _open(Path(path), np.uint32), None
    if "anchors" in arrays and beside(path, _PRINTED).exists():
        printed = _read_printed(_open(beside(path, _PRINTED), np.uint8), arrays)
        if printed is None:
            return None
    encoded = TokenIds(sidecar["corpus"], words, np.array(arrays["counts"]), ids, sidecar["inputs_sha256"], printed)
    table = Metadata(_open(beside(path, _METADATA), np.uint8), notes["columns"], arrays["batches"].tolist())
    documents = Documents(ids, runtime, arrays["bounds"], table, notes["unit"])
    return Contents(encoded, documents, Preparation.read(path, sidecar, words))


def _write_printed(draft: Draft, printed: Printed, bounds: np.ndarray) -> dict[str, np.ndarray]:
    """Write the text, and return its tables. The text of documents that --where has left out is blanked."""
    runs, moves = np.column_stack([bounds[:-1], bounds[1:] - 1])[np.diff(bounds) > 0], {}
    while isinstance(printed, MovedText):
        moves[f"moves{len(moves)}"] = printed.moves
        runs, printed = printed.earlier(runs), printed.source
    if not isinstance(printed, PrintedText):
        raise InputError(draft.stem, "corpora that were joined cannot be kept as one index; index each of them")
    is_whole = (runs[:, 1] - runs[:, 0] + 1).sum() == printed.anchors[-1, 0] and (np.diff(runs[:, 0]) > 0).all()
    _write(draft.path(_PRINTED), _chunks(printed.text) if is_whole else printed.only(runs), len(printed.text))
    return {name: getattr(printed, name) for name in _PRINTED_TABLES} | moves


def _read_printed(text: ArrayFile, arrays: dict[str, np.ndarray]) -> Printed | None:
    if len(text) != arrays["anchors"][-1, 1]:
        return None
    printed: Printed = PrintedText(text, *(arrays[name] for name in _PRINTED_TABLES))
    for name in reversed(arrays):
        if name.startswith("moves"):
            printed = MovedText(arrays[name], printed)
    return printed


def _dimensions(name: str) -> int:
    return 1 if name in ("counts", "offsets", "bounds", "labels") else 2


def _sealed(arrays: Iterable[str]) -> list[str]:
    return [_METADATA, *(f".{name}.npy" for name in arrays)]


def _seal(notes: dict[str, Any], files: dict[str, Path]) -> str:
    """A digest of all but the ids, which have their own, and the printed text, which is too long to check each time."""
    return hashlib.sha256(ascii(notes).encode() + digest_files(files.values()).encode()).hexdigest()


def _tokens_of(encoded: TokenIds) -> tuple[TokenList, np.ndarray, ArrayFile]:
    return TokenList.of(encoded.words), encoded.counts, encoded.ids


def _chunks(values: ArrayFile) -> Iterator[bytes | memoryview]:
    return (values.read(span.start, span.stop).data for span in spans_of(values))


def _write(path: Path, chunks: Iterable[bytes | memoryview], size: int) -> None:
    with path.open("wb") as file, progress("saving the index", size, "bytes") as advance:
        for chunk in chunks:
            advance(file.write(chunk))


def _open(path: Path, dtype: type) -> ArrayFile:
    return ArrayFile(path.open("rb", buffering=0), dtype)
