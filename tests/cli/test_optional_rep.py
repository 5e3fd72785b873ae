from pathlib import Path

import numpy as np
import pytest

from tests.reference.original_files import save_embedding, save_exp_pmi, save_svd
from tests.reference.vectors import text_file

WORDS = [*(f"w{number}" for number in range(29)), "svd"]
W, C = np.random.default_rng(0).normal(size=(2, 30, 4))


@pytest.fixture(autouse=True)
def models(in_tmp):
    save_embedding("mine", WORDS, W, WORDS, C)
    save_svd("svd", WORDS, C.T, np.arange(4.0, 0, -1), W.T)
    save_exp_pmi("pmi", WORDS, WORDS[:4], np.exp(abs(W)))
    Path("text").write_bytes(text_file(WORDS, W + C))
    Path("set").write_text("w1 w2 1\nw3 w4 2\nw5 w6 3\n")


@pytest.mark.parametrize(
    "line",
    [
        "nearest [SGNS] mine w1 w2",
        "nearest [sgns] mine svd",
        "nearest --eig 1 [SVD] svd w1",
        "nearest [SVD] svd w1 w2",
        "nearest [PPMI] pmi.npz w1",
        "similarity [VECTORS] text set",
        "ws_eval [SVD] svd set",
        "export [SGNS] mine -",
        "explain [PPMI] pmi w1 w2",
        "compare [SGNS] mine [SVD] svd",
        "compare SGNS mine [VECTORS] text",
        "drift [SGNS] mine mine",
        "align [SGNS] mine mine aligned",
    ],
)
def test_the_rep_may_be_left_out(cli, line):
    without = [word for word in line.split() if not word.startswith("[")]
    assert cli(*without).out == cli(*line.replace("[", "").replace("]", "").split()).out


def test_a_line_that_could_be_read_both_ways_takes_small_letters_for_the_path(cli):
    save_svd("w1", WORDS, W.T, np.ones(4), W.T)
    assert cli("nearest", "svd", "w1", "w2").out == cli("nearest", "SVD", "svd", "w1", "w2").out


def test_mistakes_keep_their_messages(cli):
    assert "did you mean SGNS" in cli("nearest", "SNGS", "mine", "w1", code=2).error
    assert "no such file" in cli("nearest", "absent", "w1", code=1).error
    assert "do not fit" in cli("nearest", "SGNS", "mine", code=2).error


def test_an_unfinished_output_can_be_written_again(cli, in_tmp):
    (in_tmp / "given").write_text("ab 1 2\nabc 3 4\nbc 5 7\n")
    cli("subwords", "given", "spelt")
    sidecar = in_tmp / "spelt.json"
    sidecar.write_text(sidecar.read_text().replace('"complete": true', '"complete": false'))
    assert "not finished" in cli("nearest", "spelt", "ab", code=1).error
    cli("subwords", "given", "spelt")
