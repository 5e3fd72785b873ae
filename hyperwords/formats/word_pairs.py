"""Pairs of words, a pair to a row, with or without the score that people gave each."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import count
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.table import Row, Sheet, read_table
from hyperwords.progress import log

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
# What no header calls its scores: a first row that holds one of these is a row at fault.
_SPOILT_NUMBER = re.compile(r"|[-+.?]|[-+]?(\d.*|n/?a|nan|inf|null)|#[A-Z].*|.* \d+[.,]\d+", re.IGNORECASE)
_WORD_COLUMN = re.compile(r"(word|term|w)[ _.]?[12ab]", re.IGNORECASE)

_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")  # AvgScore, avg_score and AVG SCORE each have two.
_MEAN = re.compile(r"mean|average|avg|median|gold|simlex")
_SCORE = re.compile(r"scores?|sim|similarity|relatedness|ratings?|judge?ments?|human")
_NO_SCORE = re.compile(
    r"id|index|no|nr|number|row|item|pair|n|count|freq|frequency|sd|std|stdev|dev|deviation|var|rank"
)
_FEW_ROWS = 10  # Their scores may run 1, 2, 3.


class ScoredPairs(NamedTuple):
    pairs: list[tuple[str, str]]
    gold: np.ndarray


class NoScoresError(InputError):
    """The rows hold words alone, as those of analogies do."""


class _Rank(IntEnum):
    """What a column seems to hold, the likeliest scores first."""

    MEAN = 0
    SCORE = 1
    UNKNOWN = 2
    RATER = 3
    OTHER = 4


class _Layout(NamedTuple):
    """What a table holds, and where. Places count from 0, among the columns that are not empty."""

    header: list[str]
    rows: list[Row]
    words: tuple[int, int]
    numbers: list[int]  # Those after the words come first.


def read_scored_pairs(path: PathLike, encoding: str = "utf-8", column: int | None = None) -> ScoredPairs:
    """A word similarity set. The scores are in `column`, counted from 1, or else in the likeliest column of numbers."""
    sheet = read_table(path, encoding, _has_pair_and_more)
    if not sheet.rows:
        raise InputError(path, "there are no pairs; expected `word word score` rows")
    layout, columns = _layout(path, sheet.rows), sheet.columns
    if not layout.numbers:
        problem = "no column of scores beside the words; expected `word word score` rows"
        raise NoScoresError(path, problem, sheet.rows[0].line)
    if column is None:
        column = _choose_column(path, sheet, layout)
    elif column not in columns or columns.index(column) in layout.words:
        remedy = f"the first that does is --column {columns[layout.numbers[0]]}"
        raise InputError(path, f"column {column} holds no scores; {remedy}")
    gold = _scores(path, layout.rows, columns.index(column), column)
    return ScoredPairs([_pair(path, row, layout.words) for row in layout.rows], gold)


def read_word_pairs(path: PathLike, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """The pairs of a plain list, or of a word similarity set."""
    rows = read_table(path, encoding, _has_pair).rows
    if not rows:
        raise InputError(path, "there are no pairs; expected `word word` rows")
    if 2 * sum(len(row.fields) > 2 for row in rows) < len(rows):
        return [_pair(path, row, (0, 1)) for row in rows]
    layout = _layout(path, rows)
    return [_pair(path, row, layout.words) for row in layout.rows]


def _has_pair_and_more(fields: list[str]) -> bool:
    return len(fields) > 2


def _has_pair(fields: list[str]) -> bool:
    """Two words and a score, with one tab and one space between them, are not a pair of phrases."""
    return len(fields) > 2 or (len(fields) == 2 and not re.fullmatch(r"\S+ \S+ -?\d+\.\d+", " ".join(fields)))


def _layout(path: PathLike, rows: list[Row]) -> _Layout:
    """Columns are told by most of their cells, so that neither a header nor a bad row moves them."""
    long_rows = [row.fields for row in rows if len(row.fields) > 2]
    filled = Counter(at for fields in long_rows for at, field in enumerate(fields) if field)
    numeric = Counter(at for fields in long_rows for at, field in enumerate(fields) if _NUMBER.fullmatch(field))
    first = next(at for at in count() if 2 * numeric[at] <= len(long_rows))
    if 2 * (filled[first + 1] - numeric[first + 1]) <= len(long_rows):
        first = 0  # No two columns of words follow the numbers, so those are words too, as in `12 twelve 9.5`.
    later = {at: numbers for at, numbers in sorted(numeric.items()) if at > first + 1}
    most = max(later.values(), default=0)
    numbers = [*(at for at in later if 2 * later[at] >= most), *range(first)]
    header, rows = _split_off_header(path, rows, numbers) if numbers else ([], rows)
    named = [at for at, name in enumerate(header) if _WORD_COLUMN.fullmatch(name) and at not in numbers]
    named.sort(key=lambda at: header[at][-1])
    return _Layout(header, rows, (named[0], named[1]) if len(named) == 2 else (first, first + 1), numbers)


def _split_off_header(path: PathLike, rows: list[Row], numbers: list[int]) -> tuple[list[str], list[Row]]:
    column = numbers[0]
    start = next(at for at, row in enumerate(rows) if _NUMBER.fullmatch(row.cell(column)))
    while start and len(rows[start - 1].fields) > 1 and _SPOILT_NUMBER.fullmatch(rows[start - 1].cell(column)):
        if not rows[start - 1].cell(column) and rows[start - 1].line + 1 < rows[start].line:
            break  # A short title, set apart from the table.
        start -= 1
    start += start + 1 < len(rows) and _is_header_like_a_row(rows[start], numbers)
    if not start:
        return [], rows
    header = rows[start - 1]
    rows = [row for row in rows[start:] if row.fields != header.fields]  # Joined files repeat it.
    if not rows:
        raise InputError(path, "there are no pairs below this header; expected `word word score` rows", header.line)
    log.info("%s: taking line %d for the header", path, header.line)
    return header.fields, rows


def _is_header_like_a_row(row: Row, numbers: list[int]) -> bool:
    """Such as `Word1,Word2,1,2,3,Mean`, where the raters have numbers for names, or `,word1,word2`."""
    cells = [row.cell(place) for place in sorted(numbers)]
    names = [cell for cell in cells if not _NUMBER.fullmatch(cell) and not _SPOILT_NUMBER.fullmatch(cell)]
    names_words = sum(bool(_WORD_COLUMN.fullmatch(field)) for field in row.fields) == 2
    if any(_rank_name(name) <= _Rank.SCORE for name in names) or (names_words and not any(cells)):
        return True
    return _counts_up([*filter(str.isdigit, cells)]) and bool(names or names_words)


def _choose_column(path: PathLike, sheet: Sheet, layout: _Layout) -> int:
    """The file's own number for the column of scores. Where there is a choice, say what was chosen."""
    header, rows, words, numbers = layout
    if sheet.separator == " " and len(header) > max(len(row.fields) for row in rows):
        header = []  # Some name holds a space, so the names do not stand over their columns.
    names = {place: header[place] if place < len(header) else "" for place in numbers}
    ranks = _rank_columns(names, {place: [row.cell(place) for row in rows] for place in numbers}, words[0])
    place = min(numbers, key=ranks.__getitem__)
    if sheet.separator == ",":
        for each in (numbers[0], place):
            _refuse_split_decimals(path, rows, each, len(header), sheet.columns[each])
    column = sheet.columns[place]
    shown = f"column {column} ({names[place][:40]})" if names[place] else f"column {column}"
    if ranks[place] == _Rank.OTHER and place < words[0]:
        problem = f"{shown} seems to number the rows; add a column of scores, or give --column {column} if it is one"
        raise InputError(path, problem, rows[0].line)
    if len(numbers) > 1 or _rank_name(names[place]) == _Rank.OTHER:
        is_sure = names[place] and ranks[place] < _Rank.RATER and list(ranks.values()).count(ranks[place]) == 1
        say = log.info if is_sure else log.warning
        say("%s: taking %s for the scores; --column names another", path, shown)
    return column


def _refuse_split_decimals(path: PathLike, rows: list[Row], place: int, named_columns: int, column: int) -> None:
    """Between commas, 6,77 is one score or two, unless a header names every column or some score has decimals."""
    if all(row.cell(place).lstrip("-−").isdigit() for row in rows):
        for row in rows:
            if row.cell(place + 1).isdigit() and len(row.fields) > named_columns:
                whole, fraction = row.fields[place : place + 2]
                problem = f"{whole},{fraction} may be one score with a decimal comma, or two columns"
                remedy = f"for one, write {whole}.{fraction} or save with semicolons; for two, give --column {column}"
                raise InputError(path, f"{problem}; {remedy}", row.line)


def _pair(path: PathLike, row: Row, places: tuple[int, int]) -> tuple[str, str]:
    first, second = (row.cell(place) for place in places)
    if not (first and second):
        raise InputError(path, "expected two words in the row; mend it, or start it with #", row.line)
    return first, second


def _scores(path: PathLike, rows: list[Row], place: int, column: int) -> np.ndarray:
    scores: list[float] = []
    marks: set[str] = set()
    for row in rows:
        text = row.cell(place)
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


def _rank_name(name: str) -> _Rank:
    """`Human (mean)` is a mean of scores, but `mean length` and `SD of score` are not."""
    parts = [part.lower() for part in _NAME_PARTS.findall(name.replace("SimLex", "Simlex"))]
    if any(map(_MEAN.fullmatch, parts)) and all(_MEAN.fullmatch(part) or _SCORE.fullmatch(part) for part in parts):
        return _Rank.MEAN
    if any(map(_SCORE.fullmatch, parts)) and all(part == "pair" or not _NO_SCORE.fullmatch(part) for part in parts):
        return _Rank.SCORE
    return _Rank.OTHER if name == "#" or any(map(_NO_SCORE.fullmatch, parts)) else _Rank.UNKNOWN


def _rank_columns(names: Mapping[int, str], cells: Mapping[int, Sequence[str]], words: int) -> dict[int, _Rank]:
    """`names` are empty where there is no header. `words` is the place of the first column of words."""
    stems = [re.sub(r"\d+", "0", name) for name in names.values() if name]
    ranks = {}
    for place, name in names.items():
        rank = _rank_name(name)
        if rank < _Rank.RATER and re.search(r"\d", name) and stems.count(re.sub(r"\d+", "0", name)) > 1:
            rank = _Rank.RATER  # One of Sub1, Sub2 and Sub3.
        elif rank == _Rank.UNKNOWN and _counts_up(cells[place]) and (place < words or len(cells[place]) > _FEW_ROWS):
            rank = _Rank.OTHER
        ranks[place] = rank
    return ranks


def _counts_up(cells: Sequence[str]) -> bool:
    """From 0 or from 1, as the numbers of rows or of raters do."""
    return len(cells) > 1 and any(list(cells) == [str(start + at) for at in range(len(cells))] for start in (0, 1))
