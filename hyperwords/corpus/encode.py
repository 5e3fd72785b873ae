"""From text to token ids, in one streamed pass on all cores."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.encoded import LINE_START, EncodedCorpus, digest_of
from hyperwords.corpus.source import corpus_blocks, corpus_files
from hyperwords.errors import InputError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.interning import TablePool
from hyperwords.formats.text import Block
from hyperwords.formats.tokens import check_text, split
from hyperwords.native.jit import kernel
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import Runtime, Settings


class _Numbered(NamedTuple):
    ids: np.ndarray  # uint32, in one table's numbers, with LINE_START
    table: int
    ends_line: bool


def encode(corpus: PathLike, settings: Settings, runtime: Runtime, clean: bool = False) -> EncodedCorpus:
    """Tokenise a file, a folder or `-`. With `clean`, the result is that for clean_corpus's output."""
    tables, ids = TablePool(), ArrayFile.scratch(runtime.tmp, np.uint32)
    stretches: list[tuple[int, int, int]] = []  # Start, stop and table
    line_ended = True
    for piece in _number_blocks(corpus, settings, runtime, clean, tables):
        if len(piece.ids):
            piece.ids[0] |= LINE_START * line_ended
            stretches.append((ids.append(piece.ids), len(ids), piece.table))
            line_ended = False
        line_ended |= piece.ends_line
    if not stretches:
        cause = "no words are left after cleaning" if clean else "the corpus is empty"
        raise InputError(corpus, f"{cause}; name a file, or a folder of files, with text in it")
    words, counts, translations = tables.merge()

    def rank(stretch: tuple[int, int, int]) -> int:
        start, stop, table = stretch
        values = ids.read(start, stop)
        _translate(values, translations[table])
        ids.write(start, values)
        return len(values)

    with progress("ranking words", len(ids), "tokens") as advance:
        for done in ordered_map(rank, stretches, runtime.threads):
            advance(done)
    return EncodedCorpus(os.fspath(corpus), words, counts, ids, digest_of(words.text.data, ids, runtime.threads))


def as_encoded(corpus: PathLike | EncodedCorpus, settings: Settings, runtime: Runtime) -> EncodedCorpus:
    """For a stage that takes text, with its tokens as they are, or a corpus that is already encoded."""
    return corpus if isinstance(corpus, EncodedCorpus) else encode(corpus, settings, runtime)


def input_paths(corpus: PathLike | EncodedCorpus) -> list[PathLike]:
    """The files that a stage reads for this corpus, and so must not replace."""
    return [] if isinstance(corpus, EncodedCorpus) else corpus_files(corpus)


def _number_blocks(
    corpus: PathLike, settings: Settings, runtime: Runtime, clean: bool, tables: TablePool
) -> Iterator[_Numbered]:
    def number(block: Block) -> _Numbered:
        tokens, breaks = split(block)
        with tables.borrow() as (which, table):
            ids = table.add(tokens).view(np.uint32)
        ids |= breaks[:-1] * np.uint32(LINE_START)
        return _Numbered(ids, which, bool(breaks[-1]))

    def check_and_number(block: Block) -> _Numbered:
        check_text(block)
        return number(block if block.data else block._replace(data=b"\n"))

    blocks = corpus_blocks(corpus_files(corpus), settings.encoding, runtime, "reading text")
    if not clean:
        return ordered_map(check_and_number, blocks, runtime.threads)
    from hyperwords.corpus.clean import clean_block, with_context

    return ordered_map(lambda pair: number(clean_block(*pair, settings)), with_context(blocks), runtime.threads)


@kernel
def _translate(ids: np.ndarray, rows: np.ndarray) -> None:
    for index in range(len(ids)):
        ids[index] = ids[index] & LINE_START | rows[ids[index] & (LINE_START - 1)]
