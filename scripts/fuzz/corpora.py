"""Samples of corpora and of the flags that choose among their documents, and how each is read."""

import csv
import json
import os
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.groups import choose_units, groups_of, variables
from scripts.fuzz.samples import CONLLU, texts

_LINES = ("auto", "keep", "paragraph", "sentence")
_PROSE = (
    "Mr. Smith of the U.S. said: “Wait...then go—1,000.5 ﬁelds!” The govern-\nment’s café\u00ad\nbar.\n\n"
    "İzmir, Straße, ΟΔΟΣ, 读书，他们。كتاب،قلم می\u200cخواهم क्\u200dष e\u0301 ſo 👨\u200d🔧 ﷺ New York\r\n"
)
_ROWS = [
    ["year", "date", "party", "text"],
    ["1790", "1790-01-08", "Whig", 'We, the "people"\nof New York'],
    ["1945.0", "1945-05-08", "", "café книга"],
    ["2001", "2001-09", "D", "war; peace"],
]

prose = texts(_PROSE)
conllu = texts(f"# newdoc id = a\n# meta::year = 1790\n{CONLLU}# newdoc\n{CONLLU}", suffix=".conllu")
tei = texts(
    '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE TEI [<!ENTITY c "café">]>\n<TEI><teiHeader><fileDesc><titleStmt>'
    '<title>A</title><author>B</author></titleStmt><sourceDesc><date when="1880-01">1880</date></sourceDesc></fileDesc>'
    '</teiHeader><text><body><p>govern-<lb break="no"/>ment &amp; <note>x</note><choice><sic>teh</sic><corr>the</corr>'
    '</choice></p><l><w lemma="be">is</w> &#233;<![CDATA[a]]></l></body></text></TEI>',
    '<teiCorpus><TEI><text><group><text><body><pb n="1"/><p>ro<gap/>all exam-<pb n="2"/>ple &#xFDD0;p &#xFDD2;</p>'
    "<sp><speaker>A</speaker><app><rdg>b</rdg></app></sp></body></text></group></text></TEI></teiCorpus>",
    '<!DOCTYPE ETS SYSTEM "a.dtd"><ETS><EEBO><TEXT><BODY><P>rea∣<PB N="3"/>son &eacute;</P></BODY></TEXT></EEBO></ETS>',
    suffix=".xml",
)
html = texts(
    "<!DOCTYPE html><html><head><title>A</title><style>p {}</style></head><body><nav>x</nav><h1>Caf&eacute;</h1>"
    "<p>one<br>two <b>thr</b>ee<!-- x --></p><table><tr><td>a<td>b</table><script>1</script></body></html>",
    suffix=".html",
)
vertical = texts('<doc id="a">\n<s>\nCats\tNNS\tcat\n<g/>\nR&amp;D\tNN\tR&amp;D\n</s>\n</doc>\n', suffix=".vert")
subtitles = texts(
    "1\n00:00:01,000 --> 00:00:02,500\n<i>It was</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nso cold.\n",
    "WEBVTT\n\nNOTE x\n\na\n00:01.000 --> 00:02.000 line:0\n<v Ann>It<00:01.200><c> was</c> &amp; is\n",
    suffix=".srt",
)


def tables() -> None:
    for name, separator in {"table.csv": ",", "excel.csv": ";", "table.tsv": "\t"}.items():
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(_ROWS)


def records() -> None:
    rows = (dict(zip(_ROWS[0], row, strict=True)) | {"about": {"n": 1, "tags": ["a"]}} for row in _ROWS[1:])
    Path("records.jsonl").write_bytes("".join(json.dumps(row) + "\n" for row in rows).encode())


def index() -> None:
    tables()
    Corpus("table.csv", cpu=1).save("index")


def folder() -> None:
    Path("books").mkdir()
    for name in ("a", "b"):
        Path("books", f"{name}.txt").write_bytes(_PROSE.encode())
    Path("about.csv").write_bytes(b"file,year,party\r\na.txt,1790,Whig\r\nb,1945,D\r\n")


def with_tables(*flags: str) -> Callable[[], None]:
    """The values of a flag, each in a .txt file, beside the tables."""

    def write() -> None:
        tables()
        texts(*flags)()

    return write


conditions = with_tables("year>=1945 && party!=Whig|D", "date < '1945-05-09'", "year=1.945e3")
groupings = with_tables("party,year:1880,1946", "date:1900-01-01,1945-06", "year/10")


def with_prose(*lists: str) -> Callable[[], None]:
    """Lists, each in a .txt file, beside the text that they apply to."""

    def write() -> None:
        Path("corpus").write_bytes(_PROSE.encode())
        texts(*lists)()

    return write


replacements = with_prose("ſo so\nsmith -> smyth\n", "Old,New\r\nNew York,nyc\r\nStraße,the street\r\n")
phrases = with_prose("New York\nof the\nof_the_u.s\n", "phrase\tcount\tscore\nnew york\t12\t0.5\n")


def read(path: str, **flags: Any) -> None:
    corpus = Corpus(path, cpu=1, **flags)
    assert corpus.counts.sum() == len(corpus.ids)
    documents = corpus.documents
    assert documents.bounds[-1] == len(corpus.ids)
    assert len([*corpus.quote([0, len(corpus.ids) - 1])]) == 2
    for column in documents.metadata.names[:3]:
        assert len(documents.metadata.column(column)) == len(documents)


def clean(path: str) -> None:
    """One of the ways to clean, chosen by the file's size."""
    ways: list[dict[str, Any]] = [{"clean": False}, {"ascii": True}, {"phrases": "auto"}]
    ways += [{"keep_case": keep, "lines": lines} for keep, lines in product((False, True), _LINES)]
    read(path, **ways[Path(path).stat().st_size % len(ways)])


def read_folder(path: str) -> None:
    read("books", metadata=path)


def replace(path: str) -> None:
    read("corpus", replace=Path(path))


def join_phrases(path: str) -> None:
    read("corpus", phrases=Path(path))


def choose(path: str) -> None:
    """The damage is to the flag, or to the values that it meets."""
    table, where = ("table.csv", _flag(path)) if path.endswith(".txt") else (path, "year>=1945 && date<2002")
    read(table, where=where)


def group(path: str) -> None:
    table, by = ("table.csv", _flag(path)) if path.endswith(".txt") else (path, "party,year:1880,date:1945-06")
    documents = Corpus(table, cpu=1).documents
    variables(documents, by)
    groups = groups_of(documents, by)
    assert groups.codes.max() < len(groups.names)
    choose_units(documents, by=groups.variables)


def _flag(path: str) -> str:
    """As a shell would pass it."""
    return os.fsdecode(Path(path).read_bytes().replace(b"\0", b""))
