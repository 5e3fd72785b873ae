"""Take a synthetic corpus through the stages, and print their time, memory and disk.

Results are saved as they come, and a step that has one is not run again. Files go once no step needs them.
"""

import argparse
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from hyperwords.cli.dispatch import attempt, exit_after
from hyperwords.formats.matrix import open_matrix
from hyperwords.options import Size
from scripts.bench.measure import PYTHON, SPARE_DISK, Run, measure
from scripts.bench.records import Records, say, size, table

_WARM_UP = {"tokens": 500_000, "thr": 20, "dim": 16, "memory": "16M"}  # So little memory that the stages spill.


@dataclass(frozen=True)
class Step:
    source: str | None  # The step whose output this one reads.
    output: str
    command: str


_OURS = PYTHON + " -m scripts.bench.programs with_bars %s --memory {memory} --tmp ."
STEPS = {
    "corpus": Step(None, "corpus.txt", PYTHON + " -m scripts.bench.synthetic corpus.txt {tokens}"),
    "counts2": Step("corpus", "counts2.npz", _OURS % "corpus2counts corpus.txt counts2.npz --thr {thr} --win 2"),
    "ppmi": Step("counts2", "ppmi.npz", _OURS % "counts2ppmi counts2.npz ppmi --cds 0.75"),
    "svd": Step("ppmi", "svd.ut.npy", _OURS % "ppmi2svd ppmi svd --dim {dim}"),
    "sgns": Step("corpus", "sgns.words.npy", _OURS % "sgns corpus.txt sgns --preset song --thr {thr} --epochs 1"),
    "counts10": Step("corpus", "counts10.npz", _OURS % "corpus2counts corpus.txt counts10.npz --thr {thr} --win 10"),
}


def main(argv: Sequence[str]) -> None:
    options = _parse(argv)
    records = Records(options.folder)
    if not options.report:
        records.begin(f"--thr {options.thr}, an SVD of --dim {options.dim}, and SGNS by preset song for one epoch")
        chosen = [name for name in STEPS if name in (options.steps or STEPS)]
        for tokens in [options.tokens // 10] * options.tenth + [options.tokens]:
            _take_through(chosen, tokens, options, records)
    print(report(records))


def report(records: Records) -> str:
    rows = []
    for record in sorted(records.results.values(), key=lambda each: (list(STEPS).index(each["step"]), each["tokens"])):
        tenth = _key(record["step"], record["tokens"] // 10, record["budget"])
        comparable = records.has(tenth) and not record["problem"]
        growth = f"{record['seconds'] / records.results[tenth]['seconds']:.1f}x" if comparable else ""
        memory = size(record["memory"])
        if STEPS[record["step"]].source:
            memory += f", {record['memory'] / record['budget']:.0%} of {size(record['budget'])}"
        times = f"{record['seconds']:.1f} s", growth, f"{record['cpu_seconds']:.1f} s"
        outcome = record["made"] + "; the time includes compiling" * record["compiled"]
        rows.append([record["step"], f"{record['tokens']:,}", *times, memory, size(record["disk"]), outcome])
    headings = "Step", "Tokens", "Time", "Against a tenth", "CPU time", "Peak memory", "Peak new disk", "Output"
    return f"Synthetic text, at {records.conditions}.\n\n{records.machine}\n\n{table(headings, rows)}"


def _take_through(chosen: list[str], tokens: int, options: argparse.Namespace, records: Records) -> None:
    folder, values = options.folder / str(tokens), vars(options) | {"tokens": tokens}
    folder.mkdir(exist_ok=True)
    failed: set[str] = set()

    def lacks(name: str) -> bool:
        return not records.has(_key(name, tokens, options.memory))

    def take(name: str) -> None:
        source = STEPS[name].source
        if source and source not in failed and not (folder / STEPS[source].output).exists():
            take(source)
        if source in failed:
            failed.add(name)
            return say(f"{name}: left out, since {source} did not finish")
        _warm_up(name, options.folder / "warm-up")
        say(f"{name}, {tokens:,} tokens ...")
        command = STEPS[name].command.format_map(values)
        run = measure(command, folder, spare_disk=options.spare_disk, time_limit=options.time_limit)
        say(f"    {run.seconds:.1f} s, {size(run.memory)} of memory, {size(run.disk)} of disk {run.problem}")
        if run.problem:
            failed.add(name)
        if lacks(name):
            known = {"step": name, "tokens": tokens, "budget": options.memory, "compiled": run.compiled, "output": ""}
            records.save(_key(name, tokens, options.memory), asdict(run) | known | {"made": _made(name, folder, run)})

    for name in chosen:
        if lacks(name):
            take(name)
        needed = {step.source for later, step in STEPS.items() if lacks(later)}
        for spent in STEPS.keys() - needed:
            for path in folder.glob(f"{spent}.*"):
                path.unlink()
    shutil.rmtree(options.folder / "warm-up", ignore_errors=True)


def _warm_up(name: str, folder: Path) -> None:
    """Compile a step's kernels, on a tiny corpus."""
    folder.mkdir(exist_ok=True)
    step = STEPS[name]
    if not (folder / step.output).exists():
        if step.source:
            _warm_up(step.source, folder)
        measure(step.command.format_map(_WARM_UP), folder)


def _made(name: str, folder: Path, run: Run) -> str:
    path = folder / STEPS[name].output
    if run.problem:
        bars = re.findall(r"(\w[\w ]*): +(\d+%|[\d.]+[kMG]? \w+ (?=\[))", run.output)
        return run.problem + "".join(f", at {done.strip()} of {label}" for label, done in bars[-1:])
    stored = size(sum(file.stat().st_size for file in folder.glob(f"{name}.*")))
    if path.suffix == ".npz":
        matrix = open_matrix(path)
        return f"{stored}: {matrix.shape[0]:,} words, {matrix.nnz:,} cells"
    if path.suffix == ".npy":
        return f"{stored}: {' x '.join(f'{length:,}' for length in np.load(path, mmap_mode='r').shape)}"
    return stored


def _key(step: str, tokens: int, memory: int) -> str:
    return f"{step}, {tokens} tokens" + f", {size(memory)}" * (step != "corpus")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench.scale", description=__doc__)
    add = parser.add_argument
    add("--steps", nargs="+", choices=STEPS, help="default: all")
    add("--tokens", type=int, default=1_500_000_000, help="default: %(default)s")
    add("--tenth", action="store_true", help="first run the steps on a tenth of the text")
    add("--memory", type=Size().convert, default="4G", help="the stages' --memory (default: %(default)s)")
    add("--thr", type=int, default=100, help="default: %(default)s")
    add("--dim", type=int, default=500, help="of the SVD (default: %(default)s)")
    add("--spare-disk", type=Size().convert, default=SPARE_DISK, help="stop a step that leaves less than this free")
    add("--time-limit", type=float, default=float("inf"), help="stop a step after this many seconds")
    add("--folder", type=Path, default=Path("out/bench-scale"), help="default: %(default)s")
    add("--report", action="store_true", help="only print the saved results")
    return parser.parse_args(argv)


if __name__ == "__main__":
    exit_after(lambda: attempt("bench-scale", lambda: main(sys.argv[1:])))
