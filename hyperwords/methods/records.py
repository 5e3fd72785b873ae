"""One record for each method. Commands, make, sweeps, the report and the library know methods only from here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from hyperwords.errors import UsageError, unknown_name
from hyperwords.methods.steps import BLEND, FACTORIZE, PPMI, TRAIN_DSG, TRAIN_GLOVE, Step, window_model
from hyperwords.native.devices import check_device
from hyperwords.settings import CLEANING, OPTIONS, Runtime, Settings


@dataclass(frozen=True)
class Method:
    label: str  # As the papers write it.
    step: Step  # Its last, which names the others. Its `kind` says how the method's files are loaded.
    load_flags: tuple[str, ...] = ("w_plus_c", "unit_parts", "nrm")  # These apply on loading, and need no new build.
    sees_order: bool = False

    @property
    def name(self) -> str:
        return self.step.name

    @property
    def is_dense(self) -> bool:
        return self.step.kind != "matrix"

    @property
    def has_epochs(self) -> bool:
        return any(step.has_epochs for step in self.step.chain())

    @property
    def is_window_model(self) -> bool:
        return self.step.has_epochs and "win" in self.step.settings

    @property
    def settings(self) -> tuple[str, ...]:
        """The names of all that can change its vectors."""
        return (*self.step.depends_on(), *self.load_flags)

    def check(self, settings: Settings, runtime: Runtime | None = None) -> None:
        """Refuse now what one of its later steps would refuse. Give `runtime` if they run on this machine."""
        if settings.w_plus_c and (settings.pos or "w_plus_c" not in self.load_flags):
            by_position = self.is_dense and (settings.pos or self.sees_order)
            why = "a word has a context vector for each position" if by_position else "a context has no vector"
            raise UsageError(f"--w+c does not apply to {'--pos' if settings.pos else self.name}, where {why}; drop it")
        if settings.unit_parts and not settings.w_plus_c:
            raise UsageError("--unit-parts says how --w+c adds its two vectors; add --w+c, or drop it")
        for step in reversed(self.step.chain()):
            step.check(settings)
        if runtime:
            check_device(runtime, settings, self.settings)


_RECORDS = (
    Method("PPMI", PPMI, ("nrm",)),
    Method("SVD", FACTORIZE, ("eig", "w_plus_c", "unit_parts", "nrm")),
    Method("SGNS", window_model("sgns")),
    Method("DSG", TRAIN_DSG, sees_order=True),
    Method("SSG", window_model("ssg", context_tables=None), ("nrm",), sees_order=True),
    Method("SSSG", window_model("sssg", context_tables=2), ("nrm",), sees_order=True),
    Method("CBOW", window_model("cbow", pooled=True)),
    Method("CWin", window_model("cwin", context_tables=None), ("nrm",), sees_order=True),
    Method("GloVe", TRAIN_GLOVE),
    Method("Blend", BLEND, ("nrm", "spelling")),
)
METHODS = {method.name: method for method in _RECORDS}


def method_named(name: str) -> Method:
    """In any letter case."""
    if str(name).lower() not in METHODS:
        raise unknown_name("method", str(name), METHODS)
    return METHODS[name.lower()]


def refuse_idle(method: str, given: Mapping[str, Any], used: Collection[str]) -> None:
    """A setting that belongs to other methods alone would do nothing, so it is an error."""
    for name in given:
        if name not in used and any(name in other.settings for other in METHODS.values()):
            raise UsageError(f"{OPTIONS[name].flag} does not apply to {method}; drop it")
        if name in CLEANING and given.get("clean") is False:
            raise UsageError(f"{OPTIONS[name].flag} does not apply with --no-clean; drop it")
