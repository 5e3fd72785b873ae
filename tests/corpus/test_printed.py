import json
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.corpus import printed, reader
from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import ID_MASK
from hyperwords.corpus.samples import join_corpora

SPEECHES = [
    {"party": "Whig", "text": "“Fellow-Citizens!”\r\n\r\nThe  UNITED States, I say—the Colour of it."},
    {"party": "None", "text": "A secret.\nCannot it be? (Yes.)"},
    {"party": "Whig", "text": "We cannot; the United States can."},
]
RESPELT = {"replace": {"colour": "color", "cannot": "can not"}, "phrases": ["united states", "not it"]}


def tokens(corpus):
    return [corpus.words[each] for each in corpus.ids.read(0, len(corpus.ids)) & ID_MASK]


def hits(corpus, word, width=2):
    places = [at for at, token in enumerate(tokens(corpus)) if token == word]
    return [(each.left, each.match, each.right, each.line) for each in corpus.quote(places, width=width)]


def test_a_quotation_has_its_capitals_punctuation_and_place():
    corpus = Corpus(SPEECHES)
    assert hits(corpus, "united") == [
        ("“Fellow-Citizens!” The ", "UNITED", " States, I", 3),
        ("cannot; the ", "United", " States can.", 1),
    ]
    (last,) = corpus.quote([len(corpus.ids) - 7], width=99)
    assert (last.text, last.document, last.about, last.place) == (
        "A secret. Cannot it be? (Yes.)",
        1,
        {"party": "None"},
        "line 2",
    )


@pytest.mark.parametrize("order", ["at once", "afterwards", "indexed", "joined"])
def test_quotations_follow_replacements_phrases_and_choices(tmp_path, order):
    corpus = Corpus(SPEECHES, **RESPELT) if order == "at once" else Corpus(Corpus(SPEECHES), **RESPELT)
    if order == "indexed":
        corpus = Corpus(corpus.save(tmp_path / "index"))
    if order == "joined":
        corpus = join_corpora([corpus.take([0]), corpus.take([1, 2])], corpus.runtime)
    assert hits(corpus, "not_it", 0) == [("", "Cannot it", "", 2)]
    for whigs in (corpus.where("party=Whig"), corpus.by("party")["Whig"]):
        assert [hit[1] for hit in hits(whigs, "united_states")] == ["UNITED States", "United States"]
        assert hits(whigs, "color") == [("say—the ", "Colour", " of it.", 3)]
        assert hits(whigs, "not") == [("We ", "cannot", "; the United States", 1)]


def test_wrapped_prose_keeps_the_lines_of_its_file(tmp_path):
    words = [f"word{number * 7 % 113}{',' * (number % 9 == 0)}" for number in range(400)]
    lines = textwrap.wrap(" ".join(words) + ".", 60)
    (tmp_path / "t.txt").write_text("\n".join(lines))
    corpus = Corpus(tmp_path / "t.txt", lines="paragraph")
    found = list(corpus.quote(range(400), width=400))
    assert [each.line for each in found] == [at for at, line in enumerate(lines, 1) for _ in line.split()]
    assert {each.text for each in found} == {" ".join(lines)}
    assert list(Corpus(tmp_path / "t.txt").quote(range(400), width=400)) == found


def test_a_broken_word_is_one_match():
    assert hits(Corpus(["For exam-\n  ple, this"], lines="paragraph"), "example") == [("For ", "exam-ple", ", this", 1)]


@given(
    st.lists(st.text("aBé字 .,—\n\f", max_size=40), max_size=6),
    st.integers(1, 9),
    st.sampled_from([{}, {"lines": "sentence"}, {"clean": False}, {"ascii": True}]),
    st.sampled_from(["t.jsonl", "folder"]),
)
def test_every_token_leads_to_its_own_text(tmp_path_factory, monkeypatch, texts, size, flags, form):
    monkeypatch.setattr(printed, "_ANCHOR_EVERY", size)
    monkeypatch.setattr(reader, "block_size", lambda runtime: size)
    monkeypatch.setattr(reader, "MAX_TOKEN_BYTES", 20)
    texts, path = [*texts, "z"], tmp_path_factory.mktemp("printed") / form
    if form == "folder":
        path.mkdir()
        for at, text in enumerate(texts):
            (path / str(at)).write_bytes(text.encode())
    else:
        path.write_text("\n".join(json.dumps({"path": at, "text": text}) for at, text in enumerate(texts)))
    corpus = Corpus(path, cpu=1, **flags)
    for token, found in zip(tokens(corpus), corpus.quote(range(len(corpus.ids)), width=3), strict=True):
        text = texts[int(found.about["path"])]
        assert corpus.preparation.tokenize(found.match) == [token]
        assert found.match in text.split("\n")[found.line - 1]
        assert found.text in " ".join(text.split())


@given(st.lists(st.tuples(st.text(" ,", max_size=2), st.text("ab", min_size=1, max_size=3))), st.text(" ", max_size=1))
def test_each_token_is_bracketed_even_where_two_touch(pieces, end):
    edges = np.cumsum([len(part) for piece in pieces for part in piece]).astype(np.int32)
    text = "".join(gap + token for gap, token in pieces) + end
    expected = "".join(f"{gap}\xfe{token}\xff" for gap, token in pieces) + end
    assert printed.PrintedPiece.of(text.encode(), edges, b"mark").text == expected.encode("latin-1")


def test_token_lists_are_quoted_as_they_are():
    (found,) = Corpus([["C++"], ["New York", "is", "big", "."]]).quote([2], width=1)
    assert (found.left, found.match, found.right, found.document, found.place) == ("New York ", "is", " big", 1, "")


def test_an_index_of_some_documents_holds_no_text_of_the_others(tmp_path):
    whigs = Corpus(SPEECHES, **RESPELT).where("party=Whig")
    again = Corpus(whigs.save(tmp_path / "index"))
    everywhere = np.arange(len(whigs.ids))
    assert list(again.quote(everywhere)) == list(whigs.quote(everywhere))
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.iterdir())


def test_places_outside_the_corpus_are_refused():
    for starts, stops in ([-1], None), ([2], None), ([1], [1]):
        with pytest.raises(ValueError, match="places below 2"):
            Corpus(["a b"]).quote(starts, stops)
