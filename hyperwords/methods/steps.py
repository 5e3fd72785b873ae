"""The steps that methods are made of. Each takes the values of its sources, and returns a value.

This module imports no kernels, so that `--help` and the Makefile can read it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hyperwords.errors import UsageError
from hyperwords.limits import MAX_ORDERED_WINDOW
from hyperwords.progress import log
from hyperwords.settings import COUNTING, OPTIONS, READING, STARTS, WINDOW, Runtime, Settings

if TYPE_CHECKING:
    from hyperwords.model.provenance import Provenance


class Workload(NamedTuple):
    """What a corpus holds under some window flags."""

    tokens: int
    words: int
    offsets: int
    windows: float
    pairs: float
    cells: float


class Cost(NamedTuple):
    """A rough figure. The rates below were measured on one machine, with English text."""

    core_seconds: float
    size: float  # On disk, in bytes.


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    sources: tuple["Step", ...] = ()
    settings: tuple[str, ...] = ()  # Its result depends on these, and on its sources' results.
    function: str = ""  # `module:name`, called with the sources' values, then the settings and the runtime.
    arguments: tuple[Any, ...] = ()  # What goes before those.
    kind: str = ""  # Of the artefact that its value is saved as.
    stage: str = ""  # The command that runs it alone, where that has another name.
    cost: Callable[[Workload, Settings], Cost] = lambda work, settings: Cost(0, 0)
    check: Callable[[Settings], None] = lambda settings: None  # Refuses, before any work, what it cannot honour.
    on_gpu: bool = False
    version: int = 1  # Raise it when the same settings come to give another result, so that kept ones are made again.
    has_epochs: bool = False  # Its function then takes a `checkpoint` too.
    branches: Callable[["Step", Settings], Settings] = lambda source, settings: settings  # Those of each source.

    def __eq__(self, other: object) -> bool:
        """By name, since a cluster's workers get copies of its functions."""
        return isinstance(other, Step) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def chain(self) -> list["Step"]:
        """This step and all that lead up to it, each after its sources."""
        return list(dict.fromkeys([*(step for source in self.sources for step in source.chain()), self]))

    def depends_on(self) -> tuple[str, ...]:
        """The names of all the settings that its result depends on, from the text onward."""
        return tuple(dict.fromkeys(name for step in self.chain() for name in step.settings))

    def run(self, sources: list[Any], settings: Settings, runtime: Runtime, **options: Any) -> Any:
        module, name = self.function.split(":")
        if TEXT in self.sources:
            settings = self._for_corpus(settings, len(sources[self.sources.index(TEXT)].ids))
        if checkpoint := options.get("checkpoint"):
            options["checkpoint"] = checkpoint._replace(run=self._as_begun(settings))
        value = getattr(import_module(module), name)(*self.arguments, *sources, settings, runtime, **options)
        value.provenance = self._provenance(sources, settings).after(self.name, **value.provenance.settings)
        return value

    def _provenance(self, sources: list[Any], settings: Settings) -> "Provenance":
        """That of its sources, with its own settings. Its function adds those that it has settled."""
        from hyperwords.model.provenance import Provenance

        whole = Provenance()
        for step, source in zip(self.sources, sources, strict=True):
            own = Provenance.of(source) if step == TEXT else source.provenance
            whole = replace(own, settings={**whole.settings, **own.settings})
        return whole.after(self.name, **settings.values(self.settings))

    def _as_begun(self, settings: Settings) -> dict[str, Any]:
        """What a run must have in common with the one that it resumes. The trainer adds what its files hold."""
        values = replace(settings, neg=settings.k).select(self.settings)
        return {"the method": self.stage or self.name} | {
            OPTIONS[name].flag: list(value) if isinstance(value, tuple) else value  # As JSON gives it back.
            for name, value in values.items()
            if not isinstance(value, Path)
        }

    def _for_corpus(self, settings: Settings, tokens: int) -> Settings:
        suited = settings.for_corpus(tokens)
        if chosen := [name for name in self.settings if getattr(suited, name) != getattr(settings, name)]:
            log.info("for %s tokens: %s", f"{tokens:,}", suited.flags(chosen))
        return suited


def _vectors_size(work: Workload, settings: Settings, context_tables: int = 1) -> int:
    return 4 * settings.dim * work.words * (1 + (work.offsets if settings.pos else context_tables))


_EPOCHS = ("dim", "epochs", "alpha", *STARTS, "deterministic", "seed")
_NEGATIVES = ("neg", "cds", "negatives")

TEXT = Step("text", settings=READING, version=3)
COUNTS = Step(
    "counts",
    (TEXT,),
    WINDOW,
    "hyperwords.counting.counts:count_corpus",
    kind="counts",
    stage="corpus2counts",
    cost=lambda work, settings: Cost((work.tokens + work.pairs) / 20e6, 12 * work.cells),
)
PPMI = Step(
    "ppmi",
    (COUNTS,),
    ("cds", "neg"),
    "hyperwords.factorization.pmi:ppmi_matrix",
    kind="matrix",
    stage="counts2ppmi",
    cost=lambda work, settings: Cost(work.cells / 15e6, 6 * work.cells),
)
EXP_PMI = Step(
    "pmi", (COUNTS,), ("cds",), "hyperwords.factorization.pmi:exp_pmi_matrix", kind="matrix", stage="counts2pmi"
)
FACTORIZE = Step(
    "svd",
    (PPMI,),
    ("dim", "neg", "solver", "tol", "seed"),
    "hyperwords.factorization.svd:factorize",
    kind="svd",
    stage="ppmi2svd",
    cost=lambda work, each: Cost(each.dim * (work.cells + each.dim * work.words) / 200e6, _vectors_size(work, each)),
    on_gpu=True,
)
TRAIN_GLOVE = Step(
    "glove",
    (COUNTS,),
    (*_EPOCHS, "xmax"),
    "hyperwords.training.fitting:train_glove",
    kind="embedding",
    cost=lambda work, each: Cost(each.epochs * each.dim * work.cells / 400e6, _vectors_size(work, each)),
    on_gpu=True,
    has_epochs=True,
)

TRAIN_ON_PAIRS = Step(
    "sgns",
    settings=(*_EPOCHS, *_NEGATIVES),
    function="hyperwords.training.fitting:train_on_given_pairs",
    kind="embedding",
    on_gpu=True,
    has_epochs=True,
)


def window_model(name: str, context_tables: int | None = 1, pooled: bool = False) -> Step:
    """The training of one of `training.models`. With None for its tables, it has one for each offset."""

    def cost(work: Workload, settings: Settings) -> Cost:
        rows_met = work.pairs + (work.windows if pooled else work.pairs) * (settings.k + 1)
        seconds = settings.for_corpus(work.tokens).epochs * (work.windows / 1.3e6 + settings.dim * rows_met / 15e9)
        return Cost(seconds, _vectors_size(work, settings, context_tables or work.offsets))

    def check(settings: Settings) -> None:
        from hyperwords.training.models import MODELS

        MODELS[name].check(settings)
        if (settings.pos or not context_tables) and settings.win > MAX_ORDERED_WINDOW:
            model = f"{name} with --pos" if settings.pos else name
            problem = f"{model} learns vectors for each offset, so its window is at most {MAX_ORDERED_WINDOW}"
            raise UsageError(f"{problem}; lower --win")

    return Step(
        name,
        (TEXT,),
        tuple(dict.fromkeys((*WINDOW, *_EPOCHS, *_NEGATIVES, "noise", "shuffle"))),
        "hyperwords.training.fitting:train_on_windows",
        (name,),
        kind="embedding",
        cost=cost,
        check=check,
        on_gpu=True,
        has_epochs=True,
    )


def _check_blend(settings: Settings) -> None:
    if settings.extend:
        raise UsageError("--extend does not apply to blend, whose SVD knows only the words of this text; use --init")
    if settings.pos or settings.side != "both":
        raise UsageError("blend trains DSG, which cannot honour --pos or --side; drop the flag, or use sgns or svd")


def _blend_branches(source: Step, settings: Settings) -> Settings:
    """The SVD looks half as far as the trainer. It then makes other errors, and is done sooner."""
    return replace(settings, **COUNTING, win=max(settings.win // 2, 1)) if source == FACTORIZE else settings


TRAIN_DSG = window_model("dsg", context_tables=2)
DSG_FROM_SVD = replace(
    TRAIN_DSG,
    name="dsg-from-svd",
    sources=(TEXT, FACTORIZE),
    function="hyperwords.training.fitting:train_from_svd",
    stage="dsg",
    branches=_blend_branches,
)
JOIN = Step(
    "joined",
    (FACTORIZE, DSG_FROM_SVD),
    ("dim", "eig", "svd_weight"),
    "hyperwords.methods.blending:join_branches",
    kind="embedding",
    stage="blend",
    cost=lambda work, each: Cost(work.words * each.dim**2 / 2e9, 4 * each.dim * work.words),
    branches=_blend_branches,
)
BLEND = Step(
    "blend",
    (JOIN,),
    ("minn", "maxn"),
    "hyperwords.methods.blending:add_ngrams",
    kind="embedding",
    cost=lambda work, each: Cost(work.words * each.dim / 1e6, 5 * 4 * each.dim * work.words),
    check=_check_blend,
    version=2,
)
