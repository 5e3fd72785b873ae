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

_POWERS = 10 ** np.arange(MAX_DIGITS, dtype=np.int64)
_FLOAT_POWERS = np.array([float(10**power) for power in range(MAX_DECIMALS + 1)])
_ZERO, _POINT, _PLUS, _MINUS, _SMALL_E, _CAPITAL_E = b"0.+-eE"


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
        numbers[index] = digits / _FLOAT_POWERS[places]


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
    """Read `12`, `0.5` or `1e-7` as digits and a power of ten. The digits are -1 for anything else."""
    digits = exponent = 0
    any_digit = after_point = False
    while at < stop:
        if _ZERO <= text[at] <= _ZERO + 9:
            any_digit = True
            if digits < MAX_UNITS // 10:
                digits, exponent = digits * 10 + (text[at] - _ZERO), exponent - after_point
            else:
                exponent += not after_point
        elif text[at] == _POINT and not after_point:
            after_point = True
        else:
            break
        at += 1
    if at + 1 < stop and (text[at] == _SMALL_E or text[at] == _CAPITAL_E):
        sign, power = -1 if text[at + 1] == _MINUS else 1, 0
        at += 1 + (at + 2 < stop and (sign < 0 or text[at + 1] == _PLUS))
        while at < stop and _ZERO <= text[at] <= _ZERO + 9:
            power, at = min(power * 10 + (text[at] - _ZERO), 10**6), at + 1
        exponent += sign * power
    if at < stop or not any_digit:
        return -1, 0
    while digits and exponent < 0 and digits % 10 == 0:
        digits, exponent = digits // 10, exponent + 1
    return digits, min(max(exponent, -2 * MAX_DECIMALS), MAX_DIGITS) if digits else 0


def decimal_bytes(decimals: int) -> int:
    """The most bytes that `put_decimal` writes."""
    return max(MAX_DIGITS, decimals + 1) + 1


@inline
def put_decimal(text: np.ndarray, at: int, units: int, decimals: int) -> int:
    """Write a number with no needless zero or point, and return where it ends."""
    ten, rest = np.uint64(10), np.uint64(units)  # Unsigned division is the quicker.
    while decimals and rest % ten == 0:
        rest, decimals = rest // ten, decimals - 1
    length = 1
    while length < MAX_DIGITS and np.int64(rest) >= _POWERS[length]:
        length += 1
    end = at + max(length, decimals + 1) + (decimals > 0)
    point = end - decimals - 1 if decimals else -1
    for place in range(end - 1, at - 1, -1):
        if place == point:
            text[place] = _POINT
        else:
            text[place], rest = _ZERO + np.int64(rest % ten), rest // ten
    return end
