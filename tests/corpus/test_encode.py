import gzip
import io
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.corpus import reader
from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.source import corpus_files
from hyperwords.errors import InputError
from hyperwords.limits import MAX_TOKEN_BYTES
from hyperwords.settings import Settings
from hyperwords.stages.cleaning import clean_corpus
from tests.reference.tokens import decoded, lines_of, ranked

TEXT = "the cat sat\non the mat\n"


def encoded(path, content=None, cpu=2, clean=False, **settings):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Corpus(path, cpu=cpu, tokenized=not clean, **settings)


@given(st.text("abé字\xa0  \t\r\n", max_size=200), st.integers(1, 30), st.integers(1, 4))
def test_any_cuts_and_threads_give_the_reference(tmp_path, monkeypatch, text, size, cpu):
    lines = lines_of(text + "z")
    plain = encoded(tmp_path / "plain", "".join(" ".join(line) + "\n" for line in lines), cpu=1)
    with monkeypatch.context() as patch:
        patch.setattr(reader, "block_size", lambda runtime: size)
        corpus = encoded(tmp_path / "t", text + "z", cpu)
    assert decoded(corpus) == lines
    assert list(zip(corpus.words, corpus.counts, strict=True)) == ranked(lines)
    assert corpus.digest == plain.digest


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        TEXT.replace(" ", "\t"),
        TEXT.replace(" ", "   "),
        "\n" + TEXT.replace("\n", "\n \n\n"),
        TEXT.strip(),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
)
def test_how_a_file_is_saved_does_not_matter(tmp_path, content):
    assert encoded(tmp_path / "mon été.txt", content).digest == encoded(tmp_path / "plain", TEXT).digest


def test_the_digest_tells_words_order_and_lines_apart(tmp_path):
    texts = ["a b c", "a b d", "a c b", "a b\nc", "a b c c"]
    assert len({encoded(tmp_path / "t", text).digest for text in texts}) == len(texts)


def test_a_folder_is_read_in_order_without_hidden_files_or_sidecars(tmp_path):
    files = {"b/2": "four", "b/1": "two three", "a": "one", "c": "", ".hidden": "no", ".git/x": "no", "e.json": "six"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    clean_corpus(tmp_path / "a", tmp_path / "d.gz", Settings())
    assert decoded(encoded(tmp_path)) == [["one"], ["two", "three"], ["four"], ["one"], ["six"]]
    assert corpus_files(tmp_path) == [tmp_path / name for name in ("a", "b/1", "b/2", "c", "d.gz", "e.json")]


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(TEXT.encode()))))
    corpus = Corpus("-", tokenized=True)
    assert decoded(corpus) == lines_of(TEXT)
    assert Corpus(corpus).ids is corpus.ids
    assert corpus_files(corpus) == []


def test_one_line_of_many_blocks(tmp_path):
    words = [f"w{number * number % 50_021}" for number in range(300_000)]
    (tmp_path / "t").write_text(" ".join(words))
    corpus = Corpus(tmp_path / "t", cpu=3, memory=1, tokenized=True)
    assert decoded(corpus) == [words]
    assert corpus.digest == encoded(tmp_path / "t", cpu=1).digest


def test_unusual_tokens_are_ordinary(tmp_path):
    words = ["é", "мир", "दुनिया", "字", "😀", "a\xa0b", "a\x85b", "a\u2028b", "<unk>", "</s>", "nan", "#", "1999"]
    words += ["x" * 300, "x" * MAX_TOKEN_BYTES]
    assert decoded(encoded(tmp_path / "t", " ".join(words))) == [words]


@pytest.mark.parametrize("clean", [False, True])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the corpus is empty"),
        ("\ufeff \n\n", "the corpus is empty"),
        ("a\r\n\r\nb " + "x" * (MAX_TOKEN_BYTES + 1) + " c", "line 3: a token is longer than 65,535 bytes"),
        (b"a b\n" * 300_000 + b"caf\xe9\n", "line 300001: plain UTF-8 text is expected.*encoding"),
        (TEXT.encode("utf-16-le"), "line 1: plain UTF-8 text is expected"),
    ],
    ids=["empty", "blank", "long token", "latin-1", "utf-16"],
)
def test_refusals(tmp_path, content, message, clean):
    with pytest.raises(InputError, match=message):
        encoded(tmp_path / "t", content, clean=clean)


def test_a_named_encoding(tmp_path):
    assert decoded(encoded(tmp_path / "t", "un café".encode("latin-1"), encoding="latin-1")) == [["un", "café"]]


@pytest.mark.parametrize("clean", [False, True])
def test_mutated_text_gives_a_corpus_or_an_error(tmp_path, clean):
    chance, outcomes = random.Random(2), set()
    for _ in range(150):
        data = bytearray("Mr. É—x said:\r\n“мир” 字 😀".encode())
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            corpus = encoded(tmp_path / "t", bytes(data), clean=clean, lines="sentence")
            assert clean or decoded(corpus) == lines_of(data.decode())
            outcomes.add("read")
        except InputError as error:
            outcomes.add(error.problem.partition(",")[0])
    assert outcomes == {"read", "plain UTF-8 text is expected"}
