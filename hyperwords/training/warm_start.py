"""--init: start from earlier vectors, joined by token."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.arrays import map_array
from hyperwords.formats.artefact import beside, reading
from hyperwords.formats.vectors import read_vectors
from hyperwords.formats.vocabulary import CONTEXTS, WORDS, read_tokens
from hyperwords.progress import log
from hyperwords.training.trainer import Table


def files_of(init: Path) -> list[Path]:
    """The file of vectors that `init` is, or the word vectors of the trained model that it names."""
    words = beside(init, ".words.npy")
    if not words.exists() and not init.is_file():
        raise InputError(init, "--init found no vectors here; name a trainer's output, or a word2vec or GloVe file")
    return [words if words.exists() else init]


def warm_start(tables: Sequence[Table], init: Path) -> None:
    """Overwrite the rows whose tokens the earlier model has. A file of vectors has words alone."""
    if files_of(init) == [init]:
        _join(tables[0], *read_vectors(init), init)
        return
    with reading(init):
        for table in tables:
            path = beside(init, f".{table.name}.npy")
            if path.exists():
                values = map_array(path, table.values.ndim)
                vocabulary = beside(init, WORDS if table.name.startswith("words") else CONTEXTS)
                _join(table, read_tokens(vocabulary, len(values)), values, path)


def _join(table: Table, tokens: Sequence[str], values: np.ndarray, path: Path) -> None:
    if values.shape[1:] != table.values.shape[1:]:
        dim = values.shape[1]
        raise InputError(path, f"these vectors have {dim} dimensions, not {table.values.shape[1]}; give --dim {dim}")
    earlier = {token: row for row, token in reversed(list(enumerate(tokens)))}
    rows = np.array([earlier.get(token, -1) for token in table.tokens])
    found = rows >= 0
    if table.name == "words" and not found.any():
        raise InputError(path, "these vectors share no word with the training data; check their language and case")
    taken = values[rows[found]]
    if not np.isfinite(taken).all():
        raise InputError(path, "a value is NaN or infinite; start from other vectors")
    table.values[found] = taken
    log.info("%s: %s of %s start from %s", table.name, f"{found.sum():,}", f"{len(found):,}", path)
