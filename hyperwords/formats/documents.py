"""The documents in a file of any format: rows of a table in batches, or one document at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.columns import Columns, column_named, listed
from hyperwords.formats.conllu import FIELDS, read_conllu
from hyperwords.formats.delimited import NotATable, read_delimited
from hyperwords.formats.names import TABLES, format_of, unpacked_name
from hyperwords.formats.records import read_jsonl, read_parquet
from hyperwords.progress import log
from hyperwords.settings import Settings


class Batch(NamedTuple):
    """Some rows of a table."""

    texts: list[str]
    columns: Columns


class Document(NamedTuple):
    """One that may be too long for memory."""

    about: dict[str, str]
    paragraphs: Iterable[str] | None  # None for plain text, which is the file as it is
    pages: Sequence[str] = ()  # The label of each form feed in the paragraphs


def read_documents(path: PathLike, settings: Settings) -> Iterator[Batch | Document]:
    format = settings.format or format_of(path)
    if format in TABLES:
        try:
            table = read_columns(path, format, settings.encoding, settings.text or "text")
            yield from text_batches(table, path, settings)
        except NotATable:
            if settings.format or settings.text:
                raise
            log.warning("%s has no column of text and is not a table, so it is read as lines of text", path)
            yield Document({}, None)
    elif format == "conllu":
        for about, sentences in read_conllu(path, settings.encoding, _field(path, settings, FIELDS)):
            yield Document(about, sentences)
    elif format in ("tei", "html"):
        from hyperwords.formats.markup import read_html, read_tei  # lxml is slow to import.

        if format == "html":
            yield Document(*read_html(path, settings.encoding))
        else:
            yield Document(*read_tei(path, settings.encoding, _field(path, settings, ("form", "lemma")) == "lemma"))
    else:
        if not settings.format and unpacked_name(path).suffix.lower() == ".json":
            log.warning("%s is read as plain text; if it has an object on each line, add --format jsonl", path)
        yield Document({}, None)


def read_columns(path: PathLike, format: str, encoding: str, wanted: str | None = None) -> Iterator[Columns]:
    if format == "parquet":
        return read_parquet(path)
    if format == "jsonl":
        return read_jsonl(path, encoding)
    return read_delimited(path, encoding, "\t" if format == "tsv" else ",", wanted)


def text_batches(table: Iterable[Columns], name: PathLike, settings: Settings) -> Iterator[Batch]:
    """Part the text from the other columns. Later rows may lack it, but the first batch must have it."""
    wanted = settings.text or "text"
    for at, columns in enumerate(table):
        if found := column_named(wanted, columns):
            yield Batch(columns.pop(found), columns)
        elif at:
            yield Batch([""] * max(map(len, columns.values()), default=0), columns)
        else:
            remedy = "name the one with the text in --text, or add --format text to read the file's lines as they are"
            raise InputError(name, f"no column is called {wanted!r}, among {listed(columns) or 'none'}; {remedy}")


def _field(path: PathLike, settings: Settings, fields: Iterable[str]) -> str:
    field = (settings.text or "form").lower()
    if field not in fields:
        raise InputError(path, f"its words have no {settings.text!r}; give --text one of {', '.join(fields)}")
    return field
