"""Weights in decimal fixed point: whole numbers of units, each worth 10^-decimals.

Sums of units are exact, so their order cannot matter, and their text is exact too: 0.1 three times is 0.3.
"""

import math

import numpy as np

from hyperwords.native.jit import inline, kernel
from hyperwords.progress import log

MAX_UNITS = 9_200_000_000_000_000_000  # Just under 2^63, which leaves room for rounding.
MAX_DECIMALS = 300
MAX_DIGITS = 19
FLOAT_POWERS = np.array([float(10**power) for power in range(MAX_DECIMALS + 1)])

_POWERS = 10 ** np.arange(MAX_DIGITS, dtype=np.int64)
_ZERO, _POINT, _PLUS, _MINUS, _E = b"0.+-e"
_LOWER_CASE = 0x20


def fit_decimals(wanted: int, smallest: float, total: float, name: str) -> int:
    """As many of the `wanted` decimals as leave room for this total. Warn if the smallest weight suffers."""
    room = math.floor(math.log10(MAX_UNITS) - math.log10(total)) if total else MAX_DECIMALS
    decimals = max(min(wanted, room, MAX_DECIMALS), 0)
    if decimals < wanted and smallest * 10.0**decimals < 100:
        log.warning(
            "%s: weights as small as %.1g are rounded to %d decimals, though never to 0, so that sums fit in 64 bits",
            *(name, smallest, decimals),
        )
    return decimals


def to_units(weights: np.ndarray, decimals: int) -> np.ndarray:
    """The nearest number of units, but at least one."""
    return np.rint(weights * 10.0**decimals).astype(np.int64).clip(1)


def to_numbers(units: np.ndarray, decimals: int) -> np.ndarray:
    """Whole counts stay int64. Others become float64, and the same ones however many decimals held them."""
    if not decimals:
        return units
    numbers = np.empty(len(units))
    _divide(units, decimals, numbers)
    return numbers


@kernel
def _divide(units: np.ndarray, decimals: int, numbers: np.ndarray) -> None:
    for index in range(len(units)):
        digits, places = units[index], decimals
        # A quotient is correctly rounded only while both sides are exact as floats.
        while (digits >= 2**53 or places > 22) and places and digits % 10 == 0:
            digits, places = digits // 10, places - 1
        numbers[index] = digits / FLOAT_POWERS[places]


@inline
def rescale(digits: int, exponent: int) -> int:
    """digits * 10^exponent, to the nearest whole number. Only 0 gives 0."""
    if digits == 0 or exponent == 0:
        return digits
    if exponent > 0:
        return digits * _POWERS[exponent]
    return 1 if -exponent > MAX_DIGITS else max((digits // _POWERS[-exponent - 1] + 5) // 10, 1)


@inline
def parse_decimal(text: np.ndarray, at: int, stop: int) -> tuple[int, int]:
    """Read a whole field as the fewest digits and a power of ten. The digits are -1 if it is no number."""
    digits, exponent, at = scan_decimal(text, at, stop)
    if at < stop or digits < 0:
        return -1, 0
    while digits and exponent < 0 and digits % 10 == 0:
        digits, exponent = digits // 10, exponent + 1
    return digits, min(max(exponent, -2 * MAX_DECIMALS), MAX_DIGITS) if digits else 0


@inline
def scan_decimal(text: np.ndarray, at: int, stop: int) -> tuple[int, int, int]:
    """The digits, the power of ten and the end of a `12`, `0.5` or `1e-7`. The digits are -1 if none starts here."""
    start = at
    digits, _, exponent, at = _scan_digits(text, at, stop, 0)
    if at < stop and text[at] == _POINT:
        digits, decimals, _, at = _scan_digits(text, at + 1, stop, digits)
        start, exponent = start + 1, exponent - decimals
    if start < at < stop - 1 and text[at] | _LOWER_CASE == _E:
        sign, start = scan_sign(text, at + 1)
        power, _, _, at = _scan_digits(text, start, stop, 0)
        exponent += sign * min(power, 10**9)
    return digits if at > start else -1, exponent, at


@inline
def scan_sign(text: np.ndarray, at: int) -> tuple[int, int]:
    # With no branch, since half of a vector's values are negative and no processor can foresee which.
    is_minus = text[at] == _MINUS
    return 1 - 2 * is_minus, at + (is_minus | (text[at] == _PLUS))


@inline
def _scan_digits(text: np.ndarray, at: int, stop: int, number: int) -> tuple[int, int, int, int]:
    """Append a run of digits to a number. Return it, how many fitted, how many did not, and where the run ends."""
    start, dropped = at, 0
    while at < stop:
        digit = text[np.uint64(at)] - _ZERO
        if not 0 <= digit <= 9:
            break
        if number < MAX_UNITS // 10:
            number = number * 10 + digit
        else:
            dropped += 1
        at += 1
    return number, at - start - dropped, dropped, at


def decimal_bytes(decimals: int) -> int:
    """The most bytes that `put_decimal` writes."""
    return max(MAX_DIGITS, decimals + 1) + 1


@inline
def put_decimal(text: np.ndarray, at: int, units: int, decimals: int) -> int:
    """Write a number with no needless zero or point, and return where it ends."""
    while decimals and units % 10 == 0:
        units, decimals = units // 10, decimals - 1
    return put_fixed(text, at, units, decimals)


@inline
def put_fixed(text: np.ndarray, at: int, units: int, decimals: int) -> int:
    """Write a number with exactly this many decimals, and return where it ends."""
    length = decimals + 1
    while length < MAX_DIGITS and units >= _POWERS[length]:
        length += 1
    point, whole = at + length - decimals, np.uint64(units)
    if decimals:
        text[point], whole = _POINT, _put_digits(text, point + 1, decimals, whole)
    _put_digits(text, at, length - decimals, whole)
    return at + length + (decimals > 0)


@inline
def _put_digits(text: np.ndarray, at: int, count: int, number: np.uint64) -> np.uint64:
    """Write the last `count` digits of a number, and return what is left of it."""
    ten = np.uint64(10)  # Unsigned division is the quicker.
    for place in range(count):
        text[np.uint64(at + count - 1 - place)] = np.uint64(_ZERO) + number % ten
        number //= ten
    return number
