"""A corpus as a file of token ids, which every later pass reads in place of the text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hyperwords.formats.arrays import ArrayFile

LINE_START = 2**31  # Added to the id of a line's first token, so that a token's place in the file is its index.
ID_MASK = LINE_START - 1


@dataclass(frozen=True)
class EncodedCorpus:
    name: str  # For messages.
    words: Sequence[str]  # Every distinct token, most frequent first, ties in byte order. An id is an index here.
    counts: np.ndarray  # int64
    ids: ArrayFile  # uint32, one for each token
    digest: str  # Of the tokens and the line starts, however the text was stored.
