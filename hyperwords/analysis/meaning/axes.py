"""Where words fall between two poles (Kozlowski, Taddy & Evans 2019)."""

from typing import NamedTuple

import numpy as np

from hyperwords.analysis.arguments import Words
from hyperwords.analysis.figures.canvas import few
from hyperwords.analysis.meaning.word_lists import (
    Found,
    find,
    require_apart,
    unit_length,
)
from hyperwords.errors import InputError
from hyperwords.representations.base import Representation

KOZLOWSKI = (
    "Kozlowski, A. C., Taddy, M. and Evans, J. A. (2019). The geometry of culture: Analyzing the meanings of class "
    "through word embeddings. American Sociological Review 84(5), 905\u2013949."
)


class Poles(NamedTuple):
    """An axis runs from the mean of the second pole's unit vectors to that of the first's."""

    first: Found
    second: Found

    @property
    def rows(self) -> np.ndarray:
        return np.append(self.first.rows, self.second.rows)

    @property
    def weights(self) -> np.ndarray:
        """What each of the `rows` adds to the axis."""
        sizes = len(self.first.rows), len(self.second.rows)
        return np.repeat([1 / sizes[0], -1 / sizes[1]], sizes)

    def direction(self, vectors: np.ndarray) -> np.ndarray:
        """The axis among dense vectors, with unit length."""
        difference = self.weights @ unit_length(vectors[self.rows].astype(np.float64))
        _require_length(difference @ difference)
        return unit_length(difference)


def find_poles(space: Representation, first: Words, second: Words) -> Poles:
    poles = Poles(find(space, first, "the first pole"), find(space, second, "the second pole"))
    require_apart(*poles, "the two poles")
    return poles


def between(first: list[str], second: list[str]) -> str:
    """The label of an axis in a figure."""
    return f"← {few(second, 22)}        {few(first, 22)} →"


def _require_length(squared_length: float) -> None:
    if squared_length < 1e-6:
        raise InputError("the two poles", "their vectors are the same, so there is no axis between them; choose others")
