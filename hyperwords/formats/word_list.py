"""The one reader of the words that a user lists: between commas, in a file or a table, or in Python.

An entry comes back as it was typed. It may be a phrase, or a pattern such as `crim*`.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.columns import column_named, listed
from hyperwords.formats.table import BLANKS, TITLE_ROWS, Row, below, places_of, read_table, split_line
from hyperwords.formats.text import always_utf8, read_lines
from hyperwords.limits import MAX_PHRASE_WORDS
from hyperwords.progress import log

Words = PathLike | Iterable[Any]

_FILE_ENDINGS = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".vocab", ".freq", ".lst", ".list", ".gz", ".xlsx")
_COMMENT = re.compile(r'"?# (?!\d+$)')  # Not a hashtag, nor the count of the token #.
_FIGURE = re.compile(r"[-+−]?\d+([.,]\d+)?(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<!\d)(?<!\d,)\d{1,3}(,\d{3})+(?!,?\d)")
_GUARD = re.compile(r"""^'(?=["+=@-])""")  # Our own tables put it before what a spreadsheet would take for a formula.

# What a header may call each column. Alone on a line, `term` or `token` is more likely a word of the list.
_ALONE = "words?|phrases?"
_AMONG_OTHERS = (_ALONE, "terms?|tokens?|lemmas?")
_OLD = r"(old|from|variant|wrong|error|original|source|historical|ocr|word|spelling|find)([ _]\w+)?"
_NEW = r"(new|to|standard|right|correct(ed|ion)?|modern|target|normal(i[sz]ed)?|replace(ment)?)([ _]\w+)?"
_ARROWS = ("->", "=>", "→")


class Replacement(NamedTuple):
    old: str
    new: str
    line: int | None = None


def read_words(words: Words) -> list[str]:
    """The entries of a list, in its order and with any repeats.

    Args:
        words: The path of a file. Or a string, which names a file or else has commas between its entries. Or a table
            with a column `word`. Or any iterable of words, of rows that have a `word`, or of (word, score) pairs.
    """
    if files := word_files(words):
        return _in_file(files[0])
    if isinstance(words, str):
        return _between_commas(words)
    if hasattr(words, "columns"):
        names = list(map(str, words.columns))
        if not (name := column_named("word", names)):
            raise UsageError(f"a table of words needs a column called word, and this one has {listed(names)}")
        words = words[name]  # type: ignore[index]
    if not isinstance(words, Iterable):
        raise UsageError(f"{words!r} is not a list of words; give strings, or the path of a file")
    entries = list(map(_word_of, words))
    return sorted(entries) if isinstance(words, set | frozenset) else entries


def word_files(*lists: Words | None) -> list[Path]:
    """Those of the lists that are files, and so are among a run's inputs."""
    return [Path(each) for each in lists if isinstance(each, str | os.PathLike) and _names_file(each)]


def read_replacements(path: PathLike) -> list[Replacement]:
    """A row is `old new`. Either may be several words if a tab, a comma or a semicolon parts the two."""
    with always_utf8():
        sheet = read_table(path, "utf-8", _has_two_cells)
    rows = [Row(line, [field for field in fields if field not in _ARROWS]) for line, fields in sheet.rows]
    for header in rows[: TITLE_ROWS + 1]:
        if places := places_of(header, _OLD, _NEW):
            rows = below(path, header, rows, places)
            break
    for line, fields in rows:
        if len(fields) != 2 or not all(fields):
            problem = "expected `old new`; if either is several words, part the two with a tab on every line"
            raise InputError(path, problem, line)
    if not rows:
        raise InputError(path, "there are no replacements; expected `old new` rows")
    return [Replacement(old, new, line) for line, (old, new) in rows]


def _has_two_cells(fields: list[str]) -> bool:
    """A comma or a semicolon in either shows that the row was cut at the wrong places."""
    return len(fields) > 1 and not re.search(r"[,;](?!\d)", " ".join(fields[:2]))


def _names_file(given: PathLike) -> bool:
    # Path's own tests raise on a list that is too long for a file's name.
    return not isinstance(given, str) or (os.path.exists(given) and not os.path.isdir(given))  # noqa: PTH110, PTH112


def _between_commas(typed: str) -> list[str]:
    folder = os.path.dirname(typed)  # noqa: PTH120
    if typed.lower().endswith(_FILE_ENDINGS) or (folder.strip("/") and os.path.isdir(folder)):  # noqa: PTH112
        raise InputError(typed, "there is no such file; check the path, or give words with commas between them")
    return _cells(typed, ",\n") if typed.strip() != "," else [","]


def _word_of(item: Any) -> str:
    word = item.get("word") if isinstance(item, Mapping) else getattr(item, "word", item)
    if isinstance(word, tuple) and len(word) == 2 and not isinstance(word[1], str):
        word = word[0]
    if not isinstance(word, str):
        raise UsageError(f"a list of words holds {item!r:.60}, which is not a string; give only words")
    return str(word)


def _in_file(path: Path) -> list[str]:
    with always_utf8():
        lines = read_lines(path)
    words = [*filter(None, _in_json(path, lines) if path.suffix in (".json", ".jsonl") else _in_table(path, lines))]
    if not words:
        raise InputError(path, "there are no words in this file; put one on each line")
    if any(word.count(" ") >= MAX_PHRASE_WORDS for word in words):
        remedy = "put each on a line of its own, or check the file's name"
        raise InputError(path, f"an entry has more than {MAX_PHRASE_WORDS} words; {remedy}")
    log.info("%s lists %s word%s", path, f"{len(words):,}", "s" * (len(words) > 1))
    return [_GUARD.sub("", word) for word in words]


def _in_json(path: Path, lines: list[str]) -> list[str]:
    """A list, or an item on each line, as --json prints them."""
    text = "\n".join(lines).strip()
    try:
        return list(map(_word_of, json.loads(text) if text.startswith("[") else map(json.loads, filter(None, lines))))
    except (ValueError, RecursionError):
        problem = 'expected a list of words in JSON, or {"word": "..."} on each line'
        raise InputError(path, f"{problem}; or save the words as .csv or .txt") from None


def _in_table(path: Path, all_lines: list[str]) -> list[str]:
    numbered = enumerate(all_lines, 1)
    lines = {number: line for number, line in numbered if line.strip(BLANKS) and not _COMMENT.match(line.strip(BLANKS))}
    if (words := _under_heading(path, lines)) is not None:
        return words
    return _beside_figures(path, list(lines.values())) or _every_cell(path, list(lines.values()))


def _under_heading(path: Path, lines: dict[int, str]) -> list[str] | None:
    """The column that is headed `word`. In a file of one line, or further down one column, that is just a word."""
    if len(lines) < 2:
        return None
    for at, number in enumerate(list(lines)[: TITLE_ROWS + 1]):
        for separator in "\t;,":
            header = Row(number, split_line(lines[number], separator))
            names = _AMONG_OTHERS if sum(map(bool, header.fields)) > 1 else () if at else (_ALONE,)
            if places := next(filter(None, (places_of(header, name) for name in names)), None):
                rows = (Row(each, split_line(line, separator)) for each, line in lines.items())
                return [word for _, (word,) in below(path, header, rows, places)]
    return None


def _beside_figures(path: Path, lines: list[str]) -> list[str] | None:
    """The words of a vocabulary with counts, or of neighbours with cosines: every line has a figure beside its word."""
    if len(lines) < 2:
        return None
    cuts: dict[str, Callable[[str], list[str]]] = {each: partial(split_line, separator=each) for each in "\t;,"}
    cuts[" "] = lambda line: re.split(f"[{BLANKS}]+(?=[^{BLANKS}]+$)", line.strip(BLANKS))
    for separator, cut in cuts.items():
        for word, figure in ((0, 1), (1, 0)):
            if not all(len(cells) > 1 and _FIGURE.fullmatch(cells[figure]) for cells in map(cut, lines[1:])):
                continue
            first = cut(lines[0])
            if len(first) > 1 and _FIGURE.fullmatch(first[figure]):
                log.info("%s: the figures beside the words are left out", path)
                return [cut(line)[word] for line in lines]
            if len(first) > 1 and re.fullmatch("|".join(_AMONG_OTHERS), first[word].lower()):
                return [cut(line)[word] for line in lines[1:]]
            if len(first) > 1 and len(lines) > 2 and separator != " ":
                raise InputError(
                    path, f"none of its columns, {listed(first)}, is headed word; rename the one with the words"
                )
    return None


def _every_cell(path: Path, lines: list[str]) -> list[str]:
    """Where next to all lines have one token, so do the rest: the comma of `one,two` is then part of it."""
    is_vocabulary = 10 * sum("," in line or ";" in line for line in lines) < len(lines)
    rows = []
    for line in (line.strip(BLANKS) for line in lines):
        word, _, rest = line.partition("\t")
        if _FIGURE.fullmatch(rest.partition("\t")[0]):
            rows.append([word])
        elif len(line) == 1 or (is_vocabulary and re.fullmatch(r'[^" \t]*[^" \t,;]', line)):
            rows.append([line])
        else:
            rows.append(_cells(line, ",;\t"))
    if sum(len(row) > 1 for row in rows) > 1:
        log.warning("%s: every cell counts as a word; if only one column holds them, head it `word`", path)
    return [word for row in rows for word in row]


def _cells(line: str, separators: str) -> list[str]:
    """What stands between any of the separators, or within quotes. The comma of 1,000 parts nothing."""
    line = _THOUSANDS.sub(lambda number: number[0].replace(",", "\0"), line)
    cells = split_line(re.sub(f"[{separators}\r]", ",", line), ",")
    return [cell.replace("\0", ",") for cell in cells if cell]
