import csv
import json
import pickle
from itertools import pairwise

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.analysis import describe
from hyperwords.corpus import encoded, reader
from hyperwords.corpus.encoded import ID_MASK
from hyperwords.corpus.groups import choose_units, groups_of, variables
from hyperwords.corpus.samples import join_corpora
from hyperwords.errors import HyperwordsError, InputError, UsageError
from hyperwords.settings import Runtime
from tests.reference.extras import needs

ROWS = [
    ["year", "date", "party", "who", "text"],
    ["1790", "1790-01-08", "None", "George", "One a.\nOne b."],
    ["1850", "1850-12-02", "Whig", "Millard", "Two"],
    ["1850.0", "1850-12-03", "Whig ", "Millard", " ... "],
    ["1945", "1945-01-06", "Democratic", "Franklin", "Three three"],
    ["NA", "", "", "", "Four"],
    ["2001", "2001-02-27", "Republican", "George", "Five\n\nfive"],
]
TEXTS = ["one a one b", "two", "three three", "four", "five five"]


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "t.csv", ROWS)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "books/old").mkdir(parents=True)
    for name, text in {"a.txt": "One\ntwo", "empty.txt": "", "old/b.txt": "Three\r", "old/c.html": "<p>Four"}.items():
        (tmp_path / "books" / name).write_text(text)
    return tmp_path / "books"


def texts(corpus):
    words = [corpus.words[each] for each in corpus.ids.read(0, len(corpus.ids)) & ID_MASK]
    bounds = corpus.documents.bounds
    return [" ".join(words[start:stop]) for start, stop in pairwise(bounds)]


def test_a_row_is_a_document_and_one_without_words_is_counted(table, caplog):
    corpus = hw.Corpus(table)
    assert texts(corpus) == TEXTS
    assert corpus.documents.metadata.column("WHO") == ["George", "Millard", "Franklin", "", "George"]
    assert "left out 1 of 6 documents" in caplog.text


@given(
    st.lists(st.text("aB .-\n\r", max_size=12), max_size=8),
    st.sampled_from([{}, {"lines": "paragraph"}, {"lines": "sentence"}, {"clean": False}, {"ascii": True}]),
)
def test_documents_together_are_what_each_is_alone(tmp_path, documents, flags):
    documents, alone = [*documents, "z"], {}
    for at, text in enumerate(documents):
        (tmp_path / "one.txt").write_bytes(text.encode())
        if text.strip(" \n\r" if "clean" in flags else " .-\n\r"):
            alone[str(at)] = hw.Corpus(tmp_path / "one.txt", cpu=1, **flags)
    lines = [json.dumps({"at": at, "text": text}) for at, text in enumerate(documents)]
    (tmp_path / "t.jsonl").write_text("\n".join(lines))
    corpus = hw.Corpus(tmp_path / "t.jsonl", cpu=1, **flags)
    assert corpus.digest == join_corpora(list(alone.values()), Runtime(cpu=1)).digest
    assert corpus.documents.lengths().tolist() == [len(each.ids) for each in alone.values()]
    assert corpus.documents.metadata.column("at") == list(alone)


def test_many_batches_stay_in_step(tmp_path):
    rows = [[at, at % 3, f"w{at} " * (at % 4)] for at in range(40_000)]
    corpus = hw.Corpus(write_table(tmp_path / "t.csv", [["id", "third", "text"], *rows]), where="third!=1", cpu=2)
    wanted = {str(at): text.strip() for at, third, text in rows if text and third != 1}
    assert list(zip(corpus.documents.metadata.column("id"), texts(corpus), strict=True)) == list(wanted.items())
    batches = list(corpus.documents.batches(1000))
    assert [first for first, _ in batches] == [0, *np.cumsum([len(bounds) - 1 for _, bounds in batches[:-1]])]
    assert max(bounds[-1] - bounds[0] for _, bounds in batches) == 1000 and batches[-1][1][-1] == len(corpus.ids)


def test_a_line_of_one_plain_file_is_a_document(tmp_path):
    (tmp_path / "t.txt").write_text("a b\n\nc\n")
    corpus = hw.Corpus(tmp_path / "t.txt")
    assert corpus.documents.name == "line" and texts(corpus) == ["a b", "c"]
    for flags in ({"where": "a=b"}, {"text": "body"}):
        with pytest.raises(UsageError, match="no columns"):
            hw.Corpus(tmp_path / "t.txt", **flags)


@pytest.mark.parametrize("size", [2, 100])
@pytest.mark.parametrize("where", [None, "path!=none"])
def test_a_file_of_a_folder_is_a_document_whatever_its_blocks(folder, monkeypatch, size, where):
    monkeypatch.setattr(reader, "block_size", lambda runtime: size)
    corpus = hw.Corpus(folder, where=where)
    assert texts(corpus) == ["one two", "three", "four"]
    assert corpus.documents.metadata.column("path") == ["a.txt", "old/b.txt", "old/c.html"]


@pytest.mark.parametrize("names", [("a", "b"), ("a.txt", "b.txt"), ("./a.txt", "old\\b.txt"), ("books/a", "old/b")])
def test_metadata_is_joined_by_the_files_names(folder, caplog, names):
    table = write_table(folder / "about.csv", [["year", "book"], [1900, names[1]], [1800, names[0]], [1700, "gone"]])
    assert hw.Corpus(folder, metadata=table).documents.metadata.column("year") == ["1800", "1900", ""]
    assert "no row for 2 of 4 files" in caplog.text
    assert texts(hw.Corpus(folder, metadata=table, where="year>1850")) == ["three"]


def test_metadata_that_cannot_be_joined(folder, tmp_path):
    for rows, message in (([[1, "x"]], "none of its columns"), ([[1, "a"], [2, "a"]], "2 rows have the book 'a'")):
        with pytest.raises(InputError, match=message):
            hw.Corpus(folder, metadata=write_table(tmp_path / "m.csv", [["year", "book"], *rows]))


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("a.zip", "unpack"),
        ("a.7z", "unpack"),
        ("a.tar.gz", "tar xf"),
        ("a.PDF", "pdftotext"),
        ("a.docx", "plain text"),
        ("a.xlsx", "CSV"),
        ("a.rtf", "plain text"),
    ],
)
def test_other_files_are_refused_by_name(folder, name, advice):
    (folder / name).write_text(r"{\rtf1 text}")
    with pytest.raises(InputError, match=f"{name}: this is .*{advice}"):
        hw.Corpus(folder)


@pytest.mark.parametrize(
    ("where", "chosen"),
    [
        ("party=Whig", [1]),
        ("Party == 'Whig'", [1]),
        ("party=Whig|None", [0, 1]),
        ("party!=Whig", [0, 2, 3, 4]),
        ("party=", [3]),
        ("year>=1945", [2, 4]),
        ("year<999999", [0, 1, 2, 4]),
        ("year=1850.0", [1]),
        ("date>1945", [4]),
        ("date=1945", [2]),
        ("date<=1945-01-05", [0, 1]),
        (["who=George", "year>1800"], [4]),
        ("who=George and year>1800", [4]),
    ],
)
def test_where(table, where, chosen):
    early, late = hw.Corpus(table, where=where), hw.Corpus(table).where(where)
    assert texts(early) == texts(late) == [TEXTS[at] for at in chosen]
    assert (early.digest, early.preparation) == (late.digest, late.preparation)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("year", "put quotes round"),
        ("year=>1945", "a condition such as"),
        ("year>__import__('os')", "needs a number"),
        ("yaer=1", "did you mean year"),
        ("party=whig", "no document has party=whig; did you mean 'Whig'"),
        ("party=Democrat|Republican", "no document has party=Democrat; did you mean 'Democratic'"),
        ("party!=Democrat", "did you mean 'Democratic'"),
        ("party=Tory", "party has values such as 'None', 'Whig'"),
        ("party=Whig && year>1900", "no document has party=Whig && year>1900; year has values such as '1850'"),
        ("party>1", "'None', which is neither before nor after 1"),
    ],
)
def test_where_refuses(table, where, message):
    with pytest.raises(HyperwordsError, match=message):
        hw.Corpus(table, where=where)


def chosen(column, cells, where):
    corpus = hw.Corpus([{column: cell, "text": str(at)} for at, cell in enumerate(cells)], where=where)
    return list(map(int, texts(corpus)))


@pytest.mark.parametrize(
    "cells", [(19300202, 19450000, 19500115), ("1930-2-2", "1945/10/1", "1950/1/15"), ("193002", "1945.5.8", "195001")]
)
def test_dates_are_compared_as_dates_however_they_are_written(cells):
    assert chosen("date", cells, "date>=1945") == [1, 2]
    assert chosen("date", cells, "date=1930") == [0]
    assert chosen("date", cells, "date>1949/12/31") == chosen("date", cells, "date>19491231") == [2]
    assert list(hw.Corpus({"date": cells, "text": list("abc")}).by("date/10")) == ["1930s", "1940s", "1950s"]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("date", (10991, 18278)),
        ("written", (10991, 18278)),
        ("createdAt", (-1259539200000, 86400000)),
        ("delivered", (-1259539200000, 1600000000000)),
        ("delivered", (19300202, 19500115)),
    ],
)
def test_counts_of_days_or_seconds_are_not_taken_for_years(column, cells):
    with pytest.raises(HyperwordsError, match="cannot be compared with a year"):
        chosen(column, cells, f"{column}>=1945")


def test_numbers_and_codes():
    assert chosen("candidate_votes", (900, 10991, 19300202), "candidate_votes>=1945") == [1, 2]
    assert chosen("timestamp", (1500000000, 1700000000), "timestamp>1600000000") == [1]
    assert chosen("code", ("1.1", "1.10", "01", "1", "1.0"), "code=1.1|1") == [0, 3, 4]
    frame = pandas.DataFrame({"x": np.float32([0.1, 0.2]), "text": ["a", "b"]})
    assert texts(hw.Corpus(frame, where="x<=0.1")) == ["a"]


@needs("pyarrow")
def test_a_partitioned_table_keeps_its_column(tmp_path):
    pandas.DataFrame({"party": ["Whig", "New Deal"], "text": ["a", "b"]}).to_parquet(tmp_path, partition_cols=["party"])
    for name in "_SUCCESS", "_common_metadata":
        (tmp_path / name).write_bytes(b"PAR1\0")
    assert hw.Corpus(tmp_path).documents.metadata.column("party") == ["New Deal", "Whig"]


def test_copies_are_found_whatever_their_case_and_lines(monkeypatch):
    monkeypatch.setattr(encoded, "_SPAN", 3)
    corpus = hw.Corpus(["a b c d", "", "b a c d", "A b\nc d!", "", "a b c", "b a c d"])
    assert corpus.documents.copies().tolist() == [0, 1, 2, 0, 4, 5, 2]


def test_many_groups_keep_few_files_open():
    resource = pytest.importorskip("resource")
    corpus = hw.Corpus([{"who": at % 300, "text": f"w{at} x"} for at in range(600)], cpu=1)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(256, limits[0]), limits[1]))
    try:
        groups = corpus.by("who")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert [texts(group) for group in groups.values()] == [[f"w{at} x", f"w{at + 300} x"] for at in range(300)]


def test_where_on_a_table_with_no_rows_says_that_there_is_no_text(tmp_path):
    (tmp_path / "empty.csv").write_text("year,text\n")
    with pytest.raises(HyperwordsError, match="no words"):
        hw.Corpus(tmp_path / "empty.csv", where="year>1900")


@pytest.mark.parametrize(
    ("by", "names", "codes"),
    [
        ("who", ["Franklin", "George", "Millard"], [1, 2, 0, -1, 1]),
        ("year:1850,2000", ["1790", "1850-1945", "2001"], [0, 1, 1, -1, 2]),
        ("date:1900", ["1790-01-08 to 1850-12-02", "1945-01-06 to 2001-02-27"], [0, 0, 1, -1, 1]),
        ("year:1790,2100,who", [f"1790-2001, {who}" for who in ("Franklin", "George", "Millard")], [1, 2, 0, -1, 1]),
    ],
)
def test_groups(table, caplog, by, names, codes):
    groups = groups_of(hw.Corpus(table).documents, by)
    assert (groups.names, groups.codes.tolist()) == (names, codes)
    assert "1 document with no" in caplog.text


def test_values_that_look_alike_get_a_warning(tmp_path, caplog):
    corpus = hw.Corpus(write_table(tmp_path / "t.csv", [["party", "text"], ["Whig", "a"], ["whig.", "b"]]))
    assert list(corpus.by("party")) == ["Whig", "whig."] and "both 'Whig' and 'whig.'" in caplog.text
    assert texts(corpus.where("party=Whig")) == ["a"] and "some documents have 'whig.'" in caplog.text


def test_a_fault_in_a_text_is_found_by_the_words_near_it(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"text": "one"}\n{"text": "two\\u0000three"}\n')
    with pytest.raises(InputError, match=r"t.jsonl: near 'two\\x00three', .* 0x00"):
        hw.Corpus(tmp_path / "t.jsonl")


def test_variables_and_units(table):
    corpus = hw.Corpus(table)
    party, year = variables(corpus.documents, "party,year")
    assert party.numbers is None
    np.testing.assert_array_equal(year.numbers, [1790, 1850, 1945, np.nan, 2001])
    with pytest.raises(UsageError, match="that rise"):
        variables(corpus.documents, "year:1900,1800")
    units = {unit: choose_units(corpus.documents, unit) for unit in (None, "line", "who")}
    assert list(map(str, units.values())) == ["5 documents", "7 lines", "4 values of who"]
    assert units["who"].sizes().tolist() == [2, 6, 1, 1] and units["who"].at(np.array([3, 4])).tolist() == [1, 2]


def test_documents_follow_their_corpus(table, folder, tmp_path):
    corpus, runtime = hw.Corpus(table), Runtime()
    corpus.save(tmp_path / "ids")
    for copy in (hw.Corpus(tmp_path / "ids"), pickle.loads(pickle.dumps(corpus))):
        assert texts(copy) == TEXTS and list(copy.documents.metadata.rows()) == list(corpus.documents.metadata.rows())

    taken = corpus.take([4, 1, 1])
    assert texts(taken) == ["five five", "two", "two"]
    assert taken.documents.metadata.column("year") == ["2001", "1850", "1850"]

    joined = join_corpora([taken, hw.Corpus(folder)], runtime)
    assert texts(joined)[2:4] == ["two", "one two"] and joined.documents.metadata.column("path")[2:4] == ["", "a.txt"]


def test_changed_documents_are_not_loaded(table, tmp_path):
    hw.Corpus(table).save(tmp_path / "ids")
    (tmp_path / "ids.bounds.npy").write_bytes(np.array([0, 99]).tobytes())
    with pytest.raises(InputError, match="has changed"):
        hw.Corpus(tmp_path / "ids")


def test_a_data_frame_is_a_source(table):
    frame = pandas.read_csv(table).rename(columns={"text": "speech"}).set_index("who")
    corpus = hw.Corpus(frame, text="speech", where="year>1800")
    assert {name: texts(group) for name, group in corpus.by("who").items()} == {
        "Franklin": ["three three"],
        "George": ["five five"],
        "Millard": ["two", ""],
    }
    assert pandas.DataFrame(corpus.documents.metadata.rows())["year"].tolist() == ["1850", "1850", "1945", "2001"]
    with pytest.raises(InputError, match="no column is called 'text'"):
        hw.Corpus(frame)


@pytest.mark.parametrize("command", ["clean_corpus", "corpus2pairs --thr 1"])
def test_single_stages_read_documents(cli, table, tmp_path, command):
    (tmp_path / "t.txt").write_text("Three three\nFive\n\nfive\n")
    selected = cli(*command.split(), "--where", "year>1800", "--where", "party!=Whig", table)
    assert selected.out == cli(*command.split(), tmp_path / "t.txt").out != ""


def test_describe(cli, table):
    found = json.loads(cli("describe", "--json", "--by", "year:1900", "--top", 1, table).out)
    assert (found["documents"], found["tokens"], found["words"]) == (5, 10, 7)
    assert found["groups"] == [
        {"name": "1790-1850", "documents": 2, "tokens": 5, "words": 4},
        {"name": "1945-2001", "documents": 2, "tokens": 4, "words": 2},
    ]
    assert (found["commonest"], found["first_line"]) == ({"five": 2}, "one a")
    assert (found["copies"], describe(["A b.", "c", "a B", "", ""]).copies) == (0, 1)
    lines = [" ".join(line.split()) for line in cli("describe", table).out.splitlines()]
    assert {"documents 5", "year 4 1 1790 to 2001", "who 3 1 George (2); Millard (1); Franklin (1)"} <= set(lines)
