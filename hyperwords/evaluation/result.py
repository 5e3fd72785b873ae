"""What an evaluator returns: every item's outcome, from which any subset can be scored again."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from hyperwords.evaluation.significance import Difference, Interval, Measure, bootstrap_interval, paired_bootstrap
from hyperwords.model.vocabulary import Vocabulary, folded
from hyperwords.settings import LOADING, Settings

_SIGNATURE_VERSION = 1  # Raise it when the same settings come to give another score.


class Scorable(Protocol):
    """What a score needs of `WordVectors`, which cannot be named here, since its `evaluate` calls the evaluators."""

    vocabulary: Vocabulary
    load_flags: dict[str, Any]

    @property
    def normalized(self) -> Any: ...

    @property
    def has_cosines(self) -> bool: ...

    @property
    def known(self) -> np.ndarray: ...

    def take(self, rows: ArrayLike) -> np.ndarray: ...

    def pair_scores(self, rows: ArrayLike, partners: ArrayLike) -> np.ndarray: ...

    def guess(self, words: Sequence[str]) -> np.ndarray: ...

    def by_frequency(self) -> np.ndarray: ...


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Each mask has one entry for each item of the task, in the task's order."""

    task: str
    signature: str
    covered: np.ndarray  # The items whose words have vectors.
    scored: np.ndarray  # The items that count.
    units: np.ndarray | None = field(default=None, kw_only=True)  # The task's, where items are not independent.
    guessed: np.ndarray | None = field(default=None, kw_only=True)  # Under --oov guess: not covered, but answered.

    def __repr__(self) -> str:
        scores = ", ".join(f"{metric} {self.score(metric):.3f}" for metric in self.measures())
        others = "count as wrong" if (self.scored & ~self.answered).any() else "are left out"
        return f"<{self.task}: {scores}, {self.coverage()}{f', and the others {others}' * (not self.answered.all())}>"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self.rows()

    def rows(self, seed: int = 1) -> Iterator[dict[str, Any]]:
        """One for each metric, which is what `pandas.DataFrame(result)` shows."""
        for metric in self.measures():
            score = {"score": self.score(metric), **self.interval(metric, seed)._asdict()}
            yield {"task": self.task, "metric": metric, **score, **self.counts()}

    def measures(self) -> dict[str, Measure]:
        """The measure of each metric that applies: spearman, or add and mul."""
        raise NotImplementedError

    def score(self, metric: str, items: np.ndarray | None = None) -> float:
        """The score on the scored items, or on those of them that are among `items`. NaN if there is none."""
        chosen = self.scored if items is None else self.scored & items
        return float(self.measures()[metric](chosen[None].astype(float))[0])

    def interval(self, metric: str, seed: int = 1) -> Interval:
        return bootstrap_interval(self.measures()[metric], self.scored, seed, units=self.units)

    def against(self, other: "Evaluation", metric: str, seed: int = 1) -> Difference:
        """This score less another on the same task, over the items that both score."""
        ours, theirs = self.measures()[metric], other.measures()[metric]
        return paired_bootstrap(ours, theirs, self.scored & other.scored, seed, units=self.units)

    def coverage(self) -> str:
        guessed = "" if self.guessed is None else f", {self.guessed.sum():,} more guessed from spelling"
        return f"{self.covered.sum():,} of {len(self.covered):,} covered ({self.covered.mean():.1%}){guessed}"

    @property
    def answered(self) -> np.ndarray:
        return self.covered if self.guessed is None else self.covered | self.guessed

    def counts(self) -> dict[str, int]:
        guessed = {} if self.guessed is None else {"guessed": int(self.guessed.sum())}
        covered, scored = int(self.covered.sum()), int(self.scored.sum())
        return {"covered": covered, **guessed, "scored": scored, "total": len(self.covered)}

    def summary(self, seed: int = 1) -> dict[str, Any]:
        """The scores with their intervals, coverage and signature, ready for JSON."""
        summary: dict[str, Any] = {"task": self.task}
        for metric in self.measures():
            summary |= {metric: self.score(metric), f"{metric}_interval": list(self.interval(metric, seed))}
        return summary | self.counts() | {"signature": self.signature}


def scored_items(covered: np.ndarray, settings: Settings, items: np.ndarray | None) -> np.ndarray:
    """The items that count: those that the caller fixed, or else those that --oov keeps."""
    if items is None:
        return covered if settings.oov == "skip" else np.ones_like(covered)
    if items.dtype != bool or items.shape != covered.shape:
        raise ValueError(f"items must be a mask of {len(covered)} booleans, not {items.dtype} {items.shape}")
    return items


def content_digest(items: Iterable[str], exact_case: bool) -> str:
    """Name a set of items whatever their order, and whatever their case unless that matters."""
    lines = sorted(items if exact_case else map(folded, items))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def signature(content: str, settings: Settings, names: Sequence[str], items: np.ndarray | None) -> str:
    """Two scores were made in the same way, on the same items, if their signatures are equal."""
    parts = {"v": _SIGNATURE_VERSION, "set": content} | settings.values(("oov", "exact_case", *names, *LOADING))
    if settings.spelling is None:
        del parts["spelling"]
    if items is not None:
        parts["oov"] = f"fixed-{hashlib.sha256(items.tobytes()).hexdigest()[:12]}"
    return "|".join(f"{name}:{value}".lower() for name, value in parts.items())
