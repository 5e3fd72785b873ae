"""No output may replace an input, or lie in a corpus's folder, where it would next be read as text.

Each text, folder and model that is opened is noted here, so no stage can forget one.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from hyperwords.errors import InputError


@dataclass(frozen=True)
class _CorpusFolder:
    path: Path

    def holds(self, output: Path) -> bool:
        """Hidden files and folders are not read."""
        place = output.parent.resolve() / output.name
        return place.is_relative_to(self.path) and not any(
            part.startswith(".") for part in place.relative_to(self.path).parts
        )


_Input = str | PathLike[str] | _CorpusFolder
_inputs: ContextVar[set[_Input] | None] = ContextVar("inputs", default=None)
_outputs: ContextVar[dict[Path, set[Path]] | None] = ContextVar("outputs", default=None)  # Each draft's, by its stem.


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Nothing that is read inside this can be replaced inside it."""
    inputs = _inputs.get()
    token = _inputs.set(set() if inputs is None else inputs)
    try:
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def replaceable() -> Iterator[None]:
    """What is read inside this is meant to be replaced, as the vectors that a run goes on from may be."""
    inputs, outputs = _inputs.set(None), _outputs.set(None)
    try:
        yield
    finally:
        _inputs.reset(inputs)
        _outputs.reset(outputs)


@contextmanager
def drafting(stem: Path) -> Iterator[None]:
    """Inside this, an artefact is being written, and `note_output` takes its files."""
    others = _outputs.get() or {}
    if stem.resolve() in map(Path.resolve, others):  # It would wait for its own lock.
        raise InputError(stem, "two outputs have this name; choose another for one of them")
    token = _outputs.set(others | {stem: set()})
    try:
        with guarding_inputs():
            yield
    finally:
        _outputs.reset(token)


def note_input(path: _Input) -> None:
    for finals in (_outputs.get() or {}).values():
        for final in finals:
            _refuse_if_among(final, [path])
    if (inputs := _inputs.get()) is not None:
        inputs.add(path)


def note_corpus_folder(folder: Path) -> None:
    note_input(_CorpusFolder(folder.resolve()))


def note_output(stem: Path, final: Path, inputs: Iterable[str | PathLike[str]]) -> None:
    """`inputs` are those that the stage lists, which may be arrays, or be yet to be read."""
    _refuse_if_among(final, [*inputs, *(_inputs.get() or ())])
    (_outputs.get() or {}).get(stem, set()).add(final)


def _refuse_if_among(final: Path, inputs: Iterable[_Input]) -> None:
    exists = final.exists()
    for each in inputs:
        if isinstance(each, _CorpusFolder):
            if each.holds(final):
                problem = "this is inside the corpus, so it would be read as text"
                raise InputError(final, f"{problem}; put the output in another folder")
        elif exists and Path(each).exists() and final.samefile(each):
            raise InputError(final, "the output would replace an input; choose another name for it")
