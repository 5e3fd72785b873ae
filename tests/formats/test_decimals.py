import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperwords.formats.decimals import MAX_UNITS, decimal_bytes, parse_decimal, put_decimal, rescale, to_numbers

units = st.integers(1, 1000) | st.integers(1, MAX_UNITS)


def parse(text):
    return parse_decimal(np.frombuffer(text.encode(), np.uint8), 0, len(text.encode()))


@settings(max_examples=300)
@given(units, st.integers(0, 40))
def test_a_number_is_written_exactly_and_read_back(units, decimals):
    room = np.zeros(decimal_bytes(decimals), np.uint8)
    text = room[: put_decimal(room, 0, units, decimals)].tobytes().decode()
    assert text == f"{Decimal(units).scaleb(-decimals).normalize():f}"
    digits, exponent = parse(text)
    assert rescale(digits, exponent + decimals) == units


@settings(max_examples=500)
@given(st.text("0019.eE+-x", min_size=1, max_size=6))
def test_only_plain_numbers_are_read(text):
    digits, exponent = parse(text)
    assert (digits >= 0) == bool(re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text))
    if digits >= 0 and 1e-300 < float(text) < 1e19:
        assert digits * Fraction(10) ** exponent == Fraction(text)


@pytest.mark.parametrize("text", ["0.33333333333333333333333333", "1.000000000000000000e+00", "0" * 30 + "7.50"])
def test_long_numbers_keep_their_leading_digits(text):
    digits, exponent = parse(text)
    assert abs(digits * Fraction(10) ** exponent / Fraction(text) - 1) < 1e-18


def test_rounding_is_to_the_nearest_but_never_to_zero():
    assert [rescale(digits, -2) for digits in (0, 1, 149, 150, 251)] == [0, 1, 1, 2, 3]
    assert rescale(MAX_UNITS, -19) == rescale(5, -600) == 1


@given(st.integers(1, 10**15), st.integers(1, 22), st.integers(0, 3))
def test_floats_do_not_depend_on_the_decimals_that_held_them(units, decimals, spare):
    assert to_numbers(np.array([units * 10**spare]), decimals + spare)[0] == float(Fraction(units, 10**decimals))
