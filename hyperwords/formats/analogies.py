"""Analogy questions, a : a* :: b : ?, in Google's format and in that of BATS.

Google's has four words to a row, under `: section` lines. BATS has a file for each section and a pair to a row, with
`/` between the accepted answers; every pair is asked with every other as its example.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.table import HEADING, Row, read_table
from hyperwords.progress import log

MAX_QUESTIONS = 5_000_000

# With no numbers in the rows, a header can be told from a question only by what it says.
_COLUMN_NAME = re.compile(
    r"((word|term|source|target|query|question|example|answer|solution|expected|correct|gold|label|pair"
    r"|first|second|third|fourth|star|prime)s?|(?<![a-z])[a-dw-z](?![a-z])|[1-4]|[\W_])+",
    re.IGNORECASE,
)
_NUMBERED_COLUMNS = re.compile(r"(?P<name>\D+)1\t(?P=name)2(\t.*)?")  # In any language
_KIND_OF_WORD = re.compile(
    r"(singular|plural|base|lemma|stem|form|infinitive|past|present|noun|verb|adj(ective)?|adverb|comparative|superlative"
    r"|country|capital|city|language|male|female|(syn|ant|hyper|hypo|mero)nym|input|output|key|value)s?",
    re.IGNORECASE,
)
# Names that say which word a column holds, so that the columns may come in any order, and among others.
_ANSWER = "(expected|correct)?(answers?|target|solution)|expected"
_NAMED_WORDS = (
    ("(word|w)[1a]", "(word|w)[2b]", "(word|w)[3c]", f"(word|w)[4d]|{_ANSWER}"),
    ("a", r"a(\*|star)", "b", r"b(\*|star)"),
    ("a", "b", "c", "d"),
    ("word", _ANSWER),
)
_SECTION = "section|category|relation"
_TITLE_ROWS = 10


@dataclass(frozen=True, eq=False)
class Analogies:
    """Questions as numbers, so that a representation looks each word up once."""

    words: list[str]
    given: np.ndarray  # For each question, the places of a, a* and b in `words`.
    answer_lists: list[tuple[str, ...]]
    answers: np.ndarray  # For each question, the place of its accepted answers in `answer_lists`.
    section_names: list[str]  # The name is empty for questions under no heading.
    sections: np.ndarray

    def __len__(self) -> int:
        return len(self.given)


class _Question(NamedTuple):
    section: str
    given: list[str]
    answers: tuple[str, ...]


def read_analogies(path: PathLike, encoding: str = "utf-8") -> Analogies:
    """The questions in a file, or in all the .txt files under a folder."""
    words: dict[str, int] = {}
    answer_lists: dict[tuple[str, ...], int] = {}
    sections: dict[str, int] = {}
    numbers: list[int] = []
    for file in _files(path) if Path(path).is_dir() else [path]:
        for section, given, answers in _questions(file, encoding, MAX_QUESTIONS - len(numbers) // 5):
            name = section or ("" if file is path else Path(file).stem)
            numbers += [words.setdefault(word, len(words)) for word in given]
            numbers += answer_lists.setdefault(answers, len(answer_lists)), sections.setdefault(name, len(sections))
    if not numbers:
        raise InputError(path, "there are no questions; expected four words to a row, or two pairs or more as in BATS")
    table = np.array(numbers).reshape(-1, 5)
    return Analogies(list(words), table[:, :3], list(answer_lists), table[:, 3], list(sections), table[:, 4])


def _files(folder: PathLike) -> list[Path]:
    return [
        file
        for file in sorted(Path(folder).rglob("*.txt"), key=lambda file: file.parts)  # With case, on Windows too.
        if not any(part.upper().startswith((".", "README", "LICEN")) for part in file.relative_to(folder).parts)
    ]


def _questions(path: PathLike, encoding: str, room: int) -> Iterator[_Question]:
    table = read_table(path, encoding, lambda fields: len(fields) == 2 or len(fields) >= 4)
    sections = _sections(_below_header(path, table.rows, from_spreadsheet=table.separator in ",;"))
    widths = Counter(len(row.fields) for _, rows in sections for row in rows)
    width = 2 if widths[2] > widths[4] else 4
    if sum(len(rows) if width == 4 else len(rows) * (len(rows) - 1) for _, rows in sections) > room:
        raise InputError(path, f"this makes more than {MAX_QUESTIONS:,} questions; split it into smaller sets")
    for name, rows in sections:
        for line, fields in rows:
            if len(fields) != width or "" in fields or (width == 2 and not fields[1].strip("/ ")):
                expected = "four words, a a* b b*" if width == 4 else "a word and its answers, as in the other rows"
                raise InputError(path, f"expected {expected}; mend the row, or start it with #", line)
        if width == 4:
            yield from (_Question(name, fields[:3], (fields[3],)) for _, fields in rows)
        else:
            pairs = [(word, tuple(filter(None, map(str.strip, listed.split("/"))))) for _, (word, listed) in rows]
            for (a, examples), (b, answers) in permutations(pairs, 2):
                yield _Question(name, [a, examples[0], b], answers)


def _sections(rows: list[Row]) -> list[tuple[str, list[Row]]]:
    sections: list[tuple[str, list[Row]]] = [("", [])]
    for row in rows:
        if _is_heading(row):
            sections.append((" ".join(row.fields).removeprefix(HEADING).strip(), []))
        else:
            sections[-1][1].append(row)
    return sections


def _is_heading(row: Row) -> bool:
    return row.fields[0] == HEADING or (len(row.fields) == 1 and row.fields[0].startswith(HEADING))


def _below_header(path: PathLike, rows: list[Row], from_spreadsheet: bool) -> list[Row]:
    """Drop a header and all above it. Where the first row may be one or a question, keep it and say so."""
    uses = Counter(word for fields in {tuple(row.fields) for row in rows} for word in set(fields))

    def is_crossed(row: Row) -> bool:
        """Questions are made by crossing pairs, so their words come again, and a header's do not."""
        return any(uses[word] > 1 for word in row.fields[:2]) and any(uses[word] > 1 for word in row.fields[2:])

    set_apart = len(rows) > 2 and rows[0].line + 1 < rows[1].line == rows[2].line - 1
    if set_apart and not _is_heading(rows[0]) and not is_crossed(rows[0]):
        log.info("%s: taking line %d for a title", path, rows[0].line)
        rows = rows[1:]
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if _is_heading(row):
            four_words = [above for above in rows[:at] if len(above.fields) == 4]
            if not at or len(four_words) > 1 or any(map(is_crossed, four_words)):
                return rows
            log.info("%s: taking what is above line %d for a title", path, row.line)
            return rows[at:]
        starts_table = all(len(above.fields) != len(row.fields) for above in rows[:at])
        if starts_table and (_names_columns(row.fields) or _word_columns(row.fields)) and not is_crossed(row):
            log.info("%s: taking line %d for the header", path, row.line)
            below = [each for each in rows[at:] if each.fields != row.fields]  # Joined files repeat it.
            return _arranged(below, row.fields)
    if len(rows) < 2 or is_crossed(rows[0]):
        return rows
    if from_spreadsheet or all(map(is_crossed, rows[1:_TITLE_ROWS])) or _first_pair_stands_out(path, rows):
        log.warning("%s: line %d is scored like the rest; if it is a header, start it with #", path, rows[0].line)
    return rows


def _first_pair_stands_out(path: PathLike, rows: list[Row]) -> bool:
    """The pairs of BATS are not crossed, so a header over them shows only in what it says, or in being unlike them."""
    first, *rest = (row.fields for row in rows)
    if len(rest) < 2 or any(len(fields) != 2 for fields in (first, *rest)):
        return False
    if all(_KIND_OF_WORD.fullmatch(name) or name.lower() in Path(path).stem.lower() for name in first):
        return True
    words = [word for word, _ in rest]
    if len(words) >= 5 and words == sorted(words) and first[0] > words[0]:
        return True
    shared = (sum(traits) > 0.9 * len(rest) for traits in zip(*map(_traits, rest), strict=True))
    return any(usual and not has for usual, has in zip(shared, _traits(first), strict=True))


def _traits(pair: list[str]) -> tuple[bool, ...]:
    """Whether it is in lower case, is plain words, has several answers, and is two forms of a word."""
    word, answers = pair
    return (word + answers).islower(), word.isalpha(), "/" in answers, word[:3] in answers


def _names_columns(fields: list[str]) -> bool:
    """By names such as `word1` and `answer`, or by a repeat: `country capital country capital` asks nothing."""
    named = all(map(_COLUMN_NAME.fullmatch, fields)) or _NUMBERED_COLUMNS.fullmatch("\t".join(fields))
    return len(fields) > 1 and bool(named or fields[:2] == fields[2:])


def _word_columns(header: list[str]) -> list[int]:
    """The places of a question's words, in its own order, if the header names them all."""
    found = ([_column(header, name) for name in names] for names in _NAMED_WORDS)
    return next((places for places in found if -1 not in places), [])


def _column(header: list[str], name: str) -> int:
    """The place of the one column with such a name, or -1."""
    bare = (re.sub(r"[ _.-]", "", field.lower()) for field in header)
    places = [place for place, field in enumerate(bare) if re.fullmatch(name, field)]
    return places[0] if len(places) == 1 else -1


def _arranged(rows: list[Row], header: list[str]) -> list[Row]:
    """The rows as they would be in Google's format or that of BATS. A column of sections becomes headings."""
    places, section = _word_columns(header), _column(header, _SECTION)
    if not places or places == list(range(len(header))):
        return rows
    arranged = []
    for name, group in groupby(rows, lambda row: row.cell(section) if section >= 0 else ""):
        for at, row in enumerate(group):
            if name and not at:
                arranged.append(Row(row.line, [HEADING, name]))
            arranged.append(row if _is_heading(row) else Row(row.line, [row.cell(place) for place in places]))
    return arranged
