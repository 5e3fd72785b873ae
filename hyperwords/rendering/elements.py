"""What a result or a report is made of. Every string is plain text, and whatever renders it does the escaping."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any


class Code(str):
    """A flag or a path, inside a sentence or a cell."""


class Strong(str):
    """What the reader should see first."""


class Aside(str):
    """What qualifies a figure, such as its interval."""


Inline = str | Sequence[str]  # One piece, or several in a row.


def pieces(text: Inline) -> list[str]:
    return list(filter(None, [text] if isinstance(text, str) else text))


def show(value: float | None, form: str = "z.3f") -> str:
    """A number for a table's cell. None and NaN leave the cell empty."""
    return "" if value is None or value != value else format(value, form)


def show_interval(interval: Sequence[float] | None, form: str = "z.3f") -> str:
    return "" if interval is None else f"{interval[0]:{form}} to {interval[1]:{form}}"


@dataclass
class Heading:
    text: str


@dataclass
class Paragraph:
    text: Inline


@dataclass
class Notice:
    """A paragraph that the reader must not miss."""

    text: Inline


@dataclass
class Bullets:
    items: Sequence[Inline]


@dataclass
class Command:
    line: str


@dataclass
class Blockquote:
    """A passage as it is printed. `source` says where to find it."""

    left: str
    match: str = ""
    right: str = ""
    source: str = ""


@dataclass
class Table:
    """A table for people to read. A column whose cells are all empty is left out, and so is a table with no rows."""

    heading: Sequence[Inline]  # Empty for a list of names and values
    rows: Sequence[Sequence[Inline]]
    align: str = ""  # < or > for each column. The rest are aligned left.
    _: KW_ONLY
    title: str = ""
    caption: Inline = ""
    labels: int = 1  # How many columns name a row
    tabs: bool = False  # As text, it is for other programs: tabs between the cells, and no heading.

    def columns(self) -> Iterator[tuple[int, bool]]:
        """The place of each column that is shown, and whether it is aligned right."""
        for at in range(len(self.rows[0]) if self.rows else 0):
            if any(pieces(row[at]) for row in self.rows):
                yield at, self.align[at : at + 1] == ">"


@dataclass
class Plot:
    name: str
    description: str  # For a reader who cannot see it
    svg: str


@dataclass
class Figure:
    plots: Sequence[Plot]
    title: str = ""
    caption: Inline = ""


@dataclass
class Widget:
    """A part of a page that a reader works. Only its `data` may hold users' words. The script reads it as JSON."""

    markup: str
    style: str
    script: str
    data: Any


Element = Heading | Paragraph | Notice | Bullets | Command | Blockquote | Table | Figure | Widget


@dataclass
class Section:
    title: str
    elements: Sequence[Element]


@dataclass
class Page:
    title: str
    lead: Inline
    sections: Sequence[Section]
    footer: str

    def elements(self) -> list[Element]:
        return [element for section in self.sections for element in section.elements]

    def plots(self) -> list[Plot]:
        return [plot for element in self.elements() if isinstance(element, Figure) for plot in element.plots]
