"""An index: a corpus kept as it was read, so that no later question, process or machine need read the text again.

The file that has the index's own name holds a uint32 for each token. Beside it are `.words.vocab`, the table in
`.metadata`, the printed text in `.printed`, and the smaller arrays, each in a `.npy` file.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.documents import Documents
from hyperwords.corpus.encoded import TokenIds, spans_of
from hyperwords.corpus.metadata import Metadata
from hyperwords.corpus.preparation import Preparation
from hyperwords.corpus.printed import MovedText, Printed, PrintedText
from hyperwords.corpus.source import INDEX
from hyperwords.corpus.tokens import TokenList
from hyperwords.errors import InputError
from hyperwords.formats.arrays import ArrayFile, map_array, save_array
from hyperwords.formats.artefact import (
    SIDECAR,
    Draft,
    Origin,
    PathLike,
    Sidecar,
    beside,
    load_sidecar,
    reading,
    writing,
)
from hyperwords.formats.clashes import note_input
from hyperwords.formats.vocabulary import WORDS
from hyperwords.progress import progress
from hyperwords.settings import Runtime

_METADATA, _PRINTED = ".metadata", ".printed"
_PRINTED_TABLES = ("anchors", "documents", "pages", "labels")
_FLAT = ("counts", "offsets", "bounds", "labels")
_BYTES_AT_ONCE = 2**18  # They stay in a core's cache.
_DAMAGED = "this index has changed since it was made, or a file of it is missing; make it again with `hyperwords index`"


class Contents(NamedTuple):
    """What a `Corpus` is composed of."""

    encoded: TokenIds
    documents: Documents
    preparation: Preparation


@contextmanager
def writing_index(path: PathLike, inputs: Sequence[PathLike] = ()) -> Iterator[Draft]:
    """Enter this before the text is read, so that a bad place is an error at once."""
    if Path(path).is_file() and (load_sidecar(beside(path, SIDECAR)) or {}).get("stage") != INDEX:
        raise InputError(path, "this file is not an index, and would be replaced; choose another name")
    with writing(path, Origin(INDEX, "ids", inputs=inputs)) as draft:
        draft.path()
        yield draft


def write_index(draft: Draft, contents: Contents) -> None:
    encoded, documents, preparation = contents
    words, table = TokenList.of(encoded.words), Metadata()
    rows = documents.metadata.take(np.arange(len(documents)))  # These come in full batches, and not one for each file.
    for length, columns in rows.batches():
        table.append(length, columns, draft.folder)
    assert table.file is not None
    _write(draft.path(), encoded.ids)
    _write(draft.path(_METADATA), table.file)
    draft.path(WORDS).write_bytes(words.text.data)
    arrays = {
        "counts": encoded.counts,
        "offsets": words.offsets,
        "bounds": documents.bounds,
        "batches": np.array(table.starts),
    }
    if encoded.printed:
        arrays |= _write_printed(draft, encoded.printed, documents.bounds)
    for name, array in arrays.items():
        save_array(draft.path(f".{name}.npy"), array)
    draft.digest, notes = encoded.digest, {"unit": documents.name, "columns": table.names, "arrays": list(arrays)}
    draft.notes["index"] = notes | {"crc32": _checksum(draft.path(), notes, encoded.digest)}
    preparation.save(draft)


def read_index(path: PathLike, runtime: Runtime) -> Contents:
    """The ids stay in their file. Kernels index with them unchecked, so they are held against a checksum first."""
    with reading(path) as sidecar:
        for suffix in sidecar["files"]:
            note_input(beside(path, suffix))
        if not _is_intact(path, sidecar):
            raise InputError(path, _DAMAGED)
        notes, name = sidecar["index"], str(sidecar.get("corpus", path))
        arrays = {each: map_array(beside(path, f".{each}.npy"), 1 if each in _FLAT else 2) for each in notes["arrays"]}
        words = TokenList(np.fromfile(beside(path, WORDS), np.uint8), np.array(arrays["offsets"]))
        ids, printed = _open(Path(path), np.uint32), _read_printed(path, arrays)
        table = Metadata(_open(beside(path, _METADATA), np.uint8), notes["columns"], arrays["batches"].tolist())
        return Contents(
            TokenIds(name, words, np.array(arrays["counts"]), ids, sidecar["inputs_sha256"], printed),
            Documents(ids, runtime, arrays["bounds"], table, notes["unit"]),
            Preparation.read(path, sidecar, words),
        )


def _write_printed(draft: Draft, printed: Printed, bounds: np.ndarray) -> dict[str, np.ndarray]:
    """Write the text, and return its tables. The text of documents that --where has left out is blanked."""
    runs, moves = np.column_stack([bounds[:-1], bounds[1:] - 1])[np.diff(bounds) > 0], dict[str, np.ndarray]()
    while isinstance(printed, MovedText):
        moves[f"moves{len(moves)}"] = printed.moves
        runs, printed = printed.earlier(runs), printed.source
    if not isinstance(printed, PrintedText):
        raise InputError(draft.stem, "corpora that were joined cannot be kept as one index; index each of them")
    is_whole = np.array_equal(np.append(0, runs[:, 1] + 1), np.append(runs[:, 0], printed.anchors[-1, 0]))
    _write(draft.path(_PRINTED), printed.text, None if is_whole else printed.only(runs))
    return {name: getattr(printed, name) for name in _PRINTED_TABLES} | moves


def _read_printed(path: PathLike, arrays: dict[str, np.ndarray]) -> Printed | None:
    """An index may be shared without it."""
    if "anchors" not in arrays or not beside(path, _PRINTED).exists():
        return None
    text = _open(beside(path, _PRINTED), np.uint8)
    if len(text) != arrays["anchors"][-1, 1]:
        raise InputError(path, _DAMAGED)
    printed: Printed = PrintedText(text, *(arrays[name] for name in _PRINTED_TABLES))
    for name in reversed(arrays):
        if name.startswith("moves"):
            printed = MovedText(arrays[name], printed)
    return printed


def _is_intact(path: PathLike, sidecar: Sidecar) -> bool:
    try:
        notes = dict(sidecar["index"])
        return notes.pop("crc32") == _checksum(path, notes, sidecar["inputs_sha256"])
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return False


def _checksum(stem: PathLike, notes: Sidecar, digest: str) -> int:
    """Of all but the printed text, which no kernel reads. SHA-256 would take longer than most questions do."""
    checksum, space = zlib.crc32(ascii([notes, digest]).encode()), memoryview(bytearray(_BYTES_AT_ONCE))
    for suffix in ("", WORDS, _METADATA, *(f".{name}.npy" for name in notes["arrays"])):
        with beside(stem, suffix).open("rb", buffering=0) as file:
            while size := file.readinto(space):
                checksum = zlib.crc32(space[:size], checksum)
    return checksum


def _write(path: Path, values: ArrayFile, instead: Iterable[bytes] | None = None) -> None:
    chunks = (values.read(span.start, span.stop).data for span in spans_of(values))
    with path.open("wb") as file, progress("saving the index", len(values) * values.dtype.itemsize, "bytes") as advance:
        for chunk in instead or chunks:
            advance(file.write(chunk))


def _open(path: Path, dtype: type) -> ArrayFile:
    return ArrayFile(path.open("rb", buffering=0), dtype)
