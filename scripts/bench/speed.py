"""Time hyperwords beside its peers, as whole processes, and print a Markdown table.

Results are saved as they come, and a job that has one is not run again.
"""

import argparse
import importlib.util
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hyperwords.cli.dispatch import attempt, exit_after
from hyperwords.errors import HyperwordsError, UsageError
from hyperwords.evaluation.catalogue import locate
from hyperwords.formats.text import open_bytes
from hyperwords.settings import Runtime
from scripts.bench.measure import Run, measure
from scripts.bench.records import Record, Records, cpu_info, say
from scripts.bench.speed_table import NO_AVX512, report
from scripts.bench.workloads import COMPARISONS, FULL, JOBS, SMALL, WORKLOADS

_WARM_UP_BYTES = 2**21
_SHORT_SECONDS = 15
_MOST_PASSES = 6
_HASWELL = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse4.2",
    "OPENBLAS_CORETYPE": "Haswell",
}


class Bench:
    """Runs jobs in two folders: `work` has the corpus, and `warm` has its start, on which kernels are compiled."""

    def __init__(self, options: argparse.Namespace, records: Records) -> None:
        self.options, self.records = options, records
        self.work, self.warm = options.folder / "work", options.folder / "warm-up"
        self.passes = 1
        self.peers = {"pword2vec": options.pword2vec, "glove": options.glove}

    def unpack(self) -> None:
        for folder in (self.work, self.warm):
            folder.mkdir(exist_ok=True)
        with open_bytes(self.options.corpus) as source, (self.work / "corpus.txt").open("wb") as copy:
            start = source.read(_WARM_UP_BYTES)
            copy.write(start)
            shutil.copyfileobj(source, copy)
        (self.warm / "corpus.txt").write_text(start.decode(errors="ignore"))

    def take(self, name: str, variant: str) -> None:
        """Measure a job, and save the result or why there is none."""
        say(f"{name}{variant} ...")
        try:
            measured = self._reaching if JOBS[name].matches else self._measured
            record = measured(name, variant) if self._is_present(JOBS[name].requires) else {"problem": "absent"}
        except HyperwordsError as error:
            record = {"problem": str(error)}
        self.records.save(name + variant, record)
        say("    " + (record["problem"] or f"{record['seconds']:.1f} s, {record['quality']}"))

    def _reaching(self, name: str, variant: str) -> Record:
        """The run with the fewest epochs that scores as well as the peer did."""
        if not self.records.has(peer := JOBS[name].matches):
            return {"problem": "no score to reach"}
        for self.passes in range(1, _MOST_PASSES + 1):
            record = self._measured(name, variant)
            try:
                if float(record["quality"]) >= float(self.records.results[peer]["quality"]):
                    return record | {"quality": f"{record['quality']} with --epochs {self.passes}"}
            except ValueError:
                return {"problem": "not scored"}
        return {"problem": f"not reached in {_MOST_PASSES} epochs"}

    def _measured(self, name: str, variant: str) -> Record:
        job = JOBS[name]
        if job.is_ours:
            self._run(name, self.warm, variant)
        runs = [self._run(name, self.work, variant)]
        if runs[0].compiled:  # The corpus reached a kernel that its start did not.
            runs = [self._run(name, self.work, variant)]
        while job.is_ours and len(runs) < self.options.repeat and runs[0].seconds < _SHORT_SECONDS:
            runs.append(self._run(name, self.work, variant))
        median = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
        try:
            quality = job.quality(self.work, name, median.output) if job.quality else ""
        except (HyperwordsError, OSError, ValueError) as error:  # The time is still worth keeping.
            say(f"    {error}")
            quality = "not scored"
        figure = re.search(r"^figure ([\d.e-]+)$", median.output, re.MULTILINE)
        times = [run.seconds for run in runs]
        return asdict(median) | {"quality": quality, "figure": figure and float(figure[1]), "all_seconds": times}

    def _run(self, name: str, folder: Path, variant: str = "") -> Run:
        job, done = JOBS[name], folder / f".{name}.done"
        for source in job.reads:
            if not (folder / f".{source}.done").exists():
                self._run(source, folder)
        paths: dict[str, Any] = self.peers | {"google": "{google}" in job.command and locate("google", "analogy")}
        values: dict[str, object] = {key: shlex.quote(str(Path(path).resolve())) for key, path in paths.items() if path}
        values |= SMALL if folder == self.warm or self.options.small else FULL
        done.unlink(missing_ok=True)
        command = job.command.format(threads=Runtime().threads, passes=self.passes, **values)
        run = measure(command, folder, _haswell() if variant else {})
        if run.problem:
            raise HyperwordsError(f"{name} {run.problem}")
        done.touch()
        return run

    def _is_present(self, requirement: str) -> bool:
        if requirement in self.peers:
            return self.peers[requirement] is not None
        return not requirement or importlib.util.find_spec(requirement) is not None


def main(argv: Sequence[str]) -> None:
    options = _parse(argv)
    records = Records(options.folder)
    if not options.report:
        _run_all(options, records)
    print(report(records))


def _run_all(options: argparse.Namespace, records: Records) -> None:
    if not options.corpus:
        raise UsageError("name a file of clean text, as in `make bench CORPUS=enwiki.txt.xz`")
    if options.without_avx512 and "avx2" not in cpu_info():
        raise UsageError("--without-avx512 needs Linux and a processor with AVX2; drop it")
    for path in filter(None, (options.pword2vec, options.glove and options.glove / "cooccur")):
        path.stat()  # A wrong path is an error now, not after the jobs before it.
    records.begin(f"{options.corpus.name} ({options.corpus.stat().st_size:,} bytes)" + ", with --small" * options.small)
    bench = Bench(options, records)
    bench.unpack()
    chosen = [each for each in COMPARISONS if each.workload in (options.only or WORKLOADS)]
    for name, job in JOBS.items():
        if any(name in (each.ours, each.other) for each in chosen):
            for variant in ["", NO_AVX512] if options.without_avx512 and not job.requires else [""]:
                if not records.has(name + variant) or (options.again and job.is_ours):
                    bench.take(name, variant)


def _haswell() -> dict[str, str]:
    """The variables that keep numba, OpenBLAS and numpy to AVX2. numpy's names for the rest vary with its version."""
    from numpy._core._multiarray_umath import __cpu_dispatch__ as features

    wide = [feature for feature in features if feature.startswith(("AVX512", "X86_V4"))]
    return _HASWELL | {"NPY_DISABLE_CPU_FEATURES": " ".join(wide)}


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench.speed", description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, nargs="?", help="a file of clean English text, which may be compressed")
    add("--only", nargs="+", choices=WORKLOADS, metavar="NAME", help=f"some of: {', '.join(WORKLOADS)}")
    add("--pword2vec", type=Path, help="the pWord2Vec binary")
    add("--glove", type=Path, help="the folder of Stanford's binaries: vocab_count, cooccur, shuffle and glove")
    add("--without-avx512", action="store_true", help="run our jobs a second time, with AVX2 only")
    add("--repeat", type=int, default=3, help=f"runs of our jobs under {_SHORT_SECONDS} s, for a median (default: 3)")
    add("--again", action="store_true", help="measure our jobs anew, and keep the peers' saved results")
    add("--small", action="store_true", help="few epochs and dimensions, to try the benchmark on a small corpus")
    add("--folder", type=Path, default=Path("out/bench"), help="default: %(default)s")
    add("--report", action="store_true", help="only print the saved results")
    return parser.parse_args(argv)


if __name__ == "__main__":
    exit_after(lambda: attempt("bench", lambda: main(sys.argv[1:])))
