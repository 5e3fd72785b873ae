"""The kinds of value that a setting can take: how each is read from a flag, checked and described."""

import codecs
import numbers
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from hyperwords.errors import UsageError

SIZE_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}


class Kind:
    """A set of allowed values."""

    placeholder: str
    expected: str
    names: tuple[str, ...] = ()  # Those of the values that are plain words.

    def convert(self, value: Any) -> Any:
        """Return `value`, which may be the text of a flag, in its proper type. Raise ValueError if not allowed."""
        raise NotImplementedError

    def show(self, value: Any) -> str:
        return str(value)

    def read(self, flag: str, value: Any) -> Any:
        try:
            return self.convert(value)
        except (ValueError, TypeError, LookupError, OverflowError):
            raise UsageError(f"{flag} must be {self.expected}, not {value!r}") from None


class Switch(Kind):
    placeholder, expected = "", "true or false"

    def convert(self, value: Any) -> bool:
        return {False: False, True: True}[value]


class Whole(Kind):
    def __init__(self, low: int, high: int) -> None:
        self.low, self.high = low, high
        self.placeholder, self.expected = "N", f"a whole number from {low:,} to {high:,}"

    def convert(self, value: Any) -> int:
        if isinstance(value, bool) or (isinstance(value, numbers.Real) and value != int(float(value))):
            raise ValueError
        if not self.low <= int(value) <= self.high:
            raise ValueError
        return int(value)


class Real(Kind):
    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high
        self.placeholder, self.expected = "X", f"a number from {low:g} to {high:g}"

    def convert(self, value: Any) -> float:
        if isinstance(value, bool) or not self.low <= float(value) <= self.high:
            raise ValueError
        return float(value)

    def show(self, value: Any) -> str:
        return repr(value).removesuffix(".0")


class Choice(Kind):
    def __init__(self, *names: str) -> None:
        self.names = names
        self.placeholder, self.expected = "|".join(names), f"one of {', '.join(names)}"

    def convert(self, value: Any) -> str:
        return self.names[self.names.index(value)]


class Location(Kind):
    def __init__(self, placeholder: str) -> None:
        self.placeholder, self.expected = placeholder, "a path"

    def convert(self, value: Any) -> Path:
        return Path(value)


class Text(Kind):
    def __init__(self, placeholder: str, *names: str) -> None:
        self.placeholder, self.expected, self.names = placeholder, "some text", names

    def convert(self, value: Any) -> str:
        if not isinstance(value, str) or not value.strip():
            raise ValueError
        return value


class Conditions(Kind):
    """One or several, which must all hold. corpus/conditions.py reads them."""

    placeholder, expected = "CONDITION", "a condition such as party=Whig, or a list of them"

    def convert(self, value: Any) -> str:
        text = value if isinstance(value, str) else " && ".join(value)
        if not text.strip():
            raise ValueError
        return re.sub(r" and (?=[^\s=<>!]+\s*!?[=<>])", " && ", text)  # Not in title=War and Peace


class Replacements(Location):
    """A file or, from Python or a model's own record, the replacements themselves."""

    def __init__(self) -> None:
        self.placeholder, self.expected = "FILE", "a path, or a dict from old spellings to new"

    def convert(self, value: Any) -> Any:
        if isinstance(value, str | os.PathLike):
            return Path(value)
        pairs = value.items() if isinstance(value, Mapping) else value
        return tuple((str.strip(old), str.strip(new)) for old, new in pairs)

    def show(self, value: Any) -> str:
        return f"({len(value):,} listed)" if isinstance(value, tuple) else str(value)


class WordList(Replacements):
    """A file, or words: with commas between them, or in a list. formats/word_list.py reads them."""

    def __init__(self) -> None:
        self.placeholder, self.expected = "WORDS", "a path, words with commas between them, or a list of words"

    def convert(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            value = sorted(value)
        if isinstance(value, list | tuple):
            return tuple(map(str.strip, value))
        is_file = not isinstance(value, str) or value == "-" or os.path.exists(value)  # noqa: PTH110  It never raises.
        return Path(value) if is_file else value


class Phrases(Replacements):
    """`auto`, a file, or the phrases themselves, as strings or as `find_phrases` gives them."""

    names = ("auto",)

    def __init__(self) -> None:
        self.placeholder, self.expected = "auto|FILE", "auto, a path, or a list of phrases"

    def convert(self, value: Any) -> Any:
        if isinstance(value, str | os.PathLike):
            return value if value == "auto" else Path(value)
        return tuple(str.strip(getattr(each, "phrase", each)) for each in value)


class Encoding(Kind):
    placeholder, expected = "NAME", "the name of a text encoding, such as utf-8, utf-16 or latin-1"

    def convert(self, value: Any) -> str:
        "".encode(value)  # Refuses the codecs that are not for text, such as base64.
        return codecs.lookup(value).name


class Size(Kind):
    placeholder, expected = "SIZE", "a size such as 500M or 4G"

    def convert(self, value: Any) -> int:
        match = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([KMGT]?)(I?B)?", str(value).upper())
        if not match or not float(match[1]):
            raise ValueError
        return max(1, int(float(match[1]) * SIZE_UNITS[match[2]]))

    def show(self, value: Any) -> str:
        unit = max((unit for unit in SIZE_UNITS if SIZE_UNITS[unit] <= max(value, 1)), key=SIZE_UNITS.__getitem__)
        return f"{value / SIZE_UNITS[unit]:.1f}".removesuffix(".0") + unit


@dataclass(frozen=True)
class Option:
    """One setting, as the command line, the help, the manual and grid files see it."""

    name: str
    flag: str
    kind: Kind
    default: Any
    help: str
    usual: bool  # Whether --help shows it, and not only --help-all.
    sized: bool  # Whether a preset may leave it at None, to follow the size of the corpus.

    def read(self, value: Any) -> Any:
        return None if value is None and (self.default is None or self.sized) else self.kind.read(self.flag, value)

    def recorded(self, value: Any) -> Any:
        return value.name if isinstance(value, Path) else self.kind.show(value) if isinstance(value, tuple) else value

    def words(self, value: Any) -> list[str]:
        """The command-line words that give this value, or none for a setting that is off."""
        if value is None or value is False:
            return []
        return [self.flag] if value is True else [self.flag, self.kind.show(value)]

    def as_keywords(self) -> Iterator[tuple[str, str]]:
        """What a message may say of it, each with the same in Python."""
        if isinstance(self.kind, Switch):
            yield self.flag, f"{self.name}=True"
            yield f"{self.flag} must", f"`{self.name}` must"
        for value in self.kind.names:
            yield f"{self.flag} {value}", f"{self.name}={value!r}"


def option(
    default: Any, kind: Kind, help: str, flag: str | None = None, usual: bool = False, sized: bool = False
) -> Any:
    """Declare a dataclass field that is also a flag."""
    return field(default=default, metadata={"kind": kind, "help": help, "flag": flag, "usual": usual, "sized": sized})


def options_of(table: type) -> dict[str, Option]:
    options = {}
    for entry in fields(table):
        kind, help, flag, usual, sized = entry.metadata.values()
        flag = flag or "--" + entry.name.replace("_", "-")
        options[entry.name] = Option(entry.name, flag, kind, entry.default, help, usual, sized)
    return options
