"""The steps that lead from text to each method's vectors, and the settings that each step depends on.

Whatever runs several stages plans from this table. It imports no kernels, so that `--help` can read it too.
"""

from hyperwords.errors import UsageError, unknown_name
from hyperwords.native.devices import check_device
from hyperwords.settings import CLEANING, GLOVE, METHODS, PMI, SVD, TRAINING, WINDOW, WINDOW_METHODS, Runtime, Settings

# A step's result depends on these, and on the result of the step before it.
STEP_SETTINGS: dict[str, tuple[str, ...]] = {
    "text": ("encoding", "clean", *CLEANING),
    "counts": WINDOW,
    "ppmi": PMI,
    "svd": SVD,
    "glove": GLOVE,
    **dict.fromkeys(WINDOW_METHODS, (*WINDOW, *TRAINING)),
}

# Each step, with all that lead up to it.
CHAINS: dict[str, tuple[str, ...]] = {
    "text": ("text",),
    "counts": ("text", "counts"),
    "ppmi": ("text", "counts", "ppmi"),
    "svd": ("text", "counts", "ppmi", "svd"),
    "glove": ("text", "counts", "glove"),
    **{method: ("text", method) for method in WINDOW_METHODS},
}

_SUM = ("w_plus_c", "unit_parts")
_POSITIONAL = ("ssg", "sssg", "cwin")


def depends_on(step: str) -> tuple[str, ...]:
    """The names of all the settings that a step's files depend on, from the text onward."""
    return tuple(dict.fromkeys(name for each in CHAINS[step] for name in STEP_SETTINGS[each]))


def load_flags(method: str) -> tuple[str, ...]:
    """The names of the settings that apply when a method's files are loaded, and so need no new build."""
    if method == "ppmi" or method in _POSITIONAL:
        return ("nrm",)
    return ("eig", *_SUM, "nrm") if method == "svd" else (*_SUM, "nrm")


def check(method: str, settings: Settings, runtime: Runtime | None = None) -> None:
    """Refuse now what one of the method's later steps would refuse. Give `runtime` if they run on this machine."""
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    if settings.w_plus_c and (settings.pos or "w_plus_c" not in load_flags(method)):
        why = "a context has no vector" if method == "ppmi" else "a word has a context vector for each position"
        raise UsageError(f"--w+c does not apply to {'--pos' if settings.pos else method}, where {why}; drop it")
    if settings.unit_parts and not settings.w_plus_c:
        raise UsageError("--unit-parts says how --w+c adds its two vectors; add --w+c, or drop it")
    if method in WINDOW_METHODS:
        from hyperwords.training.models import MODELS

        MODELS[method].check(settings)
    if runtime:
        check_device(runtime, settings, depends_on(method))
