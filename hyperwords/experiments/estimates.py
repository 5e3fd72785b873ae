"""What --dry-run says: the plan, and how long and how large it is, roughly.

The number of pairs is measured on stretches of the corpus. The rest follows from a few rates, which were measured
on one machine with English text. Expect the truth to be within a factor of two or three.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.windows import Windows
from hyperwords.errors import InputError
from hyperwords.experiments.design import Design
from hyperwords.experiments.plan import Measurement, pairs_of
from hyperwords.methods.engine import Job, jobs_left
from hyperwords.methods.records import METHODS
from hyperwords.methods.steps import Cost, Workload
from hyperwords.options import Size
from hyperwords.rendering.elements import Element, Paragraph, Table
from hyperwords.settings import Runtime, Settings

# What one core measures in a second. Each method's record has the cost of its own steps.
_DENSE_SCORES = 600e6  # questions x words
_SPARSE_SCORES = 4e6  # cells
_TAGGED_TOKENS = 500  # in the training file, for all epochs
_SECONDS_FOR_ANY_STEP = 0.1
_CELLS_BY_CHANCE = 0.8  # Text fills this share of the cells that words in random order would.

_PROBES, _PROBE_TOKENS, _FREQUENCY_BANDS = 16, 2_000, 256


def describe_plan(design: Design, shard: int, runtime: Runtime, timing: bool = True) -> Iterator[Element]:
    yield Paragraph(f"{design.corpus.name}: {len(design.corpus.ids):,} tokens")
    for block in design.grid.blocks:
        methods = ", ".join(f"{count} {name}" for name, count in Counter(each.method for each in block).items())
        what = "timed run" if block[0].timed else "representation"
        yield Paragraph(f"{len(block)} {what}{'s' * (len(block) > 1)}: {methods}")
    for name, task in design.tasks.items():
        yield Paragraph(f"{name}: {task.items.sum():,} of {len(task.items):,} items")
    own = list(design.sets_of_pairs.values()).count(shard)
    in_shard = f", {own} of them in this shard" if design.shards > 1 else ""
    yield Paragraph(f"sets of pairs: {len(design.sets_of_pairs)}{in_shard}")

    goals = design.goals(shard, timed=False) + design.goals(shard, timed=True) * timing
    planned = Counter(job.step.name for job in dict.fromkeys(job for goal in goals for job in goal.chain()))
    costs = estimate(design, jobs_left(goals))
    rows = []
    for stage in (*planned, "all"):
        left = [cost for job, cost in costs.items() if stage in (job.step.name, "all")]
        seconds, size = (sum(cost[at] for cost in left) for at in (0, 1))
        count = planned.get(stage, planned.total())
        rows.append([stage, str(count), str(len(left)), _duration(seconds / runtime.threads), _size(size)])
    yield Table(["step", "planned", "to run", "time", "disk"], rows, "<>>>>")
    peak = max((sum(costs[each].size for each in job.chain() if each in costs) for job in costs), default=0)
    yield Paragraph(f"With --drop, the disk holds about {_size(peak)} at a time.")
    yield Paragraph(f"These are rough estimates for {runtime.threads} cores, and may be out by a factor of three.")


def estimate(design: Design, jobs: list[Job]) -> dict[Job, Cost]:
    questions = sum(int(task.items.sum()) for task in design.tasks.values() if task.kind == "analogy")
    measured, costs = {}, {}
    for job in jobs:
        if (name := pairs_of(job)) not in measured:
            measured[name] = _measure_pairs(design.corpora[job.corpus], job.settings)
        work = measured[name]
        seconds, size = (
            (_measuring(job, work, questions), 0.0)
            if isinstance(job, Measurement)
            else job.step.cost(work, job.settings)
        )
        costs[job] = Cost(seconds + _SECONDS_FOR_ANY_STEP, size)
    return costs


def _measuring(job: Measurement, work: Workload, questions: int) -> float:
    if job.step.name == "tagging":
        return job.data.tokens / _TAGGED_TOKENS
    method = METHODS[job.method]
    if job.step.name == "timing":
        return method.step.cost(work, job.settings).core_seconds
    return questions * work.words / _DENSE_SCORES + (0 if method.is_dense else work.cells / _SPARSE_SCORES)


def _measure_pairs(corpus: Corpus, settings: Settings) -> Workload:
    try:
        windows = Windows(corpus, settings)
    except InputError:
        return Workload(0, 0, 0, 0, 0, 0)  # Its steps will fail at once.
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
    return Workload(tokens, len(shares), len(windows.offsets), examples, pairs, _CELLS_BY_CHANCE * float(cells))


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6_000 else f"{seconds / 3600:.1f} h"


def _size(size: float) -> str:
    return Size().show(round(size))
