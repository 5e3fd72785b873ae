"""A report as GitHub's Markdown. Its plots are files beside it."""

import html
import re
from collections.abc import Iterable

from hyperwords.formats.cells import printable
from hyperwords.rendering.elements import (
    Aside,
    Bullets,
    Code,
    Command,
    Element,
    Figure,
    Inline,
    Notice,
    Page,
    Paragraph,
    Strong,
    Table,
    pieces,
)

_MARKUP = re.compile(r"[\\`*\[\]~$#]|(?<![^\W_])_|_(?![^\W_])")  # An underscore inside a word means nothing.


def to_markdown(page: Page, stem: str) -> str:
    parts = [f"# {_inline(page.title)}", _inline(page.lead)]
    for section in page.sections:
        parts += [f"## {_inline(section.title)}", *(_element(element, stem) for element in section.elements)]
    return "\n\n".join([*parts, _inline(page.footer)]) + "\n"


def _element(element: Element, stem: str) -> str:
    match element:
        case Paragraph(text):
            return _inline(text)
        case Notice(text):
            return f"> {_inline(text)}"
        case Bullets(items):
            return "\n".join(f"- {_inline(item)}" for item in items)
        case Command(line):
            return f"{_fence(line, 3)}sh\n{printable(line)}\n{_fence(line, 3)}"
        case Table(heading, rows):
            columns = dict(element.columns())
            rule = "|" + "|".join("---:" if is_right else "---" for is_right in columns.values()) + "|"
            first, *others = (_row(cells[at] for at in columns) for cells in (heading, *rows))
            body = "\n".join([first, rule, *others])
        case Figure(plots):
            body = "\n".join(f"![{_inline(plot.description)}]({stem}.{plot.name}.svg)" for plot in plots)
        case _:
            raise TypeError(f"a report has no {type(element).__name__}")
    return "\n\n".join(filter(None, [f"### {_inline(element.title)}", _inline(element.caption), body]))


def _row(cells: Iterable[Inline]) -> str:
    return "| " + " | ".join(_inline(cell).replace("|", r"\|") for cell in cells) + " |"


def _inline(text: Inline) -> str:
    return "".join(map(_piece, pieces(text)))


def _piece(piece: str) -> str:
    line = printable(piece)
    if isinstance(piece, Code):
        fence, margin = _fence(line, 1), " " * ("`" in line)
        return f"{fence}{margin}{line}{margin}{fence}"
    escaped = html.escape(_MARKUP.sub(r"\\\g<0>", line), quote=False)
    return f"**{escaped}**" if isinstance(piece, Strong) else f" {escaped}" if isinstance(piece, Aside) else escaped


def _fence(code: str, least: int) -> str:
    """More backticks than the code holds in a row, so that it cannot end its own fence."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])
