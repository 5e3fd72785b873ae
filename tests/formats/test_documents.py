import csv
import gzip
import io
import json
import random
import re
import sys

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hyperwords.errors import HyperwordsError, InputError
from hyperwords.formats.documents import Batch, read_documents
from hyperwords.settings import Settings
from tests.reference.extras import needs

TEXTS = ['He said, "no; never".\nThen left.', "société"]
ROWS = [({"year": "1790", "party": "A, B"}, TEXTS[0]), ({"year": "1973", "party": ""}, TEXTS[1])]

TEI = """<?xml version="1.0" encoding="{encoding}"?>{doctype}
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Der
  Baum</title><author><forename>Ida</forename><surname>Boy</surname></author></titleStmt>
<publicationStmt><date when="2021-04-09"/></publicationStmt>
<sourceDesc><bibl><date>1973</date></bibl><bibl type="firstEdition"><date>Mai 1885</date></bibl></sourceDesc>
</fileDesc></teiHeader><text><front><p>Vorwort</p></front><body>{body}</body><back><p>Index</p></back></text></TEI>"""

HTML = """<!DOCTYPE html><title>A  page</title><meta name="Author" content="Ida"><meta name="date" content="2001-02-03">
<style>p {}</style><nav>Home</nav><h1>Caf&eacute;</h1><p>One <b>t</b>wo<script>if (a<b) c()</script><br>three
<span class="pagenum">[4]</span>fo<!-- x -->ur<p>Five<table><tr><td>six<td>seven</table><footer>Legal</footer>"""


def conllu(*words):
    return "".join("\t".join([*word.split(), *"_" * 7]) + "\n" for word in words) + "\n"


CONLLU = "# newdoc id = a\n# meta::genre = news\n" + conllu("1-2 don't _", "1 do do", "2 n't not", "2.1 go go")
CONLLU += "# text = Cats\n" + conllu("1 Cats cat") + "# newdoc\n" + conllu("1 Ran run", "2 off _")


def read(path, content, **flags):
    """Each document's metadata and text."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    found = []
    for item in read_documents(path, Settings(**flags)):
        if isinstance(item, Batch):
            rows = enumerate(item.texts)
            found += [({name: cells[at] for name, cells in item.columns.items()}, text) for at, text in rows]
        else:
            found.append(
                (item.about, None if item.text is None else b"".join(item.text).decode().replace("\n\n", "\n")[:-1])
            )
    return found


def saved(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def tei(body, encoding="UTF-8", doctype=""):
    return TEI.format(body=body, encoding=encoding, doctype=doctype).encode(encoding)


HEADER, BODY = ["year", "party", "text"], [[*about.values(), text] for about, text in ROWS]
TABLES = {
    "t.csv": saved([HEADER, *BODY]),
    "t.tsv": saved([HEADER, *BODY], delimiter="\t"),
    "T.CSV.gz": gzip.compress(saved([HEADER, *BODY], lineterminator="\r", quoting=csv.QUOTE_ALL).encode()),
    "semicolons.csv": "\ufeffsep=;\n" + saved([["year", "party", " Text"], *BODY], delimiter=";"),
    "title.csv": saved([["Speeches, by year", "", ""], [], HEADER, ["", "", ""], *BODY, [], [" ", "", ""]]),
    "margins.csv": saved([["", *HEADER, ""], *([at, *row] for at, row in enumerate(BODY))]),
    "joined.csv": saved([HEADER, BODY[0], HEADER, BODY[1]]),
    "t.jsonl": json.dumps({"year": 1790, "party": "A, B", "text": TEXTS[0]})
    + "\r\n\r\n"
    + json.dumps({"text": TEXTS[1], "year": 1973, "party": float("nan")}),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_the_same_however_it_was_saved(tmp_path, name):
    assert read(tmp_path / name, TABLES[name]) == ROWS


@given(
    st.lists(st.text('ab é,;"\t\n\r|\u2028').map(lambda text: text.lstrip(" ") + "a"), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_comes_back_from_a_csv(tmp_path, texts, separator):
    assume(separator != "\t" or not any(re.search("[\r\n].*\t", text) for text in texts))  # It looks like a row.
    content = saved([["id", "text"], *enumerate(texts)], delimiter=separator)
    assert read(tmp_path / "t.csv", content) == [({"id": str(at)}, text) for at, text in enumerate(texts)]


@pytest.mark.parametrize("rows_before", [0, 6_000])
def test_a_tsv_without_quoting_keeps_its_rows(tmp_path, rows_before):
    texts = ["Rain."] * rows_before + ['"Come in.', "Open.", 'Sit."', "Rain.", '"Go']
    content = "id\ttext\n" + "".join(f"{at}\t{text}\n" for at, text in enumerate(texts))
    assert read(tmp_path / "t.tsv", content) == [({"id": str(at)}, text) for at, text in enumerate(texts)]


def test_indented_paragraphs_in_a_quoted_tsv_are_not_rows(tmp_path):
    assert read(tmp_path / "t.tsv", 'id\ttext\n1\t"One\n\tTwo"\n') == [({"id": "1"}, "One\n\tTwo")]


def test_a_cell_of_five_megabytes(tmp_path):
    text = 'a "b", c\n' * 600_000
    assert read(tmp_path / "t.csv", saved([["id", "text"], [1, text]])) == [({"id": "1"}, text)]


def test_quotes_and_commas_that_are_only_text(tmp_path):
    assert read(tmp_path / "t.tsv", 'id\ttext\n1\t"No," he said\n2\t"Go\n') == [
        ({"id": "1"}, '"No," he said'),
        ({"id": "2"}, '"Go'),
    ]
    assert read(tmp_path / "t.csv", 'text\na, b\n"c\nd"\n') == [({}, "a, b"), ({}, "c\nd")]


def test_a_table_with_no_text_column_lists_its_columns(tmp_path):
    content = "kind,body\nfilm,a b\ntext,c d\n"
    with pytest.raises(InputError, match=r"'kind', 'body'.*format='text'"):
        read(tmp_path / "t.csv", content)
    assert [text for _, text in read(tmp_path / "t.csv", content, text="Body")] == ["a b", "c d"]
    assert read(tmp_path / "t.csv", content, format="text") == [({}, None)]


@pytest.mark.parametrize("content", ["a b\nc d\n", "a, b\nc, d, e\n", '"Go, he said\nand went\n', ""])
def test_a_csv_that_is_no_table_is_plain_text(tmp_path, caplog, content):
    assert read(tmp_path / "t.csv", content) == [({}, None)]
    assert "read as lines of text" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'id,text\n1,"a\nb"\n2\n', "line 4: this row has 1 field, and the header 2"),
        ("t.csv", "id,text\n1,a, b\n", "line 2: this row has 3 fields"),
        ("t.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: a quote in this row is not closed"),
        ("t.csv", 'id,text\n1,"a\n2,"b"\n', "line 2: a quote in this row is not closed"),
        ("t.tsv", 'id\ttext\n1\t"a\nb\n', "line 3: this row has 1 field"),
        ("t.csv", "text,text\na,b\n", "line 1: two columns"),
        ("t.jsonl", '{"text": "a"}\n{"text": "b\n', "line 2: this is not JSON"),
        ("t.jsonl", '[{"text": "a"}]\n', "line 1: this line is not a JSON object"),
        ("t.jsonl", '{"body": "a"}\n', "no column is called 'text', among 'body'"),
        ("t.xml", tei("\n<p>a</div>"), "line 8: the markup is broken"),
        ("t.xml", tei("<p>a</p>")[:-20], "the markup is broken"),
        ("t.xml", tei("<p>a&nbsp;b</p>"), "line 7: the markup is broken.*nbsp"),
        ("t.xml", "", "the markup is broken"),
        ("t.xml", "<pages><page>a</page></pages>", "not TEI.*format='text'"),
        ("t.conllu", conllu("1 a a") + "1 b\n", "line 3: a line of CoNLL-U"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, content)


def test_json_values_become_cells(tmp_path):
    line = '{"text": [["a", "b"], ["c"]], "id": 12345678901234567890, "ok": true, "meta": {"year": 1.50}}'
    assert read(tmp_path / "t.jsonl", line) == [
        ({"id": "12345678901234567890", "ok": "true", "meta.year": "1.50"}, "a b\nc")
    ]


@needs("pyarrow")
def test_parquet(tmp_path, monkeypatch):
    import pyarrow
    from pyarrow import parquet

    parquet.write_table(pyarrow.table({"year": [1790.0, 1973], "party": ["A, B", None], "text": TEXTS}), tmp_path / "t")
    content = (tmp_path / "t").read_bytes()
    assert read(tmp_path / "t.parquet", content) == read(tmp_path / "t.parquet.gz", gzip.compress(content)) == ROWS
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read(tmp_path / "t.parquet", content[:-9])
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(HyperwordsError, match=r"\[parquet\]"):
        read(tmp_path / "t.parquet", content)


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_tei_gives_its_body_and_what_its_header_says(tmp_path, encoding):
    body = """<div><head>Eins</head><p>Die <hi>T</hi>ür<note>Fuß<p>note</p></note> ging
        auf<pb n="2"/> und<fw>17</fw> z<!-- - -->u &amp; <choice><sic>nei</sic><corr>nie</corr></choice></p>
        <lg><l>Re-<lb/>gen<lb/>fällt</l><l>her
        <lb break="no"/>ab</l></lg><p><w>Ein</w><w>Wort</w><pc>.</pc></p></div>"""
    about = {"title": "Der Baum", "author": "Ida Boy", "date": "Mai 1885", "year": "1885"}
    text = "Eins\nDie Tür ging auf \fund zu & nie\nRegen fällt\nherab\nEin Wort ."
    assert read(tmp_path / "t.xml", tei(body, encoding)) == [(about, text)]


def test_html_gives_what_a_reader_would_read(tmp_path):
    about = {"title": "A page", "author": "Ida", "date": "2001-02-03", "year": "2001"}
    assert read(tmp_path / "t.html", HTML) == [(about, "Café\nOne two three \ffour\nFive\nsix seven")]
    assert read(tmp_path / "t.html", "")[0][1] == ""


def test_forms_or_lemmas(tmp_path):
    about = [{"id": "a", "genre": "news"}, {"id": ""}]
    assert read(tmp_path / "t.conllu", CONLLU) == list(zip(about, ["do n't\nCats", "Ran off"], strict=True))
    assert [text for _, text in read(tmp_path / "t.conllu", CONLLU, text="lemma")] == ["do not\ncat", "run off"]
    assert read(tmp_path / "t.xml", tei('<p><w lemma="sein">war</w><w>da</w></p>'), text="lemma")[0][1] == "sein da"
    with pytest.raises(InputError, match="no word here has a lemma"):
        read(tmp_path / "t.xml", tei("<p>war</p>"), text="lemma")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, TABLES[name]) for name in ("t.csv", "t.tsv", "t.jsonl")),
        ("t.html", HTML),
        ("t.conllu", CONLLU),
        ("t.xml", tei("<p>a <hi>b</hi></p>").decode()),
    ],
    ids=lambda value: value[:8],
)
def test_mutated_files_give_documents_or_an_error_of_one_line(tmp_path, name, content):
    chance, outcomes = random.Random(1), set()
    for _ in range(100):
        data = bytearray(content.encode())
        data[chance.randrange(len(data))] = chance.choice(b'\0\n\t ",<>&{}\xe9x')
        try:
            outcomes.add(bool(read(tmp_path / name, bytes(data))))
        except InputError as error:
            outcomes.add(len(str(error).splitlines()) * "error")
    assert outcomes == {True, "error"}
