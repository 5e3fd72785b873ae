"""What every analysis shares: its rows, its files, its page and its sidecar."""

import gzip
import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from hyperwords import load
from hyperwords.analysis import Result, axis
from hyperwords.analysis.arguments import Positive, analysis, open_corpus
from hyperwords.analysis.figures.canvas import drawn
from hyperwords.analysis.figures.estimates import Estimate, draw_groups
from hyperwords.analysis.result import blockquote
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.cells import printable
from hyperwords.rendering.data import flat
from hyperwords.rendering.elements import Blockquote, Bullets, Heading, Paragraph, Strong, Table
from hyperwords.rendering.folders import without_folders
from hyperwords.rendering.html import to_fragment
from hyperwords.rendering.text import text_lines
from tests.reference.extras import needs
from tests.reference.parties import read_sheet, speeches, write_speeches

LINE = ("axis", "v.txt", "war0,war1", "peace0,peace1", "war5,peace5")


@dataclass(frozen=True)
class Openings(Result):
    quotations: list

    def title(self):
        return "Openings"

    def rows(self):
        return ({"text": each.text, "about": each.about} for each in self.quotations)

    def elements(self):
        return map(blockquote, self.quotations)

    def methods(self):
        return "Each opening was quoted."


@analysis
def openings(corpus, *, top: Positive = 1, **flags):
    corpus = open_corpus(corpus, **flags)
    return Openings(list(corpus.quote(corpus.documents.bounds[:top])))


def sidecar(path):
    return json.loads(Path(f"{path}.json").read_text())


def test_a_row_becomes_flat_columns():
    row = {"word": "a", "interval": (0, 1), "about": {"word": "b", "year": "1900"}, "near": ["c", "d"], "v": np.ones(2)}
    expected = {"word": "a", "low": 0, "high": 1, "about_word": "b", "year": "1900", "near": "c | d", "d1": 1, "d2": 1}
    assert flat(row) == expected


@pytest.mark.parametrize("library", [pytest.param(name, marks=needs(name)) for name in ("pandas", "polars")])
def test_a_result_goes_into_a_data_frame(vectors, library):
    for first in ("war0,war1", "war0"):  # With intervals, and without
        found = axis(vectors, first, "peace0,peace1", top=2)
        frame = pytest.importorskip(library).DataFrame(found)
        assert list(frame.columns) == ["word", "projection", "low", "high", "count"]
        assert list(frame["projection"]) == [each.projection for each in found.words]


def test_text_aligns_wide_letters_and_leaves_out_what_is_empty():
    table = Table(["word", "none", "n"], [["词", "", "1"], [Strong("abc"), "", "10"]], "<<>")
    elements = [Paragraph("One"), table, Table(["a"], []), Heading("Two"), Blockquote("a ", "b", ".", "p. 3")]
    assert list(text_lines(elements)) == [
        "One",
        "",
        "word    n",
        "词      1",
        "abc    10",
        "",
        "Two",
        '    "a b." (p. 3)',
    ]


@given(st.text(min_size=1) | st.sampled_from(["<script>", "</td>", "&amp;", "<!--", "a\u00a0b"]))
def test_any_text_stays_text_on_a_page(text):
    elements = [Heading(text), Paragraph(text), Bullets([text]), Blockquote("", text), Table([], [["", text]])]
    page = html.fromstring(to_fragment(elements))
    assert [each.text_content() for each in page.xpath("//h3|/*//li|//mark|//td")] == [printable(text)] * 4
    assert len(list(page.iter())) == 13


def test_paths_lose_their_folders_and_stay_apart_and_other_words_are_kept(tmp_path):
    typed = [str(tmp_path / each) for each in ("a/v.txt", "b/v.txt", "out", "out/blend")] + ["/r/no_such/x", "in/it"]
    assert without_folders(typed)(typed) == ["v-1.txt", "v-2.txt", "out", str(Path("out/blend")), *typed[-2:]]


def test_the_methods_say_how_a_blend_was_built_and_its_flags_build_it_again(cli, in_tmp):
    write_speeches("s.csv", speeches())
    cli("corpus2vectors", "--dim", 8, "--win", 3, "--where", "year>1905", "--deterministic", "--cpu", 1, "s.csv", "a")
    record = axis("a", "war0", "peace0").record
    said = ("from the part of s.csv where year>1905 by blending directional skip-gram", "other forms", "up to 3 words")
    assert all(each in record.methods() for each in said) and any("Song" in each for each in record.works())
    assert "other forms" not in axis(load("a", spelling=0), "war0", "peace0").record.methods()
    cli("corpus2vectors", *shlex.split(record.vectors[0].flags()), "--cpu", 1, "s.csv", "b")
    assert Path("b/vectors.txt").read_text() == Path("a/vectors.txt").read_text()


@needs("matplotlib")
def test_a_point_with_no_interval_is_hollow_and_the_key_says_so():
    estimates = [Estimate("year = 1800s", 1, (0, 2)), Estimate("year = 1810s", 2), Estimate("year = 1850s", 3, (2, 4))]
    figures = []
    drawn(lambda figure: (figures.append(figure), draw_groups(figure.subplots(), estimates, "Rate")), "svg")
    (axes,) = figures[0].axes
    hollow = [line.get_xydata().tolist() for line in axes.lines if line.get_markerfacecolor() == "white"]
    assert hollow == [[[1810, 2]], []] and axes.get_xlabel() == "year"
    assert [text.get_text() for text in axes.get_legend().texts][-1] == "No interval: too few units"


def test_a_page_from_python_has_the_quotation_the_corpus_and_no_hidden_name(tmp_path):
    rows = [{"text": "Mr. Smith <b>spoke</b> first.", "year": 1900}, {"text": "Other words.", "year": 1800}]
    found = openings(rows, where="year>1850", replace={"smith": "person1"})
    page = html.fromstring(found.save(tmp_path / "a.html").read_bytes())
    assert page.findtext(".//mark") == "mr" and page.findtext(".//cite").startswith("1900")
    assert "where year>1850, with 1 document and" in page.text_content()
    assert page.find(".//pre").text_content().startswith("hyperwords.analysis.openings(corpus=")
    assert "smith" not in (tmp_path / "a.html.json").read_text().lower()
    assert sidecar(tmp_path / "a.html")["corpora"][0]["preparation"]["replaced"]
    assert "person1" in page.text_content() and "smith" not in page.text_content().lower()
    assert "<blockquote" in found._repr_html_()


def test_keywords_and_endings_are_checked_in_python(vectors, tmp_path):
    with pytest.raises(UsageError, match="top"):
        axis(vectors, "war0", "peace0", top=0)
    with pytest.raises(UsageError, match=r"must end in \.csv"):
        axis(vectors, "war0", "peace0").save(tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("files")
class TestFiles:
    def test_the_ending_says_what_is_written(self, cli):
        text, lines = cli(*LINE).out, cli(*LINE, "--json").out
        assert [cli(*LINE, "-o", name).out for name in ("a.csv", "a.TSV", "a.csv.gz", "a.json")] == [text] * 4
        assert read_sheet("a.csv") == read_sheet("a.TSV", "\t") != []
        assert gzip.decompress(Path("a.csv.gz").read_bytes()).decode() == Path("a.csv").read_text()
        assert json.loads(Path("a.json").read_text()) == list(map(json.loads, lines.splitlines()))
        assert cli(*LINE, "-o", "a.txt").out == cli(*LINE, "--json", "-o", "a.jsonl").out == ""
        assert (Path("a.txt").read_text(), Path("a.jsonl").read_text()) == (text, lines)
        assert cli(*LINE, "-o", "plain").out == "" and Path("plain").read_text() == cli(*LINE, "-o", "-").out == text
        assert axis(*LINE[1:]).save("b.csv").read_text() == Path("a.csv").read_text()

    @pytest.mark.parametrize(
        ("flags", "code", "said"),
        [
            ("-o a.xlsx", 2, "must end in .csv"),
            ("--plot a.gif", 2, "must end in .png"),
            ("--plot a.html -o a.html", 2, "same name"),
            ("-o v.txt", 1, "would replace an input"),
            ("-o s.csv/a.csv", 1, "cannot write here"),
        ],
    )
    def test_a_bad_output_is_refused_before_the_work(self, cli, flags, code, said):
        before = set(Path().iterdir())
        assert said in cli("axis", "v.txt", "zzz", "yyy", *flags.split(), code=code).error
        assert set(Path().iterdir()) == before

    def test_no_output_replaces_a_list_of_words(self, cli):
        Path("war.txt").write_text("war0\n")
        assert "would replace an input" in cli("axis", "v.txt", "war.txt", "peace0", "-o", "war.txt", code=1).error
        with pytest.raises(InputError, match="would replace an input"):
            axis("v.txt", "war.txt", "peace0").save("war.txt")

    def test_the_sidecar_repeats_the_run_and_differs_with_it(self, cli):
        Path("war.txt").write_text("war0\nwar1\n")
        cli("axis", "--top", "2", "v.txt", "war.txt", "peace0,peace1", "-o", "a.csv")
        first, rows = sidecar("a.csv"), read_sheet("a.csv")
        assert first["word_lists"] == {"war.txt": ["war0", "war1"]} and first["settings"]["top"] == 2
        Path("a.csv").unlink()
        cli(*shlex.split(first["command"])[1:])
        assert (sidecar("a.csv"), read_sheet("a.csv")) == (first, rows)
        Path("war.txt").write_text("war0\nwar2\n")
        cli(*shlex.split(first["command"])[1:])
        assert sidecar("a.csv")["inputs_sha256"] != first["inputs_sha256"]

    @needs("matplotlib")
    def test_a_page_is_whole_and_names_no_folder(self, cli, in_tmp):
        (folder := in_tmp / "my secret's").mkdir()
        (folder / "war.txt").write_text("war0\nwar1\n")
        model = shutil.move("v.txt", folder)
        cli("axis", model, str(folder / "war.txt"), "peace0,zzz", "-o", str(folder / "a.html"), "--plot", "a.svg")
        page = html.fromstring((folder / "a.html").read_bytes())
        assert page.find(".//pre").text_content() == "hyperwords axis -o a.html --plot a.svg v.txt war.txt peace0,zzz"
        assert [each.text for each in page.iter("h2")] == ["Methods", "Works to cite", "How to repeat it"]
        assert page.xpath("//figure/svg") and page.xpath("//table") and not page.xpath("//script|//*[@src]")
        assert "no vector: zzz" in page.text_content() and "Kozlowski" in page.text_content()
        for path in (folder / "a.html", folder / "a.html.json", Path("a.svg"), Path("a.svg.json")):
            assert "secret" not in path.read_text("utf-8") and in_tmp.name not in path.read_text("utf-8")


def test_a_folder_is_hidden_however_its_path_was_spelt(tmp_path):
    typed = f"{tmp_path}//./out"
    assert without_folders([typed, tmp_path / "out"])([typed, str(tmp_path / "out")]) == ["out", "out"]
    assert without_folders([typed])(str(Path(typed, "svd"))) == str(Path("out", "svd"))
