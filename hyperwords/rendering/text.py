"""Elements as text for a terminal."""

from collections.abc import Iterable, Iterator

import wcwidth

from hyperwords.formats.cells import printable
from hyperwords.rendering.elements import (
    Blockquote,
    Bullets,
    Command,
    Element,
    Heading,
    Inline,
    Notice,
    Paragraph,
    Table,
    pieces,
)

_INDENT = "    "


def text_lines(elements: Iterable[Element]) -> Iterator[str]:
    """A blank line stands before a heading and around a table. Figures are left out."""
    before: Element | None = None
    for element in elements:
        if lines := list(_lines(element)):
            apart = isinstance(element, Heading | Table) or isinstance(before, Table)
            if apart and before and not isinstance(before, Heading):
                yield ""
            yield from lines
            before = element


def _lines(element: Element) -> Iterator[str]:
    match element:
        case Heading(text) | Paragraph(text) | Notice(text):
            yield _plain(text)
        case Bullets(items):
            yield from (_INDENT + _plain(item) for item in items)
        case Command(line):
            yield _INDENT + printable(line)
        case Blockquote(left, match, right, source):
            yield printable(f'{_INDENT}"{(left + match + right).strip()}"' + f" ({source})" * bool(source))
        case Table(tabs=True):
            yield from ("\t".join(map(_plain, row)) for row in element.rows)
        case Table() if element.rows:
            yield from filter(None, map(_plain, (element.title, element.caption)))
            yield from _aligned(element)


def _aligned(table: Table) -> Iterator[str]:
    rows, columns = [table.heading, *table.rows] if table.heading else table.rows, []
    for at, is_right in table.columns():
        cells = [_plain(row[at]) for row in rows]
        width, pad = max(map(wcwidth.width, cells)), wcwidth.rjust if is_right else wcwidth.ljust
        columns.append([pad(cell, width) for cell in cells])
    return ("   ".join(row).rstrip() for row in zip(*columns, strict=True))


def _plain(text: Inline) -> str:
    return printable("".join(pieces(text)))
