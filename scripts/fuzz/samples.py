"""Small whole files of every kind. Each function writes some into the current folder."""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, save_npz

from hyperwords.corpus.preparation import Preparation
from hyperwords.experiments.grid import SHIPPED
from hyperwords.formats.artefact import Origin, writing
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.formats.fasttext import MAGIC
from hyperwords.formats.matrix import SparseMatrix, write_matrix
from hyperwords.formats.ngrams import Ngrams
from hyperwords.formats.vectors import write_vectors
from hyperwords.formats.vocabulary import CONTEXTS, FREQUENCIES, WORDS, write_token_counts
from hyperwords.model.fitted import BORROWED, Factorization, Weights, WordContextMatrix
from hyperwords.model.provenance import Provenance
from hyperwords.vectors.word_vectors import WordVectors

TOKENS = ["the", "1999", "café", "книга"]
MATRIX = np.random.default_rng(1).normal(size=(4, 3)).astype(np.float32)
COUNTS = np.array([[0, 9, 5, 1], [9, 0, 0, 2], [5, 0, 1, 0], [1, 2, 0, 0]])
CONLLU = (
    "# text = I can't\n1\tI\tI\tPRON\tPRP\t_\t2\tnsubj\t_\t_\n2-3\tcan't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\tca\tcan\tAUX\tMD\t_\t0\troot\t_\t_\n3\tn't\tnot\tPART\tRB\t_\t2\tadvmod\t_\t_\n\n"
)
CHECKPOINT = Checkpoint(Path("model.checkpoint"), Path("draft"), {"stage": "sgns", "--dim": 3})


def texts(*contents: str, suffix: str = ".txt") -> Callable[[], None]:
    def write() -> None:
        for number, content in enumerate(contents):
            Path(f"sample{number}{suffix}").write_bytes(content.encode())

    return write


def vectors(*formats: str) -> Callable[[], None]:
    def write() -> None:
        for format in formats:
            with Path(format).open("wb") as stream:
                write_vectors(stream, TOKENS, MATRIX, format)

    return write


pairs = texts("the cat\ncafé книга\nthe cat\n1999 the_-1\n", "the cat 0.5\r\na b 12\r\nthe cat 1e-3\r\n")
counts = texts("     12 the cat\n      3 café книга\n      1 the dog\n", "0.25 a b\n7 b a\n1.5e2 a b\n")
vocabularies = texts("the\n1999\ncafé\nкнига\n", "the 15\n1999 11\ncafé 6.5\nкнига 3\n")
word_lists = texts(
    "the 15\n1999 11\ncafé 6.5\nкнига 3\n",
    '# Seeds\nwar, "human nature";crim*\n1,000\n',
    "Neighbours\r\n\r\nscore;Word\r\n0,7;war\r\n0,5;'-ing\r\n",
    "war\t0.7\tarmy\npeace\t0.5\tarmy\n",
)
similarities = texts(
    "# A set\ntiger\tcat\t7.35\ncafé\tкнига\t10\nold\tnew\t-0.5\n",
    'Ratings\r\n\r\nWord 1,Word 2,1,2,Average Score\r\n"ice cream",cake,7,8,7.5\r\nold,new,1,2,1.5\r\n',
    "Wert;A;B\n7,35;Tiger;Katze\n1;alt;neu\n",
    "w1 w2 POS id score\nold new A 1 1.58\nsmart clever A 2 9.2\n",
)
analogies = texts(
    ": capitals\nAthens Greece Oslo Norway\nOslo Norway Athens Greece\n: family\nboy girl king queen\n",
    "id,category,word1,word2,word3,target\n1,family,boy,girl,king,queen\n2,capitals,Oslo,Norway,Rome,Italy\n",
    "word,answer\ncat,feline/animal\noak,tree\ndog,canine/\n",
)
tagged = texts(
    CONLLU,
    "#tag\t#\nnew york\t^\n\nthe D\ncat N\n",
)
grids = texts(
    *(path.read_text("utf-8") for path in SHIPPED.values() if path.stem.startswith("song")),
    'methods = ["svd", "sgns"]\nsimilarity = ["ws353"]\nwin = [2, 5]\nsub = 1e-5\n[svd]\neig = [0, 0.5]\n'
    '[[also]]\npreset = "song"\ndyn = true\n[tagging.tweets]\ntrain = "a"\ndev = "b"\ntest = "c"\nseeds = [1]\n',
    suffix=".toml",
)


def checkpoint() -> None:
    CHECKPOINT.save([0.7, 0.5], [MATRIX, MATRIX[0]])


def binary_counts() -> None:
    with writing("counts.npz", Origin("corpus2counts", "counts", {"win": 2})) as draft:
        _write_sparse(draft.path(), COUNTS, "counts")
        for suffix in (WORDS, CONTEXTS, FREQUENCIES):
            write_token_counts(draft.path(suffix), TOKENS, COUNTS.sum(axis=1))


def models() -> None:
    """As the library saves them, with a word that has to be quoted."""
    labels: dict[str, Any] = {"name": "", "words": [*TOKENS[:3], " "], "contexts": TOKENS, "frequencies": COUNTS[0] + 1}
    provenance = Provenance(settings={"dim": 3, "win": 2, "neg": 1}, preparation=Preparation(clean=True))
    matrix = SparseMatrix.from_scipy(csr_matrix(COUNTS.astype(np.float32)), "exp_pmi")
    WordVectors(WordContextMatrix.of(matrix, provenance=provenance, **labels), neg=2).save("ppmi")
    WordVectors(Factorization(u=MATRIX, s=np.ones(3), v=MATRIX, provenance=provenance, **labels), eig=1).save("svd")
    tables, notes = {"words": MATRIX, "contexts": MATRIX}, {"losses": [0.7, 0.5]}
    trained = Weights(tables=tables, notes=notes, provenance=provenance.after("sgns"), **labels)
    WordVectors(trained, w_plus_c=True).save("sgns")


def ngrams() -> None:
    tables = {"words": MATRIX, BORROWED: MATRIX}
    parts = Ngrams(["<th", "he>", "caf", "кни"], MATRIX, MATRIX[0], 0.5)
    WordVectors(Weights(name="", words=TOKENS, tables=tables, ngrams=parts)).save("model")


def fasttext() -> None:
    """Three dimensions, two words, two buckets, and n-grams of 2 to 4 characters."""
    header = MAGIC + struct.pack("<13id3i2q", 12, 3, 5, 5, 1, 5, 1, 2, 2, 2, 2, 4, 100, 1e-4, 2, 2, 0, 9, -1)
    words = b"".join(word.encode() + struct.pack("<xqb", 3, 0) for word in TOKENS[2:])
    Path("model").write_bytes(header + words + struct.pack("<?2q", False, 4, 3) + MATRIX.tobytes())


def matrices() -> None:
    _write_sparse(Path("ours.npz"), COUNTS.astype(np.float32), "ppmi")
    save_npz("scipy.npz", csr_matrix(COUNTS.astype(float)))


def _write_sparse(path: Path, cells: np.ndarray, holds: str) -> None:
    write_matrix(path, (4, 4), [SparseMatrix.from_scipy(csr_matrix(cells), holds).rows(0, 4)], holds)
