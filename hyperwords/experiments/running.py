"""Run a plan's steps, here or on other machines. All its state is in the folder, so a new run goes on from there."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from hyperwords.corpus.encoded import EncodedCorpus
from hyperwords.errors import HyperwordsError
from hyperwords.experiments.plan import Step, describe, steps_left
from hyperwords.experiments.scoring import score
from hyperwords.experiments.tagging import tag
from hyperwords.experiments.timing import time_training
from hyperwords.formats import checkpoint
from hyperwords.formats.artefact import beside, remove
from hyperwords.progress import log
from hyperwords.settings import Runtime
from hyperwords.stages.pipeline import run_step


class Workers(Protocol):
    def start(self, step: Step, rank: int) -> None:
        """Take on a step whose source is there. The lowest rank should run first."""

    def next_finished(self) -> tuple[int, str | None]:
        """Wait for a step to end. Returns its rank, and why it failed if it did."""


class ThisMachine:
    """One step at a time, each on all cores."""

    def __init__(self, corpora: Mapping[str, EncodedCorpus], runtime: Runtime) -> None:
        self._corpora, self._runtime = corpora, runtime
        self._ready: list[tuple[int, Step]] = []

    def start(self, step: Step, rank: int) -> None:
        heapq.heappush(self._ready, (rank, step))

    def next_finished(self) -> tuple[int, str | None]:
        rank, step = heapq.heappop(self._ready)
        return rank, attempt(step, self._corpora.__getitem__, self._runtime)


def run_steps(goals: Iterable[Step], workers: Workers, drop: bool = False) -> Iterator[tuple[Step, str]]:
    """Reach the goals, and yield each that cannot be reached, with the reason.

    With `drop`, an artefact is deleted once all the goals that come from it are reached.
    """
    goals = dict.fromkeys(goals)
    steps = steps_left(goals)
    ranks = {step: rank for rank, step in enumerate(steps)}
    users: dict[Step | None, list[Step]] = {}
    for step in steps:
        users.setdefault(step.source if step.source in ranks else None, []).append(step)
    needed = Counter(source for goal in goals if goal in ranks for source in goal.chain()[:-1])

    def start_users(source: Step | None) -> int:
        for user in users.get(source, ()):
            workers.start(user, ranks[user])
        return len(users.get(source, ()))

    def release(sources: Sequence[Step]) -> None:
        for source in sources:
            if drop and not needed[source] and source not in goals:
                remove(source.out)

    release(list({source for goal in goals for source in goal.chain()[:-1]}))  # What a killed run has left.
    running, ended = start_users(None), 0
    while running:
        rank, failure = workers.next_finished()
        step, running = steps[rank], running - 1
        if failure:
            lost = [each for each in steps if step in each.chain()]
            ended += len(lost)
            log.warning("%s failed: %s", describe(step), failure)
            yield from ((goal, failure) for goal in lost if goal in goals)
            continue
        ended += 1
        log.info("%d of %d done: %s", ended, len(steps), describe(step))
        running += start_users(step)
        if step in goals:
            needed.subtract(step.chain()[:-1])
            release(step.chain()[:-1])


def attempt(step: Step, corpus_of: Callable[[str], EncodedCorpus], runtime: Runtime) -> str | None:
    """Run a step, and return why it failed, if it did. A disk's error would fail the next too, and so is raised."""
    try:
        if not step.is_done():  # A lost worker may have finished it.
            _perform(step, corpus_of, runtime)
    except OSError:
        raise
    except HyperwordsError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


def _perform(step: Step, corpus_of: Callable[[str], EncodedCorpus], runtime: Runtime) -> None:
    if step.stage == "scores":
        score(step, runtime)
    elif step.stage == "tagging":
        tag(step, runtime)
    elif step.stage == "timing":
        time_training(step, corpus_of(step.corpus), runtime)
    else:
        source = step.source.out if step.source else corpus_of(step.corpus)
        resume = beside(step.out, checkpoint.SUFFIX).exists()
        run_step(step.stage, source, step.out, step.settings, runtime, resume=resume)
