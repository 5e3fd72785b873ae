"""TEI: P5, P4, and the Text Creation Partnership's own kind, whose names are in capitals."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html.entities import html5
from itertools import chain, islice
from xml.sax.saxutils import quoteattr

from lxml import etree

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.columns import listed
from hyperwords.formats.markup import (
    BETWEEN_WORDS,
    CONTENT,
    EDGE,
    IN_WORD,
    LINE_END,
    LOST_LETTERS,
    LOST_WORDS,
    NEW_PAGE,
    PARAGRAPH,
    SPACE,
    SPACED,
    Work,
    XmlElement,
    broken_markup,
    stylesheet,
    work_of,
    year_of,
)
from hyperwords.formats.text import open_bytes, read_blocks
from hyperwords.progress import log

_PIECE_BYTES = 2**20
_PIECES_PARSED_WHOLE = 32
_DOCUMENTS = ("{*}TEI", "{*}TEI.2", "ETS")
_XINCLUDE = "http://www.w3.org/2001/XInclude"
_SAFELY = {"resolve_entities": False, "load_dtd": False, "no_network": True}


def _any_of(names: str) -> str:
    return "|".join(f"t:{name}" for name in names.split())


def _only(path: str) -> str:
    return f'<xsl:apply-templates select="{path}"/>'


def _first_of(best: str, otherwise: str) -> str:
    return _only(f"({best})[1]") + f'<xsl:if test="not({best})">{_only(f"({otherwise})[1]")}</xsl:if>'


_BLOCKS = """text body div div0 div1 div2 div3 div4 div5 div6 div7 p ab head l lg list item table row sp stage u opener
    closer salute signed dateline byline trailer epigraph argument postscript letter figure addrLine entry
    entryFree sense surface zone"""
_NOT_TEXT = """fw figDesc desc del surplus metamark formula index speaker castList back listApp witDetail wit interp
    interpGrp span spanGrp fs binaryObject rt"""
_WHOLE_WORDS = " or ".join(
    f"contains(concat(@extent, @unit, @reason, @desc), '{sign}')"
    for sign in ("word", "line", "page", "para", "foreign", "editorial", "sampling", "irrelevant", "math", "music")
)
_BREAK = f"""<xsl:if test="@break = 'no'">{IN_WORD}</xsl:if><xsl:if test="@break = 'yes'">{BETWEEN_WORDS}</xsl:if>"""

_RULES = {
    _any_of(_BLOCKS): PARAGRAPH,
    _any_of("w pc s cell label"): SPACED,
    _any_of("q quote said bibl author forename surname roleName street settlement orth def"): EDGE + CONTENT + EDGE,
    _any_of(_NOT_TEXT) + "|t:expan//t:am|t:app[@from]|xi:include": "",
    "t:restore/t:del|t:w//t:pc": CONTENT,
    _any_of("note noteGrp pause vocal kinesic incident shift"): EDGE,
    "t:ref[starts-with(@target, '#')][not(translate(., '0123456789[]()*† ', ''))]": EDGE,  # The mark of a note
    "t:front": _only("(.//t:pb)[last()]"),
    "t:space": SPACE,
    # Of several readings, the editor's is the text. The white space between them is not.
    "t:choice": _first_of(_any_of("corr reg expan ex supplied"), "*"),
    "t:app[not(@from)]": _first_of("t:lem|t:rdgGrp/t:lem", "t:rdg|t:rdgGrp/t:rdg"),
    "t:subst": _only("*"),
    "t:lb|t:cb": _BREAK + LINE_END,
    "t:line": CONTENT + LINE_END,
    "t:milestone|t:gb": _BREAK,
    "t:pb": _BREAK + NEW_PAGE,
    "t:g[starts-with(@ref, 'char:EOL')]": IN_WORD,
    "t:pc[@force = 'weak']": IN_WORD + CONTENT,
    "t:gap": LOST_LETTERS,
    f"t:gap[{_WHOLE_WORDS}]": SPACE + LOST_WORDS + EDGE,
}
_LEMMAS = {
    "*[@lemma != '']": f'{SPACE}<xsl:value-of select="@lemma"/>{_only(".//t:pb")}{BETWEEN_WORDS}',
    "t:w[t:w/@lemma]": _only("t:w|t:pb"),  # A contraction, such as `del`, holds the words that it stands for.
}

_NOT_OF_A_NAME = {"idno", "date", "birth", "death", "note", "affiliation", "email", "ptr"}
_OF_THE_WORK = "[not(ancestor::t:author|ancestor::t:editor|ancestor::t:respStmt|ancestor::t:title|ancestor::t:note)]"
_HEADER = "(t:teiHeader|t:header)"
_TITLES = (f"{_HEADER}/t:fileDesc/t:titleStmt/t:title", f"{_HEADER}//t:sourceDesc//t:title")
_AUTHORS = (f"{_HEADER}/t:fileDesc/t:titleStmt/t:author", f"{_HEADER}//t:sourceDesc//t:author")
_SOURCES = "|".join(f"t:sourceDesc//t:{name}" for name in ("bibl", "biblFull", "biblStruct", "msDesc"))
_DATES = (  # The best kind first
    f"{_HEADER}//t:creation//t:date|{_HEADER}//t:origDate|t:standOff//t:event[@type = 'written']",
    f"{_HEADER}//t:bibl[@type = 'firstEdition']//t:date{_OF_THE_WORK}",
    "t:standOff//t:event[@type = 'print' or @type = 'premiere']",
    f"{_HEADER}//t:sourceDesc//t:date{_OF_THE_WORK}",
    # For a copy of an older work, this would date only the copy.
    f"{_HEADER}/t:fileDesc[not({_SOURCES})]/t:publicationStmt//t:date",
)


class _NoFiles(etree.Resolver):
    def resolve(self, url: str, public_id: str, context: object) -> object:
        return self.resolve_string(" ", context)


def read_tei(path: PathLike, encoding: str, lemmas: bool = False) -> Iterator[Work]:
    """Each <TEI> of a file, with all its texts. The file names its own encoding, unless it is told another."""
    is_tei, included, entities = False, set[str](), set[str]()
    for element in _elements(path, encoding):
        entities |= _drop_entities(element)
        included |= _included(element)
        if _find(element, "(t:text|t:group|t:eebo)/descendant::t:body[1]|t:sourceDoc"):
            is_tei = True
            yield _work(element, lemmas, path)
    if included:
        log.warning(
            "%s: the files that it includes are left out, unless they are in the corpus too: %s",
            path,
            listed(sorted(included), 5),
        )
    elif not is_tei:
        raise _not_tei(path)
    if entities:
        log.warning("%s: entities are never expanded, so the text lacks %s", path, " ".join(sorted(entities)[:5]))


def _elements(path: PathLike, encoding: str) -> Iterator[XmlElement]:
    """Each element that is a document, and then the root if it is not one."""
    told = None if encoding == "utf-8" else "utf-8"
    options = {"encoding": told, "remove_comments": True, "remove_pis": True, "collect_ids": False, **_SAFELY}
    pieces = (block.data for block in read_blocks(path, encoding, b">\n", _PIECE_BYTES)) if told else _raw(path)
    start = list(islice(pieces, _PIECES_PARSED_WHOLE))
    try:
        if len(start) < _PIECES_PARSED_WHOLE:
            root = etree.fromstring(b"".join(start), _closed(etree.XMLParser(**options)))
            documents = list(root.iter(*_DOCUMENTS))
            yield from documents if documents[:1] == [root] else [*documents, root]
        else:
            parser = etree.XMLPullParser(("start", "end"), tag=_DOCUMENTS, **options)
            yield from _one_by_one(_closed(parser), chain(start, pieces), path)
    except etree.XMLSyntaxError as error:
        raise broken_markup(path, error.msg, error.lineno) from None


def _closed(parser: etree.XMLParser) -> etree.XMLParser:
    """Told to pass over xml:ids, which texts that were joined may share, libxml2 asks for the DTD. It gets none."""
    parser.resolvers.add(_NoFiles())
    return parser


def _one_by_one(parser: etree.XMLPullParser, pieces: Iterable[bytes], path: PathLike) -> Iterator[XmlElement]:
    """A large corpus, with one document in memory at a time. This parser takes the GIL for each element."""
    has_begun = False
    for count, piece in enumerate(pieces):
        parser.feed(piece)
        for entry in parser.feed_error_log.filter_from_fatals():  # lxml passes over an unknown entity.
            raise broken_markup(path, entry.message, entry.line)
        for event, element in parser.read_events():
            has_begun = True
            if event == "end" and element.getparent() is not None:
                yield element
                element.clear()
        if count == _PIECES_PARSED_WHOLE and not has_begun:
            raise _not_tei(path)
    yield parser.close()


def _raw(path: PathLike) -> Iterator[bytes]:
    with open_bytes(path) as stream:
        yield from iter(lambda: stream.read(_PIECE_BYTES), b"")


def _not_tei(path: PathLike) -> InputError:
    return InputError(path, "this is not TEI with a <body>; convert it, or add --format text to read its markup too")


def _drop_entities(element: XmlElement) -> set[str]:
    """One with a standard name, such as &eacute;, becomes its character. Any other leaves a gap, and is returned."""
    unknown = set()
    if element.getroottree().docinfo.doctype:
        for entity in element.iter(etree.Entity):
            if (character := html5.get(f"{entity.name};", LOST_LETTERS)) == LOST_LETTERS:
                unknown.add(entity.text)
            entity.tail = character + (entity.tail or "")
        etree.strip_elements(element, etree.Entity, with_tail=False)
    return unknown


def _included(element: XmlElement) -> set[str]:
    """The files that an element would take text from. What a header includes is not text."""
    found = element.iter(f"{{{_XINCLUDE}}}include")
    return {each.get("href", "") for each in found if next(each.iterancestors("{*}teiHeader"), None) is None}


def _work(document: XmlElement, lemmas: bool, path: PathLike) -> Work:
    if lemmas and not _find(document, "t:text/descendant::*[@lemma][1]"):
        raise InputError(path, "no word here has a lemma; drop --text 'lemma'")
    titles = next(filter(None, (_find(document, each) for each in _TITLES)), [])
    authors = next(filter(None, (_find(document, each) for each in _AUTHORS)), [])
    author = "; ".join(filter(None, dict.fromkeys(map(_name_of, authors))))
    title = _text_of(titles[0]) if titles else ""
    return work_of(document, _stylesheet(document.tag, lemmas), title, author, _date(document))


def _name_of(author: XmlElement) -> str:
    """Without identifiers and the years of a life. Of a name in several languages, the first."""
    name = next(author.iterchildren("{*}persName"), author)
    for part in list(name.iterdescendants(etree.Element)):
        if etree.QName(part).localname.lower() in _NOT_OF_A_NAME:
            part.clear(keep_tail=True)
    return re.sub(r"\(\W*\)", "", _text_of(name, " ")).replace(" ,", ",").strip(" ,-–")


def _date(document: XmlElement) -> str:
    """The earliest of the best kind that has a year, since a header lists later editions too."""
    dates: list[str] = []
    for kind in _DATES:
        dates += filter(None, map(_date_of, _find(document, kind)))
        if with_year := [date for date in dates if year_of(date)]:
            return min(with_year, key=lambda date: int(year_of(date)))
    return dates[0] if dates else ""


def _date_of(element: XmlElement) -> str:
    text = _text_of(element)
    vague = (element.get(name) for name in ("from", "notBefore", "notAfter", "value"))
    return element.get("when") or (text if year_of(text) else next(filter(None, vague), text))


def _text_of(element: XmlElement, between: str = "") -> str:
    return " ".join(between.join(element.itertext()).replace(LOST_LETTERS, "").split())


def _find(document: XmlElement, path: str) -> list[XmlElement]:
    namespace = etree.QName(document).namespace
    return document.xpath(_in_dialect(path, document.tag), namespaces={"t": namespace} if namespace else None)


@lru_cache
def _stylesheet(tag: str, lemmas: bool) -> str:
    namespaces = f'xmlns:xi="{_XINCLUDE}"'
    if namespace := etree.QName(tag).namespace:
        namespaces += f" xmlns:t={quoteattr(namespace)}"
    start = "*/t:text|*/t:group|*/t:eebo/t:text|*/t:eebo/t:group|*[not(t:text)]/t:sourceDoc"
    return _in_dialect(stylesheet(start, _RULES | _LEMMAS if lemmas else _RULES, namespaces), tag)


@lru_cache
def _in_dialect(paths: str, tag: str) -> str:
    """Paths that are written for P5, as a document with this outermost tag spells them."""
    if tag == "ETS":
        paths = re.sub(r"(?<=\bt:)\w+|@\w+", lambda name: name[0].upper(), paths)
    return paths if tag.startswith("{") else re.sub(r"\bt:", "", paths)
