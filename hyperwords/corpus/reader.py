"""A corpus of any format as one stream of text, with the metadata of its documents kept aside."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, groupby, starmap
from pathlib import Path
from typing import NamedTuple

from hyperwords.corpus.conditions import Selection
from hyperwords.corpus.in_memory import TextRows
from hyperwords.corpus.metadata import Metadata, no_columns
from hyperwords.corpus.preparation import Preparation
from hyperwords.corpus.source import block_size, corpus_files
from hyperwords.corpus.values import tidy
from hyperwords.corpus.wrapping import unwrap, unwrapped
from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.columns import Columns, as_columns, listed, transposed
from hyperwords.formats.documents import Batch, Document, gathered, read_files
from hyperwords.formats.names import TABLES, format_of, partition_columns, unpacked_name, why_not_text
from hyperwords.formats.records import read_columns
from hyperwords.formats.text import PAGE_BREAK, WHITE_SPACE, Block, plain_size, read_blocks, without_byte_order_marks
from hyperwords.limits import MAX_TOKEN_BYTES
from hyperwords.progress import log, progress
from hyperwords.settings import Runtime, Settings

_PAGE_BREAK = PAGE_BREAK.encode()
_NO_COLUMNS = ("text", "html", "subtitles")

_Item = tuple[PathLike, dict[str, str], Batch | Document]  # A file, what is known of it, and some of its documents


class _Extract(Block):
    """Text that was taken out of a table or of markup, so that its lines are not the file's."""

    def error(self, offset: int, problem: str) -> InputError:
        before, after = self.data[max(offset - 20, 0) : offset], self.data[offset : offset + 20]
        near = (before.rpartition(b"\n")[2] + after.partition(b"\n")[0]).decode(errors="ignore")
        return InputError(self.path, f"near {near!r}, {problem}")


class Waiting(NamedTuple):
    """Documents whose text is on its way through the cleaner."""

    number: int
    columns: Columns
    in_paragraphs: bool = False


class CorpusReader:
    """Reads a path, a list of paths or some texts, once. Given a `mark`, it puts that token after each document.

    Attributes:
        waiting: The marked documents that have been read, in batches.
        pages: The label of each `PAGE_BREAK` that has been read.
    """

    def __init__(
        self, source: PathLike | list[Path] | TextRows, settings: Settings, runtime: Runtime, mark: str | None = None
    ) -> None:
        self.waiting: deque[Waiting] = deque()
        self.pages: deque[str] = deque()
        self._source, self._settings, self._runtime, self._mark = source, settings, runtime, mark
        self._size, self._selection = block_size(runtime), Selection(settings.where)
        self._line_end = "\n" if settings.lines in ("auto", "keep") and not mark else "\n\n"
        self._unwraps = Preparation.of(settings, settings.clean).unwraps
        self._ending = f"\n\n{mark}\n\n" if mark else self._line_end
        self.files = _text_files(source, settings)
        self._folder: Path | None = None  # From which the column `path` is counted
        if isinstance(source, TextRows):
            self.name = source.name
        elif isinstance(source, list):
            parents = [path.absolute().parent for path in source]
            self.name, self._folder = "the files", Path(os.path.commonpath(parents))
        else:
            self.name = os.fspath(source)
            self._folder = Path(source).absolute() if self.name != "-" and Path(source).is_dir() else None

    def blocks(self, label: str = "reading text") -> Iterator[Block]:
        """Yield text that is cut at white space and not yet checked. An empty block ends a file that has no mark."""
        with progress(label, plain_size(*self.files) or None, "bytes") as advance:
            are_many = self._folder and self._mark and not self._settings.where
            for block in (self._small_ones_together if are_many else self._blocks_of)(self._items()):
                yield block
                advance(len(block.data))
        self._selection.report()

    def _items(self) -> Iterator[_Item]:
        settings = self._settings
        if isinstance(self._source, TextRows):
            yield from ((self.name, {}, batch) for batch in self._source.batches)
            return
        rows = _joined_rows(settings.metadata, self.files, settings.encoding) if settings.metadata else {}
        for path, items in read_files(self.files, settings, self._runtime):
            about = self._about(path) | rows.get(path, {})
            yield from ((path, about, item) for item in items)

    def _about(self, path: PathLike) -> dict[str, str]:
        if not self._folder:
            return {}
        within = "/".join(Path(path).absolute().parts[len(self._folder.parts) :])
        return {"path": within} | partition_columns(within)

    def _blocks_of(self, items: Iterable[_Item]) -> Iterator[Block]:
        for path, about, item in items:
            yield from self._of_batch(item, path, about) if isinstance(item, Batch) else self._of_one(item, path, about)
            if not self._folder:
                self._selection.require_columns()

    def _small_ones_together(self, items: Iterable[_Item]) -> Iterator[Block]:
        """A block costs as much as thousands of tokens. A document that is small enough cannot hold an overlong one."""
        for kind, alike in groupby(items, _kind_of):
            if kind == "other":
                yield from self._blocks_of(alike)
                continue
            for some in gathered(starmap(self._read_small, alike), lambda each: len(each[0]) + 1, self._size):
                texts, rows = zip(*some, strict=True)
                self.waiting.append(Waiting(len(texts), as_columns(transposed(rows)), kind == "markup"))
                prose = unwrap(texts) if self._unwraps and kind == "plain" else texts
                yield _Extract(self._ending.encode().join([*prose, b""]), self.name, 1)

    def _read_small(self, path: PathLike, about: dict[str, str], document: Document) -> tuple[bytes, dict[str, str]]:
        self.pages.extend(document.pages)
        if document.text is not None:
            return b"".join(document.text), document.about | about
        blocks = read_blocks(path, self._settings.encoding, WHITE_SPACE, MAX_TOKEN_BYTES)
        return b"".join(self._without_pages(block).data for block in blocks), about

    def _without_pages(self, block: Block) -> Block:
        """Only markup has labels for its pages."""
        has_pages = self._mark and _PAGE_BREAK in block.data
        return block._replace(data=block.data.replace(_PAGE_BREAK, b" ")) if has_pages else block

    def _of_batch(self, batch: Batch, path: PathLike, about: dict[str, str]) -> Iterator[Block]:
        texts = batch.texts
        columns = {name: [value] * len(texts) for name, value in about.items()} | batch.columns
        if self._settings.where:
            chosen = self._selection.choose(len(texts), columns).tolist()
            texts = list(compress(texts, chosen))
            columns = {name: list(compress(cells, chosen)) for name, cells in columns.items()}
        if not texts:
            return
        if self._mark:
            self.waiting.append(Waiting(len(texts), columns))
        yield self._without_pages(_extract(texts, self._ending, path, self._unwraps))

    def _of_one(self, document: Document, path: PathLike, about: dict[str, str]) -> Iterator[Block]:
        columns = {name: [value] for name, value in (document.about | about).items()}
        if self._settings.where and not self._selection.choose(1, columns)[0]:
            return
        if self._mark:
            self.pages.extend(document.pages)
        last = b""  # It shares a block with the mark.
        if document.text is None:
            blocks = read_blocks(path, self._settings.encoding, WHITE_SPACE, self._size, check=False)
            yield from map(self._without_pages, unwrapped(blocks) if self._unwraps else blocks)
        for text in document.text or ():
            if last:
                yield _Extract(last, path, 1)
            last = text if self._line_end == "\n\n" else text.replace(b"\n\n", b"\n")
        if self._mark and (columns or document.text is not None):
            self.waiting.append(Waiting(1, columns, document.text is not None))
            yield _Extract(last + self._ending.encode(), path, 1)
        else:
            yield from [_Extract(last, path, 1)] if last else []
            yield Block(b"", path, 1)


def _kind_of(item: _Item) -> str:
    """Whether it is a small document of plain text or of markup."""
    path, _, document = item
    if isinstance(document, Batch):
        return "other"
    if document.text is None:
        return "plain" if 0 < (plain_size(path) or 0) <= MAX_TOKEN_BYTES else "other"
    return "markup" if isinstance(document.text, list) and sum(map(len, document.text)) <= MAX_TOKEN_BYTES else "other"


def _text_files(corpus: object, settings: Settings) -> list[PathLike]:
    """What cannot be read is refused now, and not after the files before it."""
    files = corpus_files(corpus)
    if settings.metadata and files != ["-"]:
        table = settings.metadata.stat()
        files = [path for path in files if not os.path.samestat(Path(path).stat(), table)]
    for path in files:
        if not settings.format and (problem := why_not_text(path)):
            raise InputError(path, problem)
    if settings.text and files and all((settings.format or format_of(path)) in _NO_COLUMNS for path in files):
        raise no_columns(settings.text)
    return files


def _extract(texts: list[str], ending: str, path: PathLike, unwraps: bool) -> Block:
    """JSON can hold half of a character, which becomes a question mark."""
    encoded = [text.encode("utf-8", "replace") for text in [*texts, ""]]
    in_lines = [at for at, text in enumerate(texts) if "\n" in text or "\r" in text] if unwraps else []
    for at, text in zip(in_lines, unwrap([encoded[at] for at in in_lines]), strict=True):
        encoded[at] = text
    return _Extract(without_byte_order_marks(ending.encode().join(encoded)), path, 1)


def _joined_rows(table: Path, paths: Sequence[PathLike], encoding: str) -> dict[PathLike, dict[str, str]]:
    """The row of --metadata for each file that has one. The column that names the most files joins them."""
    if not paths:
        return {}
    metadata = _read_table(table, encoding)
    spellings = {path: _spellings(path) for path in paths}

    def fit(name: str) -> tuple[int, bool]:
        cells = set(map(_as_path, metadata.column(name)))
        return sum(not cells.isdisjoint(each) for each in spellings.values()), "file" in name.lower()

    key = max(metadata.names, key=fit)
    rows: dict[str, list[dict[str, str]]] = {}
    for row in metadata.rows():
        rows.setdefault(_as_path(row[key]), []).append(row)
    if all(rows.keys().isdisjoint(each) for each in spellings.values()):
        problem = f"none of its columns, {listed(metadata.names)}, names the corpus's files"
        raise InputError(table, f"{problem}; add one with names such as {Path(paths[0]).name}")
    joined = {}
    for path, its_spellings in spellings.items():
        if found := next((rows[each] for each in its_spellings if each in rows), None):
            if any(row != found[0] for row in found):
                raise InputError(table, f"{len(found)} rows have the {key} {found[0][key]!r}; keep one for each file")
            joined[path] = found[0]
    if missing := [path for path in paths if path not in joined]:
        names = listed((Path(path).name for path in missing), 3)
        log.warning("%s has no row for %s of %s files: %s", table, f"{len(missing):,}", f"{len(paths):,}", names)
    return joined


def _read_table(table: PathLike, encoding: str) -> Metadata:
    if problem := why_not_text(table):
        raise InputError(table, problem)
    metadata, format = Metadata(), format_of(table)
    for columns in read_columns(table, format if format in TABLES else "csv", encoding):
        metadata.append(max(map(len, columns.values()), default=0), columns)
    if not len(metadata):
        raise InputError(table, "this table has no rows; give it a header, and a row for each file")
    return metadata


def _spellings(path: PathLike) -> list[str]:
    """How a table may name a file, the fullest way first: by ever less of its path, with or without its ending."""
    name = Path(_as_path(str(path)))
    folders, bare = name.as_posix().split("/")[:-1], unpacked_name(name)
    starts = ["/".join([*folders[at:], ""]) for at in range(len(folders) + 1)]
    return [start + end for start in starts for end in (name.name, bare.name, bare.stem)]


def _as_path(cell: str) -> str:
    return tidy(cell).replace("\\", "/").removeprefix("./")
