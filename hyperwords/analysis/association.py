"""The word-embedding association test, WEAT (Caliskan, Bryson & Narayanan 2017)."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from hyperwords.analysis.arguments import Seed, analysis, open_vectors, open_words
from hyperwords.analysis.axes import between
from hyperwords.analysis.figures.canvas import colour, few
from hyperwords.analysis.figures.estimates import Estimate, draw_rows, fit_rows
from hyperwords.analysis.result import Result
from hyperwords.analysis.word_lists import count_of, find, left_out, require_apart
from hyperwords.errors import InputError
from hyperwords.formats.word_list import Words
from hyperwords.rendering.elements import Element, Paragraph, Table, show
from hyperwords.vectors.word_vectors import VectorsLike

CALISKAN = (
    "Caliskan, A., Bryson, J. J. and Narayanan, A. (2017). Semantics derived automatically from language corpora "
    "contain human-like biases. Science 356(6334), 183–186."
)
MOST_EXACT_SPLITS = 3_000_000  # Enough for two lists of 12 words
RANDOM_SPLITS = 100_000
_SPLITS_AT_ONCE = 1_000


@dataclass(frozen=True)
class Association:
    word: str
    target: str  # X or Y
    association: float  # Its mean cosine with A, less that with B
    count: int | None


@dataclass(frozen=True)
class Weat(Result):
    """Whether X is nearer to A, and Y to B.

    Attributes:
        effect_size: X's mean association less Y's, in standard deviations of all the words' associations.
        p: The share of the ways to split the words of X and Y that give at least as large a difference.
        exact: Whether all those `splits` were tried, or only some at random.
    """

    effect_size: float
    p: float
    exact: bool
    splits: int
    words: list[Association]
    a: list[str]
    b: list[str]
    missing: list[str]

    def title(self) -> str:
        return (
            f"Association of “{self._target('X')[0]}” and “{self._target('Y')[0]}” with “{self.a[0]}” and “{self.b[0]}”"
        )

    def rows(self) -> Iterator[dict[str, Any]]:
        return (vars(each) | {"effect_size": self.effect_size, "p": self.p} for each in self.words)

    def elements(self) -> Iterator[Element]:
        rows = [[each.target, each.word, show(each.association), show(each.count, ",")] for each in self.words]
        yield Table(["list", "word", "A less B", "count"], rows, "<<>>", labels=2)
        yield Paragraph(f"A: {' '.join(self.a)}")
        yield Paragraph(f"B: {' '.join(self.b)}")
        as_large = f"{round(self.p * self.splits):,} of {self._splits()} of X and Y differ at least as much"
        yield Paragraph(f"Effect size {self.effect_size:z.4f}, p = {self.p:.4g}: {as_large}.")
        yield from left_out(self.missing)

    def methods(self) -> str:
        x, y, a, b = map(", ".join, (self._target("X"), self._target("Y"), self.a, self.b))
        return (
            "The word-embedding association test (Caliskan, Bryson and Narayanan 2017) was applied to the target words "
            f"X ({x}) and Y ({y}), and the attribute words A ({a}) and B ({b}). A target word's association is its "
            "mean cosine with A less its mean cosine with B. The effect size is the mean association of X less that of "
            "Y, divided by the sample standard deviation of all their associations. The one-sided p is the share of "
            f"{self._splits()} of the target words that give at least as large a difference."
        )

    def works(self) -> list[str]:
        return [CALISKAN]

    def draw(self, figure: Any) -> None:
        fit_rows(figure, len(self.words), margins=1.1)
        axes, ranked = figure.subplots(), sorted(self.words, key=lambda each: -each.association)
        colours = {"X": colour(0), "Y": colour(1)}
        draw_rows(
            axes, [Estimate(each.word, each.association, None, colours[each.target]) for each in ranked], lacking=None
        )
        for target, dashes in (("X", "--"), ("Y", ":")):
            own = [each for each in self.words if each.target == target]
            mean, name = np.mean([each.association for each in own]), few([each.word for each in own])
            axes.axvline(mean, color=colours[target], linestyle=dashes, linewidth=1, label=f"Mean of {name}")
        axes.set_title(f"Effect size {self.effect_size:.2f}, one-sided p = {self.p:.2g}")
        axes.set_xlabel(f"{between(self.a, self.b)}\nWhich list a word is nearer to (difference in mean cosine)")
        figure.legend(loc="outside lower center", ncols=2, fontsize=8)

    def _target(self, name: str) -> list[str]:
        return [each.word for each in self.words if each.target == name]

    def _splits(self) -> str:
        return f"all {self.splits:,} splits" if self.exact else f"{self.splits:,} random splits"


@analysis
def weat(
    vectors: VectorsLike, x: Words, y: Words, a: Words, b: Words, *, seed: Seed = 1, cpu: int | None = None
) -> Weat:
    """Test whether the target words `x` are nearer to the attribute words `a`, and `y` to `b`.

    The work is too little for `cpu` to matter.
    """
    vectors, wanted = open_vectors(vectors), ((x, "X", 2), (y, "Y", 2), (a, "A", 1), (b, "B", 1))
    lists = [find(vectors, open_words(words), name, at_least) for words, name, at_least in wanted]
    in_x, in_y, in_a, in_b = lists
    require_apart(in_x, in_y, "X and Y")
    require_apart(in_a, in_b, "A and B")
    rows, size = np.append(in_x.rows, in_y.rows), len(in_x.rows)
    with_a, with_b = (vectors.cosines(rows, each.rows).mean(axis=1, dtype=np.float64) for each in (in_a, in_b))
    scores = with_a - with_b
    if scores.std() < 1e-6:
        raise InputError(vectors.name, "all the words of X and Y lean alike between A and B; choose other words")
    effect_size = float((scores[:size].mean() - scores[size:].mean()) / scores.std(ddof=1))

    # With the total fixed, the sum of X's scores ranks the splits as the difference does.
    exact = comb(len(scores), size) <= MOST_EXACT_SPLITS
    sums = _all_sums(scores, size) if exact else _random_sums(scores, size, seed)
    p = float(np.mean(sums >= scores[:size].sum() - 1e-12))
    words = [
        Association(vectors.words[row], "X" if at < size else "Y", float(scores[at]), count_of(vectors, row))
        for at, row in enumerate(rows.tolist())
    ]
    missing = [word for each in lists for word in each.missing]
    return Weat(effect_size, p, exact, len(sums), words, in_a.words, in_b.words, missing)


def _all_sums(values: np.ndarray, size: int) -> np.ndarray:
    """The sum of each subset of this size."""
    if 2 * size > len(values):
        return values.sum() - _all_sums(values, len(values) - size)
    # Sums are kept in the order of their last member, so those that a value can extend are always the first few.
    sums = np.zeros(1)
    for members in range(size):
        sums = np.concatenate([sums[: comb(at, members)] + value for at, value in enumerate(values)])
    return sums


def _random_sums(values: np.ndarray, size: int, seed: int) -> np.ndarray:
    """The real split counts as one of them, so that p is never 0."""
    random, copies = np.random.default_rng(seed), np.tile(values, (_SPLITS_AT_ONCE, 1))
    blocks = (random.permuted(copies, axis=1)[:, :size].sum(axis=1) for _ in range(RANDOM_SPLITS // _SPLITS_AT_ONCE))
    sums = np.concatenate(list(blocks))
    sums[0] = values[:size].sum()
    return sums
