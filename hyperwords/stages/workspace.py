"""A folder of artefacts that is brought up to date a step at a time, as the Makefile does it.

Dates cannot show that a setting has changed, or that an older file has taken a corpus's place. So each step leaves a
hidden record of what it was made from and of the files that it made, and it is skipped only while both still hold.
"""

import fcntl
import glob
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hyperwords import __version__
from hyperwords.corpus.encode import encode
from hyperwords.corpus.source import corpus_files
from hyperwords.corpus.stored import load_encoded, save_encoded
from hyperwords.errors import InputError
from hyperwords.formats.artefact import SIDECAR, PathLike, beside, digest_files, reading
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.pipeline import file_name, input_files, run_step
from hyperwords.stages.steps import CHAINS, STEP_SETTINGS, check, depends_on


@dataclass(frozen=True)
class Workspace:
    corpus: Path
    folder: Path
    settings_for: Callable[[str], Settings]  # A preset may differ by method.
    runtime: Runtime
    resume: bool = False

    def has(self, method: str) -> bool:
        """Whether the method was ever built here, up to date or not."""
        return _record_of(self.folder / method).exists()

    def check(self, method: str) -> None:
        settings = self.settings_for(method)
        check(method, settings, self.runtime)
        for path in input_files(self.corpus, self.folder, settings):
            if not Path(path).is_file():
                raise InputError(path, "a pipe cannot be checked for changes; save the text in a file")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out, since they may want the same files made with other settings."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def update(self, method: str) -> bool:
        """Run those of the method's steps that are stale, and say whether there were any."""
        settings, (_, *steps) = self.settings_for(method), CHAINS[method]
        text = source = self._stem("text", method)
        changed = _refresh(
            "text", text, settings, _identities(corpus_files(self.corpus)), partial(self._encode, text, settings)
        )
        with reading(text) as sidecar:  # From here on only the tokens count, so a mere `touch` redoes nothing more.
            inputs = [sidecar["inputs_sha256"], *(digest_files([path]) for path in _word_lists(settings))]
        for step in steps:
            out = self._stem(step, method)
            if settings.init and "init" in STEP_SETTINGS[step]:
                inputs += _identities(_vectors_at(settings.init))
            changed |= _refresh(step, out, settings, inputs, partial(self._run, step, source, out, settings))
            source = out
        return changed

    def _stem(self, step: str, method: str) -> Path:
        """Methods share a step's files with PPMI, unless their settings for it differ."""
        ours, ppmi = (self.settings_for(each).values(depends_on(step)) for each in (method, "ppmi"))
        return self.folder / (file_name(step) if step == method or ours == ppmi else f"{method}-{file_name(step)}")

    def _encode(self, out: Path, settings: Settings) -> None:
        save_encoded(encode(self.corpus, settings, self.runtime, settings.clean), out)

    def _run(self, step: str, source: Path, out: Path, settings: Settings) -> None:
        made = load_encoded(source, self.runtime) if CHAINS[step][-2] == "text" else source
        run_step(step, made, out, settings, self.runtime, resume=self.resume)


def _refresh(step: str, stem: Path, settings: Settings, inputs: list[Any], make: Callable[[], None]) -> bool:
    """Make an artefact, unless its record says that it came from these, and its files are as they were left."""
    sources = {"hyperwords": __version__, "settings": settings.values(depends_on(step)), "inputs": inputs}
    with suppress(OSError, ValueError):  # A record or a file is missing, or was cut short.
        if json.loads(_record_of(stem).read_bytes()) == sources | {"files": _files(stem)}:
            return False
    log.info("%s: %s", stem, settings.flags(STEP_SETTINGS[step]))
    make()
    _record_of(stem).write_text(json.dumps(sources | {"files": _files(stem)}))
    return True


def _record_of(stem: Path) -> Path:
    return stem.with_name(f".{stem.name}.made")


def _files(stem: Path) -> list[Any]:
    """The size and date of each file. These survive a move of the folder."""
    with reading(stem) as sidecar:
        found = (beside(stem, suffix).stat() for suffix in (SIDECAR, *sidecar.get("files", ())))
        return [[status.st_size, status.st_mtime_ns] for status in found]


def _identities(paths: Iterable[PathLike]) -> list[Any]:
    """What changes when a file is edited or replaced. Its ctime, unlike its date, cannot be set back."""
    found = ((str(Path(path).resolve()), Path(path).stat()) for path in paths)
    return [[name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns] for name, status in found]


def _word_lists(settings: Settings) -> list[Path]:
    return [path for path in (settings.vocab, settings.stop) if path]


def _vectors_at(init: Path) -> list[Path]:
    """A file of vectors, or the files of a trained model."""
    return [*filter(Path.is_file, [init]), *sorted(init.parent.glob(f"{glob.escape(init.name)}.*"))]
