"""A model keeps how its text became tokens, and a word that is typed is spelt in the same way."""

import json
import random
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.corpus.preparation import Preparation, check_comparable
from hyperwords.corpus.samples import read_together
from hyperwords.errors import InputError, UsageError
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.workspace import Workspace
from tests.reference.tokens import decoded

PIECES = ["United States", "İzmir", "don’t", "Thür", "Tür", "ﬁeld", "one,two", "The", "café"]
PIECES += [f"w{at}" for at in range(20)]
TYPED = {"United States": "united_states", "İzmir": "izmir", "don’t": "don't", "Thür": "tür", "ﬁeld": "field"}
LISTS = ["--replace", "old.txt", "--phrases", "phrases.txt"]
SMALL = ["--thr", 1, "--dim", 8, "--cpu", 1]
TRAIN = ["corpus2vectors", "--method", "sgns", *SMALL, "--epochs", 2]


def write(name, text):
    Path(name).write_bytes(text.encode())


def words_of(stem):
    return Path(f"{stem}.words.vocab").read_bytes().decode().split()


@pytest.fixture(autouse=True)
def files(in_tmp):
    generator = random.Random(1)
    write("text", "".join(" ".join(generator.choices(PIECES, k=10)) + ".\n" for _ in range(200)))
    write("old.txt", "Thür Tür\n")
    write("phrases.txt", "United States\n")
    write("pairs.txt", "".join(f"{word}\tw{at}\t{at}\n" for at, word in enumerate(TYPED)))


@pytest.mark.parametrize(
    "commands",
    [
        ["corpus2vectors --method ppmi --thr 1 {lists} text ."],
        ["clean_corpus {lists} text -o clean", "corpus2counts --thr 1 clean counts", "counts2ppmi counts ppmi"],
        [
            "clean_corpus --replace old.txt text -o clean.gz",
            "corpus2pairs --thr 1 --phrases phrases.txt clean.gz -o pairs",
            "pairs2counts pairs -o counts",
            "counts2ppmi counts ppmi",
        ],
    ],
)
def test_typed_words_are_found_when_the_lists_are_gone(cli, commands):
    for command in commands:
        cli(*command.format(lists=" ".join(LISTS)).split())
    for name in ("old.txt", "phrases.txt"):
        Path(name).unlink()
    vectors = hw.load("ppmi")
    assert {word: vectors.index_to_key[vectors.get_index(word)] for word in TYPED} == TYPED
    assert "united kingdom" not in vectors and "thür" not in vectors.key_to_index
    assert cli("nearest", "ppmi", "united states - Thür").out == cli("nearest", "ppmi", "united_states - tür").out
    assert json.loads(cli("ws_eval", "--json", "ppmi", "pairs.txt").out)["covered"] == len(TYPED)
    for corpus in ["text", *map(str, Path().glob("clean*[nz]"))]:
        if not corpus.endswith(".json"):
            found = json.loads(cli("explain", "--json", "--corpus", corpus, "ppmi", "United States", "Thür").out)
            assert found["words"] == ["united_states", "tür"] and found["contexts"][0]["counts"]


@pytest.mark.parametrize("edit", [3, {"clean": "yes"}, {"lines": [2]}])
def test_a_record_that_was_edited_wrongly_is_refused(cli, edit):
    cli("corpus2vectors", "--method", "ppmi", "text", ".")
    write("ppmi.json", json.dumps(json.loads(Path("ppmi.json").read_bytes()) | {"preparation": edit}))
    assert "is damaged" in cli("nearest", "ppmi", "Thür", code=1).error


def test_exported_vectors_keep_the_cleaning(cli):
    cli(*TRAIN, *LISTS, "text", "out")
    cli("export", "out/sgns", "exported")
    assert all(word in hw.load(path) for word in TYPED.keys() - {"Thür"} for path in ("exported", "out/vectors.txt"))
    write("anchors", "\n".join(PIECES))
    cli("align", "--anchors", "anchors", "VECTORS", "exported", "out/vectors.txt", "aligned")
    assert "United States" in hw.load("aligned")


@given(st.text(" aZ7'_-.,’İﬁ\u0301\t\0\ud800", min_size=1), st.booleans(), st.booleans())
def test_a_typed_word_is_spelt_as_the_corpus_spells_it(word, ascii, keep_case):
    written = word.replace("\0", " ").replace("\ud800", " ")
    corpus = hw.Corpus([f"x {written}"], ascii=ascii, keep_case=keep_case, cpu=1)
    assert corpus.preparation.spell([word]) == ["_".join(decoded(corpus)[0][1:])]


def test_tokens_that_were_not_cleaned_are_looked_up_as_they_are():
    vectors = hw.fit([["c", "new_york", "don't"]] * 9, "ppmi")
    assert not any(word in vectors for word in ("c++", "new york", "don’t"))


@pytest.mark.parametrize(
    ("word", "keys"), [("Депутат", "депутат_NOUN"), ("teapot", "/c/en/teapot, /c/de/teapot"), ("new york", "New_York")]
)
def test_an_unknown_word_shows_the_keys_that_hold_it(cli, word, keys):
    rows = ["депутат_NOUN", "/c/en/teapots", "/c/en/teapot", "/c/de/teapot", "New_York"]
    write("vectors", "".join(f"{key} 1 {at}\n" for at, key in enumerate(rows)))
    assert cli("nearest", "VECTORS", "vectors", word, code=1).error.endswith(f"did you mean {keys}?")


def test_word_lists_are_cleaned_and_a_warning_counts_what_never_occurs(cli):
    write("list", "The\ncafe\u0301\nUnited States\nThür\nunicorn\n")
    listed, command = {"the", "café", "united_states", "tür"}, ["corpus2vectors", "--method", "ppmi", *LISTS]
    assert (
        "1 of its 5 words never occur in text, such as 'unicorn'" in cli(*command, "--vocab", "list", "text", "a").err
    )
    cli(*command, "--stop", "list", "text", "b")
    assert set(words_of("a/ppmi")) == listed and listed.isdisjoint(words_of("b/ppmi"))


def test_the_list_of_phrases_can_be_given_back(cli):
    printed = cli("phrases", "text").out
    assert [line.split("\t")[0] for line in printed.splitlines()] == ["phrase", "united states", "one two"]
    cli("phrases", "text", "-o", "found.tsv")
    joined = cli("clean_corpus", "--phrases", "found.tsv", "text").out
    assert joined == cli("clean_corpus", "--phrases", "auto", "text").out
    assert joined == cli("clean_corpus", "text").out.replace("one two", "one_two").replace("d s", "d_s")
    assert json.loads(cli("phrases", "--json", "--top", 1, "text").out)["count"] == joined.count("united_states")
    assert "would replace an input" in cli("clean_corpus", *LISTS, "text", "-o", "old.txt", code=1).error


def test_texts_that_are_compared_get_the_same_phrases():
    often, seldom = [f"a{at} new york b{at}" for at in range(9)], ["new york"]
    corpora = read_together([often, seldom], Settings(phrases="auto"), Runtime(cpu=1))
    assert list(corpora[1].words) == ["new_york"]


@pytest.mark.parametrize(
    ("flags", "error", "message"),
    [
        ({"replace": {"Thür": "Tür", "thür": "Tor"}}, InputError, "by 'tür' and by 'tor'"),
        ({"replace": {"&": "and"}}, InputError, "cleaning leaves nothing of '&'"),
        ({"replace": {"a": "b " * 21}}, InputError, "more than 20 words"),
        ({"replace": {"a": 1}}, UsageError, "a dict from old spellings to new"),
        ({"phrases": ["single"]}, InputError, "two or more words"),
        ({"phrases": True}, UsageError, "auto, a path, or a list"),
    ],
)
def test_bad_lists_are_refused(flags, error, message):
    with pytest.raises(error, match=message):
        hw.Corpus("text", **flags)


def test_make_reads_the_text_again_when_a_list_changes():
    settings = Settings(thr=1, replace="old.txt", phrases="auto")
    workspace = Workspace(Path("text"), Path("out"), lambda method: settings, Runtime(cpu=1))
    assert workspace.update("ppmi") and not workspace.update("ppmi")
    write("old.txt", "Tür Thür\n")
    assert workspace.update("ppmi") and {"thür", "united_states"} < set(words_of("out/ppmi"))


def test_a_sweep_scores_the_words_as_its_corpus_spells_them(cli):
    write("grid.toml", 'methods = ["ppmi"]\nthr = 1\nphrases = "auto"\nreplace = "old.txt"\nsimilarity = ["pairs.txt"]')
    write("pairs.txt", "".join(f"{word}\tw{at}\t{at}\n" for at in range(9) for word in ("United States", "Thür")))
    assert "left out" not in cli("sweep", "--cpu", 1, "grid.toml", "text", "sweep").err
    assert "\t18\t" in Path("sweep/results.tsv").read_text(encoding="utf-8")


def test_a_model_tokenises_any_text_as_its_corpus_was(cli):
    write("text", Path("text").read_text("utf-8") + "Rare pair\n" * 5)
    flags = ["--replace", "old.txt", "--phrases", "auto"]
    cli("corpus2vectors", "--method", "ppmi", "--thr", 9, *flags, "text", "out")
    tokens = cli("clean_corpus", *flags, "text").out.split()
    assert {"united_states", "tür", "rare_pair"} <= set(tokens)
    assert hw.load("out/ppmi").tokenize(Path("text").read_text("utf-8")) == tokens


@pytest.mark.parametrize("way", ["file", "dict"])
def test_only_one_file_has_the_names_that_were_replaced_and_the_model_opens_without_it(cli, caplog, in_tmp, way):
    write("old.txt", "Thür person1\n")
    write("stop", "w1\n")
    if way == "file":
        lists = ["--replace", in_tmp / "old.txt", "--stop", in_tmp / "stop", "--phrases", in_tmp / "phrases.txt"]
        assert "sgns.replacements" in cli(*TRAIN, *lists, in_tmp / "text", "out").err
    else:
        Path("out").mkdir()
        hw.fit("text", "sgns", dim=8, epochs=1, replace={"Thür": "person1"}, stop=in_tmp / "stop").save("out/sgns")
    cli("export", "out/sgns", "out/exported.txt")
    cli("axis", "out/sgns", "w2", "w3", "-o", "out/axis.html")
    cli("phrases", "--replace", in_tmp / "old.txt", "text", "-o", "out/phrases.csv")
    secrets = [in_tmp.name.encode(), "thür".encode(), "Thür".encode(), b"h\\u00fcr"]
    holders = [path.name for path in Path("out").iterdir() if any(each in path.read_bytes() for each in secrets)]
    assert holders == ["sgns.replacements"] and "Thür" in hw.load("out/sgns")
    Path("out/sgns.replacements").unlink()
    assert "Person1" in hw.load("out/sgns") and "Thür" not in hw.load("out/sgns")


def test_an_older_sidecar_is_upgraded_and_its_words_are_found():
    first = {"clean": True, "keep_case": False, "rules": 1, "replace": "/a/old", "replacements": {"thür": "tür"}}
    history = {"prepared": first | {"metadata": "/a/table.csv"}, "phrases": "auto"}
    words = ["l'europe", "one,two", "tür", "new_york"]
    preparation = Preparation.read("old", {"history": history}, words)
    assert preparation.spell(["L’Europe", "One,two", "Thür", "New York"], words) == words
    assert preparation.tokenize("Thür in New York") == ["tür", "in", "new_york"]
    assert "/a" not in str(preparation.record()) and preparation.metadata == "table.csv"
    assert preparation.spell(["l'Europe"], ["europe"]) == ["europe"]


def test_models_with_and_without_phrases_are_not_compared(caplog):
    plain, joined, cased = (
        hw.Corpus("text", **flags).preparation for flags in ({}, {"phrases": "auto"}, {"keep_case": True})
    )
    with pytest.raises(InputError, match="new: this has phrases joined, and old has none"):
        check_comparable({"old": plain, "new": joined})
    check_comparable({"ours": joined, "other people's": Preparation()})
    assert "differ" not in caplog.text
    check_comparable({"old": plain, "new": cased})
    assert "old and new differ in" in caplog.text and "case" in caplog.text


def test_a_phrase_is_no_formula_and_comes_back_as_it_was(cli):
    write("sums", "".join(f"a{at} =1+1 two b{at}\n" for at in range(9)))
    for name in ("found.csv", "found.txt"):
        cli("phrases", "--no-clean", "sums", "-o", name)
        assert Path(name).read_text("utf-8").splitlines()[1].startswith("'=1+1 two")
        assert "=1+1_two" in hw.Corpus("sums", clean=False, phrases=name).words


@pytest.mark.parametrize(
    ("words", "segmenter"),
    [
        ("我们 今天 在 学校 学习 历史", "jieba"),
        ("私 は 学校 で 歴史 を 学ぶ", "MeCab"),
        ("ฉัน เรียน ภาษา ที่ โรงเรียน วันนี้", "PyThaiNLP"),
    ],
)
def test_text_that_is_not_segmented_is_refused(words, segmenter):
    segmented = [" ".join(random.Random(at).choices(words.split(), k=7)) for at in range(99)]
    clauses = [line.replace(" ", "") for line in segmented]
    with pytest.raises(InputError, match=segmenter):
        hw.Corpus(clauses)
    assert set(hw.Corpus(segmented).words) == set(words.split())
    assert clauses[0] in hw.Corpus([f"{'they wrote in their own tongue ' * 9} {each}" for each in clauses]).words


def test_wrapped_prose_gives_the_same_corpus_in_a_file_or_in_cells():
    prose = [" ".join(lines) for lines in zip(*[iter(Path("text").read_text("utf-8").splitlines())] * 8, strict=True)]
    wrapped = [textwrap.fill(each) for each in prose]
    write("wrapped.txt", "\n\n".join(wrapped))
    write("wrapped.jsonl", "\n".join(json.dumps({"text": each}) for each in wrapped))
    assert {hw.Corpus(each).digest for each in ("wrapped.txt", "wrapped.jsonl", wrapped)} == {hw.Corpus(prose).digest}
    for flags in ({"clean": False}, {"lines": "keep"}):
        assert len(decoded(hw.Corpus("wrapped.txt", **flags))) > 5 * len(prose)
