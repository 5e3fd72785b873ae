"""The claims of Levy, Goldberg & Dagan 2015, each put to the test on a sweep's corpus."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hyperwords.experiments.report import wording as say
from hyperwords.experiments.report.scoreboard import (
    EITHER_RULE,
    Candidate,
    Column,
    Contender,
    Scoreboard,
    by_method,
    by_rule,
    cross_validate,
)
from hyperwords.experiments.report.verdicts import SECTION_RATE, Lead, compare
from hyperwords.rendering.elements import Element, Inline
from hyperwords.settings import Settings


class _Side(NamedTuple):
    method: str
    admits: Callable[[Settings], bool] = lambda settings: True
    rule: str = EITHER_RULE

    def tuned(self, candidates: list[Candidate], columns: list[Column]) -> Contender | None:
        own = [each for each in candidates if each.method == self.method and self.admits(each.configuration.settings)]
        return cross_validate(own, by_rule(columns, self.rule))


def _prefers(method: str, favoured: Callable[[Settings], bool]) -> tuple[_Side, _Side]:
    return _Side(method, favoured), _Side(method, lambda settings: not favoured(settings))


# The side that should score higher comes first.
_CLAIMS = {
    "Smoothing helps PPMI": _prefers("ppmi", lambda settings: settings.cds < 1),
    "Smoothing helps SVD": _prefers("svd", lambda settings: settings.cds < 1),
    "Smoothing helps SGNS": _prefers("sgns", lambda settings: settings.cds < 1),
    "eig = 1 hurts SVD": _prefers("svd", lambda settings: settings.eig != 1),
    "Shifting hurts SVD": _prefers("svd", lambda settings: settings.k == 1),
    "SGNS likes many negatives": _prefers("sgns", lambda settings: settings.k > 1),
    "PPMI prefers a window of 2": _prefers("ppmi", lambda settings: settings.win == 2),
    "SVD prefers a window of 2": _prefers("svd", lambda settings: settings.win == 2),
    "SGNS beats GloVe": (_Side("sgns"), _Side("glove")),
}


def elements(board: Scoreboard) -> Iterator[Element]:
    kinds = board.by_kind(board.deciding)
    sides = {(claim, kind): both for claim, both in _CLAIMS.items() for kind in kinds}
    for method in by_method(board.main) if "analogy" in kinds else ():
        claim = f"3CosMul beats 3CosAdd for {say.method_name(method)}"
        sides[claim, "analogy"] = _Side(method, rule="mul"), _Side(method, rule="add")
    tested = {}
    for (claim, kind), both in sides.items():
        favoured, other = (side.tuned(board.main, kinds[kind]) for side in both)
        if favoured and other:
            tested[claim, kind] = favoured, other
    verdicts = {key: _verdict(compare(*both, SECTION_RATE / len(tested))) for key, both in tested.items()}
    rows = [
        [claim, *(verdicts.get((claim, kind), say.NONE) for kind in kinds)]
        for claim in dict.fromkeys(claim for claim, _ in tested)
    ]
    caption = (
        "The lead in mean score of the side that a claim favours. Each side has its other settings, and its rule for "
        f"analogies, tuned by cross-validation. {say.LEADS}"
    )
    if rows:
        yield say.table(
            "Do they hold here?", caption, ["Claim", *(say.KINDS[kind].capitalize() for kind in kinds)], rows
        )


def _verdict(lead: Lead) -> Inline:
    return [say.verdict(lead, "holds", "does not hold"), ": ", *say.lead_cell(lead)]
