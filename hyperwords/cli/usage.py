"""A command's help text, and the reading of its flags.

A command is a module with a docstring (summary, usage, example, and any options of its own), a tuple `SETTINGS` that
names the settings it takes, and a `main(call)`. It may name the `METHOD` and the `PRESET` whose defaults it has
(None if it has none), and in `USUAL` the settings that its --help shows beside those that are usual for all commands.
"""

import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from docopt import DocoptExit, docopt

from hyperwords.errors import UsageError, unknown_name
from hyperwords.methods.records import METHODS
from hyperwords.options import Option, Switch
from hyperwords.settings import LOADING, OPTIONS, PRESETS, preset

_WIDTH, _INDENT = 100, 26
_FEW = 10  # A command with no more settings than this shows them all.
_IN_PRESETS = {name for values in PRESETS.values() for name in values}
_OPTIONAL_REP = re.compile(r"\[(<rep\d?>)\]")
_FLAG_LINE = re.compile(r"^ {2,4}(-\S+(?: \S+)*?)(?: {2,}.*)?$", re.MULTILINE)


class Usage:
    def __init__(
        self,
        doc: str,
        names: Iterable[str],
        method: str | None = None,
        preset: str | None = "vanilla",
        usual: Iterable[str] = (),
    ) -> None:
        self.doc, self.names = doc.strip().replace("{methods}", ", ".join(METHODS)), tuple(dict.fromkeys(names))
        self.method, self.preset = method, preset
        # A flag that the command's own text speaks of is usual there.
        named = {*usual, *(name for name in self.names if re.search(rf"{re.escape(OPTIONS[name].flag)}(?![\w-])", doc))}
        if len(self.names) <= _FEW:  # Most models need no load flags.
            named |= set(self.names).difference(LOADING if _OPTIONAL_REP.search(doc) else ())
        self.usual = [name for name in self.names if OPTIONS[name].usual or name in named]
        # Each switch that a flag stands for. Every one also has a --no- form.
        self.switches: dict[str, tuple[str, ...]] = {
            OPTIONS[name].flag: (name,) for name in self.names if isinstance(OPTIONS[name].kind, Switch)
        }
        if "del_sub" in self.names:
            self.switches["--del"] = ("del_sub", "del_rare")

    @classmethod
    def of(cls, command: ModuleType) -> "Usage":
        method, preset = getattr(command, "METHOD", None), getattr(command, "PRESET", "vanilla")
        return cls(command.__doc__ or "", command.SETTINGS, method, preset, getattr(command, "USUAL", ()))

    def help(self, everything: bool = False) -> str:
        defaults = preset(self.preset, self.method) if self.preset else None
        shown, entries = self.names if everything else self.usual, []
        if _IN_PRESETS.intersection(shown) - set(() if everything else LOADING):
            default = f" (default: {self.preset})" if self.preset else ""
            entries.append(("--preset NAME", f"{', '.join(PRESETS)}. Flags override it{default}."))
        for option in map(OPTIONS.__getitem__, shown):
            entries.append(_entry(option, getattr(defaults, option.name, option.default) if defaults else None))
            if option.name == "del_rare":
                entries.append(("--del", "Both --del-sub and --del-rare."))
        entries += [("-q, --quiet", "Show no progress and no notices."), ("-h, --help", "Show the usual flags.")]
        entries.append(("--help-all", "Show every flag."))
        heading = "" if "\nOptions:" in self.doc else "\n\nOptions:"
        note = "\n\nA switch is turned off by its --no- form." if everything and self.switches else ""
        return self.doc + heading + "".join(_format_entry(*entry) for entry in entries) + note

    def parse(self, argv: list[str]) -> dict[str, Any] | None:
        """What docopt reads from these words, or None if they ask for help."""
        text = self.help(everything=True)
        lines = _FLAG_LINE.findall(text) + [_negated(flag) for flag in self.switches]
        takes_value = {flag: " " in line.replace(", ", ",") for line in lines for flag in _flags(line)}
        flags, positionals = _separate(argv, takes_value)
        if {"-h", "--help", "--help-all"}.intersection(flags):
            return None
        patterns = text.partition("Usage:\n")[2].partition("\n\n")[0]
        # docopt would take `hyperwords` for the program.
        forms = _OPTIONAL_REP.sub(r"\1", patterns.replace("hyperwords ", ""))
        grammar = f"Usage:\n{forms}\n\nOptions:\n" + "\n".join(lines)
        # A command may also have a form with no <rep> at all.
        for way in (_with_reps(positionals, len(set(_OPTIONAL_REP.findall(patterns)))), positionals):
            with suppress(DocoptExit):  # It would take a word such as -ing for a flag, so each gets a mark.
                found = docopt(grammar, [*flags, *(f"\0{word}" for word in way)], default_help=False)
                return {key: _unmarked(value) for key, value in found.items()}
        forms = " or ".join(f"`{' '.join(line.split())}`" for line in patterns.splitlines())
        raise UsageError(f"the arguments do not fit {forms}; see --help")

    def typed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The settings that the user gave, in their proper types."""
        options = [OPTIONS[name] for name in self.names if OPTIONS[name].flag not in self.switches]
        typed = {each.name: each.read(arguments[each.flag]) for each in options if arguments[each.flag] is not None}
        for flag, names in reversed(self.switches.items()):  # --del first, so that --no-del-rare can narrow it.
            if arguments[flag] and arguments[_negated(flag)]:
                raise UsageError(f"{flag} and {_negated(flag)} are both given; drop one")
            if arguments[flag] or arguments[_negated(flag)]:
                typed |= dict.fromkeys(names, arguments[flag])
        return typed


def _entry(option: Option, default: Any) -> tuple[str, str]:
    shown = "on" if default is True else None if default is None or default is False else option.kind.show(default)
    text = f"{option.help.removesuffix('.')} (default: {shown})." if shown and "default:" not in option.help else None
    return f"{option.flag} {option.kind.placeholder}".strip(), text or option.help


def _format_entry(flag: str, text: str) -> str:
    margin = " " * _INDENT
    # A line of the text that began with a flag is told from an entry by its deeper margin.
    body = textwrap.fill(text, _WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
    head = f"    {flag}  "
    return "\n" + (head + body[len(head) :] if len(head) <= _INDENT else f"{head.rstrip()}\n{body}")


def _negated(flag: str) -> str:
    return "--no-" + flag.removeprefix("--")


def _flags(line: str) -> list[str]:
    return [word for word in line.replace(",", " ").split() if word.startswith("-")]


def _separate(argv: list[str], takes_value: dict[str, bool]) -> tuple[list[str], list[str]]:
    """Tell flags from arguments. Abbreviations are refused, since a later flag could make them ambiguous."""
    flags: dict[str, list[str]] = {}
    positionals: list[str] = []
    words = iter(argv)
    for word in words:
        if word == "--":
            positionals += words
        elif word == "-" or not word.startswith("-"):
            positionals.append(word)
        else:
            flag, has_value, value = word.partition("=")
            if flag not in takes_value:
                raise unknown_name("flag", flag, (known for known in takes_value if known.startswith("--")))
            values = [value] if has_value else [next(words, "")] if takes_value[flag] else []
            if takes_value[flag] != bool(values) or values == [""]:
                raise UsageError(f"{flag} takes {'a' if takes_value[flag] else 'no'} value; see --help")
            if flag == "--where" and flag in flags:
                values = [OPTIONS["where"].read(flags[flag] + values)]
            # Otherwise the last one wins, so that a script can override an earlier flag.
            flags["--quiet" if flag == "-q" else flag] = values
    return [("=" if flag.startswith("--") else "").join([flag, *values]) for flag, values in flags.items()], positionals


def _with_reps(words: list[str], models: int) -> list[str]:
    """The arguments of `[<rep>] <path>`, so many times, with "" for each <rep> that is left out."""
    words = list(words)
    for at in range(0, 2 * models, 2):
        if at < len(words) and not _is_rep(words[at]):
            words.insert(at, "")
    return words


def _is_rep(word: str) -> bool:
    """A <rep> is written in capitals. Its name in small letters will do, unless something here has that name."""
    is_name = word.lower() in (*METHODS, "vectors")
    if is_name and word.isupper():
        return True
    return word.isalpha() and (is_name or word.isupper()) and not (Path(word).exists() or any(Path().glob(f"{word}.*")))


def _unmarked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unmarked(each) for each in value]
    return value.removeprefix("\0") if isinstance(value, str) else value
