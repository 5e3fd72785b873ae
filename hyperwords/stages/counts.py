"""From a corpus or from pairs to counts, and from counts to their vocabularies."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.source import corpus_files
from hyperwords.corpus.windows import Windows
from hyperwords.counting import pair_lines
from hyperwords.counting.counts import Counts, counts_of, is_binary, load_counts
from hyperwords.counting.engine import CountSource, count, count_part
from hyperwords.counting.pair_source import PairSource
from hyperwords.counting.pairs import encode_pairs
from hyperwords.counting.window_source import WindowSource
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import Draft, Origin, PathLike, reading, writing, writing_stream
from hyperwords.formats.clashes import replaceable
from hyperwords.formats.matrix import Rows
from hyperwords.formats.vocabulary import CONTEXTS, WORDS, write_token_counts
from hyperwords.methods.steps import COUNTS
from hyperwords.model.provenance import provenance_beside
from hyperwords.settings import SOURCE, WINDOW, Runtime, Settings


def corpus2counts(
    corpus: PathLike | Corpus,
    out: PathLike,
    settings: Settings,
    runtime: Runtime | None = None,
    parts: Sequence[PathLike] = (),
) -> None:
    """Count the pairs of a corpus. Given the files of all `parts` that `corpus2part` wrote, only merge those."""
    runtime = runtime or Runtime()
    with _writing_counts(out, _origin("corpus2counts", "counts", corpus, settings)) as (stream, draft):
        encoded, paths = (
            Corpus(corpus, settings, runtime, tokenized=True, quotable=False),
            [Path(part) for part in parts],
        )
        counts, draft.digest = COUNTS.run([encoded], settings, runtime, parts=paths), encoded.digest
        _check_parts(parts, counts.source, draft)
        write_counts(stream, draft, counts, runtime, encoded.digest, paths)


def corpus2part(
    corpus: PathLike | Corpus,
    out: PathLike,
    part: int,
    parts: int,
    settings: Settings,
    runtime: Runtime | None = None,
) -> None:
    """Count one of several parts of a corpus, numbered from 0, so that machines can share one counting."""
    runtime = runtime or Runtime()
    if not 0 <= part < parts:
        raise UsageError(f"there is no part {part} of {parts}; number them from 0")
    with writing(out, _origin("corpus2part", "part of counts", corpus, settings)) as draft:
        windows = Windows(Corpus(corpus, settings, runtime, tokenized=True, quotable=False), settings)
        source = WindowSource(windows, runtime)
        draft.digest, draft.notes = windows.corpus.digest, {"part": [part, parts], "shape": _shape(source)}
        count_part(source, part, parts, draft.path(), runtime)


def pairs2counts(
    pairs: Sequence[PathLike], out: PathLike | None, settings: Settings, runtime: Runtime | None = None
) -> None:
    """Add up files of pairs. With no `out`, the counts go to standard output."""
    runtime = runtime or Runtime()
    with _writing_counts(out, Origin("pairs2counts", "counts", settings.values(["encoding"]), pairs)) as (
        stream,
        draft,
    ):
        encoded = encode_pairs(pairs, pair_lines.PAIRS, runtime, settings.encoding)
        counts, draft.digest = counts_of(PairSource(encoded), "", runtime), encoded.digest if draft.stem.name else None
        counts.provenance = provenance_beside(pairs[0])
        if stream:
            if draft.stem.name:  # Nothing is written beside standard output or a device.
                counts.provenance.save(draft)
            _write_lines(stream, counts.source, runtime)
        else:
            counts.save(draft, runtime)


def counts2vocab(counts: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Write the totals of the words and of the contexts beside the counts."""
    runtime = runtime or Runtime()
    if os.fspath(counts) == "-":
        raise UsageError("the vocabularies are named after the counts, so these must be in a file; save them first")
    origin = Origin("counts2vocab", "vocabularies", settings.values(["encoding"]), [counts])
    with writing(counts, origin, sidecar=".vocab.json") as draft:
        with replaceable():  # Binary counts are read with the vocabularies that are about to be written again.
            found = load_counts(counts, runtime, settings.encoding)
        write_token_counts(draft.path(WORDS), found.words, found.word_totals)
        write_token_counts(draft.path(CONTEXTS), found.contexts, found.context_totals)


def write_counts(
    stream: BinaryIO | None, draft: Draft, counts: Counts, runtime: Runtime, digest: str, parts: Sequence[Path] = ()
) -> None:
    """The counts of a corpus, as text or, with no stream, as a matrix."""
    draft.digest = digest
    if stream is None:
        return counts.save(draft, runtime)
    _write_lines(stream, counts.source, runtime, parts)
    if draft.stem.name:  # Nothing is written beside standard output or a device.
        counts.save_vocabularies(draft)


def _origin(stage: str, kind: str, corpus: PathLike | Corpus, settings: Settings) -> Origin:
    return Origin(stage, kind, settings.values((*WINDOW, *SOURCE)), [*corpus_files(corpus), *settings.files()])


def _shape(source: CountSource) -> list[int]:
    return [len(source.rows.tokens), len(source.columns.tokens)]


def _check_parts(parts: Sequence[PathLike], source: CountSource, draft: Draft) -> None:
    expected = {"inputs_sha256": draft.digest, "settings": draft.origin.settings, "shape": _shape(source)}
    missing = [[number, len(parts)] for number in range(len(parts))]
    for path in parts:
        with reading(path) as sidecar:
            if any(sidecar.get(key) != value for key, value in expected.items()):
                raise InputError(path, "this part was not counted from this corpus with these settings; count it again")
            if sidecar.get("part") not in missing:
                raise InputError(path, "a part is missing or repeated; name each part once")
            missing.remove(sidecar["part"])


@contextmanager
def _writing_counts(out: PathLike | None, origin: Origin) -> Iterator[tuple[BinaryIO | None, Draft]]:
    if out is not None and is_binary(out):
        with writing(out, origin) as draft:
            draft.path()  # A name that cannot be used is refused before the work.
            yield None, draft
    else:
        with writing_stream(out, origin) as output:
            yield output


def _write_lines(stream: BinaryIO, source: CountSource, runtime: Runtime, parts: Sequence[Path] = ()) -> None:
    line_format = pair_lines.LineFormat(pair_lines.COUNTS, source.rows.tokens, source.columns.tokens, source.decimals)

    def as_text(band: Rows) -> memoryview:
        rows = np.arange(band.start, band.start + len(band.indptr) - 1, dtype=np.int32)
        return line_format.lines(rows.repeat(np.diff(band.indptr)), band.indices, band.data)

    for text in count(source, as_text, runtime, parts):
        stream.write(text)
