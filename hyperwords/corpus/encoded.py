"""A text as a file of token ids, which every later pass reads in its place."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hyperwords.corpus.printed import MovedText, Printed
from hyperwords.corpus.tokens import TokenList
from hyperwords.errors import InputError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.jit import kernel
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import Runtime

LINE_START = 2**31  # Added to the id of a line's first token, so that a token's place in the file is its index.
ID_MASK = LINE_START - 1

_SPAN = 2**18  # Part of the digest's definition.
_TOKENS_AT_ONCE = 2**20
_FEW_RUNS = 2**11  # In so many tokens. More are quicker to pick out of what lies round them than to read one by one.


@dataclass(frozen=True, eq=False)
class TokenIds:
    """The tokens of a text. A `Corpus` has these, and its documents and its preparation beside them."""

    name: str  # For messages.
    words: TokenList  # Every distinct token, most frequent first, ties in byte order. An id is an index here.
    counts: np.ndarray  # int64
    ids: ArrayFile  # uint32, one for each token
    digest: str  # Of the tokens and the line starts, however the text was stored.
    printed: Printed | None = None


def spans_of(ids: ArrayFile) -> Iterator[range]:
    return (range(start, min(start + _SPAN, len(ids))) for start in range(0, len(ids), _SPAN))


def ranked_ids(
    name: str,
    words: TokenList,
    counts: np.ndarray,
    ids: ArrayFile,
    stretches: Iterable[tuple[range, np.ndarray]],
    runtime: Runtime,
) -> TokenIds:
    """Finish a text whose ids are provisional. Each stretch of them comes with each id's row of `words`, in int32."""

    def rank(stretch: tuple[range, np.ndarray]) -> int:
        span, rows = stretch
        values = ids.read(span.start, span.stop)
        ids.write(span.start, rows.take(values & ID_MASK).view(np.uint32) | values & LINE_START)
        return len(span)

    with progress("ranking words", len(ids), "tokens") as advance:
        for done in ordered_map(rank, stretches, runtime.threads):
            advance(done)
    return TokenIds(name, words, counts, ids, digest_of(words, counts, ids, runtime))


def counted_ids(name: str, words: TokenList, counts: np.ndarray, ids: ArrayFile, runtime: Runtime) -> TokenIds:
    """Finish a text whose ids are rows of `words`, which are in any order. Those with a count of 0 are left out."""
    present = np.flatnonzero(counts)
    order = present[words.take(present).most_frequent_first(counts[present])]
    rows = np.zeros(len(counts), np.int32)
    rows[order] = np.arange(len(order))
    return ranked_ids(name, words.take(order), counts[order], ids, [(span, rows) for span in spans_of(ids)], runtime)


def take_runs(
    text: TokenIds, bounds: np.ndarray, runs: np.ndarray, runtime: Runtime, shared: ArrayFile | None = None
) -> TokenIds:
    """Some runs of whole lines, where run `i` is the tokens from `bounds[i]` up to `bounds[i + 1]`.

    The ids go at the end of a `shared` file, if one is given, since a process may open only so many.
    """
    starts, lengths = bounds[runs], bounds[runs + 1] - bounds[runs]
    if not (size := int(lengths.sum())):
        raise InputError(text.name, "the documents or lines that were chosen have no words; choose more of them")
    ids = ArrayFile.scratch(runtime.tmp, np.uint32) if shared is None else shared.reserve(size)
    counts, done = np.zeros(len(text.counts), np.int64), 0
    with progress("sampling", size, "tokens") as advance:
        for values in read_runs(text.ids, starts, lengths, runtime):
            _count(values, counts)
            ids.write(done, values)
            done += len(values)
            advance(len(values))
    places = np.cumsum(lengths) - lengths
    printed = text.printed and MovedText(np.column_stack([places, places, starts, starts]), text.printed)
    return replace(counted_ids(text.name, TokenList.of(text.words), counts, ids, runtime), printed=printed)


def read_runs(ids: ArrayFile, starts: np.ndarray, lengths: np.ndarray, runtime: Runtime) -> Iterator[np.ndarray]:
    """Yield these runs of tokens end to end, a bounded part at a time."""
    places = np.append(0, np.cumsum(lengths))

    def read(start: int) -> np.ndarray:
        stop = min(start + _TOKENS_AT_ONCE, places[-1])
        first, last = np.searchsorted(places, start, "right") - 1, np.searchsorted(places, stop)
        edges, shifts = places[first : last + 1].clip(start, stop), starts[first:last] - places[first:last]
        begins, ends = edges[:-1] + shifts, edges[1:] + shifts
        if last - first < _FEW_RUNS * (np.count_nonzero(np.diff(begins // _TOKENS_AT_ONCE)) + 1):
            return ids.read_stretches(np.column_stack([begins, ends]).tolist())
        sources = np.arange(start, stop) + np.repeat(shifts, np.diff(edges))
        parts = np.split(sources, np.flatnonzero(np.diff(sources // _TOKENS_AT_ONCE)) + 1)
        return np.concatenate([ids.read(part.min(), part.max() + 1)[part - part.min()] for part in parts])

    return ordered_map(read, range(0, places[-1], _TOKENS_AT_ONCE), runtime.threads)


def digest_of(words: TokenList, counts: np.ndarray, ids: ArrayFile, runtime: Runtime) -> str:
    """A SHA-256 of the SHA-256 of each part, so that all cores can share the work."""

    def digest_part(span: range) -> bytes:
        return hashlib.sha256(ids.read(span.start, span.stop).data).digest()

    parts = [hashlib.sha256(array.data).digest() for array in (words.text, counts)]
    parts += ordered_map(digest_part, spans_of(ids), runtime.threads)
    return hashlib.sha256(b"".join(parts)).hexdigest()


@kernel
def _count(ids: np.ndarray, counts: np.ndarray) -> None:
    for index in range(len(ids)):
        counts[ids[index] & ID_MASK] += 1
