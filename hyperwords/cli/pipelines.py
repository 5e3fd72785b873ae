"""What the commands that run several stages share."""

from hyperwords.cli.call import Call
from hyperwords.methods.records import METHODS, refuse_idle
from hyperwords.options import Choice
from hyperwords.settings import CLEANING, RESOURCES, Settings

_MACHINE = (*RESOURCES, "device")
# Those of the original's corpus2svd.sh and corpus2sgns.sh.
ORIGINAL_FLAGS = ("thr", "win", "pos", "dyn", "sub", "del_sub", "del_rare", "cds", "dim", "neg", "w_plus_c")


def flags_of(method: str) -> tuple[str, ...]:
    """The names of the settings that can change what is written for this method. PPMI is never loaded."""
    record = METHODS[method]
    return (*(record.settings if record.is_dense else record.step.depends_on()), *_MACHINE)


ALL_FLAGS = tuple(dict.fromkeys(name for method in METHODS for name in flags_of(method)))


def read_method(flag: str, typed: str) -> str:
    return Choice(*METHODS).read(flag, typed.lower())


def method_settings(call: Call, method: str) -> Settings:
    """The call's settings. Those that apply are shown, and one that was typed but does not apply is an error."""
    used = [name for name in flags_of(method) if name not in _MACHINE]
    refuse_idle(method, call.typed, used)
    return call.settings(method, (name for name in used if call.typed.get("clean", True) or name not in CLEANING))


def original_settings(call: Call, method: str) -> Settings:
    """The same for the original's scripts, whose windows end with every line."""
    if call.typed.get("clean", True):
        call.typed.setdefault("lines", "keep")
    return method_settings(call, method)
