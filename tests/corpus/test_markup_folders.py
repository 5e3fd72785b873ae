import sys

import pytest

from hyperwords import Corpus
from hyperwords.errors import InputError
from hyperwords.formats import documents
from hyperwords.native import processes

BOOK = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><text><body>{}</body></text></TEI>'


def test_a_quotation_has_its_page_and_paragraph(tmp_path):
    pages = '<p>Zero</p><pb n="iv"/><p>One exam-<pb n="5" break="no"/>ple, two <pb n="6"/>three</p><l>Four</l>'
    (tmp_path / "a.xml").write_text(BOOK.format(pages))
    (tmp_path / "b.txt").write_text("Five\fsix")
    (tmp_path / "c.xml").write_text(BOOK.format('<p>Seven<pb n="1"/></p><p>Eight</p>'))
    corpus = Corpus(tmp_path)
    assert {each.match: each.place for each in corpus.quote(range(len(corpus.ids)))} == {
        **{"Zero": "paragraph 1", "One": "p. iv, paragraph 2", "example": "p. iv, paragraph 2"},
        **{"two": "p. 5, paragraph 2", "three": "p. 6, paragraph 2", "Four": "p. 6, paragraph 3"},
        **{"Five": "line 1", "six": "line 1", "Seven": "paragraph 1", "Eight": "p. 1, paragraph 2"},
    }


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_WORTH_PROCESSES", 0)
    for at in range(9):
        (tmp_path / f"{at}.xml").write_text(BOOK.format(f"<p>book{at} " + "word " * (9 - at) * 500 + "</p>"))
    include = '<include xmlns="http://www.w3.org/2001/XInclude" href="more.xml"/>'
    (tmp_path / "4b.xml").write_text(BOOK.format(f"<p>part{include}</p>"))
    (tmp_path / "4c.txt").write_text("plain")
    return tmp_path


def test_processes_give_the_same_corpus_and_the_same_warnings(library, monkeypatch, caplog):
    alone = Corpus(library, cpu=1)
    caplog.clear()
    monkeypatch.setattr(documents, "_marked_up", None)  # So this process cannot have done the work.
    together = Corpus(library, cpu=2)
    assert together.digest == alone.digest and "more.xml" in caplog.text
    assert together.documents.metadata.column("path") == sorted(path.name for path in library.iterdir())


def test_a_broken_file_is_named_from_another_process(library):
    (library / "5.xml").write_text(BOOK.format("\n<p>"))
    with pytest.raises(InputError, match=r"5\.xml, line 2"):
        Corpus(library, cpu=2)


@pytest.mark.parametrize(("name", "value"), [("frozen", True), ("executable", None), ("executable", "/opt/qgis")])
def test_a_program_that_is_not_python_is_never_started_again(library, monkeypatch, name, value):
    monkeypatch.setattr(sys, name, value, raising=False)
    monkeypatch.setattr(processes, "subprocess", None)
    assert len(Corpus(library, cpu=2).documents) == 11
