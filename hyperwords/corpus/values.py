"""What the cells of a table mean: nothing, a number, a date, or just their text."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from hyperwords.errors import HyperwordsError

MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"))

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([T ].*)?)?)?")
_MONTH, _DAY = "0?[1-9]|1[0-2]", r"0?[1-9]|[12]\d|3[01]"
_LOOSE_DATE = re.compile(rf"(\d{{4}})([-/.])({_MONTH})\2({_DAY})([T ].*)?")
_COMPACT_DATE = re.compile(r"(1\d{3}|2[01]\d\d)(0\d|1[0-2])([0-2]\d|3[01])?(?:\.0)?")  # 00 is an unknown month or day.
_NAME_OF_DATES = re.compile(
    r"(pub|post|birth)?date(time|d)?s?|datum|fecha|timestamp|year|jahr|day|when|at|utc"
    r"|created|published|written|printed|issued|posted|sent|received|modified|updated|born|died"
)
_LAST_YEAR = 2200
_LEAST_MILLISECONDS = 10**11


def tidy(cell: str) -> str:
    """Values that look the same are the same: spaces round them, and how an accent was typed, do not count."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def value_of(column: str, cell: str) -> str:
    """A cell as it is compared and grouped. 1950/1/15 is 1950-01-15, and in a column of dates so is 19500115."""
    value = tidy(cell)
    if found := _LOOSE_DATE.fullmatch(value):
        return f"{found[1]}-{found[3]:0>2}-{found[4]:0>2}{found[5] or ''}"
    if is_named_for_dates(column) and (found := _COMPACT_DATE.fullmatch(value)):
        return "-".join(filter(None, found.groups())).partition("-00")[0]
    return value


@lru_cache
def is_named_for_dates(column: str) -> bool:
    return any(_NAME_OF_DATES.fullmatch(word.lower()) for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", column))


def is_year(value: str) -> bool:
    return len(value) == 4 and value.isdecimal() and 1000 <= int(value) <= _LAST_YEAR


def may_be_a_date(value: str) -> bool:
    """Whether a number could be a date that is written as 19441201, or as pandas writes one, in milliseconds."""
    number = number_in(value)
    is_moment = number is not None and _LEAST_MILLISECONDS <= abs(number) < 100 * _LEAST_MILLISECONDS
    return is_moment or (len(value) >= 8 and bool(_COMPACT_DATE.fullmatch(value)))


def require_year(column: str, value: str) -> None:
    """Refuse to take a count of days or seconds, as Excel and pandas write dates, for a year."""
    if is_named_for_dates(column) and (number := number_in(value)) and abs(number) > _LAST_YEAR:
        raise HyperwordsError(not_years(column, value))


def not_years(column: str, value: str) -> str:
    remedy = "write its dates as in 1945-05-08, which in pandas is `date_format='iso'`"
    return f"the column {column!r} has numbers such as {value}, which cannot be compared with a year; {remedy}"


def number_in(value: str) -> Decimal | None:
    """Exact, so that two long identifiers are never taken for one."""
    return Decimal(value) if _NUMBER.fullmatch(value) else None


def loosely(value: str) -> str:
    """The same for values that were probably meant to be one, which differ in case or by a last period."""
    return unicodedata.normalize("NFKC", value).casefold().rstrip(".")


def is_ordered(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value) or _DATE.fullmatch(value))


def compare(cell: str, given: str) -> int | None:
    """-1, 0 or 1 as a cell is less than, at or above a number or a date; None if the two have no order.

    A date counts only as far as both go, so that 1945-05-08 is in 1945.
    """
    first, second = number_in(cell), number_in(given)
    if first is not None and second is not None:
        return (first > second) - (first < second)
    if _DATE.fullmatch(cell) and _DATE.fullmatch(given):
        length = min(len(cell), len(given))
        cell, given = cell[:length].replace("T", " "), given[:length].replace("T", " ")
        return (cell > given) - (cell < given)
    return None


def unordered(column: str, cell: str, given: str) -> str:
    remedy = "write numbers as in 1945 or 0.5, and dates as in 1945-05-08"
    return f"the column {column!r} has {cell[:40]!r}, which is neither before nor after {given}; {remedy}"
