import gzip
import lzma
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.errors import InputError
from hyperwords.formats.tagged import MAX_SENTENCE_WORDS, Sentence, read_tagged


def row(number, word, upos="_", xpos="_"):
    return "\t".join([str(number), word, "_", upos, xpos, *"_____"]) + "\n"


CONLLU = "".join(
    [
        "# newdoc\n\n# text = I can't #\n",
        row(1, "I", "PRON", "PRP"),
        row("2-3", "can't"),
        row(2, "ca", "AUX", "MD"),
        row(3, "n't", "PART", "RB"),
        row("3.1", "go", "VERB", "VB"),
        row(4, "#", "SYM", "NN"),
        "\n",
        row(1, "10 000", "NUM", "CD"),
        "\n",
    ]
)
TWEETS = '#\tG\n#tag\t#\n"\t,\n\n1\t$\na\u00a0b\u2028c\tN\n\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="tagged", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_tagged(tmp_path / name, **options)

    return read


def test_conllu_gives_words_without_ranges_empty_nodes_or_comments(read):
    assert read(CONLLU) == [(("I", "ca", "n't", "#"), ("PRP", "MD", "RB", "NN")), (("10 000",), ("CD",))]
    assert read(CONLLU, tags="upos")[0].tags == ("PRON", "AUX", "PART", "SYM")


def test_two_columns_have_no_comments_and_no_quoting(read):
    assert read(TWEETS) == [(("#", "#tag", '"'), ("G", "#", ",")), (("1", "a\u00a0b\u2028c"), ("$", "N"))]
    assert read(TWEETS.replace("\t", "  ")) == read(TWEETS)


@pytest.mark.parametrize("text", [CONLLU, TWEETS], ids=["conllu", "two columns"])
def test_a_file_reads_the_same_however_it_was_saved(read, text):
    clean = read(text)
    for saved in ("\ufeff" + text, text.replace("\n", "\r\n"), text.replace("\n", " \t\n"), "\n" + text.rstrip("\n")):
        assert read(saved) == clean
    assert read(gzip.compress(text.encode()), "a.gz") == read(lzma.compress(text.encode()), "a.xz") == clean
    assert read(text.encode("utf-16"), encoding="utf-16") == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no tagged word"),
        ("a\tX\nb\n", "line 2: a word and its tag"),
        ("a DT B-NP\n", "line 1: a word and its tag"),
        (CONLLU[:-9], "line 11: a line of CoNLL-U"),
        (row(1, "a", "DET"), "tags"),
        ("a\tX\n" * (MAX_SENTENCE_WORDS + 1), "line 1001: .* empty line"),
        ("é\tX\n".encode("latin-1"), "encoding"),
    ],
    ids=range(7),
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


TOKEN = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f\0\ufeff_"), min_size=1, max_size=4)


@given(st.lists(st.lists(st.tuples(TOKEN, TOKEN), min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_tokens_come_back_from_both_formats(read, sentences):
    expected = [Sentence(*zip(*tokens, strict=True)) for tokens in sentences]
    for line in (lambda word, tag: f"{word}\t{tag}\n", lambda word, tag: row(1, word, xpos=tag)):
        assert read("\n" + "\n".join("".join(line(*token) for token in tokens) for tokens in sentences)) == expected


def test_a_damaged_file_gives_sentences_or_an_input_error(read):
    draw, accepted = random.Random(1), 0
    for _ in range(200):
        data = bytearray(draw.choice([CONLLU, TWEETS]).encode())
        at = draw.randrange(len(data))
        data[at : at + draw.randrange(4)] = draw.choices(b"\t\n #-.1\0\xff", k=draw.randrange(3))
        with suppress(InputError):
            assert all(len(words) == len(tags) > 0 and all(words + tags) for words, tags in read(bytes(data)))
            accepted += 1
    assert 0 < accepted < 200


@pytest.mark.parametrize(
    "text",
    [
        ',\t,\n"\tQ\n1,5\tNUM\n\nHi\tX\n',
        'Word\tTag\r\n","\t","\r\n""""\tQ\r\n"1,5"\tNUM\r\n\t\r\nHi\tX\r\n',
        '"token"\t"pos"\n","\t","\n""""\t"Q"\n"1,5"\t"NUM"\n\n"Hi"\t"X"\n',
    ],
    ids=["plain", "from Excel", "from R"],
)
def test_a_spreadsheet_s_quotes_and_header_are_not_words(tmp_path, text):
    (tmp_path / "tagged").write_bytes(text.encode())
    assert read_tagged(tmp_path / "tagged") == [((",", '"', "1,5"), (",", "Q", "NUM")), (("Hi",), ("X",))]
