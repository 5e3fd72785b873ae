import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords import fit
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


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Forty books of two kinds, their table, a model of them, and their index as cleaned and as it is."""
    folder, chance = tmp_path_factory.mktemp("library"), random.Random(1)
    (folder / "books").mkdir()
    for at in range(40):
        topics = [[f"{stem}{end}" for end in "abcdefghijkl"] for stem in ("Sea", "land", "sky")]
        lines = ([*chance.sample(chance.choice(topics), 7), "New York", "bank,"] for _ in range(12))
        body = "".join(f'<pb n="{page}"/><p>{" ".join(chance.sample(line, 9))}.</p>' for page, line in enumerate(lines))
        (folder / f"books/{at}.xml").write_text(f"<TEI><text><body>{body}</body></text></TEI>")
    (folder / "about.csv").write_text("file,era\n" + "".join(f"{at},{1700 + 3 * at}\n" for at in range(40)))
    (folder / "names.csv").write_text("landa,person1\n")
    corpus = Corpus(folder / "books", metadata=folder / "about.csv")
    corpus.save(folder / "clean.index")
    Corpus(folder / "books", metadata=folder / "about.csv", clean=False).save(folder / "raw.index")
    fit(corpus, "svd", dim=4, thr=1).save(folder / "model")
    return folder


TRAINING = "--cpu 1 --thr 1 --dim 4 --epochs 1"
LINES = [
    "describe --json --by era/50 {}",
    "describe --json --replace names.csv --phrases auto {}",
    "clean_corpus --replace names.csv {}",
    "phrases {}",
    "concordance --json {} bank",
    "concordance --json --by era:1760 {} sea*",
    "senses --json --by era:1760 model {} bank",
    "usage --json --by era:1760 model {} bank",
    "documents --json --concept seaa,seab --by era:1760 model {}",
    "drift --json --corpora --by era:1760 --vectors model --shuffles 19 {}",
    "stability --json --method svd --samples 3 --thr 1 --dim 4 {} bank",
    "explain --json --corpus {} model seaa seab",
    "corpus2vectors --method svd --thr 1 --dim 4 {} OUT",
    "corpus2svd --thr 1 --dim 4 {} OUT",
    f"corpus2sgns {TRAINING} {{}} OUT",
    f"sgns {TRAINING} {{}} OUT/sgns",
]
SINGLE_STAGES = ["corpus2pairs --thr 1 {}", "corpus2counts --thr 1 {} -"]


@pytest.mark.parametrize("line", LINES + SINGLE_STAGES, ids=lambda line: line.split()[0])
def test_an_index_gives_the_answers_of_its_corpus(cli, library, tmp_path, monkeypatch, line):
    monkeypatch.chdir(library)

    def answer(corpus, out, *flags):
        words = [word.replace("OUT", str(out)) for word in line.format(corpus).split()]
        printed = cli(*words, "--where", "era>1710", *flags).out.replace(str(out), "")
        return printed, {path.name: path.read_bytes() for path in out.glob("*.npy")}

    expected = answer("books", tmp_path / "a", "--metadata", "about.csv")
    assert any(expected)
    assert answer("raw.index" if line in SINGLE_STAGES else "clean.index", tmp_path / "b") == expected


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
