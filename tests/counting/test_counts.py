import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.counting import engine
from hyperwords.counting.counts import load_counts
from hyperwords.errors import InputError
from hyperwords.settings import Runtime
from tests.reference.counts import add_up, cells_of

pytestmark = pytest.mark.usefixtures("in_tmp")

tokens = st.sampled_from(["a", "b", "B", "é", "中", "#", "1999", "nan", "</s>", "a\xa0b", "a\u2028", "x" * 300])
numbers = st.sampled_from(["1", "2", "0.1", "0.5", "2.5e-3", "16777217", "3000000000"])


@pytest.fixture
def binary(cli):
    Path("corpus").write_text("a b c a b a\nc d\n")
    cli("corpus2counts", "--thr", 1, "corpus", "counts.npz")
    return "counts.npz"


@given(st.lists(st.tuples(tokens, tokens, numbers), min_size=1, max_size=60), st.sampled_from([100, "1G"]))
def test_text_in_any_order_adds_up(monkeypatch, lines, memory):
    monkeypatch.setattr(engine, "MIN_MEMORY", 1)
    Path("counts").write_bytes("".join(f"{count:>7} {word}\t{context}\n" for word, context, count in lines).encode())
    counts = load_counts("counts", Runtime(memory=memory))
    found = [cells_of(counts), zip(counts.words, counts.word_totals, strict=True)]
    found.append(zip(counts.contexts, counts.context_totals, strict=True))
    for ours, exact in zip(found, add_up((word, context, Fraction(n)) for word, context, n in lines), strict=True):
        assert list(ours) == [(key, float(number)) for key, number in exact]


def test_whole_counts_are_exact_in_64_bits():
    Path("counts").write_text(f"{2**62} a b\n1 a b\n")
    assert cells_of(load_counts("counts", Runtime())) == [(("a", "b"), 2**62 + 1)]


def test_70_000_by_70_000_types():
    Path("counts").write_text("".join(f"{70_000 - n} w{n} c{n}\n" for n in range(70_000)))
    matrix = load_counts("counts", Runtime()).matrix.to_scipy()
    assert matrix.shape == (70_000, 70_000)
    assert matrix.nnz == 70_000
    assert np.array_equal(matrix.diagonal(), np.arange(70_000, 0, -1))


def test_text_needs_no_vocabularies_and_takes_frequencies_where_it_can():
    Path("counts").write_text("5 a x\n3 b x\n")
    Path("counts.words.vocab").write_text("stale 9\n")
    assert load_counts("counts", Runtime()).frequencies.tolist() == [5, 3]
    Path("counts.words.freq").write_text("b 70\n")
    assert load_counts("counts", Runtime()).frequencies.tolist() == [5, 70]


def test_binary_counts_load_without_numba(binary):
    script = (
        "import sys; from hyperwords.counting.counts import load_counts; from hyperwords.settings import Runtime;"
        f"print(load_counts({binary!r}, Runtime()).frequencies, 'numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[3 2 2 1] False\n"


@pytest.mark.parametrize("side", ["words", "contexts"])
@pytest.mark.parametrize(
    "vocabulary",
    ["a 8\nb 6\n", "a 9\nb 8\nc 7\nd 1\n", "d 1\nc 5\nb 6\na 8\n", "a\nb\nc\nd\n", f"a {10**400}\nb 6\nc 5\nd 1\n"],
    ids=["short", "another run's", "reordered", "no totals", "huge"],
)
def test_vocabularies_that_do_not_match_are_refused(binary, side, vocabulary):
    Path(f"{binary}.{side}.vocab").write_text(vocabulary)
    with pytest.raises(InputError, match=f"{side}.vocab"):
        load_counts(binary, Runtime())


def test_another_matrix_is_not_taken_for_counts():
    scipy.sparse.save_npz("pmi.npz", scipy.sparse.eye(2, format="csr"))
    with pytest.raises(InputError, match="does not hold counts"):
        load_counts("pmi.npz", Runtime())
