import csv
import io
from types import MappingProxyType

import numpy as np
import pandas
import pytest

from hyperwords import Corpus
from hyperwords.errors import HyperwordsError
from tests.corpus.test_documents import texts
from tests.reference.extras import needs

ROWS = [{"year": 1900, "text": "War\nand Peace"}, {"year": 1901, "text": ""}, {"year": 1902, "text": "Tax."}]
TEXTS = ["war and peace", "", "tax"]


class DataSet:
    """As Hugging Face's behaves."""

    column_names = ("year", "text")

    def __iter__(self):
        return iter(ROWS)

    def to_dict(self):
        raise AssertionError("this would hold all the text in memory")


@pytest.mark.parametrize(
    "make",
    [
        lambda: ROWS,
        lambda: map(MappingProxyType, ROWS),
        lambda: csv.DictReader(io.StringIO('year,text\n1900,"War\nand Peace"\n1901,\n1902,Tax.\n')),
        DataSet,
        lambda: pandas.DataFrame(ROWS),
        lambda: pandas.DataFrame(ROWS).to_dict("list"),
        lambda: dict(zip("abc", ROWS, strict=True)),
        pytest.param(lambda: __import__("polars").DataFrame(ROWS), marks=needs("polars")),
        pytest.param(lambda: __import__("pyarrow").Table.from_pylist(ROWS), marks=needs("pyarrow")),
    ],
)
def test_each_row_is_a_document_with_its_columns(make):
    corpus = Corpus(make())
    assert texts(corpus) == TEXTS and corpus.documents.metadata.column("year") == ["1900", "1901", "1902"]
    assert texts(Corpus(make(), where="year>1901")) == ["tax"]


def test_each_string_or_list_is_one_document_in_order():
    assert texts(Corpus(row["text"] for row in ROWS)) == texts(Corpus([text.split() for text in TEXTS])) == TEXTS
    assert texts(Corpus(["", *TEXTS, ""], phrases=["war and"])) == ["", "war_and peace", "", "tax", ""]


def test_texts_are_named_by_their_keys():
    corpus = Corpus({"a": "Some text", 7: "more"})
    assert texts(corpus) == ["some text", "more"] and corpus.documents.metadata.column("name") == ["a", "7"]


def test_paths_are_files(tmp_path):
    paths = [tmp_path / name for name in ("z.txt", "empty.txt", "a.html")]
    for path, text in zip(paths, ["War\nand Peace", "", "<p>Tax."], strict=True):
        path.write_text(text)
    corpus = Corpus(iter(paths))
    assert texts(corpus) == TEXTS and corpus.documents.metadata.column("path") == [path.name for path in paths]


@pytest.mark.parametrize("table", [list, pandas.DataFrame])
def test_token_lists_in_a_column_stay_as_they_are(table):
    cells = [None, ["C++", "New York"], np.array(["A"]), [["B"], ["C", "."]], []]
    corpus = Corpus(table([{"text": cell, "at": at} for at, cell in enumerate(cells)]))
    assert texts(corpus) == ["", "C++ New York", "A", "B C .", ""] and "New York" in corpus.words
    assert len(corpus.documents.lines()) == 4 and texts(corpus.where("at=2")) == ["A"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([{"body": "a"}], "no column is called 'text', among 'body'"),
        ([{"text": "a"}, "b"], "not a dict"),
        ([{"text": ["a"]}, {"text": "b"}], "among lists of tokens"),
        ({"train": DataSet(), "test": DataSet()}, "several data sets, 'train', 'test'"),
        ({"text": ["a"], "year": [1, 2]}, "differ in length"),
        ({}, "no words"),
        ([__file__], "names a file"),
        (csv.DictReader(["id,text", "1,a, b"]), "more fields than the header"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(HyperwordsError, match=message):
        Corpus(source)
