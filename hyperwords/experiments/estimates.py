"""What --dry-run says: the plan, and how long and how large it is, roughly.

The number of pairs is measured on stretches of the corpus. The rest follows from a few rates, which were measured
on one machine with English text. Expect the truth to be within a factor of two or three.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.corpus.windows import Windows
from hyperwords.errors import InputError
from hyperwords.experiments.design import Design
from hyperwords.experiments.plan import Planner, Step, steps_left
from hyperwords.options import Size
from hyperwords.settings import Runtime, Settings

# The work that one core does in a second.
_PER_SECOND = {
    "counts": 20e6,  # tokens and pairs
    "ppmi": 15e6,  # cells
    "svd": 200e6,  # dim x (cells + dim x words)
    "glove": 400e6,  # epochs x dim x cells
    "windows": 1.3e6,  # epochs x windows
    "rows": 15e9,  # epochs x dim x the rows that meet
    "dense scores": 600e6,  # questions x words
    "sparse scores": 4e6,  # cells
    "tagging": 500,  # training tokens, for all epochs
}
_SECONDS_FOR_ANY_STEP = 0.1
_CELLS_BY_CHANCE = 0.8  # Text fills this share of the cells that words in random order would.
_BYTES_PER_CELL = {"counts": 12, "ppmi": 6}

_PROBES, _PROBE_TOKENS, _FREQUENCY_BANDS = 16, 2_000, 256
_SLOTS_PER_OFFSET = ("ssg", "cwin")
_OUTPUT_TABLES = {"sssg": 2, "dsg": 2}


class _Pairs(NamedTuple):
    tokens: int
    words: int
    offsets: int
    windows: float
    pairs: float
    cells: float


class Cost(NamedTuple):
    core_seconds: float
    size: float  # In bytes.


def describe_plan(design: Design, shard: int, runtime: Runtime, timing: bool = True) -> Iterator[str]:
    """The lines of a dry run."""
    yield f"{design.corpus.name}: {len(design.corpus.ids):,} tokens"
    for block in design.grid.blocks:
        methods = ", ".join(f"{count} {name}" for name, count in Counter(each.method for each in block).items())
        what = "timed run" if block[0].timed else "representation"
        yield f"{len(block)} {what}{'s' * (len(block) > 1)}: {methods}"
    for name, task in design.tasks.items():
        yield f"{name}: {task.items.sum():,} of {len(task.items):,} items"
    own = list(design.sets_of_pairs.values()).count(shard)
    yield f"sets of pairs: {len(design.sets_of_pairs)}" + f", {own} of them in this shard" * (design.shards > 1)

    goals = design.goals(shard, timed=False) + design.goals(shard, timed=True) * timing
    planned = Counter(step.stage for step in dict.fromkeys(step for goal in goals for step in goal.chain()))
    costs = estimate(design, steps_left(goals))
    yield f"\n{'step':8}{'planned':>9}{'to run':>9}{'time':>10}{'disk':>9}"
    for stage in (*planned, "all"):
        left = [cost for step, cost in costs.items() if stage in (step.stage, "all")]
        seconds, size = (sum(cost[at] for cost in left) for at in (0, 1))
        count = planned.get(stage, planned.total())
        yield f"{stage:8}{count:9}{len(left):9}{_duration(seconds / runtime.threads):>10}{_size(size):>9}"
    peak = max((sum(costs[each].size for each in step.chain() if each in costs) for step in costs), default=0)
    yield f"\nWith --drop, the disk holds about {_size(peak)} at a time."
    yield f"These are rough estimates for {runtime.threads} cores, and may be out by a factor of three."


def estimate(design: Design, steps: list[Step]) -> dict[Step, Cost]:
    questions = sum(int(task.items.sum()) for task in design.tasks.values() if task.kind == "analogy")
    planner, measured, costs = Planner(""), {}, {}
    for step in steps:
        if (name := planner.pairs(step)) not in measured:
            measured[name] = _measure_pairs(design.corpora[step.corpus], step.settings)
        costs[step] = _cost(step, measured[name], questions)
    return costs


def _cost(step: Step, found: _Pairs, questions: int) -> Cost:
    stage, settings, rate = step.stage, step.settings, _PER_SECOND
    dim, table = settings.dim, 4 * settings.dim * found.words
    slots = found.offsets if settings.pos or step.method in _SLOTS_PER_OFFSET else _OUTPUT_TABLES.get(step.method, 1)
    size = _BYTES_PER_CELL[stage] * found.cells if stage in _BYTES_PER_CELL else table * (1 + slots)
    if stage == "counts":
        seconds = (found.tokens + found.pairs) / rate[stage]
    elif stage == "ppmi":
        seconds = found.cells / rate[stage]
    elif stage == "svd":
        seconds = dim * (found.cells + dim * found.words) / rate[stage]
    elif stage == "glove":
        seconds = settings.epochs * dim * found.cells / rate[stage]
    elif stage == "scores":
        sparse = found.cells / rate["sparse scores"] if step.method == "ppmi" else 0
        seconds = questions * found.words / rate["dense scores"] + sparse
    elif stage == "tagging":
        seconds = step.data.tokens / rate[stage]
    else:
        examples = found.windows if step.method == "cbow" else found.pairs
        rows = found.pairs + examples * (settings.k + 1)
        seconds = settings.epochs * (found.windows / rate["windows"] + dim * rows / rate["rows"])
    return Cost(seconds + _SECONDS_FOR_ANY_STEP, 0 if stage in ("scores", "tagging", "timing") else size)


def _measure_pairs(corpus: EncodedCorpus, settings: Settings) -> _Pairs:
    try:
        windows = Windows(corpus, settings)
    except InputError:
        return _Pairs(0, 0, 0, 0, 0, 0)  # Its steps will fail at once.
    tokens = len(corpus.ids)
    starts = range(0, tokens, max(tokens // _PROBES, _PROBE_TOKENS))
    spans = [range(start, min(start + _PROBE_TOKENS, tokens)) for start in starts]
    probes, scale = [windows.pairs(span).window for span in spans], tokens / sum(map(len, spans))
    pairs, examples = scale * sum(map(len, probes)), scale * sum(len(np.unique(each)) for each in probes)

    # Words of like frequency are taken together, or the table of chances would be as large as the matrix.
    shares = np.sort(windows.counts * (1 if settings.sub_weight else windows.keep))[::-1]
    firsts = np.unique(np.geomspace(1, len(shares), _FREQUENCY_BANDS).astype(int)) - 1
    sizes = np.diff(firsts, append=len(shares))
    means = np.add.reduceat(shares, firsts) / sizes / shares.sum()
    slots = len(windows.offsets) if settings.pos else 1
    cells = slots * sizes @ -np.expm1(-pairs / slots * np.outer(means, means)) @ sizes
    return _Pairs(tokens, len(shares), len(windows.offsets), examples, pairs, _CELLS_BY_CHANCE * float(cells))


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6_000 else f"{seconds / 3600:.1f} h"


def _size(size: float) -> str:
    return Size().show(round(size))
