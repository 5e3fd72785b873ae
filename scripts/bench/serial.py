"""Measure the share of each stage's CPU time that more cores cannot speed up, and print a Markdown table.

That is all that the main thread does, and the time that the other threads spend in the interpreter, which holds the
GIL. numpy's calls on small arrays hold it too, and are missed. Child processes run side by side.
It needs Linux's perf.
"""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from hyperwords.cli.dispatch import attempt, exit_after, run
from hyperwords.errors import HyperwordsError
from hyperwords.native import threads
from hyperwords.stages.testsets import write_demo_corpus
from scripts.bench.records import table

STAGES = {
    "Text to counts": "corpus2counts --thr 5 --win 5 --del --weight harmonic {corpus} counts.npz",
    "PPMI": "counts2ppmi --cds 0.75 counts.npz ppmi",
    "SVD": "ppmi2svd --dim 200 ppmi svd",
    "GloVe": "glove --dim 200 --epochs 10 counts.npz glove",
    **{name.upper(): f"{name} --preset song {{corpus}} {name}" for name in ("sgns", "cbow")},
    "Blend": "corpus2vectors {corpus} blend",
    "Analogies": "analogy_eval SGNS sgns google",
}


def shares(command: Sequence[str]) -> tuple[float, float]:
    """The main thread's share of the samples, and that of the others with the GIL."""
    perf = subprocess.Popen(f"perf record --quiet -e cpu-clock -F 999 -o samples -p {os.getpid()}".split())
    time.sleep(1)
    failed = run(list(command))
    perf.send_signal(signal.SIGINT)
    perf.wait()
    if failed:
        raise HyperwordsError(f"{command[0]} failed")
    lines = subprocess.check_output(["perf", "script", "-i", "samples", "-F", "pid,tid,ip,dso"], text=True).splitlines()
    samples = [(line.split()[0].partition("/"), Path(line.split()[-1]).name) for line in lines]
    own = [(thread == process, code) for (process, _, thread), code in samples if int(process) == os.getpid()]
    with_gil = sum(not is_main and code.startswith(("python", "libpython")) for is_main, code in own)
    return sum(is_main for is_main, _ in own) / len(samples), with_gil / len(samples)


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench.serial", description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text; for Blend alone, any corpus")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=STAGES, default=STAGES, help="each needs those that it reads")
    options, rows = parser.parse_args(argv), []
    threads.interruptible = lambda work: work()  # Such a call is serial, so it counts as the main thread's.
    corpus, folder = options.corpus.absolute(), options.folder.absolute()
    (folder / "warm-up").mkdir(parents=True, exist_ok=True)
    write_demo_corpus(folder / "warm-up/start.txt")
    for stage in options.only:
        os.chdir(folder / "warm-up")  # Imports and the loading of kernels are left out.
        run(shlex.split(STAGES[stage].format(corpus="start.txt") + " --quiet"))
        os.chdir(folder)
        main_thread, with_gil = shares(shlex.split(STAGES[stage].format(corpus=shlex.quote(str(corpus))) + " --quiet"))
        serial = main_thread + with_gil
        rows.append([stage, f"{main_thread:.1%}", f"{with_gil:.1%}", f"{1 / (serial + (1 - serial) / 16):.1f}x"])
    print(table(["Stage", "Main thread", "Others, with the GIL", "Predicted speed-up on 16 cores"], rows))


if __name__ == "__main__":
    exit_after(lambda: attempt("serial", lambda: main(sys.argv[1:])))
