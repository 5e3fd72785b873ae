"""Every hyperparameter once: its name, type, range, default and help. And the presets, which name many at once.

`Settings` holds what can change a result. `Runtime` holds what only changes how the machine gets there. A step in
`methods/steps.py` says which of the settings its result depends on.
"""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hyperwords.errors import KEYWORDS, UsageError, unknown_name
from hyperwords.limits import MAX_BUILT_DIM, MAX_NGRAM, MAX_VOCABULARY, MAX_WINDOW
from hyperwords.machine import machine_cores, machine_memory
from hyperwords.options import (
    Choice,
    Conditions,
    Encoding,
    Location,
    Phrases,
    Real,
    Replacements,
    Size,
    Switch,
    Text,
    Whole,
    WordList,
    option,
    options_of,
)

_LEAST_ROOM = 2**24  # For threads' buffers. It is little beside what Python and the kernels take.


@dataclass(frozen=True, kw_only=True)
class _Source:
    """Which text is read."""

    encoding: str = option("utf-8", Encoding(), "The encoding of the text that is read.")
    format: str | None = option(
        None,
        Choice("text", "csv", "tsv", "jsonl", "parquet", "tei", "html", "conllu", "vertical", "subtitles"),
        "What the corpus's files hold (default: as their names say).",
    )
    text: str | None = option(
        None,
        Text("NAME", "lemma"),
        "A table's column of text (default: text), or lemma for CoNLL-U and TEI.",
        usual=True,
    )
    metadata: Path | None = option(None, Location("TABLE"), "A table with a row for each file of a folder.", usual=True)
    where: str | None = option(
        None, Conditions(), "Read only the documents with party=Whig or 'year>=1945'. It may be repeated.", usual=True
    )


@dataclass(frozen=True, kw_only=True)
class _Cleaning:
    """How it is cleaned."""

    ascii: bool = option(False, Switch(), "Only drop non-ASCII characters, lower-case and strip, as the original does.")
    keep_case: bool = option(False, Switch(), "Do not lower-case.", usual=True)
    lines: str = option(
        "auto",
        Choice("auto", "keep", "paragraph", "sentence"),
        "Join the lines of prose that was wrapped, keep every line, or put a paragraph or a sentence on each.",
    )


@dataclass(frozen=True, kw_only=True)
class _Respelling:
    """What is done to its tokens."""

    replace: Path | tuple[tuple[str, str], ...] | None = option(
        None, Replacements(), "Replace spellings, by the `old new` rows of this file."
    )
    phrases: str | Path | tuple[str, ...] | None = option(
        None, Phrases(), "Join phrases with _: those that the command `phrases` finds, or this file's.", usual=True
    )


@dataclass(frozen=True, kw_only=True)
class _Reading(_Respelling, _Cleaning, _Source):
    """From a text to tokens."""

    clean: bool = option(True, Switch(), "Clean the text first, as clean_corpus does.")


@dataclass(frozen=True, kw_only=True)
class _Window:
    """From tokens to pairs."""

    thr: int = option(100, Whole(0, 10**12), "Words seen fewer times than this are out of the vocabulary.", usual=True)
    vocab: Path | str | tuple[str, ...] | None = option(
        None, WordList(), "Keep only these words, in place of --thr: a file, or a list with commas."
    )
    stop: Path | str | tuple[str, ...] | None = option(
        None, WordList(), "Treat these words as rare: a file, or a list with commas.", usual=True
    )
    win: int = option(2, Whole(1, MAX_WINDOW), "The window: this many tokens on each side, within a line.", usual=True)
    side: str = option("both", Choice("both", "left", "right"), "Which side of a word its contexts come from.")
    pos: bool = option(False, Switch(), "Positional contexts, such as word_-1 and word_2.")
    dyn: bool = option(False, Switch(), "Each token draws its own window size, from 1 to --win.")
    weight: str = option(
        "none",
        Choice("none", "linear", "harmonic"),
        "In place of --dyn, weigh a pair at distance d by (win-d+1)/win or by 1/d.",
    )
    sub: float = option(
        0.0, Real(0, 1), "Subsample words that are more frequent than this share; 0 is off.", sized=True
    )
    sub_formula: str = option(
        "paper", Choice("paper", "word2vec"), "Keep a token with probability sqrt(sub/f), or with sqrt(sub/f) + sub/f."
    )
    sub_weight: bool = option(False, Switch(), "Do not draw for --sub: weigh each pair by its keep probabilities.")
    del_sub: bool = option(False, Switch(), "Close the gaps that subsampled tokens leave.")
    del_rare: bool = option(False, Switch(), "Close the gaps that rare tokens leave.")
    seed: int = option(1, Whole(0, 2**63 - 1), "The seed of every random draw.", usual=True)


@dataclass(frozen=True, kw_only=True)
class _Fitting:
    """From pairs to vectors."""

    # Shared by the count models and the trainers
    cds: float = option(1.0, Real(-2, 2), "Context distribution smoothing: the power of the contexts' counts.")
    neg: int | None = option(
        None,
        Whole(1, 10_000),
        "Negatives for each pair, which is PMI shifted by log N (default: 1, or the shift that a matrix has).",
    )
    dim: int = option(500, Whole(1, MAX_BUILT_DIM), "The length of a vector.", usual=True)

    # SVD
    solver: str = option("lanczos", Choice("lanczos", "arpack", "sparsesvd"), "The SVD solver.")
    tol: float = option(1e-3, Real(1e-6, 0.5), "The bound on each singular vector's relative residual.")

    # Trainers
    epochs: int = option(1, Whole(1, 100_000), "Passes over the data.", sized=True, usual=True)
    alpha: float = option(0.025, Real(1e-9, 1e9), "The learning rate at the start.")
    negatives: str = option(
        "shared", Choice("shared", "independent"), "Draw one set of negatives for a window, or one for each pair."
    )
    noise: str = option(
        "contexts", Choice("contexts", "corpus"), "Draw negatives by the counts after subsampling, or before it."
    )
    xmax: float = option(100.0, Real(1e-9, 1e18), "The count from which GloVe gives a cell its full weight.")
    init: Path | None = option(None, Location("PATH"), "Start from these vectors, joined by token.")
    extend: Path | None = option(None, Location("PATH"), "As --init, and keep all their words too.")
    shuffle: bool = option(False, Switch(), "Train on the lines in a shuffled order.")
    deterministic: bool = option(False, Switch(), "Give the same bytes for the same seed, at any --cpu.")

    # Joining spaces, and n-grams
    svd_weight: float | None = option(
        None, Real(0, 100), "In blend, the SVD's weight beside the trainer's 1 (default: by size)."
    )
    minn: int = option(3, Whole(1, MAX_NGRAM), "The fewest characters in an n-gram.")
    maxn: int = option(6, Whole(1, MAX_NGRAM), "The most characters in an n-gram.")


@dataclass(frozen=True, kw_only=True)
class _Loading:
    """From what a method made to the vectors that are used."""

    eig: float = option(0.5, Real(-4, 4), "Weigh SVD vectors by the singular values to this power.")
    w_plus_c: bool = option(False, Switch(), "Add each word's context vector to its word vector.", flag="--w+c")
    unit_parts: bool = option(False, Switch(), "With --w+c, normalise the two vectors before adding them.")
    nrm: str = option("row", Choice("none", "row", "col", "both"), "Normalise rows, columns, or columns and then rows.")
    spelling: float | None = option(
        None,
        Real(0, 100),
        "The weight by which a word borrows from its other forms; 0 is use alone (default: the model's own).",
    )


@dataclass(frozen=True, kw_only=True)
class _Scoring:
    """From vectors to scores."""

    oov: str = option(
        "zero",
        Choice("zero", "skip", "guess"),
        "Score an item with an unknown word as 0, leave it out, or guess from the word's n-grams.",
    )
    exact_case: bool = option(False, Switch(), "Match words with regard to letter case.")
    column: int | None = option(
        None, Whole(1, 10_000), "The column of the gold scores, counted from 1 (default: the likeliest one)."
    )
    epsilon: float = option(0.001, Real(1e-12, 1), "What 3CosMul adds to its denominator.")
    restrict: int | None = option(
        None, Whole(1, MAX_VOCABULARY), "Limit questions and candidates to this many of the most frequent words."
    )


@dataclass(frozen=True, kw_only=True)
class Settings(_Scoring, _Loading, _Fitting, _Window, _Reading):
    """The defaults are the `vanilla` preset. `preset()` builds the others, and each method's own defaults."""

    def __post_init__(self) -> None:
        _read_fields(self)
        if self.dyn and self.weight != "none":
            raise UsageError("--dyn and --weight are two ways to favour near contexts; choose one")
        if self.sub_weight and self.del_sub:
            raise UsageError("--sub-weight drops no tokens, so it leaves no gaps for --del-sub or --del; choose one")
        if self.init and self.extend:
            raise UsageError("--init and --extend both name the vectors to start from; choose one")
        if self.minn > self.maxn:
            raise UsageError(f"--minn {self.minn} is more than --maxn {self.maxn}; lower it, or raise that")

    @property
    def draws(self) -> bool:
        """Whether the pairs of a corpus depend on the seed."""
        return self.dyn or (self.sub != 0 and not self.sub_weight)

    @property
    def k(self) -> int:
        """The papers' k: --neg, or 1 where it is not given."""
        return self.neg or 1

    def for_corpus(self, tokens: int) -> "Settings":
        """The same, with the epochs and the subsampling that suit this much text where a preset left them open.

        A small corpus gains from more passes, and cannot spare the tokens of words that are seen a few hundred times.
        """
        tokens = max(tokens, 1)
        suited: dict[str, Any] = {
            "epochs": min(max(round(6 * (2e6 / tokens) ** (0.5 if tokens < 2e6 else 0.27)), 2), 50),
            "sub": float(f"{min(max(200 / tokens, 1e-4), 1):.1g}"),
        }
        return replace(self, **{name: value for name, value in suited.items() if getattr(self, name) is None})

    def select(self, names: Iterable[str]) -> dict[str, Any]:
        """The named settings, as keywords for others."""
        return {name: getattr(self, name) for name in names}

    def values(self, names: Iterable[str]) -> dict[str, Any]:
        """The named settings as a sidecar keeps them, which may be shared: with no folder, and no list from Python."""
        return {name: OPTIONS[name].recorded(value) for name, value in self.select(names).items()}

    def changed(self, names: Iterable[str] | None = None) -> list[str]:
        """The names of those that are not at their defaults, among these or among all."""
        return [
            name for name in (vars(self) if names is None else names) if getattr(self, name) != OPTIONS[name].default
        ]

    def files(self) -> list[Path]:
        """The word lists and other files that they name, which an output must not replace."""
        return [value for name, value in vars(self).items() if isinstance(value, Path) and name not in STARTS]

    def flags(self, names: Iterable[str]) -> str:
        """The named settings, as they would be typed."""
        return shlex.join(word for name in dict.fromkeys(names) for word in OPTIONS[name].words(getattr(self, name)))


@dataclass(frozen=True, kw_only=True)
class Runtime:
    cpu: int | None = option(
        None, Whole(1, 4096), "Threads (default: the cores that this process may use).", usual=True
    )
    memory: int = option(
        None, Size(), "The budget for working buffers (default: 4G, or less in a small job).", usual=True
    )
    tmp: Path | None = option(None, Location("DIR"), "The folder for temporary files (default: the system's).")
    device: str = option("cpu", Choice("cpu", "cuda"), "Where the arithmetic runs.")

    def __post_init__(self) -> None:
        if self.memory is None:
            object.__setattr__(self, "memory", min(4 * 2**30, machine_memory() // 2))
        _read_fields(self)

    @property
    def threads(self) -> int:
        return self.cpu or machine_cores()

    def within(self, thread_bytes: int, share: float = 1) -> "Runtime":
        """The same with no more threads than this share of the memory has room for, where each needs so many bytes."""
        room = max(int(self.memory * share), _LEAST_ROOM)
        return replace(self, cpu=min(self.threads, max(room // max(thread_bytes, 1), 1)))


def split_runtime(given: Mapping[str, Any]) -> tuple[dict[str, Any], Runtime]:
    """Those of some keywords that are not a Runtime's, and the Runtime of the others."""
    own = options_of(Runtime)
    rest = {name: value for name, value in given.items() if name not in own}
    return rest, Runtime(**{name: given[name] for name in own.keys() & given.keys()})


def _read_fields(table: Settings | Runtime) -> None:
    for name, value in vars(table).items():
        object.__setattr__(table, name, OPTIONS[name].read(value))


OPTIONS = options_of(Settings) | options_of(Runtime)
KEYWORDS.update(pair for each in OPTIONS.values() for pair in each.as_keywords())

SOURCE = tuple(options_of(_Source))
CLEANING = tuple(options_of(_Cleaning))
RESPELLING = tuple(options_of(_Respelling))
READING = tuple(options_of(_Reading))
WINDOW = tuple(options_of(_Window))
LOADING = ("neg", *options_of(_Loading))  # A matrix of PMI can be shifted further as it is loaded.
SCORING = tuple(options_of(_Scoring))
RESOURCES = tuple(name for name in options_of(Runtime) if name != "device")
STARTS = ("init", "extend")

_SONG = {"thr": 5, "win": 5, "dyn": True, "del_sub": True, "del_rare": True, "sub": 1e-4, "sub_formula": "word2vec"}
_SONG |= {"neg": 5, "cds": 0.75, "noise": "corpus", "dim": 200, "epochs": 5}

PRESETS: dict[str, dict[str, Any]] = {
    "vanilla": {},
    "word2vec": {"dyn": True, "sub": 1e-5, "del_sub": True, "neg": 5, "cds": 0.75},
    "song": _SONG,
    "recommended": _SONG | {"alpha": 0.05, "sub": 1e-3, "shuffle": True},
}

# Draws throw pairs away, which a trainer makes up for in later epochs, and a count cannot. docs/replication.md has
# the evidence. All count models take the same counts, so that make can share them.
COUNTING: dict[str, Any] = {"dyn": False, "weight": "harmonic", "sub": 0.0, "neg": None}

# How a preset differs for one method. A method's `vanilla` lies under all of its other presets.
METHOD_PRESETS: dict[str, dict[str, Any]] = {
    "recommended-ppmi": COUNTING,
    "recommended-svd": COUNTING,
    "recommended-cbow": {"alpha": 0.1},
    "vanilla-glove": {"epochs": 50, "alpha": 0.05},
    "recommended-glove": COUNTING | {"epochs": 50},
    "recommended-blend": {"epochs": None, "sub": None, "win": 7, "alpha": 0.045, "tol": 0.1},
}

# Switching the first of a pair on takes a preset's second back to its default, since they cannot both hold.
_RIVALS = (("dyn", "weight"), ("weight", "dyn"), ("sub_weight", "del_sub"), ("del_sub", "sub_weight"))


def preset(name: str = "vanilla", method: str | None = None, /, **changes: Any) -> Settings:
    """The settings of a preset for a method, with `changes` on top: `preset("song", "sgns", dim=100)`.

    A name such as `recommended-svd` holds the method too.
    """
    if name not in (*PRESETS, *METHOD_PRESETS):
        raise unknown_name("preset", name, (*PRESETS, *METHOD_PRESETS))
    family, _, named_method = name.partition("-")
    method = named_method or str(method).lower()
    values = (
        METHOD_PRESETS.get(f"vanilla-{method}", {}) | PRESETS[family] | METHOD_PRESETS.get(f"{family}-{method}", {})
    )
    for changed, rival in _RIVALS:
        if changes.get(changed, OPTIONS[changed].default) != OPTIONS[changed].default:
            values.pop(rival, None)
    for changed in changes.keys() - options_of(Settings).keys():
        raise unknown_name("setting", changed, options_of(Settings))
    return Settings(**values | changes)
