"""float32 values as decimal text, and back, for kernels. What is written reads back as the same bits.

A number is its digits, as one integer, times a power of ten. That product is taken in 64 bits, where it is exact to
the last place for up to 15 digits and powers up to 22, and otherwise wrong by far less than float32 can show.
"""

import math

import numpy as np

from hyperwords.formats.decimals import FLOAT_POWERS, MAX_DECIMALS, put_fixed, scan_decimal, scan_sign
from hyperwords.native.jit import inline

MAX_FLOAT_BYTES = 24

_MIN_DECIMALS = 6
_ZERO, _PLUS, _MINUS, _E = b"0+-e"


@inline
def parse_float(data: np.ndarray, at: int) -> tuple[np.float32, int]:
    """The number that starts here, or NaN if none does, and where it stops. Some other byte must end the data."""
    sign, at = scan_sign(data, at)
    digits, power, at = scan_decimal(data, at, len(data))
    return np.float32(sign * _scaled(float(digits), power) if digits >= 0 else math.nan), at


@inline
def write_float(value: np.float32, text: np.ndarray, at: int) -> int:
    """Write a finite value with six decimals, or as many more as it needs. Return where it stops."""
    text[at] = _MINUS
    at += math.copysign(1.0, value) < 0
    size = np.float64(abs(value))
    exponent = 0 if size == 0 or 1e-6 <= size < 1e9 else math.floor(math.log10(size))
    decimals = _MIN_DECIMALS
    while True:
        digits = np.rint(_scaled(size, decimals - exponent))
        if np.float32(_scaled(digits, exponent - decimals)) == size:
            break
        decimals += 1
    at = put_fixed(text, at, int(digits), decimals)
    if exponent:
        text[at], text[at + 1] = _E, _MINUS if exponent < 0 else _PLUS
        text[at + 2], text[at + 3] = _ZERO + abs(exponent) // 10, _ZERO + abs(exponent) % 10
        at += 4
    return at


@inline
def _scaled(value: float, power: int) -> float:
    factor = FLOAT_POWERS[min(abs(power), MAX_DECIMALS)]
    return value / factor if power < 0 else value * factor
