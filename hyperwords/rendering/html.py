"""Elements as one HTML page that needs no other file and no network.

The page is built as a tree and never as a string, so no word of a user's can become markup.
"""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import Any

from lxml import etree, html
from lxml.builder import E

from hyperwords.formats.cells import printable
from hyperwords.rendering.elements import (
    Aside,
    Blockquote,
    Bullets,
    Code,
    Command,
    Element,
    Figure,
    Heading,
    Inline,
    Notice,
    Page,
    Paragraph,
    Plot,
    Strong,
    Table,
    Widget,
    pieces,
)

Node = Any  # An lxml element, or a string

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_LONG_CELL = 30  # Letters. Such a cell may wrap.
_ENLARGED = 1.2  # A figure's letters are sized for paper.
_FEWEST_LINKS = 4  # A page with fewer sections needs no list of them.


def to_html(page: Page) -> str:
    widgets = [element for element in page.elements() if isinstance(element, Widget)]
    hashes = (b64encode(hashlib.sha256(each.script.encode()).digest()).decode() for each in widgets)
    policy = _POLICY + "".join(f"; script-src 'sha256-{each}'" for each in hashes)  # No other script can run.
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.meta({"http-equiv": "Content-Security-Policy"}, content=policy),
        E.title(printable(page.title)),
        E.style(files(__package__).joinpath("page.css").read_text(encoding="utf-8"), *(each.style for each in widgets)),
    )
    header, main = E.header(E.h1(printable(page.title))), E.main()
    if page.lead:
        header.append(E.p(*_inline(page.lead)))
    links = []
    for number, section in enumerate(page.sections, 1):
        title = [E.h2(printable(section.title))] if section.title else []
        main.append(E.section(*title, *_nodes(section.elements), id=f"section-{number}"))
        links += [E.a(each.text, href=f"#section-{number}") for each in title]
    if len(links) >= _FEWEST_LINKS:
        header.append(E.nav(*links))
    root = E.html(head, E.body(header, main, E.footer(printable(page.footer))), lang="en")
    return html.tostring(root, encoding="unicode", doctype="<!DOCTYPE html>") + "\n"


def to_fragment(elements: Iterable[Element]) -> str:
    """For a notebook, which has styles of its own."""
    return html.tostring(E.div(*_nodes(elements)), encoding="unicode")


def _nodes(elements: Iterable[Element]) -> Iterator[Node]:
    for element in elements:
        match element:
            case Heading(text):
                yield E.h3(printable(text))
            case Paragraph(text):
                yield E.p(*_inline(text))
            case Notice(text):
                yield E.p({"class": "notice"}, *_inline(text))
            case Bullets(items):
                yield E.ul(*(E.li(*_inline(item)) for item in items))
            case Command(line):
                yield E.pre(*_unbroken(line))
            case Blockquote(left, match, right, source):
                passage = E.p(printable(left), *[E.mark(printable(match))] * bool(match), printable(right), dir="auto")
                yield E.blockquote(passage, *[E.cite(printable(source))] * bool(source))
            case Table() if element.rows:
                yield from (*_titles(element), _table(element))
            case Figure(plots):
                yield from (*_titles(element), E.div({"class": "plots"}, *map(_plot, plots)))
            case Widget(markup, _, script, data):
                # With no < in it, no word can end the element that holds the data.
                text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
                yield from (
                    html.fromstring(markup),
                    E.script(text, id="data", type="application/json"),
                    E.script(script),
                )
        yield "\n"


def _titles(element: Table | Figure) -> Iterator[Node]:
    if element.title:
        yield E.h3(printable(element.title))
    if element.caption:
        yield E.p({"class": "caption"}, *_inline(element.caption))


def _table(table: Table) -> Node:
    columns = dict(table.columns())
    lengths = {at: max(len("".join(pieces(row[at]))) for row in table.rows) for at in columns}
    is_long = {at: length > _LONG_CELL for at, length in lengths.items()}
    # The names of the rows stay in view. Long text, such as the left of a concordance, is no name.
    names = [at for at in columns if at < table.labels and not (columns[at] and is_long[at])]

    def cell(text: Inline, at: int, is_heading: bool) -> Node:
        kinds = ["right"] * columns[at]
        if at in names:
            node = E.th(E.div(*_inline(text)))
            kinds.append("label")
        else:
            node = E("th" if is_heading else "td", *_inline(text))
            kinds += ["long"] if is_long[at] else ["figure"] * (not is_heading)
        if node.tag == "th":
            node.set("scope", "col" if is_heading else "row")
        if kinds:
            node.set("class", " ".join(kinds))
        return node

    def row(cells: Sequence[Inline], is_heading: bool = False) -> Node:
        return E.tr(*(cell(cells[at], at, is_heading) for at in columns), "\n")

    heading = [E.thead(row(table.heading, is_heading=True))] if table.heading else []
    region = {"class": "scrolls", "role": "region", "aria-label": printable(table.title or "Table"), "tabindex": "0"}
    if len(names) > 1:  # The second must know how far in it stays.
        region["style"] = f"--first-label: {0.65 * max(lengths[names[0]], 5):.1f}em"
    return E.div(region, E.table(*heading, E.tbody(*map(row, table.rows))))


def _plot(plot: Plot) -> Node:
    svg = etree.fromstring(plot.svg.encode(errors="replace"), etree.XMLParser(remove_comments=True, huge_tree=True))
    etree.strip_elements(svg, "{*}metadata")
    svg.set("style", f"width: {float(svg.get('width').removesuffix('pt')) * _ENLARGED:.0f}pt")
    svg.attrib.update({"role": "img", "aria-label": printable(plot.description)})
    return E.figure(svg)


def _inline(text: Inline) -> Iterator[Node]:
    for piece in pieces(text):
        if isinstance(piece, Code):
            yield E.code(*_unbroken(piece))
        elif isinstance(piece, Strong | Aside):
            yield E("strong" if isinstance(piece, Strong) else "small", printable(piece))
        else:
            yield printable(piece)


def _unbroken(line: str) -> list[Node]:
    """Each word in a box of its own, so that no line ends inside a flag."""
    return [node for word in printable(line).split(" ") for node in (" ", E.span(word))][1:]
