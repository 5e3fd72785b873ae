"""The files of a corpus: one, a folder of them, an index, or standard input."""

import os
from collections.abc import Iterator
from pathlib import Path

from hyperwords.errors import InputError
from hyperwords.formats.artefact import SIDECAR, PathLike, Sidecar, beside, reading
from hyperwords.formats.clashes import note_corpus_folder
from hyperwords.formats.names import is_bookkeeping
from hyperwords.settings import Runtime

INDEX = "index"  # The stage that writes one

_LARGEST_SIDECAR = 2**25  # It may hold a long list of replacements.
_MEMORY_PER_BYTE = 16  # A block, its tokens' places and their ids, with two blocks in flight for each thread.


def corpus_files(source: object) -> list[PathLike]:
    """The files that are read for a corpus, in their order. A folder's hidden files and sidecars are skipped."""
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return [path for each in source for path in corpus_files(each)]
    if not isinstance(source, str | os.PathLike):
        return []
    if os.fspath(source) == "-":
        return [source]
    if suffixes := index_suffixes(source):
        return [beside(source, suffix) for suffix in (*suffixes, SIDECAR)]
    Path(source).stat()  # A missing file is an error now, not after the ones before it.
    if not Path(source).is_dir():
        return [source]
    note_corpus_folder(Path(source))
    return list(_walk(Path(source), set()))


def is_index(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and bool(index_suffixes(source))


def index_suffixes(path: PathLike) -> list[str]:
    """Those of its files, if this is an index."""
    sidecar = _sidecar(beside(path, SIDECAR))
    return sidecar["files"] if sidecar.get("stage") == INDEX else []


def no_words(corpus: PathLike, ascii_only: bool) -> InputError:
    if ascii_only:
        return InputError(corpus, "the corpus is empty, or has no ASCII words; drop --ascii to keep other scripts")
    return InputError(corpus, "the corpus is empty: it has no words; name a file, or a folder of files, that has text")


def block_size(runtime: Runtime) -> int:
    """Larger blocks than these would fall out of a core's cache."""
    return max(2**16, min(2**20, runtime.memory // (_MEMORY_PER_BYTE * runtime.threads)))


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    if folder.resolve() in above:
        return  # A link back to a folder that is being read.
    for path in sorted(folder.iterdir(), key=str):  # Paths would sort without case on Windows.
        if path.name.startswith(".") or is_bookkeeping(path):
            continue
        if path.is_dir():
            yield from _walk(path, above | {folder.resolve()})
        elif not _is_ours(path):
            yield path


def _is_ours(path: Path) -> bool:
    """Whether this is a sidecar, or a file that one lists, such as the phrases beside a cleaned text."""
    if path.suffix in ("", ".txt"):
        return False
    sidecar = _sidecar(path.with_suffix(SIDECAR))
    return bool(sidecar) and path.suffix in (SIDECAR, *sidecar["files"])


def _sidecar(path: Path) -> Sidecar:
    if not path.is_file() or path.stat().st_size > _LARGEST_SIDECAR:
        return {}
    with reading(path.with_suffix("")) as sidecar:
        return sidecar
