"""float32 values as decimal text, and back, for kernels. What is written reads back as the same bits.

A number is its digits, as one integer, times a power of ten. That product is taken in 64 bits, where it is exact to
the last place for up to 15 digits and powers up to 22, and otherwise wrong by far less than float32 can show.
"""

import math

import numpy as np

from hyperwords.native.jit import inline

MAX_FLOAT_BYTES = 24

_MIN_DECIMALS = 6
_MAX_POWER = 99  # Beyond it, any digits are zero or infinite in float32.
_POWERS = np.array([float(10**power) for power in range(_MAX_POWER + 1)])
_ZERO, _PLUS, _MINUS, _POINT, _E = b"0+-.e"
_LOWER_CASE = 0x20


@inline
def parse_float(data: np.ndarray, at: int) -> tuple[np.float32, int]:
    """The number that starts here, or NaN if none does, and where it stops. Some other byte must end the data."""
    sign, at = _sign(data, at)
    start, digits, power = at, 0, 0
    while _is_digit(data[at]):
        if digits < 10**17:
            digits = digits * 10 + (data[at] - _ZERO)
        else:
            power += 1
        at += 1
    if data[at] == _POINT:
        start, at = start + 1, at + 1
        while _is_digit(data[at]):
            if digits < 10**17:
                digits, power = digits * 10 + (data[at] - _ZERO), power - 1
            at += 1
    if at > start and data[at] | _LOWER_CASE == _E:
        direction, start = _sign(data, at + 1)
        at, exponent = start, 0
        while _is_digit(data[at]):
            exponent, at = min(exponent * 10 + (data[at] - _ZERO), 10**9), at + 1
        power += direction * exponent
    return np.float32(sign * _scaled(float(digits), power) if at > start else math.nan), at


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
    whole_digits = 1
    while digits >= _POWERS[decimals + whole_digits]:
        whole_digits += 1
    point = at + whole_digits
    whole = _write_digits(np.uint64(digits), decimals, text, point + 1)
    _write_digits(whole, whole_digits, text, at)
    text[point], at = _POINT, point + 1 + decimals
    if exponent:
        text[at], text[at + 1] = _E, _MINUS if exponent < 0 else _PLUS
        _write_digits(np.uint64(abs(exponent)), 2, text, at + 2)
        at += 4
    return at


@inline
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@inline
def _sign(data: np.ndarray, at: int) -> tuple[int, int]:
    # With no branch, since half of all values are negative and no processor can foresee which.
    is_minus = data[at] == _MINUS
    return 1 - 2 * is_minus, at + (is_minus | (data[at] == _PLUS))


@inline
def _scaled(value: float, power: int) -> float:
    factor = _POWERS[min(abs(power), _MAX_POWER)]
    return value / factor if power < 0 else value * factor


@inline
def _write_digits(number: np.uint64, count: int, text: np.ndarray, at: int) -> np.uint64:
    """Write the last `count` digits of a number, and return what is left of it."""
    ten = np.uint64(10)
    for place in range(count):
        text[np.uint64(at + count - 1 - place)] = np.uint64(_ZERO) + number % ten
        number //= ten
    return number
