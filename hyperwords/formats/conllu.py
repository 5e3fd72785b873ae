"""Corpora with a word and its tags on each line: CoNLL-U, and the vertical files of Sketch Engine and CWB."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.text import LINE_ENDS, read_blocks

FIELDS = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4}

_FIELDS_IN_A_LINE = 10
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(\s+id\s*=)?(?P<id>.*)")
_ABOUT_DOCUMENT = re.compile(r"#\s*meta::(?P<name>[^=]+?)\s*=(?P<value>.*)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # `3-4` spells out the words that follow it, and `5.1` was left unsaid.

_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z_][\w.-]*|[?!])([^\t]*)>")
_ATTRIBUTE = re.compile(r"""\s([\w.:-]+)=(["'])(.*?)\2""")
_FIELD_NAMES = re.compile(r"<!--\s*#vrt positional-attributes:(.*)-->")
_DOCUMENT_TAGS = ("doc", "text")
_SENTENCE_TAGS = ("s", "sentence", "p", "paragraph", "head", "u", "l", *_DOCUMENT_TAGS)
_LONGEST_SENTENCE = 100_000  # A file may mark none.

_Document = tuple[dict[str, str], Iterator[str]]


class _Sentence(NamedTuple):
    document: int
    about: dict[str, str]
    text: str


def read_conllu(path: PathLike, encoding: str, field: str) -> Iterator[_Document]:
    """Yield what the comments say of each document, and its sentences, which must be read before the next one."""
    return _documents(_conllu_sentences(path, encoding, field))


def read_vertical(path: PathLike, encoding: str, field: str) -> Iterator[_Document]:
    """The same, from the attributes of each <doc> or <text>. Only a file that names its fields has any but `form`."""
    return _documents(_vertical_sentences(path, encoding, field))


def _documents(sentences: Iterable[_Sentence]) -> Iterator[_Document]:
    for _, of_one in groupby(sentences, lambda sentence: sentence.document):
        first = next(of_one)
        yield first.about, (sentence.text for sentence in chain([first], of_one))


def _lines(path: PathLike, encoding: str) -> Iterator[str]:
    """With an empty one at the end, to close the last sentence."""
    lines = chain.from_iterable(block.data.splitlines() for block in read_blocks(path, encoding, LINE_ENDS))
    return chain(map(bytes.decode, lines), [""])


def _conllu_sentences(path: PathLike, encoding: str, field: str) -> Iterator[_Sentence]:
    document, about, words = 0, dict[str, str](), list[str]()
    column, has_words, has_field = FIELDS[field], False, field == "form"
    for number, line in enumerate(_lines(path, encoding), 1):
        fields = line.strip().split("\t")
        if len(fields) == _FIELDS_IN_A_LINE and fields[0].isdigit():
            is_given = fields[column] != "_"
            words.append(fields[column] if is_given or field != "lemma" else fields[1])
            has_words, has_field = True, has_field or is_given
        elif not line.strip() or line.startswith("#"):
            if words:
                yield _Sentence(document, about, " ".join(words))
                words = []
            if found := _NEW_DOCUMENT.match(line):
                document, about = document + 1, {"id": found["id"].strip()}
            elif found := _ABOUT_DOCUMENT.match(line):
                about[found["name"]] = found["value"].strip()
        elif not _NOT_A_WORD.fullmatch(fields[0]):
            problem = f"a line of CoNLL-U has a number and {_FIELDS_IN_A_LINE - 1} more fields, after tabs; mend it"
            raise InputError(path, problem, number)
    if has_words and not has_field:
        raise InputError(path, f"its column of {field} is empty, with `_` for every word; drop --text {field!r}")


def _vertical_sentences(path: PathLike, encoding: str, field: str) -> Iterator[_Sentence]:
    document, about, words = 0, dict[str, str](), list[str]()
    column = 0 if field == "form" else None
    document_tag = None  # The outer of the two, where a file has both
    for number, line in enumerate(_lines(path, encoding), 1):
        tag = _TAG.fullmatch(line.strip())
        if words and (not line.strip() or (tag and tag["name"] in _SENTENCE_TAGS) or len(words) >= _LONGEST_SENTENCE):
            yield _Sentence(document, about, " ".join(words))
            words = []
        if not tag and line.strip():
            if column is None:
                raise InputError(path, f"this file does not say which field is {field!r}; drop --text {field!r}")
            if column >= len(fields := line.split("\t")):
                raise InputError(path, f"this word has no {field}; mend the line, or drop --text {field!r}", number)
            words.append(html.unescape(fields[column].strip()))
        elif named := _FIELD_NAMES.match(line):
            column = names.index(field) if field in (names := named[1].lower().split()) else column
        elif tag and not tag["closes"] and tag["name"] in _DOCUMENT_TAGS and document_tag in (None, tag["name"]):
            about = {name: html.unescape(value) for name, _, value in _ATTRIBUTE.findall(line)}
            document, document_tag = document + 1, tag["name"]
