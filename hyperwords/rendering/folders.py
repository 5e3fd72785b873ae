"""What is made to be shared names no folder of the machine that made it."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any


def without_folders(typed: Iterable[str | os.PathLike[str]]) -> Callable[[Any], Any]:
    """A function that copies text, elements or data, with a name for each `typed` path outside the working folder."""
    # One word may hold two paths, as in --axis first.txt:second.txt. The colon of C:\ parts nothing.
    parts = (part.rstrip("/\\") for word in typed for part in re.split(r"(?<!^\w)(?<!:\w):", os.fspath(word)))
    # What is made from a path has its usual spelling: with no doubled slash, and on Windows with backslashes.
    spellings = (each for part in filter(_leaves_the_folder, parts) for each in (part, str(Path(part))))
    names = _names(list(dict.fromkeys(spellings)))
    if not names:
        return lambda value: value
    pattern = re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})")

    def shortened(value: Any) -> Any:
        if isinstance(value, str):
            return type(value)(pattern.sub(lambda found: names[found[0]], value))
        if is_dataclass(value) and not isinstance(value, type):
            value = copy(value)
            vars(value).update(shortened(vars(value)))
        elif type(value) is dict:
            return {shortened(name): shortened(item) for name, item in value.items()}
        elif isinstance(value, list | tuple):
            return getattr(value, "_make", type(value))(map(shortened, value))
        return value

    return shortened


def _names(paths: list[str]) -> dict[str, str]:
    """Each path's last name. Those that would be alike are numbered, and one in a named folder goes with that."""
    folders = set(map(Path, paths))
    paths = [path for path in paths if Path(path).parent not in folders]
    distinct = dict.fromkeys(map(Path, paths))
    totals, so_far, names = Counter(path.name for path in distinct), Counter[str](), {}
    for path in distinct:
        so_far[path.name] += 1
        stem, dot, endings = path.name.partition(".")
        names[path] = f"{stem}-{so_far[path.name]}{dot}{endings}" if totals[path.name] > 1 else path.name
    return {path: names[Path(path)] for path in paths}


def _leaves_the_folder(word: str) -> bool:
    """A word such as /r/history is no path, since there is no such folder."""
    path = Path(word)
    if path.is_absolute():
        return len(path.parts) > 2 and os.path.isdir(Path(*path.parts[:2]))  # noqa: PTH112 (any text may be asked)
    return len(path.parts) > 1 and path.parts[0] == os.pardir
