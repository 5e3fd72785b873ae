"""What a sweep has not measured, and why."""

from collections.abc import Iterator

from hyperwords.experiments.report import wording as say
from hyperwords.experiments.report.scoreboard import Scoreboard, grouped
from hyperwords.experiments.results import Results
from hyperwords.rendering.elements import Bullets, Code, Element, Inline, Paragraph


def shortfall(results: Results) -> str:
    """One clause for each thing that is missing. Empty for a whole sweep."""
    clauses = []
    if shards := results.missing_shards:
        clauses.append(f"no full results from shard{'s' * (len(shards) > 1)} {say.listed(shards)}")
    if results.pending:
        clauses.append(f"{say.counted(len(results.pending), 'run')} not finished")
    if results.failures:
        clauses.append(f"{say.counted(len(results.failures), 'run')} failed")
    return "; ".join(clauses)


def elements(board: Scoreboard) -> Iterator[Element]:
    results = board.results
    if results.pending:
        yield Paragraph("Run the same sweep command again to finish. It goes on where it stopped.")
        items: list[Inline] = []
        for shard, runs in sorted(grouped(results.pending, lambda run: run.shard).items()):
            methods = say.listed([*dict.fromkeys(say.method_name(run.configuration.method) for run in runs)])
            where = [Code(f"--shard {shard}/{results.shards}"), ": "] if results.shards > 1 else []
            items.append([*where, f"{say.counted(len(runs), 'run')} not finished, of {methods}."])
        yield Bullets(items)
    for reason, runs in grouped(results.failures, lambda run: run.failure or "").items():
        rows = [[run.name, say.label(run.configuration, [*results.varied, "seed"]), f"{run.tokens:,}"] for run in runs]
        title = f"{say.counted(len(runs), 'run')} failed"
        yield say.table(title, reason, ["Name", "Configuration", "Tokens"], rows, labels=2)
    gaps = grouped(((gap, run.name) for run in results.runs for gap in run.gaps.items()), lambda each: each[0])
    if gaps:
        yield Paragraph("These configurations were built, but have no score on a test set:")
        yield Bullets([_gap(*gap, [*dict.fromkeys(name for _, name in named)]) for gap, named in gaps.items()])


def _gap(task: str, reason: str, names: list[str]) -> Inline:
    who = say.listed(names if len(names) <= 6 else [*names[:5], f"{len(names) - 5:,} more"])
    return [Code(task), f", for {who}: {reason}"]
