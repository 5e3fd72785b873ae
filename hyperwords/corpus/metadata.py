"""The table about a corpus's documents. It stays in a file, so that it takes no memory until a column is wanted."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from hyperwords.corpus.values import value_of
from hyperwords.errors import UsageError, unknown_name
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.columns import Columns, column_named

_ROWS_AT_ONCE = 2**13


class Metadata:
    """A row for each document, and every cell a string. The file has batches of rows, each a JSON object of columns.

    Attributes:
        starts: The row and the offset at which each batch starts, and after them those of the end.
    """

    def __init__(
        self,
        file: ArrayFile | None = None,
        names: Iterable[str] = (),
        starts: Iterable[Sequence[int]] = ((0, 0),),
        chosen: np.ndarray | None = None,
    ) -> None:
        self.file, self.names, self.starts, self._chosen = file, list(names), list(starts), chosen

    @classmethod
    def blank(cls, length: int) -> "Metadata":
        """Rows with no columns."""
        return cls(starts=[(0, 0), (length, 0)])

    def __len__(self) -> int:
        return self.starts[-1][0] if self._chosen is None else len(self._chosen)

    def __repr__(self) -> str:
        return f"<Metadata: {len(self):,} rows of {', '.join(self.names) or 'no columns'}>"

    def append(self, length: int, columns: Columns, folder: Path | None = None) -> None:
        """Add rows, which need not have the columns of the others. The first ones make a scratch file in `folder`."""
        if self.file is None:
            self.file = ArrayFile.scratch(folder, np.uint8)
        known = set(self.names)
        batch = {
            name if name in known else column_named(name, self.names, columns) or name: cells
            for name, cells in columns.items()
        }
        self.names += [name for name in batch if name not in known]
        try:
            line = msgspec.json.encode(batch)
        except UnicodeEncodeError:  # A file's name or a JSON string can hold half of a character.
            line = json.dumps(batch).encode()
        self.file.append(np.frombuffer(line + b"\n", np.uint8))
        self.starts.append((len(self) + length, len(self.file)))

    def take(self, rows: np.ndarray) -> "Metadata":
        """These rows, in this order. Nothing is read until they are wanted."""
        return Metadata(self.file, self.names, self.starts, rows if self._chosen is None else self._chosen[rows])

    def batches(self) -> Iterator[tuple[int, Columns]]:
        """Yield a number of rows and their columns, until all have come. Rows that are out of order come at once."""
        if self._chosen is None:
            yield from map(self._batch, range(len(self.starts) - 1))
            return
        size = len(self) if (np.diff(self._chosen) < 0).any() else _ROWS_AT_ONCE
        for start in range(0, len(self), size):
            rows = self._chosen[start : start + size]
            yield len(rows), self._gathered(rows)

    def rows(self) -> Iterator[dict[str, str]]:
        for length, columns in self.batches():
            yield from ({name: cells[at] for name, cells in columns.items()} for at in range(length))

    def column(self, name: str) -> list[str]:
        name = self.name_of(name)
        return [cell for _, columns in self.batches() for cell in columns[name]]

    def categories(self, name: str) -> tuple[list[str], np.ndarray]:
        """A column's distinct values in the order in which they come, and each row's place among them."""
        name, values, codes = self.name_of(name), dict[str, int](), []
        for _, columns in self.batches():
            places = {
                cell: values.setdefault(value_of(name, cell), len(values)) for cell in dict.fromkeys(columns[name])
            }
            codes.append(np.array([places[cell] for cell in columns[name]], np.int32))
        return list(values), np.concatenate(codes)

    def name_of(self, typed: str) -> str:
        if not self.names:
            raise no_columns(typed)
        if (name := column_named(typed, self.names)) is None:
            raise unknown_name("column", typed, self.names)
        return name

    def _batch(self, number: int) -> tuple[int, Columns]:
        (first, start), (last, stop) = self.starts[number : number + 2]
        columns = json.loads(self.file.read_bytes(start, stop)) if self.file else {}
        return last - first, {name: columns.get(name) or [""] * (last - first) for name in self.names}

    def _gathered(self, rows: np.ndarray) -> Columns:
        distinct, places = np.unique(rows, return_inverse=True)
        firsts = [first for first, _ in self.starts]
        cuts, columns = np.searchsorted(distinct, firsts), {name: list[str]() for name in self.names}
        for number in np.flatnonzero(np.diff(cuts)).tolist() if self.names else ():
            own = (distinct[cuts[number] : cuts[number + 1]] - firsts[number]).tolist()
            for name, cells in self._batch(number)[1].items():
                columns[name] += map(cells.__getitem__, own)
        return {name: list(map(cells.__getitem__, places.tolist())) for name, cells in columns.items()}


def no_columns(wanted: str) -> UsageError:
    remedy = "use a table with a row for each document, or a folder with --metadata"
    return UsageError(f"plain lines of text have no columns, such as {wanted!r}; {remedy}")
