"""What the commands that run several stages share."""

from hyperwords.cli.call import Call
from hyperwords.options import Choice
from hyperwords.settings import CLEANING, METHODS, RESOURCES, Settings
from hyperwords.stages.steps import depends_on, load_flags

_MACHINE = (*RESOURCES, "device")


def flags_of(method: str) -> tuple[str, ...]:
    """The names of the settings that can change what is written for this method. PPMI is never loaded."""
    return (*depends_on(method), *(() if method == "ppmi" else load_flags(method)), *_MACHINE)


ALL_FLAGS = tuple(dict.fromkeys(name for method in METHODS for name in flags_of(method)))


def read_method(flag: str, typed: str) -> str:
    return Choice(*METHODS).read(flag, typed.lower())


def method_settings(call: Call, method: str) -> Settings:
    """The call's settings. Those that apply are shown, and one that was typed but does not apply is an error."""
    used = [name for name in flags_of(method) if name not in _MACHINE]
    call.refuse((name for name in ALL_FLAGS if name not in used), f"to {method}")
    if call.typed.get("clean") is False:
        call.refuse(CLEANING, "with --no-clean")
        used = [name for name in used if name not in CLEANING]
    return call.settings(method, used)
