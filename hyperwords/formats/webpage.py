"""The text of an HTML page, as a reader would read it, and what its head says of it."""

import re
import sys
from collections.abc import Iterator

from lxml import etree

from hyperwords.formats.artefact import PathLike
from hyperwords.formats.markup import (
    LINE_END,
    NEW_PAGE,
    PARAGRAPH,
    SPACED,
    Work,
    XmlElement,
    broken_markup,
    stylesheet,
    work_of,
)
from hyperwords.formats.text import read_blocks

_PIECE_BYTES = 2**16  # Most pages are small, and a larger buffer takes longer to make than they do to read.
_END_TAGS = re.compile(rb"</(?i:body|html)(?=[\s/>])[^<>]*>")
_PAGE_NUMBERS = {"pagenum", "pagebreak"}
_DEEP = sys.platform != "win32"  # There the stack is too small for a stylesheet to follow 2,048 levels of tags.
_NOTES = {"footnote", "footnotes", "noteref", "fnanchor"}
_MARKED_BY = {b"class": "class", b"role": "role", b"epub:type": "*[name() = 'epub:type']"}
_MARKS = "[contains(., 'page') or contains(., 'note') or contains(., 'fnanchor')]"

_BLOCKS = """body main article section div p h1 h2 h3 h4 h5 h6 hr ul ol li dl dt dd table caption tr blockquote pre
    address figure figcaption details summary form center"""
_STYLESHEET = stylesheet(
    "*/body",
    {
        "|".join(_BLOCKS.split()): PARAGRAPH,
        "td|th|option": SPACED,
        "br": LINE_END,
        "pb": NEW_PAGE,
        "script|style|noscript|template|svg|nav|header|footer|aside|title|rt": "",
    },
)


def read_html(path: PathLike, encoding: str) -> Iterator[Work]:
    # A browser shows what follows the body's end, as in pages that were joined. The parser would start a new tree.
    page = _END_TAGS.sub(b" ", b"".join(block.data for block in read_blocks(path, encoding, b">\n", _PIECE_BYTES)))
    # It is parsed whole, since a damaged page crashes the incremental parser of libxml2 2.11, which Windows has.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=_DEEP)
    root = etree.fromstring(page + b"<p></p>", parser)  # It makes up a body, but not for an empty page.
    for entry in parser.error_log.filter_from_fatals():
        raise broken_markup(path, entry.message, entry.line)
    if root is None:  # All of it is within a comment that is never closed.
        root = etree.Element("html")
    _rename_marked(root, [path for name, path in _MARKED_BY.items() if name in page or name.upper() in page])
    meta = {each.get("name", each.get("property", "")).lower(): each.get("content", "") for each in root.iter("meta")}
    title = " ".join(root.findtext("head/title", "").split())
    author = meta.get("author") or meta.get("dc.creator", "")
    date = meta.get("date") or meta.get("dc.date") or meta.get("article:published_time", "")
    yield work_of(root, _STYLESHEET, title, author, date)


def _rename_marked(root: XmlElement, attributes: list[str]) -> None:
    """HTML has no elements for notes and page numbers, but only classes and roles."""
    for attribute in attributes:
        for value in root.xpath(f"body/descendant::*/@{attribute}{_MARKS}"):
            marks, element = set(value.replace("doc-", "").split()), value.getparent()
            if marks & _PAGE_NUMBERS:
                label = element.get("aria-label") or element.get("title") or "".join(element.itertext())
                element.tag = "pb"
                element.set("n", "".join(re.findall(r"\w+", label)[-1:]))  # The 4 of [Pg 4]
            elif marks & _NOTES:
                element.tag = "aside"
