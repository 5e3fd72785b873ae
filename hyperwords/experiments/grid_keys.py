"""The keys of a grid file, and the checking of their values."""

from pathlib import Path
from typing import Any

from hyperwords.errors import UsageError, unknown_name
from hyperwords.experiments.configuration import SCORING, settings_of
from hyperwords.methods.records import METHODS
from hyperwords.options import Choice, Kind, Location, Real, Switch, WordList
from hyperwords.settings import OPTIONS, PRESETS, READING

KINDS = ("similarity", "analogy")
VARIABLE = tuple(dict.fromkeys(name for method in METHODS for name in settings_of(method)))

_AXES: dict[str, Kind] = {
    "methods": Choice(*METHODS),
    "preset": Choice(*PRESETS),
    "seeds": OPTIONS["seed"].kind,
    "sample": Real(0, 1e15),
    "timed": Switch(),
    **{name: OPTIONS[name].kind for name in VARIABLE},
}
_FIXED = {name: OPTIONS[name].kind for name in (*READING, *SCORING)}
_SPELLINGS = {option.flag.removeprefix("--"): name for name, option in OPTIONS.items()}  # w+c, del-sub


def read_keys(table: Any, folder: Path, source: str) -> dict[str, Any]:
    """A grid's keys, with a list of checked values for each axis. Paths are taken to start from `folder`."""
    try:
        return _read_table(table, [*_AXES, *_FIXED, *KINDS, *METHODS, "also", "tagging"], folder)
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None


def _read_table(table: Any, allowed: list[str], folder: Path) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for written, value in table.items():
        key = _SPELLINGS.get(written, written)
        if key not in allowed:
            if key in (*_AXES, *_FIXED, *KINDS):
                raise UsageError(f"{written} does not belong in this table; move it above the first table, or drop it")
            raise unknown_name("grid key", written, allowed)
        if key in METHODS:
            keys[key] = _read_table(_table(key, value), ["preset", "seeds", *settings_of(key)], folder)
        elif key == "also":
            keys[key] = [_read_table(_table(key, each), list(_AXES), folder) for each in _listed(value)]
        elif key == "tagging":
            keys[key] = {name: _read_tagging(name, each, folder) for name, each in _table(key, value).items()}
        elif key in KINDS:
            keys[key] = [_test_set(key, each, folder) for each in _listed(value)]
        else:
            keys["seed" if key == "seeds" else key] = _read_axis(key, value, folder)
    return keys


def _read_axis(key: str, value: Any, folder: Path) -> list[Any]:
    kind = (_AXES | _FIXED)[key]
    if key == "methods":
        value = [each.lower() if isinstance(each, str) else each for each in _listed(value)]
    if isinstance(kind, WordList):
        value = [Path(each) if isinstance(each, str) and "," not in each else each for each in _listed(value)]
    values = list(dict.fromkeys(kind.read(key, each) for each in _listed(value)))
    if not values:
        raise UsageError(f"{key} is an empty list; give it a value, or drop it")
    if key in _FIXED and len(values) > 1:
        raise UsageError(f"{key} holds for a whole sweep; give it one value, and run a sweep for each")
    if key == "sample":
        return [each if 0 < each < 1 else int(each) for each in values]
    return [folder / each if isinstance(each, Path) else each for each in values]


def _test_set(kind: str, value: Any, folder: Path) -> str:
    if not isinstance(value, str) or value in ("", "-"):
        raise UsageError(f"{kind} must list files or catalogue names, in quotes, not {value!r}")
    return str(folder / value) if (folder / value).exists() else value


def _read_tagging(name: str, value: Any, folder: Path) -> dict[str, Any]:
    table, parts = _table(f"tagging.{name}", value), ("train", "dev", "test")
    for key in table.keys() - {*parts, "tags", "seeds"}:
        raise unknown_name("tagging key", key, (*parts, "tags", "seeds"))
    for part in parts:
        if part not in table:
            raise UsageError(f"tagging.{name} has no {part} file; give it train, dev and test")
    return {
        "files": tuple(folder / Location("FILE").read(part, table[part]) for part in parts),
        "tags": Choice("xpos", "upos").read("tags", table.get("tags", "xpos")),
        "seeds": tuple(_read_axis("seeds", table["seeds"], folder)) if "seeds" in table else (),
    }


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _table(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"{key} must be a table, not {value!r}; put its keys under a line `[{key}]`")
    return value
