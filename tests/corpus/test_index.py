import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.corpus import corpus as corpus_module
from hyperwords.corpus.corpus import Corpus
from hyperwords.errors import HyperwordsError, InputError, UsageError
from tests.reference.tokens import decoded


def saved(folder, text):
    (folder / "t").write_bytes(text.encode())
    corpus = Corpus(folder / "t", tokenized=True)
    corpus.save(folder / "ids")
    return corpus


@given(st.text("abé\u2028\ufeff \n"))
def test_a_corpus_reads_back_the_same(tmp_path, text):
    corpus, loaded = saved(tmp_path, "a" + text), Corpus(tmp_path / "ids")
    assert (decoded(loaded), loaded.name, loaded.digest) == (decoded(corpus), "t", corpus.digest)
    assert loaded.counts.tolist() == corpus.counts.tolist()


@pytest.mark.parametrize("suffix", ["", ".words.vocab", ".counts.npy"])
def test_damage_is_noticed(tmp_path, suffix):
    saved(tmp_path, "the cat sat\non the mat")
    path, chance = tmp_path / f"ids{suffix}", random.Random(3)
    data = path.read_bytes()
    for place in range(-16, 0):
        for damaged in (
            data[:place],
            data[:place] + bytes([data[place] ^ chance.randrange(1, 256)]) + data[place:][1:],
        ):
            path.write_bytes(damaged)
            with pytest.raises(InputError):
                Corpus(tmp_path / "ids")


def test_damage_to_the_printed_text_is_noticed(tmp_path):
    Corpus(["the cat sat"]).save(tmp_path / "i")
    text = (tmp_path / "i.printed").read_bytes()
    for damaged in text[:-1], b" " * len(text):
        (tmp_path / "i.printed").write_bytes(damaged)
        with pytest.raises(HyperwordsError, match="make it again"):
            list(Corpus(tmp_path / "i").quote([1]))


@pytest.fixture
def books(in_tmp):
    Path("books").mkdir()
    for at, text in enumerate(["Ada met the King.", "The king of New York,\nand Ada.", "New York is new."]):
        Path(f"books/{at}.txt").write_text(text)
    Path("about.csv").write_text("file,year\n0,1700\n1,1750\n2,1801\n")
    Path("names.csv").write_text("Ada,person1\n")
    return Path("books").resolve()


@pytest.mark.parametrize(
    "line",
    [
        "describe --json --by year/100",
        "describe --json --where year>1700 --replace names.csv",
        "clean_corpus --where year<1800 --replace names.csv",
    ],
)
def test_an_index_gives_the_answers_of_its_corpus(cli, books, line):
    cli("index", "--metadata", "about.csv", books, "books.index")
    assert cli(*line.split(), "books.index").out == cli(*line.split(), "--metadata", "about.csv", books).out != ""


def test_an_index_cannot_be_read_in_another_way(books):
    index = Corpus(books, phrases=["new york"], replace="names.csv").save("books.index")
    assert Corpus(index, phrases=["New York"], replace={"Ada": "person1"}).digest == Corpus(index).digest
    for flags in {"keep_case": True}, {"clean": False}, {"phrases": ["the king"]}, {"replace": {"Ada": "x"}}:
        with pytest.raises(UsageError, match="books was read with"):
            Corpus(index, **flags)


def test_only_two_files_give_away_what_was_replaced_and_none_a_folder(cli, books, tmp_path):
    said = cli("index", "--metadata", tmp_path / "about.csv", "--replace", tmp_path / "names.csv", books, "out/i").err
    held = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    telling = [name for name, data in held.items() if b"ada" in data.lower().replace(b"metadata", b"")]
    assert sorted(telling) == ["i.printed", "i.replacements"] and all(name in said for name in telling)
    assert not any(tmp_path.name.encode() in data for data in held.values())
    for name in telling:
        Path("out", name).unlink()
    assert next(Corpus("out/i").quote([0])).text == "person1 met the king"
    assert json.loads(cli("describe", "--json", "out/i").out)["documents"] == 3


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("index books books/index", "inside the corpus"),
        ("describe -o books/new/about.csv books", "inside the corpus"),
        ("clean_corpus -o books/clean.txt books", "inside the corpus"),
        ("index books books", "is a folder"),
        ("index books about.csv", "not an index"),
    ],
)
def test_no_output_spoils_the_corpus(cli, books, line, said):
    before = Corpus(books).digest, Path("about.csv").read_text()
    assert said in cli(*line.split(), code=1).error
    assert (Corpus(books).digest, Path("about.csv").read_text()) == before


def test_a_corpus_that_is_slow_to_read_is_offered_an_index(cli, books, monkeypatch):
    assert "hyperwords index" not in cli("describe", "books").err
    monkeypatch.setattr(corpus_module, "_SLOW_SECONDS", -1)
    offer = cli("describe", "--metadata", "about.csv", "--where", "year=1700", "books/").err.split("`")[1]
    assert offer == "hyperwords index --metadata about.csv books/ books.index"
    assert "hyperwords index" not in cli(*offer.split()[1:]).err + cli("describe", "books.index").err
