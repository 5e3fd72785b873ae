"""Grids: short TOML files that stand for many configurations.

A key with a list of values is an axis, and the grid is the product of its axes. Each `[[also]]` table is one more
product, in which the keys that it leaves out are as at the top. A table named after a method holds that method's own
values. The more particular wins: a method's table, then a typed flag, then an `[[also]]` table, then the top.
"""

import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hyperwords.errors import InputError, UsageError
from hyperwords.experiments.configuration import SCORING, Configuration, settings_of
from hyperwords.experiments.grid_keys import KINDS, read_keys
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.text import read_text
from hyperwords.methods.records import METHODS
from hyperwords.progress import log
from hyperwords.settings import OPTIONS, READING, Settings, preset

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("grids").glob("*.toml"))}
MAX_CONFIGURATIONS = 100_000

_DEFAULTS: dict[str, list[Any]] = {"methods": ["sgns"], "preset": ["vanilla"], "sample": [0], "timed": [False]}


class Tagging(NamedTuple):
    """Part-of-speech data. Only the runs with one of `seeds` are tagged with; none stands for all."""

    name: str
    files: tuple[Path, ...]  # Train, dev and test.
    tags: str
    seeds: tuple[int, ...]


@dataclass(frozen=True)
class Grid:
    name: str
    blocks: list[list[Configuration]]  # The top's product, then what each [[also]] adds to it.
    common: Settings  # How the corpus is read and the test sets are scored.
    test_sets: list[tuple[str, str]]  # The kind, similarity or analogy, and a path or a catalogue name.
    tagging: list[Tagging]

    @property
    def configurations(self) -> list[Configuration]:
        return [configuration for block in self.blocks for configuration in block]


def load_grid(grid: PathLike, typed: Mapping[str, Any] | None = None, edits: str = "") -> Grid:
    """Read a file or a shipped grid. `edits` are TOML keys, with commas between them, that replace the file's.

    `typed` are settings, or a `preset`, that hold throughout.
    """
    name, typed = str(grid), typed or {}
    path = Path(grid) if Path(grid).is_file() else SHIPPED.get(name, Path(grid))
    if not path.exists():
        raise InputError(grid, f"no such grid; name a TOML file, or one of {', '.join(SHIPPED)}")
    text = read_text(path)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # Not only TOMLDecodeError: int() refuses thousands of digits.
        raise InputError(grid, f"this is not TOML: {error}; a line looks like `win = [2, 5]`") from None
    keys = read_keys(table, path.parent, name)
    for key, value in _read_edits(edits).items():
        keys[key] = keys.get(key, {}) | value if isinstance(value, dict) else value
    flags = {key: [value] for key, value in typed.items()}

    blocks: list[list[Configuration]] = []
    seen: set[Configuration] = set()
    for also in [keys, *keys.get("also", ())]:
        block = dict.fromkeys(_product(_DEFAULTS | keys | also | flags, name, MAX_CONFIGURATIONS - len(seen)))
        blocks += filter(None, [[each for each in block if each not in seen]])
        seen.update(block)
    _check_flags(typed, keys, {each.method for each in seen})
    common = Settings(**{key: values[0] for key, values in (keys | flags).items() if key in (*READING, *SCORING)})
    test_sets = [(kind, each) for kind in KINDS for each in dict.fromkeys(keys.get(kind, ()))]
    tagging = [Tagging(key, **table) for key, table in keys.get("tagging", {}).items()]
    if not test_sets and not tagging and not all(each.timed for each in seen):
        raise UsageError(f'{name} names no test set; add a line such as `similarity = ["ws353", "my_pairs.txt"]`')
    return Grid(name, blocks, common, test_sets, tagging)


def _read_edits(edits: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(f"edits = {{{edits}}}")["edits"]
    except (ValueError, RecursionError):
        example = """--set 'glove.epochs = 15, similarity = ["ws353"]'"""
        raise UsageError(f"--set takes TOML keys with commas between them, such as {example}, not {edits!r}") from None
    return read_keys(table, Path(), "--set")


def _product(keys: dict[str, Any], name: str, room: int) -> Iterator[Configuration]:
    for method in keys["methods"]:
        values = keys | keys.get(method, {})
        axes = {
            key: values[key] for key in ("preset", "sample", "timed", *READING, *settings_of(method)) if key in values
        }
        if True in axes["timed"] and not METHODS[method].is_window_model:
            raise UsageError(f"{name}: {method} cannot be timed in words a second; time a window model")
        if (room := room - math.prod(map(len, axes.values()))) < 0:
            raise UsageError(f"{name} has more than {MAX_CONFIGURATIONS:,} configurations; give it fewer values")
        possible, conflict = [], None
        for point in itertools.product(*axes.values()):
            changes = dict(zip(axes, point, strict=True))
            family, sample, timed = (changes.pop(key) for key in ("preset", "sample", "timed"))
            try:
                configuration = Configuration(method, preset(family, method, **changes), sample, timed)
                METHODS[method].check(configuration.settings)
                possible.append(configuration)
            except UsageError as error:
                conflict = error
        if conflict and not possible:
            raise conflict
        if conflict:
            log.warning("some combinations are left out for %s: %s", method, conflict)
        yield from possible


def _check_flags(typed: Mapping[str, Any], keys: dict[str, Any], methods: set[str]) -> None:
    for key in (key for key in typed if key not in ("preset", "deterministic", *READING, *SCORING)):
        flag = OPTIONS[key].flag
        takers = [method for method in METHODS if method in methods and key in settings_of(method)]
        if not takers:
            raise UsageError(f"{flag} applies to none of this grid's methods; drop it")
        for method in takers:
            if key in keys.get(method, {}):
                log.info("%s keeps its own %s; --set '%s.%s = ...' changes it", method, flag, method, key)
