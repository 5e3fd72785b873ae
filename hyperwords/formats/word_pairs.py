"""Pairs of words, a pair to a row, with or without the score that people gave each."""

import math
import re
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.table import Row, read_table
from hyperwords.progress import log

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
# What no header calls its scores: a first row that holds one of these is a row at fault.
_SPOILT_NUMBER = re.compile(r"|[-+.?]|[-+]?(\d.*|n/?a|nan|inf|null)|#[A-Z].*|.* \d+[.,]\d+", re.IGNORECASE)


class ScoredPairs(NamedTuple):
    pairs: list[tuple[str, str]]
    gold: np.ndarray


class NoScoresError(InputError):
    """The rows hold words alone, as those of analogies do."""


def read_scored_pairs(path: PathLike, encoding: str = "utf-8", column: int | None = None) -> ScoredPairs:
    """A word similarity set. The scores are in `column`, counted from 1, or else in the first column of numbers."""
    rows, columns, separator = read_table(path, encoding, _has_pair_and_more)
    first = _first_numeric_column(rows)
    if first is None:
        if not rows:
            raise InputError(path, "there are no pairs; expected `word word score` rows")
        raise NoScoresError(path, "no column of scores after the words; expected `word word score` rows", rows[0].line)
    header, rows = _split_off_header(path, rows, first)
    if separator == "," and column is None:
        _refuse_split_decimals(path, rows, first, len(header), columns[first])
    leading = [row.fields[0] for row in rows]
    if all(map(_NUMBER.fullmatch, leading)) and (first > 2 or not all(map(str.isdigit, leading))):  # Not numerals.
        raise InputError(path, "the first column holds numbers; put the two words first", rows[0].line)
    column = column or columns[first]
    if column not in columns[2:]:
        raise InputError(path, f"column {column} holds no scores; the first that does is --column {columns[first]}")
    gold = _scores(path, rows, columns.index(column), column)
    return ScoredPairs([_pair(path, row) for row in rows], gold)


def read_word_pairs(path: PathLike, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """The pairs of a plain list, or of a word similarity set."""
    rows = read_table(path, encoding, _has_pair).rows
    if not rows:
        raise InputError(path, "there are no pairs; expected `word word` rows")
    first = _first_numeric_column(rows)
    if first is not None and 2 * sum(len(row.fields) > first for row in rows) >= len(rows):
        _, rows = _split_off_header(path, rows, first)
    return [_pair(path, row) for row in rows]


def _has_pair_and_more(fields: list[str]) -> bool:
    return len(fields) > 2


def _has_pair(fields: list[str]) -> bool:
    """Two words and a score, with one tab and one space between them, are not a pair of phrases."""
    return len(fields) > 2 or (len(fields) == 2 and not re.fullmatch(r"\S+ \S+ -?\d+\.\d+", " ".join(fields)))


def _cell(row: Row, column: int) -> str:
    return row.fields[column] if column < len(row.fields) else ""


def _first_numeric_column(rows: list[Row]) -> int | None:
    """The first with at least half as many numbers as any other, so that neither a header nor a bad row moves it."""
    numeric = [[at for at, field in enumerate(row.fields[2:], 2) if _NUMBER.fullmatch(field)] for row in rows]
    counts = np.bincount([at for columns in numeric for at in columns])
    return int(np.argmax(2 * counts >= counts.max())) if len(counts) else None


def _split_off_header(path: PathLike, rows: list[Row], column: int) -> tuple[list[str], list[Row]]:
    start = next(at for at, row in enumerate(rows) if _NUMBER.fullmatch(_cell(row, column)))
    while start and len(rows[start - 1].fields) > 1 and _SPOILT_NUMBER.fullmatch(_cell(rows[start - 1], column)):
        if not _cell(rows[start - 1], column) and rows[start - 1].line + 1 < rows[start].line:
            break  # A short title, set apart from the table.
        start -= 1
    if not start:
        return [], rows
    header = rows[start - 1]
    log.info("%s: taking line %d for the header", path, header.line)
    return header.fields, [row for row in rows[start:] if row.fields != header.fields]  # Joined files repeat it.


def _refuse_split_decimals(path: PathLike, rows: list[Row], place: int, named_columns: int, column: int) -> None:
    """Between commas, 6,77 is one score or two, unless a header names every column or some score has decimals."""
    if all(_cell(row, place).lstrip("-−").isdigit() for row in rows):
        for row in rows:
            if _cell(row, place + 1).isdigit() and len(row.fields) > named_columns:
                whole, fraction = row.fields[place : place + 2]
                problem = f"{whole},{fraction} may be one score with a decimal comma, or two columns"
                remedy = f"for one, write {whole}.{fraction} or save with semicolons; for two, give --column {column}"
                raise InputError(path, f"{problem}; {remedy}", row.line)


def _pair(path: PathLike, row: Row) -> tuple[str, str]:
    if not (_cell(row, 0) and _cell(row, 1)):
        raise InputError(path, "expected two words at the start of the row; mend it, or start it with #", row.line)
    return row.fields[0], row.fields[1]


def _scores(path: PathLike, rows: list[Row], place: int, column: int) -> np.ndarray:
    scores: list[float] = []
    marks: set[str] = set()
    for row in rows:
        text = _cell(row, place)
        score = float(text.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(text) else math.nan
        if not math.isfinite(score):
            found = repr(text[:40]) if text else "nothing"
            problem = f"expected a score in column {column}, found {found}; mend the row, or give another --column"
            raise InputError(path, problem, row.line)
        marks.update(mark for mark in ".," if mark in text)
        if len(marks) > 1:
            raise InputError(path, f"{text} and a score above it have different decimal marks; use one", row.line)
        scores.append(score)
    return np.array(scores)
