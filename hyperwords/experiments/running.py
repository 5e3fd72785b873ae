"""Run a plan's jobs, here or on other machines. All its state is in the folder, so a new run goes on from there."""

import heapq
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Protocol

from hyperwords.corpus.corpus import Corpus
from hyperwords.errors import HyperwordsError, InputError
from hyperwords.experiments.plan import SCORES, TAGGING, TIMING, Measurement, describe
from hyperwords.experiments.scoring import score
from hyperwords.experiments.tagging import tag
from hyperwords.experiments.timing import time_training
from hyperwords.formats import checkpoint
from hyperwords.formats.artefact import beside, remove
from hyperwords.methods.engine import Job, jobs_left, keep
from hyperwords.progress import log
from hyperwords.settings import Runtime

_BEFORE_TRACEBACK = "\0"


class Workers(Protocol):
    def start(self, job: Job, rank: int) -> None:
        """Take on a job whose sources are there. The lowest rank should run first."""

    def next_finished(self) -> tuple[int, str | None]:
        """Wait for a job to end. Returns its rank, and why it failed if it did."""


class ThisMachine:
    """One job at a time, each on all cores."""

    def __init__(self, corpora: Mapping[str, Corpus], runtime: Runtime) -> None:
        self._corpora, self._runtime = corpora, runtime
        self._ready: list[tuple[int, Job]] = []

    def start(self, job: Job, rank: int) -> None:
        heapq.heappush(self._ready, (rank, job))

    def next_finished(self) -> tuple[int, str | None]:
        rank, job = heapq.heappop(self._ready)
        return rank, attempt(job, self._corpora.__getitem__, self._runtime)


def run_jobs(goals: Iterable[Job], workers: Workers, drop: bool = False) -> Iterator[tuple[Job, str]]:
    """Reach the goals, and yield each that cannot be reached, with the reason.

    With `drop`, an artefact is deleted once all the goals that come from it are reached.
    """
    goals = dict.fromkeys(goals)
    jobs = jobs_left(goals)
    ranks = {job: rank for rank, job in enumerate(jobs)}
    waiting = {job: ranks.keys() & job.sources for job in jobs}
    needed = Counter(source for goal in goals if goal in ranks for source in goal.chain()[:-1])

    def start_ready() -> int:
        ready = [job for job, sources in waiting.items() if not sources]
        for job in ready:
            del waiting[job]
            workers.start(job, ranks[job])
        return len(ready)

    def release(sources: Iterable[Job]) -> None:
        for source in sources:
            if drop and not needed[source]:
                remove(source.out)

    release({source for goal in goals for source in goal.chain()[:-1]})  # What a killed run has left.
    running, ended = start_ready(), 0
    while running:
        rank, failure = workers.next_finished()
        job, running = jobs[rank], running - 1
        if failure:
            lost = [job, *(each for each in waiting if job in each.chain())]
            ended += len(lost)
            failure, _, trace = failure.partition(_BEFORE_TRACEBACK)
            log.warning("%s failed: %s", describe(job), failure)
            for line in trace.splitlines():
                log.warning("%s", line)
            yield from ((goal, failure) for goal in lost if goal in goals)
            continue
        ended += 1
        log.info("%d of %d done: %s", ended, len(jobs), describe(job))
        for sources in waiting.values():
            sources.discard(job)
        running += start_ready()
        if job in goals:
            needed.subtract(job.chain()[:-1])
            release(job.chain()[:-1])


def attempt(job: Job, corpus_of: Callable[[str], Corpus], runtime: Runtime) -> str | None:
    """Run a job, and return why it failed, if it did. A disk's error would fail the next too, and so is raised."""
    try:
        if not job.is_done():  # A lost worker may have finished it.
            _perform(job, partial(corpus_of, job.corpus), runtime)
    except OSError:
        raise
    except InputError as error:  # The report quotes it.
        return str(InputError(Path(error.path).name, error.problem, error.line))
    except HyperwordsError as error:
        return str(error)
    except MemoryError as error:
        return f"MemoryError: {error}"
    except Exception as error:  # A bug. The other jobs go on, and the traceback comes back from wherever this ran.
        return f"{type(error).__name__}: {error}{_BEFORE_TRACEBACK}{traceback.format_exc()}"
    return None


def _perform(job: Job, corpus: Callable[[], Corpus], runtime: Runtime) -> None:
    if not isinstance(job, Measurement):
        keep(job, corpus, runtime, resume=beside(job.out, checkpoint.SUFFIX).exists())
    elif job.step == TIMING:
        time_training(job, corpus(), runtime)
    else:
        {SCORES: score, TAGGING: tag}[job.step](job, runtime)
