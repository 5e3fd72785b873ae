"""The table of the speed benchmark."""

from scripts.bench.records import Record, Records, size, table
from scripts.bench.workloads import COMPARISONS, JOBS, Comparison

NO_AVX512 = ", no AVX-512"

_HEADINGS = "Work", "Beside", "Time", "Ratio", "CPU time", "Peak memory", "Quality"
_LEGEND = (
    "Each pair of figures is ours / the other's. Times are of whole processes, with kernels already compiled, and the "
    "ratio is the other's time over ours. Quality is the mean score (GloVe on w+c), or the worst relative error of a "
    "singular value against ARPACK's."
)


def report(records: Records) -> str:
    rows = [_row(each, "", records) for each in COMPARISONS if each.ours in records.results]
    rows += [_row(each, NO_AVX512, records) for each in COMPARISONS if each.ours + NO_AVX512 in records.results]
    return "\n\n".join([f"On {records.conditions}.", records.machine, table(_HEADINGS, rows), _LEGEND])


def _row(comparison: Comparison, variant: str, records: Records) -> list[str]:
    beside = JOBS[comparison.other]
    ours = records.results[comparison.ours + variant]
    other = records.results.get(comparison.other + variant * beside.is_ours, {"problem": "not run"})
    names = [JOBS[comparison.ours].label + variant, "our " * beside.is_ours + beside.label]
    if ours["problem"]:
        return [*names, ours["problem"]]
    if comparison.workload == "corpus2svd" and not other["problem"]:
        names[1] += "'s solve alone"
        other = other | {"seconds": other["figure"]}
    if comparison.by_figure and not other["problem"]:
        ours, other = (record | {"seconds": record["figure"]} for record in (ours, other))
    sides = [_figures(record) for record in (ours, other) if not record["problem"]]
    time, *rest = (" / ".join(filter(None, pair)) for pair in zip(*sides, strict=True))

    return [*names, time, other["problem"] or f"{other['seconds'] / ours['seconds']:.2f}x", *rest]


def _figures(record: Record) -> list[str]:
    return [f"{record['seconds']:.1f} s", f"{record['cpu_seconds']:.1f} s", size(record["memory"]), record["quality"]]
