"""From text to token ids, in one streamed pass on all cores.

The cleaner works on blocks of many documents, and knows nothing of them. So the reader puts a token of its own, the
mark, after each document. Once the text is tokens, the marks are taken out, and their places are the documents' bounds.
"""

import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hyperwords.corpus.clean import Cleaned, clean_blocks
from hyperwords.corpus.documents import Documents
from hyperwords.corpus.encoded import LINE_START, TokenIds, ranked_ids
from hyperwords.corpus.interning import TablePool
from hyperwords.corpus.metadata import Metadata
from hyperwords.corpus.printed import PrintedPiece, PrintedWriter
from hyperwords.corpus.reader import CorpusReader, Waiting
from hyperwords.corpus.source import no_words
from hyperwords.corpus.tokens import Tokens, check_text, split
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.text import Block
from hyperwords.native.threads import interruptible, ordered_map
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings

MARK = "x" + secrets.token_hex(8)  # No cleaning changes it, and no text has it, since it is new in each process.


class _Numbered(NamedTuple):
    ids: np.ndarray  # uint32, in one table's numbers, with LINE_START
    table: int
    ends_line: bool
    document_ends: np.ndarray  # Places in `ids`
    printed: PrintedPiece | None


def encode_text(
    reader: CorpusReader, settings: Settings, runtime: Runtime, *, quotable: bool, keep_empty: bool
) -> tuple[TokenIds, Documents]:
    """Tokenise what a reader gives, which must have the `MARK`."""
    tables, ids = TablePool(runtime.memory // 4), ArrayFile.scratch(runtime.tmp, np.uint32)
    printer = PrintedWriter(reader.pages, runtime.tmp) if quotable else None
    collector = _DocumentCollector(reader.waiting, keep_empty, runtime)
    stretches: list[tuple[range, int]] = []  # Which table numbered which tokens
    line_ended = True
    for piece in _number_blocks(reader.blocks(), settings, runtime, quotable, tables):
        settled = collector.add(len(ids) + piece.document_ends)
        if printer and piece.printed:
            printer.add(piece.printed)
            for batch in settled:
                printer.settle(batch.number, batch.in_paragraphs)
        if len(piece.ids):
            piece.ids[0] |= LINE_START * line_ended
            stretches.append((range(ids.append(piece.ids), len(ids)), piece.table))
            line_ended = False
        line_ended |= piece.ends_line
    if not stretches:
        raise no_words(reader.name, settings.clean and settings.ascii)
    words, counts, translations = interruptible(tables.merge)
    translated = [(span, translations[table]) for span, table in stretches]
    encoded = ranked_ids(reader.name, words, counts, ids, translated, runtime)
    return replace(encoded, printed=printer.finish() if printer else None), collector.finish(reader.name, ids)


class _DocumentCollector:
    """Pairs the marks, as they come, with the columns that a reader has waiting."""

    def __init__(self, waiting: deque[Waiting], keep_empty: bool, runtime: Runtime) -> None:
        self._waiting, self._keep_empty, self._runtime = waiting, keep_empty, runtime
        self._bounds, self._metadata = ArrayFile.scratch(runtime.tmp, np.int64), Metadata()
        self._ends = np.zeros(1, np.int64)  # The last bound that is settled, and those that are not
        self._bounds.append(self._ends)
        self._left_out = 0

    def add(self, ends: np.ndarray) -> list[Waiting]:
        """Return the batches that these marks complete."""
        self._ends, settled = np.concatenate([self._ends, ends]), []
        while self._waiting and self._waiting[0].number < len(self._ends):
            settled.append(self._waiting.popleft())
            number, columns, _ = settled[-1]
            bounds, self._ends = self._ends[: number + 1], self._ends[number:]
            kept = (bounds[1:] > bounds[:-1]) | self._keep_empty
            if not kept.all():
                columns = {name: list(compress(cells, kept.tolist())) for name, cells in columns.items()}
            self._bounds.append(bounds[1:][kept])
            self._metadata.append(int(kept.sum()), columns, self._runtime.tmp)
            self._left_out += number - int(kept.sum())
        return settled

    def finish(self, name: str, ids: ArrayFile) -> Documents:
        """One plain file has no marks, and its lines are its documents."""
        if self._left_out:
            counted = f"{self._left_out:,} of {self._left_out + len(self._metadata):,}"
            log.warning("%s: left out %s documents, for having no text", name, counted)
        if not len(self._metadata):
            return Documents(ids, self._runtime)
        return Documents(ids, self._runtime, self._bounds.map(), self._metadata, "document")


def _number_blocks(
    blocks: Iterable[Block], settings: Settings, runtime: Runtime, quotable: bool, tables: TablePool
) -> Iterator[_Numbered]:
    def number(cleaned: Cleaned) -> _Numbered:
        block, text, edges = cleaned
        tokens, breaks = split(block)
        if quotable and edges is None:
            edges = np.column_stack([tokens.starts, tokens.stops]).ravel().astype(np.int32)
        printed = None if edges is None else PrintedPiece.of(text, edges, MARK.encode())
        tokens, breaks, document_ends = _without_marks(block, tokens, breaks)
        with tables.borrow() as (which, table):
            ids = table.add(tokens).view(np.uint32)
        ids |= breaks[:-1] * np.uint32(LINE_START)
        return _Numbered(ids, which, bool(breaks[-1]), document_ends, printed)

    def check_and_number(block: Block) -> _Numbered:
        check_text(block)
        block = block if block.data else block._replace(data=b"\n")
        return number(Cleaned(block, block.data, None))

    if settings.clean:
        return clean_blocks(number, blocks, settings, runtime.threads, located=quotable)
    return ordered_map(check_and_number, blocks, runtime.threads)


def _without_marks(block: Block, tokens: Tokens, breaks: np.ndarray) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """The other tokens and their breaks; and for each mark, how many of them are before it."""
    if MARK.encode() not in block.data:
        return tokens, breaks, np.empty(0, np.int64)
    as_long = np.flatnonzero(tokens.stops - tokens.starts == len(MARK))
    spellings = sliding_window_view(tokens.data, len(MARK))[tokens.starts[as_long]]
    marks = as_long[spellings.view(f"S{len(MARK)}")[:, 0] == MARK.encode()]
    kept = np.ones(len(breaks), bool)
    kept[marks] = False  # A line ends after a mark too, so no break is lost.
    return tokens.take(kept[:-1]), breaks[kept], marks - np.arange(len(marks))
