"""Counts: those of a corpus, and those in a file of either format."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.artefact import Draft, PathLike, beside, reading
from hyperwords.formats.matrix import open_matrix, write_matrix
from hyperwords.formats.vocabulary import (
    CONTEXTS,
    FREQUENCIES,
    WORDS,
    read_frequencies,
    read_token_counts,
    write_token_counts,
)
from hyperwords.model.fitted import WordContextMatrix
from hyperwords.model.provenance import Provenance
from hyperwords.settings import Runtime, Settings

if TYPE_CHECKING:  # These bring in numba, which binary counts do without.
    from hyperwords.corpus.corpus import Corpus
    from hyperwords.counting.engine import CountSource

_MISMATCH = "use the vocabularies that were written with the counts, or count again"

_Totals = tuple[list[str], np.ndarray]  # Tokens and their totals


@dataclass(eq=False, kw_only=True, repr=False)
class Counts(WordContextMatrix):
    """Rows and columns come most frequent first. Numbers are int64 where all counts are whole, and float64 if not."""

    kind = "counts"
    frequencies: np.ndarray  # Each word's frequency in the corpus where that is known, and otherwise its total.
    word_totals: np.ndarray
    context_totals: np.ndarray
    source: Any = None  # What is added up, where that is still to do.

    def content_digest(self) -> str:
        """A SHA-256 of the tokens and the cells, which a pipe has as well as a file."""
        digest = hashlib.sha256("\n".join([*self.words, "", *self.contexts]).encode() + self.matrix.indptr.tobytes())
        for rows in self.matrix.bands():
            digest.update(rows.indices.tobytes() + rows.data.astype(np.float64).tobytes())
        return digest.hexdigest()

    def save(self, draft: Draft, runtime: Runtime) -> None:
        write_matrix(draft.path(), self.shape, self.bands(), "counts", tmp=runtime.tmp)
        self.save_vocabularies(draft)

    def save_vocabularies(self, draft: Draft) -> None:
        write_token_counts(draft.path(WORDS), self.words, self.word_totals)
        write_token_counts(draft.path(CONTEXTS), self.contexts, self.context_totals)
        if self.provenance != Provenance():  # Only the counts of a corpus know how often its words occur.
            write_token_counts(draft.path(FREQUENCIES), self.words, self.frequencies)
            self.provenance.save(draft)


def count_corpus(corpus: "Corpus", settings: Settings, runtime: Runtime, parts: Sequence[Path] = ()) -> Counts:
    """The counts of a corpus's windows. Given the files of all its `parts`, those are only merged."""
    from hyperwords.corpus.windows import Windows
    from hyperwords.counting.window_source import WindowSource

    windows = Windows(corpus, settings)
    source = WindowSource(windows, runtime)
    counts = counts_of(source, corpus.name, runtime, parts)
    counts.frequencies = windows.counts[np.argsort(source.rows.places)[: len(source.rows.tokens)]]
    return counts


def counts_of(source: "CountSource", name: str, runtime: Runtime, parts: Sequence[Path] = ()) -> Counts:
    """Their totals are known at once, and their cells are added up when they are asked for."""
    from hyperwords.counting.engine import count_numbers

    return Counts(
        name=name,
        **_sides((list(source.rows.tokens), source.rows.totals), (list(source.columns.tokens), source.columns.totals)),
        bands=lambda: count_numbers(source, runtime, parts),
        holds="counts",
        runtime=runtime,
        source=source,
    )


def is_binary(path: PathLike) -> bool:
    return Path(path).suffix == ".npz"


def load_counts(path: PathLike, runtime: Runtime, encoding: str = "utf-8") -> Counts:
    """Open binary counts, or read text counts into scratch files. Either way the cells stay on disk."""
    with reading(path) as sidecar:
        counts = _open_binary(path) if is_binary(path) else _read_text(path, runtime, encoding)
        if (known := read_frequencies(path, counts.words)) is not None:
            counts.frequencies = known if known.all() else np.where(known, known, counts.word_totals)
    counts.provenance = Provenance.read(path, sidecar, counts.words)
    return counts


def _sides(words: _Totals, contexts: _Totals) -> dict[str, Any]:
    totals = {"word_totals": words[1], "context_totals": contexts[1], "frequencies": words[1]}
    return {"words": words[0], "contexts": contexts[0], **totals}


def _open_binary(path: PathLike) -> Counts:
    matrix = open_matrix(path)
    if matrix.holds != "counts" or not matrix.nnz:
        raise InputError(path, "this matrix does not hold counts; name a file that corpus2counts or pairs2counts wrote")
    first, last = (matrix.rows(row, row + 1).data for row in (0, matrix.shape[0] - 1))
    dtype = np.float64 if first.dtype.kind == "f" else np.int64
    words = _read_side(beside(path, WORDS), matrix.shape[0], dtype)
    contexts = _read_side(beside(path, CONTEXTS), matrix.shape[1], dtype)
    # Enough to tell another run's vocabularies, without reading every cell.
    if not np.allclose(words[1][[0, -1]], [first.sum(), last.sum()], rtol=1e-9, atol=0):
        raise InputError(beside(path, WORDS), f"these are not the totals of the rows; {_MISMATCH}")
    if not np.isclose(contexts[1].sum(), words[1].sum(), rtol=1e-9, atol=0):
        raise InputError(beside(path, CONTEXTS), f"these are not the totals of the columns; {_MISMATCH}")
    return Counts.of(matrix, name=os.fspath(path), **_sides(words, contexts))


def _read_side(path: Path, size: int, dtype: type) -> _Totals:
    totals = read_token_counts(path)
    if len(totals) != size:
        raise InputError(path, f"{len(totals):,} tokens, where the counts have {size:,}; {_MISMATCH}")
    numbers = list(totals.values())
    if numbers != sorted(numbers, reverse=True) or not 0 < numbers[-1] <= numbers[0] < 2**63:
        raise InputError(path, f"these are not totals, from the largest down; {_MISMATCH}")
    return list(totals), np.array(numbers, dtype)


def _read_text(path: PathLike, runtime: Runtime, encoding: str) -> Counts:
    from hyperwords.counting.pair_lines import COUNTS
    from hyperwords.counting.pair_source import PairSource
    from hyperwords.counting.pairs import encode_pairs

    return counts_of(PairSource(encode_pairs([path], COUNTS, runtime, encoding)), os.fspath(path), runtime)
