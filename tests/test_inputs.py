"""What must hold of people's files from one stage to the next. Each reader's own faults are tested beside it."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import LINE_START, TokenIds
from hyperwords.corpus.reader import CorpusReader
from hyperwords.corpus.windows import Windows
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.formats.vectors import FORMATS
from hyperwords.methods.loading import load_vectors
from hyperwords.settings import Runtime, Settings
from tests.reference.vectors import binary_file, text_file

pytestmark = pytest.mark.usefixtures("in_tmp")

ODD = ["é", "мир", "दुनिया", "字", "😀", "a\xa0b", "\x85", "\u2028", "x" * 300, "<unk>", "</s>", "nan", "#", "1999"]


def test_odd_tokens_go_through_every_format_and_back(cli):
    Path("corpus").write_bytes(" ".join(np.random.default_rng(0).choice(ODD, 300)).encode())
    for line in (
        "corpus2pairs --thr 1 corpus -o pairs",
        "pairs2counts pairs -o counts",
        "counts2vocab counts",
        "counts2ppmi counts ppmi",
        "ppmi2svd --dim 3 ppmi svd",
        *(f"export --format {format} SVD svd {format}" for format in FORMATS),
        "text2numpy glove",
    ):
        cli(*line.split())
    svd = load_vectors("SVD", "svd")
    assert sorted(svd.words) == sorted(ODD)
    for path in (*FORMATS, "glove.npy"):
        back = load_vectors("VECTORS", path)
        assert back.words == svd.words and np.allclose(back.unit, svd.unit, atol=1e-6)


def test_a_corpus_on_one_line_has_unbroken_windows_and_comes_in_blocks_as_small(cli):
    tokens, runtime = 1_000_000, Runtime(memory=1)
    for name, space in {"one line": " ", "many lines": "\n"}.items():
        Path(name).write_text(space.join(["word"] * tokens), newline="")
    one, many = (
        [len(block.data) for block in CorpusReader(name, Settings(), runtime).blocks()]
        for name in ("one line", "many lines")
    )
    assert one == many and len(one) > 5
    assert cli("corpus2counts", "--memory", 1, "--win", 2, "one line", "-").out == f"{4 * tokens - 6} word word\n"


def test_tokens_and_cells_past_32_bits_are_reached():
    far, ids = 2**32 + 5, ArrayFile.scratch(Path(), np.uint32)
    ids.write(far, np.array([LINE_START + 1, 2]))  # All before it is a hole in the file.
    windows = Windows(Corpus(TokenIds("far", ["a", "b", "c"], np.array([far, 1, 1]), ids, "")), Settings(thr=1))
    pairs = windows.pairs(range(far, far + 2))
    assert (pairs.word.tolist(), pairs.context.tolist()) == ([1, 2], [2, 1])

    cells = np.broadcast_to(np.int32(1), far + 1)
    csr = SimpleNamespace(shape=(2, 2), indptr=np.array([0, far, far + 1]), indices=cells, data=cells)
    matrix = SparseMatrix.from_scipy(SimpleNamespace(tocsr=lambda: csr), "counts")
    assert matrix.spans(9) == [range(1), range(1, 2)] and matrix.rows(1, 2).indptr.tolist() == [0, 1]


def test_every_command_gives_the_same_for_every_format_of_vectors(cli):
    words, matrix = list("abcdef"), np.random.default_rng(0).normal(size=(6, 4)).astype(np.float32)
    Path("pairs").write_text("a b 1\nc d 2\nE F 3\n")
    Path("questions").write_text("a b c d\nc d e f\nb a d c\n")
    lines = ["ws_eval {} pairs", "analogy_eval {} questions", "nearest {} a", "similarity {} pairs", "export {} -"]
    outputs = set()
    for data in (
        text_file(words, matrix),
        text_file(words, matrix, end=" \n"),
        text_file(words, matrix, header=False),
        binary_file(words, matrix),
    ):
        Path("vectors").write_bytes(data)
        outputs.add(tuple(cli(*line.format("VECTORS vectors").split()).out for line in lines))
    assert len(outputs) == 1 and all(*outputs)


@pytest.mark.parametrize(
    ("line", "content"),
    [
        ("corpus2counts --thr 1 bad out", b"a b\ncaf\xe9 b\n"),
        ("corpus2counts --thr 1 --stop bad good out", b"a\ncaf\xe9\n"),
        ("pairs2counts bad -o out", b"a b\nc\n"),
        ("counts2ppmi bad out", b"1 a b\n-1 a c\n"),
        ("export VECTORS bad out", b"a 1 2\nb nan 2\n"),
        ("ws_eval VECTORS good bad -o out", b"a b 1\na c ?\n"),
        ("analogy_eval VECTORS good bad -o out", b"e f g h\ng h e\ng h e f\n"),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_a_fault_is_one_line_with_the_file_the_line_and_a_remedy_and_changes_nothing(cli, line, content):
    before = {Path("bad"): content, Path("good"): b"a 1 2\nb 2 1\n", Path("out"): b"earlier"}
    for path, data in before.items():
        path.write_bytes(data)
    result = cli(*line.split(), "--quiet", code=1)
    assert "error: bad, line 2: " in result.error and "; " in result.error
    assert (result.out, result.err) == ("", result.error + "\n")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
