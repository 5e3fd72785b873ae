"""The errors that users can act on. Each message is one line that gives the cause, then the remedy.

A message or a notice is written with flags, as in "lower --thr". Outside a command, it is shown with the keywords that
stand for them in Python. What is in quotes or backticks is left alone, so put users' own text in quotes, with `!r`.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike

KEYWORDS: dict[str, str] = {}  # A switch, or a flag with a named value, and the same in Python. `settings` fills it.

_QUOTED = r"""'(?:[^'\\]|\\.)*'(?!\w)|"(?:[^"\\]|\\.)*"|`[^`]*`"""
_FLAG = r"--[a-z]+(?:[+-][a-z]+)*(?![\w/\\-]|\.\w)"
_VALUE = r"[^\s;)]*[^\s;),.:]"
_QUOTED_OR_FLAG = re.compile(rf"(?<![\w])(?:{_QUOTED})|(?<![^\s(])({_FLAG})(?: (?!--)({_QUOTED}|{_VALUE}))?")

_in_command = False


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this, messages are shown as they were written, for a command line."""
    global _in_command
    before, _in_command = _in_command, True
    try:
        yield
    finally:
        _in_command = before


def worded(message: str) -> str:
    """The message for whoever reads it: with flags in a command, and with keywords in Python."""
    return message if _in_command else _QUOTED_OR_FLAG.sub(_as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    flag, following = found.groups("")
    if not flag or found[0] in KEYWORDS:
        return KEYWORDS.get(found[0], found[0])
    name, rest = flag.removeprefix("--").replace("-", "_"), found[0].removeprefix(flag)
    if flag in KEYWORDS:
        return KEYWORDS[flag] + rest
    if name.startswith("no_"):
        return f"{name.removeprefix('no_')}=False{rest}"
    if re.fullmatch(rf"-?\d[\d.,e+-]*|{_QUOTED}", following):
        return f"{name}={following}"
    if re.search(r"[\d=]", following):  # No word of a sentence, but a value such as year:1880,1946.
        return f"{name}={following!r}"
    return f"`{name}`{rest}"


class HyperwordsError(Exception):
    """A problem with the input or the machine. The command line exits with 1."""

    def __str__(self) -> str:
        return worded(Exception.__str__(self))  # A KeyError's own would put the message in quotes.


class UsageError(HyperwordsError, ValueError):
    """A flag or setting that is unknown, out of range, or at odds with another. The command line exits with 2."""


class InputError(HyperwordsError, ValueError):
    """A file that cannot be used as it is."""

    def __init__(self, path: str | PathLike[str], problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {worded(self.problem)}"


class UnknownWordError(HyperwordsError, KeyError):
    """A word that has no vector."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a misspelt name, with the nearest one that exists."""
    known = list(known)
    nearest = get_close_matches(name, known, n=1)
    remedy = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(known)}"
    return UsageError(f"unknown {what} {name!r}; {remedy}")
