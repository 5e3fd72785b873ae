from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from hyperwords.methods.loading import load_vectors
from tests.reference.original_files import save_embedding, save_exp_pmi, save_svd
from tests.reference.vectors import binary_file, read_text, text_file, unit

WORDS = ["<script>", "=1+1", '"quoted"', "a\u2028b"]
W, C = np.random.default_rng(0).normal(size=(2, 4, 3)).astype(np.float32)


@pytest.fixture(autouse=True)
def sgns(in_tmp):
    save_embedding("sgns", WORDS, W, c=C)


def test_the_originals_text_commands_write_unit_vectors_with_no_header(cli):
    save_svd("svd", WORDS, W.T, s := np.array([9.0, 4, 1]), C.T)
    for words, expected in {
        "svd2text svd": W * s**0.5,
        "svd2text --eig 1 --w+c svd": (W + C) * s,
        "sgns2text sgns": W,
    }.items():
        cli(*words.split(), "new/vectors.txt")
        found, matrix = read_text(Path("new/vectors.txt").read_bytes(), 3)
        assert found == WORDS and np.allclose(matrix, unit(expected), atol=1e-6)


@pytest.mark.parametrize(("format", "out"), [("word2vec", "out.txt"), ("word2vec-bin", "out.bin.gz")])
def test_gensim_loads_an_export(cli, format, out):
    cli("export", "--format", format, "--nrm", "none", "sgns", "sgns", out)
    loaded = KeyedVectors.load_word2vec_format(out, binary="bin" in format)
    assert loaded.index_to_key == WORDS and (loaded.vectors == W).all()


def test_export_to_standard_output(cli):
    assert cli("export", "SGNS", "sgns", "-").out.startswith("4 3\n<script> ")


def test_the_projector_gets_tokens_as_text(cli):
    cli("export", "--format", "projector", "SGNS", "sgns", "out")
    assert Path("out.metadata.tsv").read_text("utf-8") == "<script>\n'=1+1\n'\"quoted\"\na\\u2028b\n"
    assert np.allclose(np.loadtxt("out.vectors.tsv", delimiter="\t"), unit(W), atol=1e-6)
    save_embedding("odd", ["\u00a0", "\x1b[2Ja\tb", "-0.5", "+"], W)
    cli("export", "--format", "projector", "SGNS", "odd", "out")
    assert Path("out.metadata.tsv").read_text("utf-8") == "'\\xa0'\n\\x1b[2Ja\\tb\n-0.5\n+\n"


def test_a_refused_export_changes_nothing(cli, in_tmp):
    save_exp_pmi("pmi", ["a"], ["b"], [[2]])
    Path("old").write_text("kept")
    Path("bad").write_text("a 1 2\nb nan 2\n")
    before = {path: path.read_bytes() for path in in_tmp.iterdir()}
    assert "ppmi2svd" in cli("export", "PPMI", "pmi", "old", code=2).error
    assert "bad, line 2" in cli("export", "VECTORS", "bad", "old", code=1).error
    assert "bad, line 2" in cli("text2numpy", "bad", code=1).error
    assert "replace an input" in cli("export", "SGNS", "sgns", "sgns.words.npy", code=1).error
    assert {path: path.read_bytes() for path in in_tmp.iterdir()} == before


@pytest.mark.parametrize("data", [text_file(WORDS, W), text_file(WORDS, W, header=False), binary_file(WORDS, W)])
def test_text2numpy_keeps_every_word_and_value(cli, data):
    Path("given").write_bytes(data)
    cli("text2numpy", "given")
    assert (np.load("given.npy") == W).all() and Path("given.vocab").read_text("utf-8").split("\n") == [*WORDS, ""]
    Path("given").unlink()
    assert load_vectors("VECTORS", "given").words == load_vectors("VECTORS", "given.npy").words == WORDS


def test_text2numpy_counts_the_blank_words_that_it_leaves_out(cli):
    Path("given").write_bytes(text_file([" ", "\ufeff", "\t", "b"], W))
    assert "2 words left out for being empty or white space" in cli("text2numpy", "given").err
    saved = load_vectors("VECTORS", "given.npy")
    assert saved.words == ["\ufeff", "b"] and np.allclose(saved.unit, unit(W[[1, 3]]))


def test_text_and_its_arrays_can_each_be_made_again(cli):
    for flags, expected in (([], W), (["--w+c"], W + C)):
        cli("sgns2text", *flags, "sgns", "vectors.txt")
        assert np.allclose(load_vectors("VECTORS", "vectors.txt").unit, unit(expected), atol=1e-6)
        cli("text2numpy", "vectors.txt")
        assert np.allclose(np.load("vectors.txt.npy"), unit(expected), atol=1e-6)
