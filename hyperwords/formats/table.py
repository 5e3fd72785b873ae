"""The one reader of CSV, TSV and other tables in text, as programs write them and as spreadsheets save them.

`read_csv` streams a table of documents, which has a header and may be of any size. `read_table` holds a small table
that an author may have typed, with a row on each line, perhaps with comments and with no header.
"""

import csv
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import chain, islice, tee
from typing import TYPE_CHECKING, NamedTuple

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.columns import BATCH_BYTES, Columns, column_named
from hyperwords.formats.text import LINE_ENDS, MAX_LINE_BYTES, read_blocks, read_lines
from hyperwords.progress import log

if TYPE_CHECKING:
    from _csv import Reader

MAX_ROW_CHARACTERS = 100_000
HEADING = ":"
BLANKS = " \t\v\f"
TITLE_ROWS = 3

_COMMENT = re.compile(r'"# |#(?!N/A\b|NAME\?|[A-Z/0]+!)')  # A spreadsheet's error, such as #DIV/0!, starts a row.
_SEPARATORS = "\t;, "  # A tie goes to the earlier: tabs allow spaces in a field, and semicolons allow decimal commas.
_NO_SEPARATOR = "\x1f"  # A table of one column needs none, so its commas may be unquoted.
_FIRST_ROWS = 20
_BYTES_PER_CELL = 50  # Of Python's own
_UNCLOSED = 'a quote in this row is not closed, or text follows it; close it, and write a quote within as ""'


class Row(NamedTuple):
    line: int
    fields: list[str]

    def cell(self, place: int) -> str:
        return self.fields[place] if place < len(self.fields) else ""


class Sheet(NamedTuple):
    rows: list[Row]
    columns: list[int]  # The file's own number, from 1, for each column that was kept.
    separator: str


class NotATable(InputError):
    """The first rows have neither the wanted column nor the same number of fields."""


class _TableHeader(NamedTuple):
    separator: str
    names: list[str]
    line: int  # Its last
    has_title: bool


def read_table(path: PathLike, encoding: str, fits: Callable[[list[str]], bool]) -> Sheet:
    """The rows that are neither empty nor `#` comments, without the columns that are empty throughout.

    The separator is the one under which the most rows have filled fields that `fits` accepts.
    """
    lines = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise InputError(path, f"a row of over {MAX_ROW_CHARACTERS:,} characters; check the file's name", number)
        if line.strip(BLANKS + ',;"') and not _COMMENT.match(line.lstrip(BLANKS)):
            lines[number] = line

    def fitting(table: list[list[str]]) -> int:
        return sum(fits([*filter(None, fields)]) for fields in table if not fields[0].startswith(HEADING))

    separators = [each for each in _SEPARATORS if each == " " or any(each in line for line in lines.values())]
    tables = {separator: [split_line(line, separator) for line in lines.values()] for separator in separators}
    separator, table = max(tables.items(), key=lambda item: fitting(item[1]))
    filled = sorted({at for fields in table for at, field in enumerate(fields) if field})
    if filled and filled[-1] >= len(filled):
        table = [[fields[at] for at in filled[: bisect_left(filled, len(fields))]] or [""] for fields in table]
    return Sheet(list(map(Row, lines, table)), [at + 1 for at in filled], separator)


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, without the blanks round them, and without the empty ones at its end."""
    if separator == " ":
        line = line.replace("\t", " ").strip(BLANKS)
    fields = next(_csv_rows([line], separator)) if '"' in line else line.split(separator)
    fields = [field.strip(BLANKS) for field in fields if field or separator != " "] or [""]
    while len(fields) > 1 and not fields[-1]:
        fields.pop()
    return fields


def places_of(header: Row, *names: str) -> list[int] | None:
    """The first column whose heading matches each of these patterns, in any case. None if one is missing."""
    found = [[at for at, cell in enumerate(header.fields) if re.fullmatch(name, cell.lower())] for name in names]
    return [places[0] for places in found] if all(found) else None


def below(path: PathLike, header: Row, rows: Iterable[Row], places: Sequence[int]) -> list[Row]:
    """Some columns of the rows under a header. Files that were joined repeat it, and those rows are left out."""
    log.info("%s: taking line %d for the header", path, header.line)
    rows = [row for row in rows if row.line > header.line and row.fields != header.fields]
    if longer := [row.line for row in rows if len(row.fields) > len(header.fields)]:
        raise InputError(path, "more cells than the header has; put quotes round what is one cell", longer[0])
    return [Row(row.line, [row.cell(place) for place in places]) for row in rows]


def read_csv(path: PathLike, encoding: str, separator: str, wanted: str | None) -> Iterator[Columns]:
    """Yield batches of rows. The header is the row that names `wanted`, and `separator` is only the likeliest one."""
    blocks = read_blocks(path, encoding, LINE_ENDS, BATCH_BYTES)
    as_bytes = chain.from_iterable(block.data.splitlines(keepends=True) for block in blocks)
    (lines,) = tee(map(bytes.decode, as_bytes), 1)  # So that a copy can look ahead.
    header = _find_header(lines, separator, wanted)
    if header is None:
        remedy = "give it a header, or add --format text to read its lines"
        raise NotATable(path, f"this is not a table, since its first rows differ in their fields; {remedy}")
    if header.has_title:
        log.info("%s: the table's header is on line %d, and what is above it is left out", path, header.line)
    places = _named_places(header, wanted, path)
    names, cells, size = header.names, list[str](), 0  # The cells of one row after another
    body = islice(lines, header.line, None)
    rows = _loosely_quoted(body, header) if header.separator in ("\t", _NO_SEPARATOR) else _quoted(path, body, header)
    for line, fields in rows:
        if size >= BATCH_BYTES:
            yield {name: cells[at :: len(names)] for name, at in places.items()}
            cells, size = [], 0
        if not (text := "".join(fields)) or text.isspace():
            continue
        fields = fields if len(fields) == len(names) else _padded(path, Row(line, fields), names)
        if fields != names:  # Files that were joined repeat their header.
            cells += fields
            size += len(text) + _BYTES_PER_CELL * len(names)
    yield {name: cells[at :: len(names)] for name, at in places.items()}


def _csv_rows(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(lines: Iterator[str], likeliest: str, wanted: str | None) -> _TableHeader | None:
    tables = {each: _first_rows(copy(lines), each) for each in dict.fromkeys(likeliest + ",;\t|")}
    naming = [found for each, rows in tables.items() if wanted and (found := _row_that_names(wanted, rows, each))]
    regular = [found for each, rows in tables.items() if (found := _top_of_regular(rows, each))]
    return max(naming or regular, key=lambda header: len(header.names), default=None)


def _first_rows(lines: Iterator[str], separator: str) -> list[Row]:
    """The first rows that are not empty, each with the line on which it ends."""
    rows, taken = [], list[str]()
    with suppress(csv.Error):
        for fields in islice(filter(_filled, _csv_rows(_noting(lines, taken), separator)), _FIRST_ROWS):
            rows.append(Row(len(taken), fields))
    return rows


def _row_that_names(wanted: str, rows: list[Row], separator: str) -> _TableHeader | None:
    """A title has fewer cells than the header. Under a row with as many, `text` is just a value."""
    fullest = 0
    for line, fields in rows:
        if column_named(wanted, fields) and _filled(fields) > fullest:
            return _TableHeader(separator if len(fields) > 1 else _NO_SEPARATOR, fields, line, fullest > 0)
        fullest = max(fullest, _filled(fields))
    return None


def _top_of_regular(rows: list[Row], separator: str) -> _TableHeader | None:
    """The first row, if all have the same two or more fields. A title of one cell may stand over several."""
    titles = next((at for at, row in enumerate(rows) if _filled(row.fields) > 1), 0)
    top = titles if len(rows) - titles > max(titles, 2) else 0
    widths = {len(row.fields) for row in rows[top:]}
    return (
        _TableHeader(separator, rows[top].fields, rows[top].line, top > 0)
        if len(widths) == 1 and widths != {1}
        else None
    )


def _named_places(header: _TableHeader, wanted: str | None, path: PathLike) -> dict[str, int]:
    """Where each named column is. The unnamed ones are row numbers, or a spreadsheet's margin."""
    places: dict[str, int] = {}
    for at, name in enumerate(map(str.strip, header.names)):
        if name in places and wanted and column_named(wanted, [name]):
            problem = f"two columns are called {name!r}; rename the one that is not the text"
            raise InputError(path, problem, header.line)
        if name:
            places[f"{name} ({at + 1})" if name in places else name] = at
    return places


def _quoted(path: PathLike, lines: Iterator[str], header: _TableHeader) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header, each after the line on which it starts."""
    rows, number = _csv_rows(lines, header.separator, strict=True), header.line + 1
    try:
        for fields in rows:
            yield number, fields
            number = header.line + rows.line_num + 1
    except csv.Error as error:
        too_long = f"a row has over {MAX_LINE_BYTES:,} characters; close its quote, or divide its text"
        raise InputError(path, too_long if "field limit" in str(error) else _UNCLOSED, number) from None


def _loosely_quoted(lines: Iterator[str], header: _TableHeader) -> Iterator[tuple[int, list[str]]]:
    """The same, for a TSV.

    Spreadsheets quote a TSV as they do a CSV. Other programs do not, and then a text may open with a quotation. So a
    quote in a TSV is plain text where it is not closed, or where it would swallow lines that are whole rows.
    """
    number, separator = header.line + 1, header.separator
    again, taken = deque[str](), list[str]()
    while True:
        with suppress(csv.Error):
            for fields in _csv_rows(_noting(chain(_draining(again), lines), taken), separator, strict=True):
                if len(taken) > 1 and _are_rows(taken, header):
                    break
                yield number, fields
                number += len(taken)
                taken.clear()
            else:
                return
        yield number, [field.lstrip(" ") for field in taken[0].rstrip("\r\n").split(separator)]
        again.extendleft(reversed(taken[1:]))
        number, taken = number + 1, []


def _are_rows(lines: list[str], header: _TableHeader) -> bool:
    """Whether these are several lines that each have the header's fields. One that starts with a tab is indented."""
    tabs = len(header.names) - 1
    if header.separator != "\t" or all(line.startswith("\t") for line in lines[1:] if line.strip()):
        return False
    return all(line.count("\t") == tabs for line in lines if line.strip())


def _padded(path: PathLike, row: Row, names: list[str]) -> list[str]:
    """With as many cells as the header. Only empty ones at the end may be missing, or be extra."""
    width = len(row.fields)
    if _filled(row.fields[len(names) :]) or _filled(names[width:]):
        problem = f"this row has {width:,} field{'s' * (width > 1)}, and the header {len(names):,}"
        raise InputError(path, f"{problem}; put quotes round a text that holds separators or line breaks", row.line)
    return (row.fields + [""] * len(names))[: len(names)]


def _noting(lines: Iterable[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def _draining(lines: deque[str]) -> Iterator[str]:
    while lines:
        yield lines.popleft()


def _filled(fields: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in fields)
