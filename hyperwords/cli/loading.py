"""The load flags, for the commands that take a representation."""

from collections.abc import Iterable

from hyperwords.cli.call import Call
from hyperwords.errors import UsageError
from hyperwords.representations.sources import canonical_name
from hyperwords.settings import LOADING, Settings

_ONLY_FOR = {"neg": ("PPMI", "its --neg was fixed when it was built"), "eig": ("SVD", "it has no singular values")}


def load_settings(call: Call, name: str, also_shown: Iterable[str] = ()) -> Settings:
    """The call's settings, without the load flags that could do nothing for this representation."""
    name = canonical_name(name)
    idle = {setting: reason for setting, (owner, reason) in _ONLY_FOR.items() if owner != name}
    for setting, reason in idle.items():
        call.ignore(setting, f"to {name}, since {reason}")
    if call.typed.get("unit_parts") and not call.typed.get("w_plus_c"):
        raise UsageError("--unit-parts says how --w+c adds its two vectors; add --w+c, or drop it")
    return call.settings(shown=[*(setting for setting in LOADING if setting not in idle), *also_shown])
