"""Where a corpus's documents lie among its tokens, and the table about them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from hyperwords.corpus.encoded import ID_MASK, LINE_START, spans_of
from hyperwords.corpus.metadata import Metadata
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.jit import kernel
from hyperwords.native.threads import ordered_map
from hyperwords.settings import Runtime

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Documents:
    """Document `i` is the tokens from `bounds[i]` up to `bounds[i + 1]`. Only one given from Python may be empty.

    With no bounds, each line is a document. The lines are then found only when they are wanted, which a fit never does.

    Attributes:
        name: What one is called: "document", or "line" in one plain file and in token lists.
    """

    def __init__(
        self,
        ids: ArrayFile,
        runtime: Runtime,
        bounds: np.ndarray | None = None,
        metadata: Metadata | None = None,
        name: str = "line",
    ) -> None:
        self._ids, self._runtime, self._bounds, self._metadata, self.name = ids, runtime, bounds, metadata, name

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __repr__(self) -> str:
        return f"<Documents: {len(self):,} {self.name}s, with {', '.join(self.metadata.names) or 'no columns'}>"

    @cached_property
    def bounds(self) -> np.ndarray:
        return self._line_bounds() if self._bounds is None else self._bounds

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata.blank(len(self)) if self._metadata is None else self._metadata

    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    def at(self, places: np.ndarray) -> np.ndarray:
        """The documents that hold these tokens."""
        return np.searchsorted(self.bounds, places, "right") - 1

    def batches(self, tokens: int = 2**20) -> Iterator[tuple[int, np.ndarray]]:
        """Yield a document's number, and the bounds of it and of those after it that fit in so many tokens."""
        first = 0
        while first < len(self):
            last = max(int(self.at(self.bounds[first] + tokens)), first + 1)
            yield first, self.bounds[first : last + 1]
            first = last

    def lines(self) -> "Documents":
        """The lines, as documents of which nothing is known. Blank lines do not count."""
        return self if self._bounds is None else Documents(self._ids, self._runtime)

    def copies(self) -> np.ndarray:
        """For each document, the first with the same tokens, however its lines are broken. An empty one is its own."""
        _, sizes, sharing = np.unique(self.lengths(), return_inverse=True, return_counts=True)
        hashes, in_doubt = self.lengths().astype(np.uint64), sharing[sizes] > 1  # Only one as long can be a copy.
        for span in spans_of(self._ids):
            first, last = self.at(np.array([span.start, span.stop - 1]))
            if len(doubtful := first + np.flatnonzero(in_doubt[first : last + 1])):
                first, last = doubtful[[0, -1]]
                edges = self.bounds[first : last + 2].clip(span.start, span.stop)
                _hash(self._ids.read(edges[0], edges[-1]), edges - edges[0], hashes[first : last + 1])
        _, firsts, kinds = np.unique(hashes, return_index=True, return_inverse=True)
        return np.where(self.lengths() > 0, firsts[kinds], np.arange(len(self)))

    def take(self, rows: np.ndarray, ids: ArrayFile) -> "Documents":
        """Some of these, whose tokens have been copied to `ids`."""
        bounds = np.append(0, np.cumsum(self.bounds[rows + 1] - self.bounds[rows]))
        return Documents(ids, self._runtime, bounds, self.metadata.take(rows), self.name)

    def moved_to(self, ids: ArrayFile) -> "Documents":
        """These documents in a text that has the same lines, with other tokens in them."""
        lines = Documents(ids, self._runtime)
        if self._bounds is None:
            return lines
        bounds = lines.bounds[np.searchsorted(self.lines().bounds, self.bounds)]
        return Documents(ids, self._runtime, bounds, self._metadata, self.name)

    def _line_bounds(self) -> np.ndarray:
        def starts_in(span: range) -> np.ndarray:
            return span.start + np.flatnonzero(self._ids.read(span.start, span.stop) >= LINE_START)

        bounds = ArrayFile.scratch(self._runtime.tmp, np.int64)
        for starts in ordered_map(starts_in, spans_of(self._ids), self._runtime.threads):
            bounds.append(starts)
        bounds.append(np.array([len(self._ids)]))
        return bounds.map()


@kernel
def _hash(ids: np.ndarray, edges: np.ndarray, hashes: np.ndarray) -> None:
    """Go on with each document's hash, over its tokens from one edge to the next."""
    for document in range(len(hashes)):
        state = hashes[document]
        for at in range(edges[document], edges[document + 1]):
            state = (state + np.uint64(1)) * _MIXER
            state = (state ^ state >> np.uint64(32)) + np.uint64(ids[at] & ID_MASK)
        hashes[document] = state
