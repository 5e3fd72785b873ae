"""A corpus as a file of token ids, which every later pass reads in place of the text."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.threads import ordered_map

LINE_START = 2**31  # Added to the id of a line's first token, so that a token's place in the file is its index.
ID_MASK = LINE_START - 1

_DIGESTED_AT_ONCE = 2**18  # Part of the digest's definition.


@dataclass(frozen=True)
class EncodedCorpus:
    name: str  # For messages.
    words: Sequence[str]  # Every distinct token, most frequent first, ties in byte order. An id is an index here.
    counts: np.ndarray  # int64
    ids: ArrayFile  # uint32, one for each token
    digest: str  # Of the tokens and the line starts, however the text was stored.


def digest_of(vocabulary: memoryview, ids: ArrayFile, threads: int) -> str:
    """The digest of a corpus, from its words, one to a line, and its ids."""

    def digest_from(start: int) -> bytes:
        return hashlib.sha256(ids.read(start, min(start + _DIGESTED_AT_ONCE, len(ids))).data).digest()

    digest = hashlib.sha256(hashlib.sha256(vocabulary).digest())
    for part in ordered_map(digest_from, range(0, len(ids), _DIGESTED_AT_ONCE), threads):
        digest.update(part)
    return digest.hexdigest()
