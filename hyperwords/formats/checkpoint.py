"""A trainer's state between two epochs: one line of JSON, its arrays as raw little-endian float32, and its tables.

It is a single file, so that one rename replaces it, and a kill or a power cut at any moment leaves a whole one. The
tables are JSON again: the tokens of each, and where in the arrays its vectors lie. So --init can start from them.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.arrays import row_blocks
from hyperwords.formats.artefact import FORMAT_VERSION, Draft, beside
from hyperwords.formats.disk import publish

SUFFIX = ".checkpoint"
DATA = "the training data"
_LONGEST_HEADER = 2**24
_AFRESH = "drop --resume to start afresh"


class Parameters(NamedTuple):
    """Learned numbers with a row for each token. They are saved as `<out>.<name>.npy`."""

    name: str
    tokens: Sequence[str]
    values: np.ndarray  # A view of the trainer's own weights.


class Checkpoint(NamedTuple):
    path: Path
    draft: Path  # Where the next one is written, on the same disk.
    run: Mapping[str, Any]  # The stage, settings and inputs, by the names that a message would give them.
    resume: bool = False

    @classmethod
    def of(cls, draft: Draft, resume: bool) -> "Checkpoint":
        """The one beside an artefact that is being written. The step and its trainer fill in `run`."""
        path = beside(draft.stem, SUFFIX)
        return cls(path, draft.folder / path.name, {}, resume)

    def save(self, losses: Sequence[float], state: Sequence[np.ndarray], tables: Sequence[Parameters] = ()) -> None:
        header = {"format_version": FORMAT_VERSION, "run": self.run, "losses": losses, "tables": bool(tables)}
        with self.draft.open("wb") as file:
            file.write(json.dumps(header | {"shapes": [array.shape for array in state]}).encode() + b"\n")
            for array in state:
                for block in row_blocks(array):
                    file.write(block.data)
            if tables:
                file.write(json.dumps([_place_of(table, state) for table in tables]).encode())
        publish(self.draft, self.path)

    def restore(self, state: Sequence[np.ndarray]) -> list[float]:
        """Fill `state`, and return the loss of each epoch that is done."""
        with _opened(self.path, _AFRESH) as (file, header):
            # A setting that is absent is off: it did not exist when the checkpoint was begun.
            differing = [
                name for name, value in self.run.items() if (header["run"].get(name) or None) != (value or None)
            ]
            if differing == [DATA]:
                remedy = "give it to --init in place of --resume" if header.get("tables") else _AFRESH
                raise InputError(self.path, f"{DATA} is not what it was, or its text now cleans otherwise; {remedy}")
            if differing:
                raise InputError(
                    self.path, f"this run differs in {', '.join(differing)}; go back to those, or {_AFRESH}"
                )
            if header["shapes"] != [list(array.shape) for array in state]:
                raise ValueError
            if any(file.readinto(block.data) != block.nbytes for array in state for block in row_blocks(array)):
                raise ValueError
            return [float(loss) for loss in header["losses"]]


def read_parameters(path: Path) -> list[Parameters]:
    """The vectors that a checkpoint holds, the words' first."""
    remedy = "start from other vectors"
    with _opened(path, remedy) as (file, header):
        if not header.get("tables"):
            raise InputError(path, f"an earlier release wrote this, without its words; resume it there, or {remedy}")
        sizes = [4 * math.prod(shape) for shape in header["shapes"]]
        if sum(sizes) > path.stat().st_size:
            raise ValueError
        arrays = [file.read(size) for size in sizes]
        return [
            Parameters(name, tokens, np.ndarray((len(tokens), *row), np.float32, arrays[which], offset, strides))
            for name, tokens, row, which, offset, strides in json.load(file)
        ]


def _place_of(table: Parameters, state: Sequence[np.ndarray]) -> tuple[object, ...]:
    name, tokens, values = table
    which = next(at for at, array in enumerate(state) if np.may_share_memory(array, values))
    return name, list(tokens), values.shape[1:], which, values.ctypes.data - state[which].ctypes.data, values.strides


@contextmanager
def _opened(path: Path, remedy: str) -> Iterator[tuple[BufferedReader, dict[str, Any]]]:
    """Yield the file and its header. Whatever cannot be made sense of is reported as damage."""
    with path.open("rb") as file:
        try:
            header = json.loads(file.readline(_LONGEST_HEADER))
            if header["format_version"] != FORMAT_VERSION:
                raise ValueError
            yield file, header
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            raise InputError(path, f"this is not a whole checkpoint; {remedy}") from None
