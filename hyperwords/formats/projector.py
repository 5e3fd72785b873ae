"""The embedding projector's two files: the vectors, separated by tabs, and a label for each."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hyperwords.formats.vectors import write_blocks
from hyperwords.formats.vectors_text import format_rows
from hyperwords.formats.vocabulary import write_tokens

VECTORS = ".vectors.tsv"
METADATA = ".metadata.tsv"


def write_projector(vectors: Path, metadata: Path, words: Sequence[str], matrix: np.ndarray, threads: int = 1) -> None:
    """The projector knows no quoting, so a word is written as it is. Only a tab within it becomes a space."""
    labels = [word.replace("\t", " ") for word in words]
    if any(not label.replace("\ufeff", "").strip() for label in labels):
        # It skips a line that looks blank, which would shift the labels. A second column, and so a header, stops that.
        labels = ["word\trow", *(f"{label}\t{row}" for row, label in enumerate(labels, 1))]
    write_tokens(metadata, labels)
    with vectors.open("wb") as stream:
        write_blocks(stream, matrix, lambda rows: b"".join(format_rows(matrix[rows], b"\t")), threads)
