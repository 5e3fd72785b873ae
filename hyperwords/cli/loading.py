"""The model that a command line names as `[<rep>] <path>`, and its load flags."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from hyperwords.cli.call import Call
from hyperwords.errors import UsageError
from hyperwords.methods.loading import canonical_name, find_source, name_of
from hyperwords.model.sources import Source
from hyperwords.settings import LOADING, Runtime, Settings
from hyperwords.vectors.load_flags import ONLY_FOR, chosen_flags
from hyperwords.vectors.word_vectors import WordVectors


class NamedModel(NamedTuple):
    name: str  # As it was typed, or as the sidecar has it.
    path: str
    source: Source  # Its `files()` are those that an output must not replace.
    settings: Settings
    runtime: Runtime

    @property
    def load_flags(self) -> dict[str, Any]:
        """The settings have the saved flags already, and one of those may have been typed back to its default."""
        saved = self.settings.values(name for name in self.source.load_flags() if name in LOADING)
        return saved | chosen_flags(self.settings, self.source.layout)

    def vectors(self) -> WordVectors:
        return WordVectors.open(self.source, self.load_flags, self.runtime)


def named_model(call: Call, also_shown: Iterable[str] = (), name: str | None = "", path: str = "") -> NamedModel:
    """The call's `<rep>` and `<path>`, unless others are given. Load flags that could do nothing are left out."""
    name, path = (name, path) if path else (call["<rep>"], call["<path>"])
    if call.typed.get("unit_parts") and not call.typed.get("w_plus_c"):
        raise UsageError("--unit-parts says how --w+c adds its two vectors; add --w+c, or drop it")
    source = find_source(name, path)
    name = name or name_of(source)
    idle = {setting: reason for setting, (layout, reason) in ONLY_FOR.items() if layout != source.layout}
    for setting, reason in idle.items():
        call.ignore(setting, f"to {canonical_name(name)}, since {reason}")
    call.typed = source.load_flags() | call.typed
    # --eig and --neg are named even at their defaults, since results depend so much on them.
    shown = [*(each for each in LOADING if each not in idle and (each in call.typed or each in ONLY_FOR)), *also_shown]
    return NamedModel(name, path, source, call.settings(shown=shown), call.runtime)
