"""Test this machine's GPU, and time each stage on it and on 1, 4 and 16 threads: `python -m scripts.bench.gpu`.

It needs no network and no data, and stops within eight minutes. The text is made up: every word has a hidden vector,
and a line's words lie near its topic. Quality is the rank correlation between the hidden cosines and the learned ones.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import spearmanr

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.samples import sample_lines
from hyperwords.evaluation.analogy_search import best_candidates
from hyperwords.formats.arrays import unit_rows
from hyperwords.machine import machine_cores
from hyperwords.methods.engine import plan, results
from hyperwords.methods.records import METHODS
from hyperwords.model.fitted import WordContextMatrix
from hyperwords.settings import Runtime, preset
from hyperwords.vectors.word_vectors import WordVectors

_SECONDS, _SECONDS_FOR_TESTS = 450, 120
_THREADS = (16, 4, 1)  # The slowest comes last, in case time runs out.
_METHODS = ("blend", "sgns", "ssg", "sssg", "cbow", "cwin", "glove")  # blend has counts, PPMI, an SVD and a DSG.
_EQUAL_QUALITY = 0.01
_WORDS, _JUDGED_WORDS, _HIDDEN_DIM, _TOPICS, _LINE_TOKENS = 20_000, 2_000, 16, 1_000, 50
_WARM_UP_TOKENS, _QUESTIONS = 30_000, 20_000

Timing = tuple[str, float, float | None]  # A stage, its seconds and the quality of its vectors


def hidden_vectors() -> np.ndarray:
    return unit_rows(np.random.default_rng(1).normal(size=(_WORDS, _HIDDEN_DIM)))


def write_text(path: Path, tokens: int) -> None:
    random, hidden, lines = np.random.default_rng(2), hidden_vectors(), []
    for topic in unit_rows(random.normal(size=(_TOPICS, _HIDDEN_DIM))):
        chances = np.exp(8 * hidden @ topic) / np.arange(10, _WORDS + 10)
        shape = (max(tokens // (_TOPICS * _LINE_TOKENS), 1), _LINE_TOKENS)
        lines += random.choice(_WORDS, shape, p=chances / chances.sum()).tolist()
    random.shuffle(lines)
    path.write_text("".join(" ".join(f"w{word}" for word in line) + "\n" for line in lines))


def quality(vectors: WordVectors) -> float:
    pairs = np.random.default_rng(3).integers(_JUDGED_WORDS, size=(2, 20_000))
    rows = vectors.lookup(f"w{word}" for word in range(_JUDGED_WORDS))[pairs]
    known = (rows >= 0).all(axis=0)
    hidden, learned = (np.multiply(*each).sum(axis=1) for each in (hidden_vectors()[pairs], vectors.unit[rows]))
    return float(spearmanr(hidden[known], learned[known]).statistic)


def stages(corpus: Corpus, runtime: Runtime, dim: int, epochs: int) -> Iterator[Timing]:
    """Counts and PPMI are worked out as they are read, so their time is in that of the SVD and of GloVe."""
    for method in _METHODS:
        goal = plan(METHODS[method].step, preset("recommended", method, dim=dim, epochs=epochs), corpus.digest)
        start = time.perf_counter()
        for job, value in results(goal, lambda: corpus, runtime):
            if not isinstance(value, WordContextMatrix):
                seconds, vectors = time.perf_counter() - start, WordVectors(value)
                yield job.step.name, seconds, quality(vectors)
                start = time.perf_counter()
    questions = np.random.default_rng(4).integers(len(vectors), size=(min(_QUESTIONS, len(vectors)), 3))
    start = time.perf_counter()
    best_candidates(vectors.unit, np.arange(len(vectors)), questions, 0.001, runtime)
    yield "analogies", time.perf_counter() - start, None


def print_timings(text: Path, where: str) -> None:
    """A line for each stage. Everything first runs on a little of the text, so that compiling is off the clock."""
    runtime = Runtime(device="cuda") if where == "GPU" else Runtime(cpu=int(where))
    corpus = Corpus(text, runtime=runtime, quotable=False)
    list(stages(sample_lines(corpus, _WARM_UP_TOKENS, 1, runtime), runtime, dim=8, epochs=1))
    for timing in stages(corpus, runtime, dim=100, epochs=2):
        print(json.dumps(timing), flush=True)


def run(words: list[str], seconds: float) -> tuple[bool, str]:
    """Whether a Python program ended well in so many seconds, and what it had printed."""
    try:
        done = subprocess.run([sys.executable, *words], stdout=subprocess.PIPE, timeout=max(seconds, 0), check=False)
    except subprocess.TimeoutExpired as late:
        print(f"out of time: {' '.join(words)}", file=sys.stderr)
        return False, (late.stdout or b"").decode()
    return not done.returncode, done.stdout.decode()


def table(columns: dict[str, dict[str, tuple[float, float | None]]]) -> Iterator[str]:
    """The GPU is set beside the most threads that ran the stage."""
    headings = [where if where == "GPU" else f"--cpu {where}" for where in columns]
    yield f"| Stage | {' | '.join(headings)} | GPU's speed-up |"
    yield "|---" + "|--:" * (len(columns) + 1) + "|"
    for stage in dict.fromkeys(stage for column in columns.values() for stage in column):
        found = {where: column[stage] for where, column in columns.items() if stage in column}
        cells = {
            where: f"{seconds:.2f} s" + ("" if score is None else f", {score:.3f}")
            for where, (seconds, score) in found.items()
        }
        verdict = ""
        if "GPU" in found and len(found) > 1:
            (ours, our_score), (theirs, their_score), *_ = found.values()
            is_equal = (our_score or 0) >= (their_score or 0) - _EQUAL_QUALITY
            verdict = f"{theirs / ours:.1f}x" if is_equal else "lower quality"
        yield f"| {stage} | {' | '.join(cells.get(where, 'not run') for where in columns)} | {verdict} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=4_000_000, help="the size of the made-up text")
    parser.add_argument("--no-gpu", action="store_true", help="time only the processor")
    parser.add_argument("--time", nargs=2, help=argparse.SUPPRESS)
    arguments, deadline = parser.parse_args(), time.monotonic() + _SECONDS
    if arguments.time:
        print_timings(Path(arguments.time[0]), arguments.time[1])
        return 0

    passed, places = [], [str(threads) for threads in _THREADS if threads <= machine_cores()]
    if not arguments.no_gpu:
        tests = Path(__file__).parents[2] / "tests/gpu"
        ended_well, said = run(["-m", "pytest", "-q", "-k", "hardware", str(tests)], _SECONDS_FOR_TESTS)
        print(said)
        passed, places = [ended_well], ["GPU", *places]
    columns = {}
    with TemporaryDirectory() as folder:
        write_text(text := Path(folder, "text"), arguments.tokens)
        for where in places:
            ended_well, said = run(["-m", "scripts.bench.gpu", "--time", str(text), where], deadline - time.monotonic())
            columns[where] = {stage: (seconds, score) for stage, seconds, score in map(json.loads, said.splitlines())}
            passed.append(ended_well)
    print(*table(columns), sep="\n")
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
