"""Whether groups of documents differ: least squares on the columns of --by, in which every unit weighs the same.

The outcome is a document's score, or a mention's vector (Rodriguez, Spirling & Stewart 2023). A coefficient is then a
vector too, and its size is its squared norm. Noise only ever adds to that, so it is given less its bias as well
(Green et al. 2025).
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import orth
from scipy.sparse import csr_matrix
from scipy.special import fdtrc, stdtr

from hyperwords.analysis.mentions import sum_by
from hyperwords.corpus.documents import Documents
from hyperwords.corpus.groups import MIN_UNITS, Units, Variable, require_few, variables
from hyperwords.errors import HyperwordsError
from hyperwords.evaluation.significance import ERROR_RATE, Interval, Variance, margin
from hyperwords.formats.columns import column_named

HELD_FIXED = "Each effect holds the other columns fixed."

_VALUES_AT_ONCE = 2**19
_MOST_PAIRED = 2_000  # Units, for a table of each pair of them
_UNITS_FOR_A_BEND = 8
_MOST_BENDS = 8


class Pools(NamedTuple):
    """Observations, added up where they share a unit and all their labels. A unit's pools are next to each other."""

    sums: np.ndarray  # pools x dimensions
    sizes: np.ndarray  # The observations in each
    documents: np.ndarray  # One that has each pool's labels
    units: np.ndarray

    def only(self, kept: np.ndarray) -> "Pools":
        return Pools(*(each[kept] for each in self))

    @property
    def means(self) -> np.ndarray:
        return self.sums / self.sizes[:, None]

    @property
    def weights(self) -> np.ndarray:
        """Those of a unit add up to 1, so that one which dwells on a word does not speak for its group."""
        units = np.unique(self.units, return_inverse=True)[1]
        return self.sizes / np.bincount(units, self.sizes)[units]

    @property
    def unit_count(self) -> int:
        return len(np.unique(self.units))


class Pooling:
    """Gives an observation the key of its pool.

    Attributes:
        complete: For each document, whether it has a value in every column. The others must be left out.
    """

    def __init__(self, by: Sequence[Variable], documents: int) -> None:
        kinds, self.complete = np.zeros(documents, np.int64), np.ones(documents, bool)
        self._firsts = np.zeros(1, np.int64)
        for variable in by:
            both = kinds * (len(variable.levels) + 1) + variable.codes + 1
            _, self._firsts, kinds = np.unique(both, return_index=True, return_inverse=True)
            self.complete &= variable.codes >= 0
        self._kinds = kinds

    def keys(self, units: np.ndarray, documents: np.ndarray) -> np.ndarray:
        return units * len(self._firsts) + self._kinds[documents]

    def pools(self, keys: np.ndarray, sums: np.ndarray, sizes: np.ndarray) -> Pools:
        """From distinct keys, in order."""
        units, kinds = np.divmod(keys, len(self._firsts))
        return Pools(sums, sizes, self._firsts[kinds], units)

    def pooled(self, values: np.ndarray, units: np.ndarray, documents: np.ndarray) -> Pools:
        """From a row of values for each observation."""
        kept = self.complete[documents]
        keys, pool, sizes = np.unique(self.keys(units, documents)[kept], return_inverse=True, return_counts=True)
        return self.pools(keys, sum_by(pool, values[kept]), sizes)


class Term:
    """One coefficient: a number, whose effect is that of adding 1 to it, or a group set against another.

    Attributes:
        name: As in "party = R", or just the column of a number.
        against: The group that it is compared with.
        testable: Whether there are units enough to tell a difference from noise.
    """

    def __init__(self, predictor: "_Predictor", fit: "_Fit", column: int) -> None:
        self.name, self.against, self._among = predictor.name, predictor.against, predictor.among
        self.testable = predictor.testable and len(fit.roots) > fit.design.shape[1]
        self.coefficient = fit.coefficients[column]
        self._fit, self._column = fit, column

    @property
    def squared_norm(self) -> float:
        return float(self.coefficient @ self.coefficient)

    def corrected(self) -> float:
        """The squared norm less its bias."""
        return self.squared_norm - float((self._fit.influences(self._column)[0] ** 2).sum())

    def t_test(self) -> tuple[Interval, float]:
        """The interval and p of a coefficient that is one number (Bell & McCaffrey 2002)."""
        influences, freedom = self._fit.influences(self._column)
        estimate, variance = float(self.coefficient[0]), float((influences**2).sum())
        reach = float(margin([Variance(variance, freedom)]))
        p = 2 * stdtr(freedom, -abs(estimate) / max(np.sqrt(variance), 1e-9 * self._fit.scale, 1e-300))
        return Interval(estimate - reach, estimate + reach), float(p)

    def permutation_test(self, permutations: int, random: np.random.Generator) -> tuple[Interval, float]:
        """The interval of the corrected size, and p. The interval leaves out 0 just when the test rejects."""
        observed, by_chance = _permutations(self._fit, self._column, self._among, permutations, random)
        observed *= 1 - 1e-9  # A permutation that ties with it must count, whatever the rounding.
        p = (1 + np.count_nonzero(by_chance >= observed)) / (1 + permutations)

        influences, freedom = self._fit.influences(self._column)
        size, bias = self.squared_norm, float((influences**2).sum())
        critical = np.sort(by_chance)[-int(ERROR_RATE * (1 + permutations))]
        noise = max(size * critical / observed - bias, 0) if observed else size
        variance_along = ((influences @ self.coefficient) ** 2).sum() / size if size else 0
        # `noise` spends the whole error rate on one side, as the test does, so the rest must spend less than its half.
        spread = margin([Variance(4 * variance_along, freedom)], ERROR_RATE / 4) ** 2
        return _size_interval(size - bias, noise, spread), float(p)


def terms(pools: Pools, by: Sequence[Variable], by_mention: bool = False) -> list[Term]:
    """The coefficients of the columns, each with the other columns held fixed.

    A number that is held fixed may have an effect that bends, since language does not change in a straight line.
    `by_mention` says that each mention is a unit, and asks for the fit of published work: straight lines, and HC1.
    """
    predictors = [each for variable in by for each in _predictors(variable, pools)]
    straight = np.column_stack([np.ones(len(pools.sizes)), *(each.values for each in predictors)])
    if not _is_full_rank(straight):
        names = " and ".join(variable.name for variable in by)
        raise HyperwordsError(f"{names} cannot be told apart here; drop one from --by")
    numbers = [each for each in predictors if each.against is None]

    def fit(but: _Predictor | None) -> _Fit:
        bends = [_bends(each.values, pools) for each in numbers if each is not but and not by_mention]
        bent = np.hstack([straight, *bends])
        return _Fit(pools, bent if bends and _is_full_rank(bent) else straight, by_mention)

    of_groups = fit(None) if len(numbers) < len(predictors) else None
    return [
        Term(each, of_groups if of_groups and each.against else fit(each), column)
        for column, each in enumerate(predictors, 1)
    ]


def predictors_named(by: Sequence[Variable]) -> str:
    """For a paragraph on the methods."""
    return " and ".join(f"ranges of {each.name}" if each.ordered and each.numbers is None else each.name for each in by)


def time_notes(documents: Documents, by: Sequence[Variable], units: Units) -> list[str]:
    """Say so where the groups belong to different years, and time is not held fixed."""
    name = column_named("year", documents.metadata.names)
    if name is None or len(by) != 1 or by[0].ordered or by[0].name == name:
        return []
    (label,), (year,) = by, variables(documents, name)
    if year.numbers is None:
        return []
    dated = np.flatnonzero(year.codes >= 0)
    pools = Pooling(by, len(documents)).pooled(year.numbers[dated, None], units.at(documents.bounds[dated]), dated)
    years, groups = pools.means[:, 0], np.unique(label.codes[pools.documents], return_inverse=True)[1]
    count = groups.max(initial=0) + 1
    if count == 1 or len(years) <= count:
        return []
    fitted = (np.bincount(groups, years) / np.bincount(groups))[groups]
    between, within = fitted.var(), max((years - fitted).var(), 1e-12)
    p = fdtrc(count - 1, len(years) - count, between / (count - 1) / (within / (len(years) - count)))
    if p > ERROR_RATE or between < within / 50:
        return []
    remedy = f"--by {label.name},{name} holds the year fixed"
    return [f"The groups are of different years, so a difference between them may be one of time; {remedy}."]


class _Predictor(NamedTuple):
    name: str
    against: str | None
    values: np.ndarray  # For each pool
    among: np.ndarray  # The pools that it compares
    testable: bool


def _predictors(variable: Variable, pools: Pools) -> Iterator[_Predictor]:
    """A number is one. Each category is set against the first that has units enough."""
    codes = variable.codes[pools.documents]
    levels = np.unique(codes).tolist()
    if len(levels) < 2:
        problem = f"{variable.name} is always {variable.levels[levels[0]]!r} here, so there is nothing to compare"
        raise HyperwordsError(f"{problem}; choose another --by")
    if variable.numbers is not None:
        values = variable.numbers[pools.documents]
        sides = (codes > levels[0], codes < levels[-1])  # For a column of 0 and 1, these are its two groups.
        enough = all(len(np.unique(pools.units[side])) >= MIN_UNITS for side in sides)
        yield _Predictor(variable.name, None, values - values.mean(), np.ones(len(codes), bool), enough)
        return
    require_few(variable.name, len(levels))
    testable = [level for level in levels if len(np.unique(pools.units[codes == level])) >= MIN_UNITS]
    base = (testable or levels)[0]
    for level in levels:
        if level != base:
            name, among = f"{variable.name} = {variable.levels[level]}", np.isin(codes, (level, base))
            yield _Predictor(name, variable.levels[base], codes == level, among, level in testable)


def _bends(values: np.ndarray, pools: Pools) -> np.ndarray:
    """The columns that let a line bend at some quantiles of its values: a linear spline."""
    distinct = np.unique(values)
    count = min(pools.unit_count // _UNITS_FOR_A_BEND, _MOST_BENDS, len(distinct) - 2)
    knots = np.quantile(distinct, np.arange(1, count + 1) / (count + 1))
    return np.maximum(values[:, None] - knots, 0)


def _is_full_rank(design: np.ndarray) -> bool:
    return bool(np.linalg.matrix_rank(design / np.linalg.norm(design, axis=0)) == design.shape[1])


class _Fit:
    """Weighted least squares. Each row of `design` and of `outcomes` is multiplied by the root of its weight."""

    def __init__(self, pools: Pools, predictors: np.ndarray, by_mention: bool) -> None:
        self.units, self.roots, self._by_mention = pools.units, np.sqrt(pools.weights), by_mention
        self.design, self.outcomes = predictors * self.roots[:, None], pools.means * self.roots[:, None]
        self.scale = float(np.abs(self.outcomes).max())
        self._basis, triangle = np.linalg.qr(self.design)
        self._shares = np.linalg.solve(triangle, self._basis.T)  # Each pool's part in each coefficient
        self.coefficients = self._shares @ self.outcomes

    def influences(self, column: int) -> tuple[np.ndarray, float]:
        """Each unit's on a coefficient, whose squares add up to its variance, and that sum's degrees of freedom."""
        count, starts = len(self.units), _starts(self.units)
        by_unit = csr_matrix((self._shares[column], np.arange(count), np.append(starts, count)))
        squares, fitted = np.add.reduceat(self._shares[column] ** 2, starts), by_unit @ self._basis
        # A fit follows its own data, so residuals are smaller than errors, above all in a small group (HC2).
        leverage = (fitted**2).sum(axis=1) / np.maximum(squares, 1e-300)
        kept = np.maximum(1 - (self._basis.shape[1] / count if self._by_mention else leverage), 1e-9)
        scales = np.broadcast_to(1 / np.sqrt(kept), squares.shape)[:, None]
        influences = by_unit @ self.outcomes
        influences -= by_unit @ self.design @ self.coefficients
        influences *= scales

        own, shared = squares * scales[:, 0] ** 2, fitted * scales  # Satterthwaite's, if the errors were all alike
        lost = (shared**2).sum(axis=1)
        spread = (own * (own - 2 * lost)).sum() + ((shared.T @ shared) ** 2).sum()
        return influences, max(float((own - lost).sum() ** 2 / max(spread, 1e-300)), 1)


def _size_interval(estimate: float, noise: float, spread: float) -> Interval:
    """The true sizes that could give this estimate, if one of size s can be missed by sqrt(noise² + spread x s)."""
    size = max(estimate, 0)
    centre, reach = size + spread / 2, np.sqrt(noise**2 + spread * size + spread**2 / 4)
    return Interval(float(centre - reach if estimate > noise else estimate - noise), float(centre + reach))


def _permutations(
    fit: _Fit, column: int, among: np.ndarray, count: int, random: np.random.Generator
) -> tuple[float, np.ndarray]:
    """The coefficient's squared norm over its variance, as observed and in each permutation of the units `among`.

    Only the part of the predictor that the others do not explain is permuted (Smith's method, in Winkler et al. 2014).
    Dividing by the variance keeps a group that merely varies more, as one of few mentions does, from seeming to differ.
    """
    others = np.delete(fit.design / np.linalg.norm(fit.design, axis=0), column, axis=1)
    if np.linalg.norm(_less(orth(others[among]), fit.design[among, column])) < 1e-9 * np.linalg.norm(
        fit.design[:, column]
    ):
        among = np.ones(len(among), bool)  # Only the other groups tell these two from the other columns.
    roots, units, others = fit.roots[among], fit.units[among], others[among]
    explained, outcomes = orth(others), fit.outcomes[among]
    outcomes -= explained @ (explained.T @ outcomes)
    if np.abs(outcomes).max() <= 1e-6 * fit.scale:  # All that varies is rounding.
        return 0.0, np.zeros(count)
    predictor, starts = _less(orth(others / roots[:, None]), fit.design[among, column] / roots), _starts(units)

    spread = _spread_of(outcomes) if len(starts) == len(roots) <= _MOST_PAIRED else lambda x: np.ones(len(x))

    def statistics(predictors: np.ndarray) -> np.ndarray:
        x = _less(explained, predictors * roots)
        x /= np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-300)
        slopes, shares = x @ outcomes, np.add.reduceat(x * x, starts, axis=1)
        norms = (slopes**2).sum(axis=1)
        # Each unit's |x (outcomes - x slope)|², multiplied out so that all permutations go at once.
        along = np.add.reduceat(x * (slopes @ outcomes.T), starts, axis=1)
        influences = _squared_sums(x, outcomes, starts) - 2 * shares * along + shares**2 * norms[:, None]
        leverage = shares + _squared_sums(x, explained, starts) / np.maximum(shares, 1e-300)
        variances = (influences / np.maximum(1 - leverage, 1e-9)).sum(axis=1)
        return np.array([norms / np.maximum(variances, 1e-12 * norms + 1e-300), spread(x)])

    step = max(1, _VALUES_AT_ONCE // len(roots))
    drawn = (_permuted(predictor, units, min(step, count - at), random) for at in range(0, count, step))
    (observed, own), (ratios, spreads) = statistics(predictor[None])[:, 0], np.hstack(list(map(statistics, drawn)))
    return float(observed), 1 + (ratios - 1) * own / spreads


def _spread_of(outcomes: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """For each line of predictors, how far chance takes the ratio from 1, up to a constant (Chen & Qin 2010).

    Noise in a few directions takes it farther than noise in many. A unit of many mentions has the first kind, and one
    of few has the second, so a permutation that mixes them must be put on the scale of what was observed.
    """
    products = outcomes @ outcomes.T
    lengths, pairs = products.diagonal().copy(), products**2
    np.fill_diagonal(pairs, 0)

    def spread(x: np.ndarray) -> np.ndarray:
        return np.maximum(np.sqrt((x**2 @ pairs * x**2).sum(axis=1)) / np.maximum(x**2 @ lengths, 1e-300), 1e-9)

    return spread


def _squared_sums(x: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each line of `x` and each unit, the squared length of the sum of its `rows`, weighted by that line."""
    stops = np.append(starts[1:], len(rows))
    squares = x[:, starts] ** 2 * np.einsum("cd,cd->c", rows, rows)[starts]
    for unit in np.flatnonzero(stops - starts > 1).tolist():
        own = slice(starts[unit], stops[unit])
        squares[:, unit] = ((x[:, own] @ rows[own]) ** 2).sum(axis=1)
    return squares


def _permuted(values: np.ndarray, units: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """`count` rows, in which units trade their mean values. Where values vary within a unit, a coin may swap them.

    If they vary mostly within units, small units have the largest means. So none is traded, and the coin turns all.
    """
    units = np.unique(units, return_inverse=True)[1]
    means = np.bincount(units, values) / np.bincount(units)
    traded = random.permuted(np.tile(means, (count, 1)), axis=1)
    if len(means) == len(values):
        return traded
    coins, within = random.choice([-1, 1], traded.shape)[:, units], values - means[units]
    return coins * values if within.var() > values.var() / 2 else traded[:, units] + coins * within


def _starts(units: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(units, prepend=-1))


def _less(basis: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """What is left of each row, outside the span of these orthonormal columns."""
    return rows - rows @ basis @ basis.T
