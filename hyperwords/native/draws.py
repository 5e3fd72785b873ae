"""Counter-based random numbers: a draw depends on a key and an index, never on the draws before it.

So a result is the same however the work is split among threads or machines.
"""

import hashlib

import numpy as np

from hyperwords.native.jit import inline


def stream_key(purpose: str, *numbers: int) -> np.uint64:
    """The key of one stream of draws, such as `stream_key("windows", seed, epoch)`."""
    name = " ".join([purpose, *map(str, numbers)])
    return np.uint64(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]))


@inline
def draw(key: np.uint64, index: int) -> tuple[int, int]:
    """Two independent numbers below 2^32: the halves of SplitMix64's output (Steele, Lea & Flood 2014)."""
    bits = key + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return int(np.int64(bits >> np.uint64(32))), int(np.int64(bits & np.uint64(0xFFFFFFFF)))


@inline
def below(limit: int, drawn: int) -> int:
    """Scale one half of a draw to 0 .. limit - 1, for a limit below 2^31."""
    return (drawn * limit) >> 32
