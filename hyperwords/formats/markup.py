"""What the readers of TEI and HTML share: from a tree of elements to paragraphs and their pages.

A stylesheet turns the tree into one string, inside libxslt and without the GIL. Where an element means something for
the words round it, as a line's end does, the stylesheet leaves a mark. Python then visits only the marks.
"""

import re
import threading
from collections.abc import Mapping
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from lxml import etree

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.text import PAGE_BREAK

XmlElement = Any

# Unicode keeps these characters for a program's own use.
_JOINT, _PARAGRAPH, _PAGE, _LOST_LETTERS = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_LINE_END, _PAGE_END, _IN_WORD, _BETWEEN_WORDS, _EDGE = "lpnye"  # The kinds of joint

# What a stylesheet may put in an element's place
CONTENT = "<xsl:apply-templates/>"
PARAGRAPH = f"{_PARAGRAPH}{CONTENT}{_PARAGRAPH}"
SPACE = "<xsl:text> </xsl:text>"
SPACED = f"{SPACE}{CONTENT}{SPACE}"
EDGE = _JOINT + _EDGE  # Parts two words, and adds no space before a comma.
LINE_END = _JOINT + _LINE_END
IN_WORD = _JOINT + _IN_WORD
BETWEEN_WORDS = _JOINT + _BETWEEN_WORDS
NEW_PAGE = f'{_JOINT}{_PAGE_END}<xsl:value-of select="@n"/>{_PAGE}'
LOST_LETTERS = _LOST_LETTERS
LOST_WORDS = "[…]"

_HYPHENS = ("-", "‐", "‑", "⸗", "=")  # OCR takes the double hyphen of Fraktur for the last.
_DIVISIONS = ("¬", "\xad", "∣", "¦")  # These are never part of a word's spelling.
_PART_OF_WORD = re.compile(rf"[^\s{_PARAGRAPH},.;:!?()\[\]\"“”„«»—–/-]*")
_GAP = f" {_PARAGRAPH}"
_TURN = re.compile(f"{_PAGE}(?:(?<=[^{_GAP}].)[^{_GAP}]*)?(?:[{_GAP}{_PAGE}]|{re.escape(LOST_WORDS)})*")
_LONGEST_WORD = 100

_STYLESHEET = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" {namespaces}>
<xsl:output method="text" encoding="UTF-8"/>
<xsl:template match="/">
  <xsl:variable name="text"><xsl:apply-templates select="{start}"/></xsl:variable>
  <xsl:value-of select="normalize-space($text)"/>
</xsl:template>
{templates}
</xsl:stylesheet>"""


class Work(NamedTuple):
    """A book, a play or a web page."""

    about: dict[str, str]
    text: str  # A blank line follows each paragraph.
    pages: list[str]  # For each PAGE_BREAK in the text, its number as it is printed, or nothing


def stylesheet(start: str, rules: Mapping[str, str], namespaces: str = "") -> str:
    """XSLT that reads from the elements `start`. Each rule has a pattern and what it gives; a later rule wins."""
    templates = (
        f'<xsl:template match={quoteattr(pattern)} priority="{at}">{gives}</xsl:template>'
        for at, (pattern, gives) in enumerate(rules.items())
    )
    return _STYLESHEET.format(namespaces=namespaces, start=start, templates="".join(templates))


def work_of(root: XmlElement, xslt: str, title: str, author: str, date: str) -> Work:
    marked = str(_compiled(xslt, threading.get_ident())(root)).replace("\xa0", " ").replace(PAGE_BREAK, " ")
    text, pages = _settle_joints(marked)
    about = {"title": title, "author": author, "date": date, "year": year_of(date)}
    text = _paragraphs(_without_damaged_words(text))
    return Work(about, text, pages[: text.count(PAGE_BREAK)])


def year_of(date: str) -> str:
    """The first number of four digits. ISO writes 441 BC as -0441."""
    found = re.search(r"(^-|(?<!\d))\d{4}(?!\d)", date)
    return str(int(found[0])) if found else ""


def broken_markup(path: PathLike, message: str, line: int | None) -> InputError:
    cause = " ".join(re.sub(r", line \d+, column \d+$", "", message).split())
    problem = f"the markup is broken ({cause}); mend it there"
    if deep := re.match(r"Excessive depth in document: (\d+)", cause):
        problem = f"elements nest more than {int(deep[1]):,} deep, which is the limit; close those that were left open"
    elif "XML_PARSE_HUGE" in cause:
        problem = "over 10,000,000 bytes stand between two tags, which is the limit; divide the text into paragraphs"
    return InputError(path, problem, max(line or 1, 1))


@lru_cache(maxsize=256)
def _compiled(xslt: str, thread: int) -> Any:
    """Each thread has its own, since libxslt keeps its names, and lxml its errors, with the stylesheet."""
    return etree.XSLT(etree.fromstring(xslt), access_control=etree.XSLTAccessControl.DENY_ALL)


def _settle_joints(marked: str) -> tuple[str, list[str]]:
    """The text with its divided words made whole and a mark where each page starts, and the pages' numbers."""
    before, *pieces = (marked + _PARAGRAPH).split(_JOINT)
    settled, pages, kinds = [], [], ""
    for piece in pieces:
        kind, after = piece[:1], piece[1:]
        if kind == _PAGE_END:
            page, _, after = after.partition(_PAGE)
            pages.append(page.strip())
        kinds += kind + " " * after.startswith(" ")
        if after := after.lstrip(" "):  # Joints with only spaces between them are settled together.
            before = _end_of(before, kinds, after, marked) + _PAGE * kinds.count(_PAGE_END)
            settled.append(before[:-1])
            before, kinds = before[-1:] + after, ""  # `after` may be a lone hyphen, and the letter before it matters.
    return "".join([*settled, before]), pages


def _end_of(before: str, kinds: str, after: str, work: str) -> str:
    """The text before some joints, ending in a space if they part two words."""
    bare, following = before.rstrip(" "), after[0]
    if _BETWEEN_WORDS in kinds or (bare.endswith(_HYPHENS) and after.startswith(("und ", "oder "))):  # Ein- und Ausgang
        return bare + " "
    if _IN_WORD in kinds or _LINE_END in kinds or _PAGE_END in kinds:
        if bare.endswith(_DIVISIONS):
            return bare[:-1]
        if bare.endswith(_HYPHENS) and (_IN_WORD in kinds or (bare[-2:-1].isalpha() and following.isalnum())):
            stem = bare[:-1].rstrip(" ")
            is_compound = following.isdigit() or (following.isupper() and not stem[-1:].isupper())  # Anglo-Saxon
            if _IN_WORD not in kinds and _LINE_END not in kinds:
                is_compound = is_compound or _are_two_words(stem, after, work)
            return stem + bare[-1] * is_compound
    if _IN_WORD in kinds:
        return bare
    is_edge = _EDGE in kinds and following.isalnum() and (bare[-1:].isalnum() or bare.endswith(tuple(",.;:!?]")))
    return bare + " " * (is_edge or _LINE_END in kinds or " " in kinds or before != bare)


def _are_two_words(before: str, after: str, work: str) -> bool:
    """An edition that marks only pages keeps both `straw-coloured` and `imagina-tion`. Its other pages tell which."""
    first, second = _last_word(before), _first_word(after)
    return first + second not in work and f" {first} " in work and f" {second} " in work


def _without_damaged_words(text: str) -> str:
    """What is left of a word that lacks some letters would pass for other words, as `ro` and `all` would."""
    if _LOST_LETTERS not in text:
        return text
    pieces = text.split(_LOST_LETTERS)
    kept = []
    for at, piece in enumerate(pieces):
        start = len(_first_word(piece)) if at else 0
        if 0 < at < len(pieces) - 1 and start == len(piece):  # The same word lacks more letters.
            kept.append(_PAGE * piece.count(_PAGE))
            continue
        stop = len(piece) - (len(_last_word(piece)) if at < len(pieces) - 1 else 0)
        kept += LOST_WORDS * (at > 0), _PAGE * piece.count(_PAGE, 0, start), piece[start:stop]
        kept.append(_PAGE * piece.count(_PAGE, max(start, stop)))
    return "".join(kept)


def _first_word(text: str) -> str:
    found = _PART_OF_WORD.match(text)
    return found[0] if found else ""


def _last_word(text: str) -> str:
    return _first_word(text[:-_LONGEST_WORD:-1])[::-1]


def _paragraphs(text: str) -> str:
    """A page break goes just before its page's first whole word. A word that it divides is on the page before."""
    text = _TURN.sub(lambda turn: turn[0].replace(_PAGE, "") + PAGE_BREAK * turn[0].count(_PAGE), text)
    paragraphs = filter(None, map(str.strip, text.rstrip(PAGE_BREAK).split(_PARAGRAPH), repeat(" ")))
    return "\n\n".join([*filter(LOST_WORDS.__ne__, paragraphs), ""])
