"""What is made to be shared names no folder of the machine that made it."""

import os
import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from pathlib import PurePath
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def with_names_for_paths(value: _Value, typed: Iterable[str | os.PathLike[str]]) -> _Value:
    """The same elements, lists or dicts, in which each `typed` path that leaves the working folder is its last name."""
    # One word may hold two paths, as in --axis first.txt:second.txt. The colon of C:\ parts nothing.
    parts = (part.rstrip("/\\") for word in typed for part in re.split(r"(?<!^\w)(?<!:\w):", os.fspath(word)))
    paths = sorted(filter(_leaves_the_folder, set(parts)), key=len, reverse=True)
    if not paths:
        return value
    pattern = re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, paths))})")

    def shortened(each: Any) -> Any:
        if isinstance(each, str):
            return type(each)(pattern.sub(lambda found: PurePath(found[0]).name, each))
        if is_dataclass(each) and not isinstance(each, type):
            return replace(each, **{field.name: shortened(getattr(each, field.name)) for field in fields(each)})
        if isinstance(each, dict):
            return {shortened(name): shortened(item) for name, item in each.items()}
        return list(map(shortened, each)) if isinstance(each, list | tuple) else each

    return shortened(value)


def _leaves_the_folder(word: str) -> bool:
    path = PurePath(word)
    return len(path.parts) > 1 and (path.is_absolute() or path.parts[0] == os.pardir)
