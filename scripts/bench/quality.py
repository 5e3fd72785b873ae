"""What a finished job is worth, as a cell of the table. Each function takes its folder, its name and its output."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from hyperwords.evaluation.mean_score import mean_score
from hyperwords.formats.matrix import open_matrix
from hyperwords.methods.loading import load_vectors
from hyperwords.settings import Settings
from hyperwords.vectors.word_vectors import WordVectors

Quality = Callable[[Path, str, str], str]

_STANFORD_CELL_BYTES = 16


def vectors(kind: str, suffix: str = "") -> Quality:
    settings = Settings(w_plus_c=kind == "glove")
    return lambda folder, name, output: _mean(load_vectors(kind, folder / f"{name}{suffix}", settings))


def stanford_vectors(folder: Path, name: str, output: str) -> str:
    """Its binary file has all words and then all contexts, in doubles, each with its bias last."""
    words = [line.split()[0].decode() for line in (folder / "stanford-counts.vocab").read_bytes().splitlines()]
    sides = np.fromfile(folder / f"{name}.bin").reshape(2, len(words), -1)
    return _mean(WordVectors.of(words, sides.sum(axis=0)[:, :-1]))


def cells(folder: Path, name: str, output: str) -> str:
    return f"{open_matrix(folder / f'{name}.npz').nnz:,} cells"


def stanford_cells(folder: Path, name: str, output: str) -> str:
    return f"{(folder / f'{name}.bin').stat().st_size // _STANFORD_CELL_BYTES:,} cells"


def phrases(folder: Path, name: str, output: str) -> str:
    return f"{len((folder / f'{name}.tsv').read_bytes().splitlines()) - 1:,} phrases"


def singular_values(suffix: str = "") -> Quality:
    def worst_error(folder: Path, name: str, output: str) -> str:
        ours, exact = (np.sort(np.load(folder / f"{stem}.s.npy")) for stem in (f"{name}{suffix}", "arpack"))
        return f"error {np.abs(ours.astype(float) / exact - 1).max():.1e}"

    return worst_error


def accuracy(folder: Path, name: str, output: str) -> str:
    """The first score on the line of results."""
    (line,) = (line for line in output.splitlines() if line.startswith(("3CosAdd ", "VECTORS ")))
    return f"3CosAdd {float(line.split()[-2 if line.startswith('VECTORS') else -1]):.3f}"


def shape(folder: Path, name: str, output: str) -> str:
    return " x ".join(f"{int(length):,}" for length in output.rpartition("shape")[2].split()[:2])


def _mean(vectors: WordVectors) -> str:
    return f"{mean_score(vectors)['mean']:.3f}"
