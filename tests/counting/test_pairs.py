import gzip
import random

import numpy as np
import pytest

from hyperwords.counting.pair_lines import COUNTS, PAIRS
from hyperwords.counting.pairs import encode_pairs, read_pairs
from hyperwords.errors import InputError
from hyperwords.settings import Runtime

CLEAN = "b x\na y\na x 0.5\né\xa0\x85\u2028 nan 2\n"


@pytest.fixture
def read(tmp_path):
    def read(content, layout=PAIRS, encoding="utf-8"):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return encode_pairs([tmp_path / "file"], layout, Runtime(), encoding)

    return read


def test_pairs_keep_their_order_and_ids_follow_the_totals(read):
    pairs = read(CLEAN)
    assert (list(pairs.words), pairs.word_totals.tolist()) == (["é\xa0\x85\u2028", "a", "b"], [2, 1.5, 1])
    assert (list(pairs.contexts), pairs.context_totals.tolist()) == (["nan", "x", "y"], [2, 1.5, 1])
    assert len(pairs) == 4
    assert [column.tolist() for column in pairs.read(1, 4)] == [[1, 1, 0], [2, 1, 0], [1, 0.5, 2]]


def test_weights_are_floats_or_absent(read):
    assert read("a b\nb a 1.0\n").read(0, 2)[2] is None
    assert [column.dtype for column in read("a b 3\n").read(0, 1)] == [np.int32, np.int32, np.float64]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "".join(f"\ufeff{line}\n" for line in CLEAN.split("\n")),
        CLEAN.replace(" ", "\t"),
        "\n  " + CLEAN.replace(" ", "   ").replace("\n", " \n\n  "),
        CLEAN.replace("0.5", "5.00E-01") + "weighs nothing 0\n",
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(read, saved):
    assert read(saved).digest == read(CLEAN).digest


def test_the_digest_tells_pairs_apart(read):
    assert len({read(text).digest for text in ("a b\n", "b a\n", "a b 2\n", "a b 0.2\n", "a b\na b\n")}) == 5


def test_another_encoding_is_read_when_named(read):
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").digest == read(CLEAN).digest


def test_many_blocks_on_many_threads_and_only_one_with_weights(tmp_path):
    lines = [(f"w{number % 1009}", f"c{number % 13}") for number in range(40_000)]
    (tmp_path / "pairs").write_text("".join(f"{word} {context}\n" for word, context in lines) + "last c0 0.25\n")
    pairs = read_pairs(tmp_path / "pairs", Runtime(cpu=3, memory=1))
    word, context, weight = pairs.read(0, len(pairs))
    assert list(zip(np.array(pairs.words)[word], np.array(pairs.contexts)[context], strict=True))[:-1] == lines
    assert weight.tolist() == [1] * len(lines) + [0.25]
    assert pairs.digest == read_pairs(tmp_path / "pairs", Runtime(cpu=1)).digest


@pytest.mark.parametrize(
    ("layout", "content", "message"),
    [
        (PAIRS, "", "no pairs"),
        (COUNTS, " \n\n", "no counts"),
        (COUNTS, "0 a b\n", "no counts"),
        (PAIRS, "a b\nc\nd e\n", "line 2: expected `word context`.* not 1 field;"),
        (PAIRS, "a b c d\n", "line 1: .* not 4 fields"),
        (PAIRS, "a b\n" * 400_000 + "3 a b\n", "line 400001: the weight must be .* not 'b'"),
        (COUNTS, "1 a b\r\n\r\n2 a\r\n", "line 3: expected `count word context`"),
        (COUNTS, "1 a b\n-2 a b\n", "line 2: the count must be a number from 0 up.* not '-2'"),
        *((COUNTS, f"{count} a b\n", "the count must be") for count in ("nan", "inf", "1,5", "count")),
        (COUNTS, "1 a b\n2 the ca", "line 2: .*no line break.*cut short; if it is whole, add one"),
        (COUNTS, "1 a b\n2 th", "line 2: .*cut short"),
        (COUNTS, "1 a\n2 the ca", "line 1: expected"),
        (PAIRS, "a b\nthe ca", "line 2: .*cut short"),
        (COUNTS, "1e999999999 a b\n", "64 bits"),
        (COUNTS, f"{2**62} a b\n{2**62} c d\n", "64 bits"),
        (PAIRS, "café b\n".encode("latin-1"), "encoding"),
        (PAIRS, "a b\n".encode("utf-16-le"), "encoding"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_faults_are_named(read, layout, content, message):
    with pytest.raises(InputError, match=message):
        read(content, layout)


def test_weights_too_far_apart_for_64_bits_are_rounded_with_a_warning(read, caplog):
    assert read("a b 3000000000\nc d 1e-12\n").word_totals.tolist() == [3e9, 1e-9]
    assert "rounded to 9 decimals" in caplog.text


@pytest.mark.parametrize(("layout", "valid"), [(PAIRS, CLEAN), (COUNTS, "3 a b\n0.25 é c\n1e3 a c\n12 b a\n")])
def test_mutations_give_a_result_or_a_clear_error(read, layout, valid):
    rng, refused = random.Random(1), 0
    for _ in range(200):
        data = bytearray(valid.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 2)] = bytes([rng.choice(b"099.e- \n\r\0\xffx")]) * rng.choice([0, 1, 1, 25])
        try:
            pairs = read(bytes(data), layout)
        except InputError:
            refused += 1
        else:
            word, _, weight = pairs.read(0, len(pairs))
            assert np.bincount(word, weight) == pytest.approx(pairs.word_totals)
    assert 0 < refused < 200
