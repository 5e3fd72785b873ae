"""What every analysis returns, and the files that it can be written to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hyperwords import __version__
from hyperwords.analysis.figures.canvas import FIGURE_FORMS, check_plot, drawn
from hyperwords.analysis.record import Record
from hyperwords.errors import UsageError
from hyperwords.formats.artefact import Draft, Origin, PathLike, writing_stream
from hyperwords.progress import log
from hyperwords.rendering.data import delimited_lines, flat, is_object, json_line
from hyperwords.rendering.elements import Bullets, Element, Figure, Heading, Page, Paragraph, Plot, Section, Table
from hyperwords.rendering.text import text_lines

FORMS = ("csv", "tsv", "json", "jsonl", "html", "txt")
_SAME_FORM = {"tab": "tsv", "ndjson": "jsonl", "htm": "html"}
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_ROWS_IN_A_NOTEBOOK = 50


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

    def save(self, path: PathLike) -> Path:
        """Write it as the name's ending says: .csv, .tsv, .json, .jsonl, .html or .txt, or .png, .svg or .pdf."""
        with saving(path, form_of(path, FORMS + FIGURE_FORMS), self.record) as (write, _):
            write(self)
        return Path(path)

    def plot(self, path: PathLike) -> Path:
        """Draw it in a .png, .svg or .pdf file, or on an .html page."""
        form_of(path, (*FIGURE_FORMS, "html"))
        return self.save(path)

    def page(self) -> Page:
        elements = list(self.elements())
        first_table = next((at for at, each in enumerate(elements) if isinstance(each, Table | Heading)), len(elements))
        elements[first_table:first_table] = self._figure()
        works = list(dict.fromkeys([*self.works(), *self.record.works()]))
        sections = [
            Section("", elements),
            Section("Methods", [Paragraph(f"{self.record.methods()} {self.methods()}".strip())]),
            *[Section("Works to cite", [Bullets(works)])] * bool(works),
            Section("How to repeat it", list(self.record.elements())),
        ]
        return Page(self.title(), "", sections, f"hyperwords {__version__}")

    def lines(self, form: str) -> Iterable[str]:
        """The lines of a file in one of the `FORMS`."""
        if form in ("csv", "tsv"):
            return delimited_lines(self, "," if form == "csv" else "\t")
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

        figure = self._figure() if find_spec("matplotlib") else []
        return to_fragment([Heading(self.title()), *_shortened(self.elements()), *figure])

    def _figure(self) -> list[Element]:
        if not self.has_figure:
            return []
        if not find_spec("matplotlib"):
            log.warning('the page has no figure, which needs matplotlib; run `pip install ".[figures]"` in a checkout')
            return []
        return [Figure([Plot("figure", self.title(), drawn(self.draw, "svg").decode())])]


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
        check_plot(f"figure.{form}")
    origin = Origin(record.analysis, "plot" if form in FIGURE_FORMS else "text", inputs=record.files)
    with writing_stream(path, origin) as (stream, draft):

        def write(result: Result) -> None:
            object.__setattr__(result, "record", record)  # A part of a result has none of its own.
            if form in FIGURE_FORMS:
                stream.write(drawn(result.draw, form, result.title()))
            else:
                for line in result.lines(form):
                    stream.write(line.encode(errors="surrogateescape") + b"\n")  # A path may be any bytes.
            if draft.pending:
                draft.notes |= record.sidecar()

        yield write, draft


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
