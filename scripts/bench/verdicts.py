"""Count the report's false verdicts on sham grids, whose configurations differ in nothing but their seeds.

It trains a pool of small models once, and deals them out under false names, again and again.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from types import ModuleType

import numpy as np
from scipy.stats import binomtest

from hyperwords.cli.dispatch import attempt, exit_after
from hyperwords.errors import HyperwordsError
from hyperwords.evaluation.significance import ERROR_RATE
from hyperwords.experiments.configuration import Configuration
from hyperwords.experiments.grid import load_grid
from hyperwords.experiments.report import advice, claims, levy, song, trust
from hyperwords.experiments.report.items import Rescorer
from hyperwords.experiments.report.scoreboard import Scoreboard, grouped
from hyperwords.experiments.results import Results, Run
from hyperwords.experiments.sweep import sweep
from hyperwords.rendering.elements import Paragraph, Strong, Table, pieces
from hyperwords.settings import Runtime, preset
from scripts.bench.records import table

_POOLS = f"""
methods = "sgns"
preset = "recommended"
similarity = ["ws353", "bruni_men", "simlex999"]
analogy = ["google", "msr"]
thr = 10
dim = 32
epochs = 1
restrict = 4000
seeds = {[*range(1, 161)]}

[[also]]  # Truly worse, by much and by little
alpha = [0.025, 0.04]
seeds = {[*range(1, 41)]}

[[also]]
methods = "svd"
preset = "song"
seeds = {[*range(1, 81)]}
"""

# The false names. The first is the defaults, and all are of settings that need seeds.
_DEFAULTS = preset("recommended", "sgns")
_SHAMS = list(
    dict.fromkeys(
        Configuration(method, replace(_DEFAULTS, win=win, cds=cds, eig=eig))
        for method, win, cds, eig in product(("sgns", "ppmi", "svd", "glove", "dsg"), (5, 2), (0.75, 1), (0.5, 1))
    )
)


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench.verdicts", description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text of about two million tokens")
    parser.add_argument("folder", type=Path, help="where the pool is kept, so that it is trained only once")
    parser.add_argument("--grids", type=int, default=100, help="the number of sham grids for each row (default: 100)")
    arguments = parser.parse_args(argv)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (grid := arguments.folder / "pools.toml").write_text(_POOLS, encoding="utf-8")
    results = sweep(load_grid(grid), arguments.corpus, arguments.folder, Runtime(cpu=1), drop=True)
    sgns, *weaker, svd = grouped(results.runs, lambda run: run.name).values()
    dealer = Dealer(results)

    rows, worst = [], 0.0
    for (name, pool), seeds in product({"SGNS": sgns, "SVD": svd}.items(), (1, 2, 3)):
        false = sum(bool([*verdicts(dealer.board(seeds, pool))]) for _ in range(arguments.grids))
        rows.append([f"All are {name}", str(seeds), "Any", *_share(false, arguments.grids)])
        worst = max(worst, binomtest(false, arguments.grids).proportion_ci().low)
    for worse, seeds in product(weaker, (1, 2, 3)):
        boards = (dealer.board(seeds, sgns, defaults=worse) for _ in range(arguments.grids))
        found = sum(any(each.startswith("Tuning beat") for each in verdicts(board, [advice])) for board in boards)
        truth = f"The defaults are {_mean_score(results, sgns) - _mean_score(results, worse):.3f} behind"
        rows.append([truth, str(seeds), "Tuning beat them", *_share(found, arguments.grids)])
    print(table(["Configurations", "Seeds", "Verdict", "Reports", "95% interval"], rows))
    if worst > ERROR_RATE:
        raise HyperwordsError(f"more than {ERROR_RATE:.0%} of the reports give a false verdict")


class Dealer:
    """Deals real runs to the sham configurations. No run appears twice in one grid."""

    def __init__(self, results: Results) -> None:
        self._results, self._rescorer = results, Rescorer(results.tasks)
        self._random = np.random.default_rng(1)

    def board(self, seeds: int, pool: Sequence[Run], defaults: Sequence[Run] = ()) -> Scoreboard:
        """`defaults` is another pool, for the first configuration."""
        dealt = self._draw(pool, len(_SHAMS) * seeds)
        if defaults:
            dealt[:seeds] = self._draw(defaults, seeds)
        runs = []
        for run, (at, seed) in zip(dealt, product(range(len(_SHAMS)), range(1, seeds + 1)), strict=True):
            sham = _sham(at, seed)
            runs.append(replace(run, name=f"{sham.method}-{at}", configuration=sham))
        return Scoreboard(replace(self._results, runs=runs), self._rescorer)

    def _draw(self, pool: Sequence[Run], count: int) -> list[Run]:
        return [pool[at] for at in self._random.choice(len(pool), count, replace=False)]


def verdicts(board: Scoreboard, chapters: Sequence[ModuleType] = (advice, claims, levy, song, trust)) -> Iterator[str]:
    """What a reader finds in bold. 3CosMul and 3CosAdd truly differ, so the claims about them are left out."""
    for element in (element for chapter in chapters for element in chapter.elements(board)):
        texts = [element.text] if isinstance(element, Paragraph) else []
        if isinstance(element, Table):
            texts = [cell for row in element.rows if not pieces(row[0])[0].startswith("3CosMul") for cell in row]
        bold = (piece for text in texts for piece in pieces(text) if isinstance(piece, Strong))
        yield from (piece for piece in bold if not piece.startswith("The best guess"))


@cache
def _sham(at: int, seed: int) -> Configuration:
    return replace(_SHAMS[at], settings=replace(_SHAMS[at].settings, seed=seed))


def _mean_score(results: Results, pool: list[Run]) -> float:
    board = Scoreboard(replace(results, runs=pool))
    return board.candidates[0].score(board.deciding)


def _share(count: int, grids: int) -> tuple[str, str]:
    low, high = binomtest(count, grids).proportion_ci()
    return f"{count} of {grids}", f"{low:.1%} to {high:.1%}"


if __name__ == "__main__":
    exit_after(lambda: attempt("verdicts", lambda: main(sys.argv[1:])))
