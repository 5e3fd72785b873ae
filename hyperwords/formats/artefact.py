"""Artefacts: files that share a stem, appear together or not at all, and have a sidecar that says what made them."""

import hashlib
import json
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, BinaryIO, cast

from xopen import xopen

from hyperwords import __version__
from hyperwords.errors import InputError
from hyperwords.formats.clashes import drafting, note_output
from hyperwords.formats.disk import blaming, locked, move, start_syncing, sync, sync_folder, wait_until_closed

FORMAT_VERSION = 1
SIDECAR = ".json"

PathLike = str | os.PathLike[str]
Sidecar = dict[str, Any]

_START_OF_OURS = re.compile(rb'\W*"format_version": \d+,\s*"hyperwords"')
_FIELD_TYPES = {"stage": str, "quoted": list} | dict.fromkeys(("settings", "history", "load_flags", "word2vec"), dict)


def beside(stem: PathLike, suffix: str) -> Path:
    """The file of an artefact: `beside("out/svd", ".s.npy")`."""
    return Path(os.fspath(stem) + suffix)


@dataclass(frozen=True)
class Origin:
    """What makes an artefact. Its `kind` is one of text, counts, vocabularies, matrix, svd, embedding and so on."""

    stage: str
    kind: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Sequence[PathLike] = ()


@dataclass
class Draft:
    """An artefact that is being written."""

    stem: Path
    folder: Path
    origin: Origin
    digest: str | None = None  # Of the inputs. Set it for those that cannot be read twice, such as a pipe.
    notes: dict[str, Any] = field(default_factory=dict)  # Whatever else the sidecar should keep.
    suffixes: list[str] = field(default_factory=list)
    sidecar: str = SIDECAR
    replaced: Sequence[str] = ()  # The suffixes of the artefact that is there now.
    stream: BinaryIO | None = None  # To be closed before the commit.
    pending: bool = False  # Whether it is yet to be committed. Standard output never is.

    def path(self, suffix: str = "") -> Path:
        """Where to write the file that will become `<stem><suffix>`."""
        final = beside(self.stem, suffix)
        if final.is_dir():
            raise InputError(final, "this is a folder; name a file in it")
        if suffix not in self.suffixes:
            note_output(self.stem, final, self.origin.inputs)
            if final.suffix == SIDECAR and load_sidecar(final):
                raise InputError(final, f"this is the sidecar of {final.stem}; choose another name for the output")
            self.suffixes.append(suffix)
        return self.folder / final.name

    @property
    def stale(self) -> list[str]:
        return [suffix for suffix in self.replaced if suffix not in self.suffixes]


@contextmanager
def writing(stem: PathLike, origin: Origin, sidecar: str = SIDECAR) -> Iterator[Draft]:
    """Write an artefact. Enter this before the work, so that a place that cannot be written is an error at once."""
    stem = Path(stem)
    if stem.name in ("", ".."):
        raise InputError(stem, "this is a folder; name a file in it")
    with blaming(stem), drafting(stem), _staging_folder(stem) as folder:
        replaced = _replaceable(stem, sidecar, origin.kind)
        draft = Draft(stem, folder, origin, sidecar=sidecar, replaced=replaced, pending=True)
        yield draft
        commit(draft)


@contextmanager
def writing_stream(path: PathLike | None, origin: Origin) -> Iterator[tuple[BinaryIO, Draft]]:
    """Write one file, compressed if its name says so. None and `-` are standard output, which gets no sidecar."""
    if path is None or os.fspath(path) == "-":
        with blaming(Path("standard output")):
            yield sys.stdout.buffer, Draft(Path(), Path(), origin)
            sys.stdout.buffer.flush()
    elif _is_device(Path(path)):
        with blaming(Path(path)), Path(path).open("ab") as device:
            yield device, Draft(Path(), Path(), origin)
    else:
        with writing(path, origin) as draft, xopen(draft.path(), "wb", threads=0) as stream:
            draft.stream = cast(BinaryIO, stream)
            yield draft.stream, draft


def commit(*drafts: Draft) -> None:
    """Put finished drafts in place. `writing` does this for one; call it for several that must agree with each other.

    All that needs space is done first, so that a full disk cannot strike between the renames.
    """
    pending = [draft for draft in drafts if draft.pending]
    for draft in pending:
        with blaming(draft.stem):
            _seal(draft)
    for step in (_mark_incomplete, _move_files, _mark_complete):
        for draft in pending:
            step(draft)
        for folder in {draft.stem.parent for draft in pending}:
            sync_folder(folder)  # Or a power cut could keep a later step and lose an earlier one.


@contextmanager
def reading(stem: PathLike) -> Iterator[Sidecar]:
    """Open an artefact's files inside this, to be sure that they belong together. Yields the sidecar, or {}."""
    path = beside(stem, SIDECAR)
    before = _identity(path)
    sidecar = load_sidecar(path) or {}
    if sidecar.get("format_version", 0) > FORMAT_VERSION:
        raise InputError(
            path, f"hyperwords {sidecar.get('hyperwords')} wrote this in a newer format; upgrade to read it"
        )
    if sidecar and not sidecar.get("complete"):
        raise InputError(stem, f"{sidecar.get('stage')} has not finished writing this; run that stage again")
    _check_sidecar(path, sidecar)
    yield sidecar
    if _identity(path) != before:
        raise InputError(stem, "another run replaced this while it was being read; try again")


def remove(stem: PathLike) -> None:
    """Delete an artefact, if it is there."""
    path = beside(stem, SIDECAR)
    sidecar = load_sidecar(path)
    if sidecar is not None:
        for suffix in sidecar["files"]:
            wait_until_closed(beside(stem, suffix))
        for suffix in sidecar["files"]:
            beside(stem, suffix).unlink(missing_ok=True)
        path.unlink()


def load_sidecar(path: Path) -> Sidecar | None:
    """None where there is no such file, or where it is somebody else's."""
    if path.is_file():
        with suppress(ValueError, RecursionError):
            sidecar = json.loads(path.read_bytes())
            if isinstance(sidecar, dict) and isinstance(sidecar.get("format_version"), int):
                files = sidecar.get("files")
                if isinstance(files, list) and all(map(_is_suffix, files)):
                    return sidecar
    return None


def damaged_sidecar(path: Path) -> InputError:
    return InputError(path, "this sidecar is damaged; mend its JSON, or delete it and run its stage again")


def without_folders(value: Any) -> Any:
    """The same, with each path of this machine cut down to its file's name. A sidecar is made to be passed on."""
    if isinstance(value, Mapping):
        return {name: without_folders(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_folders, value))
    if isinstance(value, PurePath) or (isinstance(value, str) and _is_absolute_path(value)):
        return PurePath(value).name
    return value


def digest_files(paths: Iterable[PathLike]) -> str:
    """One SHA-256 for the contents of these files. Pipes and folders are passed over."""
    digest = hashlib.sha256()
    for path in filter(Path.is_file, map(Path, paths)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _is_absolute_path(text: str) -> bool:
    """A word such as /s or /r/news is none, since this machine has no such folder."""
    if not os.path.isabs(text):  # noqa: PTH117 (Path is slow for a long list, and raises on a long text)
        return False
    folders = PurePath(text).parents
    return len(folders) > 1 and os.path.isdir(folders[-2])  # noqa: PTH112


def _check_sidecar(path: Path, sidecar: Sidecar) -> None:
    """To pass over one that was cut short, or edited wrongly, would lose its load flags and its provenance."""
    if not all(isinstance(sidecar.get(key, kind()), kind) for key, kind in _FIELD_TYPES.items()):
        raise damaged_sidecar(path)
    if not sidecar and path.is_file():
        with path.open("rb") as file:
            if _START_OF_OURS.match(file.read(100)):
                raise damaged_sidecar(path)


def _is_device(path: Path) -> bool:
    """Whether renaming a file over this would be wrong: /dev/null, /dev/stdout, a named pipe."""
    return path.parent in (Path("/dev"), Path("/dev/fd")) or path.is_fifo() or path.is_char_device()


def _identity(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.is_file() else None


def _is_suffix(entry: Any) -> bool:
    return isinstance(entry, str) and "/" not in entry and os.sep not in entry


def _replaceable(stem: Path, suffix: str, kind: str) -> list[str]:
    """The suffixes of the artefact that a new one would replace. Refuse to ruin anything else."""
    path = beside(stem, suffix)
    old = load_sidecar(path)
    if old is None:
        if path.exists():
            raise InputError(path, "this file is not a hyperwords sidecar and would be replaced; choose another name")
        return []
    if old.get("kind") == kind:
        return old["files"]
    if any(suffix and beside(stem, suffix).exists() for suffix in old["files"]):
        raise InputError(stem, f"this name holds the output of {old.get('stage')}; choose another, or delete {stem}.*")
    return []


@contextmanager
def _staging_folder(stem: Path) -> Iterator[Path]:
    """A hidden folder beside the artefact, held by one writer at a time. The next writer clears a killed one's."""
    hidden = stem.with_name(f".{stem.name}.partial")
    new_folders = [parent for parent in stem.parents if not parent.exists()]
    try:
        stem.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(stem.parent, f"cannot write here ({error.strerror}); choose another place") from None
    # Each writer has a folder of its own, so one that was suspended until it lost the lock has nothing left to commit.
    folder = hidden / secrets.token_hex(4)
    try:
        with locked(hidden.with_name(f"{hidden.name}.lock")):
            try:
                shutil.rmtree(hidden, ignore_errors=True)
                folder.mkdir(parents=True)
                yield folder
                for made in new_folders:
                    sync_folder(made.parent)
            except FileNotFoundError:
                if folder.exists():
                    raise
                raise InputError(stem, "another run took over this output; run this one again if you want it") from None
            finally:
                shutil.rmtree(folder, ignore_errors=True)
                _remove_if_empty([hidden])
    finally:
        _remove_if_empty(new_folders)


def _remove_if_empty(folders: Iterable[Path]) -> None:
    with suppress(OSError):  # They stay if they hold the result, or another writer's work.
        for folder in folders:
            folder.rmdir()


def _seal(draft: Draft) -> None:
    if draft.stream:
        draft.stream.close()
    for suffix in draft.suffixes:
        with draft.path(suffix).open("rb") as file:
            start_syncing(file.fileno())
    for suffix in draft.stale:
        note_output(draft.stem, beside(draft.stem, suffix), draft.origin.inputs)
    sidecar = {
        "format_version": FORMAT_VERSION,
        "hyperwords": __version__,
        "stage": draft.origin.stage,
        "kind": draft.origin.kind,
        "settings": dict(draft.origin.settings),
        "inputs_sha256": draft.digest or digest_files(draft.origin.inputs),
        **draft.notes,
    }
    for complete, files in ((False, draft.suffixes + draft.stale), (True, draft.suffixes)):
        text = json.dumps(without_folders(sidecar) | {"files": files, "complete": complete}, indent=1) + "\n"
        _next_sidecar(draft, complete).write_bytes(text.encode())
    for written in (*map(draft.path, draft.suffixes), _next_sidecar(draft, False), _next_sidecar(draft, True)):
        sync(written)
    for suffix in draft.suffixes + draft.stale:
        wait_until_closed(beside(draft.stem, suffix))


def _next_sidecar(draft: Draft, complete: bool) -> Path:
    return draft.folder / f".{draft.stem.name}.{'done' if complete else 'open'}"


def _mark_incomplete(draft: Draft) -> None:
    move(_next_sidecar(draft, False), beside(draft.stem, draft.sidecar))


def _move_files(draft: Draft) -> None:
    for suffix in draft.suffixes:
        move(draft.path(suffix), beside(draft.stem, suffix))
    for suffix in draft.stale:
        beside(draft.stem, suffix).unlink(missing_ok=True)


def _mark_complete(draft: Draft) -> None:
    move(_next_sidecar(draft, True), beside(draft.stem, draft.sidecar))
    draft.pending = False
