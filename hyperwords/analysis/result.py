"""What every analysis returns, and the files that it can be written to."""

import hashlib
import json
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyperwords import __version__
from hyperwords.analysis.figures.canvas import FIGURE_FORMS, drawn, require_extra
from hyperwords.analysis.record import Record
from hyperwords.errors import UsageError
from hyperwords.formats.artefact import Draft, Origin, PathLike, writing_stream
from hyperwords.progress import log
from hyperwords.rendering.data import delimited_lines, flat, is_object, json_line
from hyperwords.rendering.elements import (
    Blockquote,
    Bullets,
    Element,
    Figure,
    Heading,
    Page,
    Paragraph,
    Plot,
    Section,
    Table,
)
from hyperwords.rendering.text import text_lines

if TYPE_CHECKING:
    from hyperwords.corpus.printed import Quotation

FORMS = ("csv", "tsv", "json", "jsonl", "html", "txt")
PLOT_FORMS = (*FIGURE_FORMS, "html")
_SAME_FORM = {"tab": "tsv", "ndjson": "jsonl", "htm": "html"}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_ROWS_IN_A_NOTEBOOK = 50
_LONGEST_VALUE = 60


class Result(ABC):
    """The answer of an analysis. `print` it, `save` it, or give it to `pandas.DataFrame` or `polars.DataFrame`.

    A subclass is a dataclass. It must not have `__len__`, with which polars would refuse it.
    """

    record = Record()  # What was asked, and of what. `@analysis` sets it.

    @abstractmethod
    def title(self) -> str:
        """The heading of its page."""

    @abstractmethod
    def rows(self) -> Iterable[Any]:
        """Its data, as dicts or dataclasses that all have the same names."""

    @abstractmethod
    def elements(self) -> Iterable[Element]:
        """What a reader is shown: tables, paragraphs and quotations."""

    @abstractmethod
    def methods(self) -> str:
        """What was done, in sentences that a paper could use. The record adds how the vectors were made."""

    def works(self) -> Sequence[str]:
        """The works to cite for the method."""
        return ()

    def as_json(self) -> Any:
        """One object, or a list or generator of objects. By default, the fields whose names do not start with `_`."""
        return self

    def draw(self, figure: Any) -> None:
        """Draw on an empty matplotlib figure."""
        raise UsageError("this result has no figure; save it as a table or a page")

    @property
    def has_figure(self) -> bool:
        return type(self).draw is not Result.draw

    @property
    def is_listing(self) -> bool:
        """Whether its text is only its rows, of which there may be thousands. With `-o`, they are not printed too."""
        return False

    def save(self, path: PathLike) -> Path:
        """Write it as the name's ending says: .csv, .tsv, .json, .jsonl, .html or .txt, or .png, .svg or .pdf."""
        with saving(path, form_of(path, FORMS + FIGURE_FORMS), self.record) as (write, _):
            write(self)
        return Path(path)

    def plot(self, path: PathLike) -> Path:
        """Draw it in a .png, .svg or .pdf file, or on an .html page."""
        form_of(path, PLOT_FORMS)
        return self.save(path)

    def page(self) -> Page:
        elements = list(self.elements())
        first_table = next((at for at, each in enumerate(elements) if isinstance(each, Table | Heading)), len(elements))
        elements[first_table:first_table] = self.page_figure()
        works = sorted({*self.works(), *self.record.works()}, key=str.casefold)
        sections = [
            Section("", elements),
            Section("Methods", [Paragraph(f"{self.record.methods()} {self.methods()}".strip())]),
            Section("Works to cite", [Bullets(works)]),
            Section("How to repeat it", list(self.record.elements())),
        ]
        return self.record.shareable(Page(self.title(), "", sections, f"Made with hyperwords {__version__}"))

    def lines(self, form: str) -> Iterable[str]:
        """The lines of a file in one of the `FORMS`."""
        if form in ("csv", "tsv"):
            return delimited_lines(map(self.record.sharing(), self), "," if form == "csv" else "\t")
        if form in ("json", "jsonl"):
            return _json_lines(self.as_json(), as_array=form == "json")
        if form == "html":
            from hyperwords.rendering.html import to_html

            return [to_html(self.page())]
        return text_lines(self.elements())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(flat, self.rows())

    def __str__(self) -> str:
        return "\n".join(self.lines("txt"))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text("\n".join(text_lines(_shortened(self.elements()))))

    def _repr_html_(self) -> str:
        from hyperwords.rendering.html import to_fragment

        figure = self._still_figure() if find_spec("matplotlib") else []
        return to_fragment([Heading(self.title()), *_shortened(self.elements()), *figure])

    def page_figure(self) -> list[Element]:
        """What stands for its figure on its page."""
        return self._still_figure()

    def _still_figure(self) -> list[Element]:
        if not self.has_figure:
            return []
        if not find_spec("matplotlib"):
            log.warning('the page has no figure, which needs matplotlib; run `pip install ".[figures]"` in a checkout')
            return []
        return [Figure([Plot("figure", self.title(), drawn(self.record.shareable(self).draw, "svg").decode())])]


def blockquote(quotation: "Quotation") -> Blockquote:
    """A passage of the corpus, with what a reader needs to find it."""
    document = title_of(quotation.about) or f"document {quotation.document + 1:,}" * (not quotation.place)
    source = ", ".join(filter(None, [document, quotation.place]))
    return Blockquote(quotation.left, quotation.match, quotation.right, source)


def title_of(columns: Mapping[str, str]) -> str:
    """A few of a document's values, to know it by. One that is part of another, as a year is of a date, is left out."""
    return _title(tuple(dict.fromkeys(filter(None, columns.values()))))


@lru_cache  # A document's hits come one after another.
def _title(values: tuple[str, ...]) -> str:
    whole = [each for each in values if not any(each != other and other.startswith(each) for other in values)]
    return ", ".join(textwrap.shorten(each, _LONGEST_VALUE, placeholder="…") for each in whole[:3])


def form_of(path: PathLike, forms: Sequence[str] = FORMS) -> str:
    """The form that a file's name asks for. Text may be compressed, as in `hits.csv.gz`."""
    name = Path(Path(path).name.lower())
    ending = (name.with_suffix("") if name.suffix in _COMPRESSED else name).suffix[1:]
    if (form := _SAME_FORM.get(ending, ending)) not in forms:
        endings = ", ".join(f".{each}" for each in forms[:-1])
        raise UsageError(f"{path}: the ending says what is written, so the name must end in {endings} or .{forms[-1]}")
    return form


@contextmanager
def saving(path: PathLike | None, form: str, record: Record) -> Iterator[tuple[Callable[[Result], None], Draft]]:
    """Yield a function that writes a result. Enter this before the work, so that a bad place is an error at once."""
    if form in FIGURE_FORMS:
        require_extra("matplotlib", "a figure")
    origin = Origin(record.analysis, "plot" if form in FIGURE_FORMS else "text", inputs=record.files)
    with writing_stream(path, origin) as (stream, draft):

        def write(result: Result) -> None:
            object.__setattr__(result, "record", record)  # A part of a result has none of its own.
            digest = hashlib.sha256()
            for piece in _contents(result, form):
                stream.write(piece)
                digest.update(piece)
            if draft.pending:
                draft.notes |= record.sidecar() | {"output_sha256": digest.hexdigest()}
                # The record has the inputs' own digests, so a large corpus need not be read again.
                inputs = [draft.notes[name] for name in ("vectors", "corpora", "word_lists", "files_sha256")]
                draft.digest = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()

        yield write, draft


def _contents(result: Result, form: str) -> Iterable[bytes]:
    if form in FIGURE_FORMS:
        shareable = result.record.shareable
        return [drawn(shareable(result).draw, form, shareable(result.title()))]
    return (line.encode(errors="surrogateescape") + b"\n" for line in result.lines(form))  # A path may be any bytes.


def _json_lines(value: Any, as_array: bool) -> Iterator[str]:
    """Many objects each get a line, and in a .json file they are an array, so that any reader of JSON takes it."""
    if is_object(value):
        yield json_line(value)
    elif as_array:
        yield "["
        yield from ("," * bool(at) + json_line(each) for at, each in enumerate(value))
        yield "]"
    else:
        yield from map(json_line, value)


def _shortened(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        if isinstance(element, Table) and len(element.rows) > _ROWS_IN_A_NOTEBOOK:
            yield replace(element, rows=element.rows[:_ROWS_IN_A_NOTEBOOK])
            yield Paragraph(f"These are the first {_ROWS_IN_A_NOTEBOOK} of {len(element.rows):,} rows.")
        else:
            yield element
