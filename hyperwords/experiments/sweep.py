"""A sweep from end to end: plan a grid on a corpus, run what is left of it, and write the tables."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hyperwords.corpus.corpus import Corpus
from hyperwords.errors import InputError
from hyperwords.experiments.cluster import Cluster, connect
from hyperwords.experiments.design import Design
from hyperwords.experiments.grid import Grid
from hyperwords.experiments.results import ARTEFACTS, FAILED, PLAN, Results, gather
from hyperwords.experiments.running import ThisMachine, Workers, run_jobs
from hyperwords.experiments.scoring import find_test_sets
from hyperwords.experiments.tables import write_scores, write_speeds
from hyperwords.experiments.tagging import find_tagged_texts
from hyperwords.formats.artefact import Origin, PathLike, beside, reading, remove, writing
from hyperwords.methods.engine import Job
from hyperwords.methods.records import METHODS
from hyperwords.settings import Runtime
from hyperwords.stages.pipeline import input_files

RESULTS, SPEEDS = "results", "speeds"


class Shard(NamedTuple):
    number: int  # From 1.
    of: int


WHOLE = Shard(1, 1)


def design_sweep(grid: Grid, corpus: PathLike, folder: PathLike, runtime: Runtime, shards: int = 1) -> Design:
    """Read the test sets, then the corpus, and plan. Nothing is written in `folder`."""
    input_files(corpus, folder, grid.common)
    nearest = next(place for place in (Path(folder).absolute(), *Path(folder).absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(folder, "cannot write here; choose another place")
    test_sets, tagged_texts = find_test_sets(grid.test_sets, grid.common), find_tagged_texts(grid)
    encoded = Corpus(corpus, grid.common, runtime, quotable=False)
    design = Design(grid, encoded, test_sets, tagged_texts, folder, runtime, shards)
    design.check()
    return design


def sweep(
    grid: Grid,
    corpus: PathLike,
    folder: PathLike,
    runtime: Runtime | None = None,
    *,
    shard: Shard = WHOLE,
    scheduler: str | None = None,
    drop: bool = False,
    timing: bool = True,
) -> Results:
    """Make the measurements that `folder` lacks, and try again those that failed. Failures are in the results.

    `scheduler` is a Dask scheduler's address. `drop` deletes artefacts once they are scored. Timed runs come last,
    one at a time and on this machine; without `timing` they are left for a later call.
    """
    runtime, folder = runtime or Runtime(), Path(folder)
    for each in grid.configurations:
        if each.timed or not scheduler:  # A cluster's GPUs are on its workers.
            METHODS[each.method].check(each.settings, runtime)
    with connect(scheduler) if scheduler else nullcontext() as client:
        design = design_sweep(grid, corpus, folder, runtime, shard.of)
        manifest = design.manifest() | {"preparation": design.corpus.preparation.record()}
        digest = _write_plan(folder, design, manifest)
        here = ThisMachine(design.corpora, runtime)
        workers = Cluster(client, design.corpora, folder / ARTEFACTS, runtime) if client else here
        _measure(design.goals(shard.number, timed=False), workers, drop)
    if timing:
        _measure(design.goals(shard.number, timed=True), here, drop)

    # The results are gathered under the lock, so that the last shard to write has them all.
    with writing(folder / RESULTS, Origin("sweep", "results")) as draft:
        results, draft.digest = gather(folder, manifest, design.tasks), digest
        write_scores(draft.path(".tsv"), results)
    if any(run.speed for run in results.timed):
        with writing(folder / SPEEDS, Origin("sweep", "results")) as draft:
            draft.digest = digest
            write_speeds(draft.path(".tsv"), results)
    return results


def _measure(goals: Sequence[Job], workers: Workers, drop: bool) -> None:
    for goal in goals:
        beside(goal.out, FAILED).unlink(missing_ok=True)
    for goal, failure in run_jobs(goals, workers, drop):
        goal.out.parent.mkdir(exist_ok=True)
        beside(goal.out, FAILED).write_text(failure + "\n", "utf-8", "backslashreplace")


def _write_plan(folder: Path, design: Design, manifest: dict[str, Any]) -> str:
    """Returns the plan's digest. The tables of another plan go, since they would pass for this one's."""
    digest = hashlib.sha256(json.dumps(manifest).encode()).hexdigest()
    with writing(folder / PLAN, Origin("sweep", "plan")) as draft:
        draft.digest, draft.notes = digest, manifest
        arrays: dict[str, Any] = {}
        for at, task in enumerate(design.tasks.values()):
            parts = {"items": task.items, "units": task.units, "gold": task.gold}
            arrays |= {f"{at}.{name}": array for name, array in parts.items() if array is not None}
        np.savez_compressed(draft.path(".npz"), **arrays)
        for table in (folder / RESULTS, folder / SPEEDS):
            if _is_of_another_plan(table, digest):
                remove(table)
    return digest


def _is_of_another_plan(table: Path, digest: str) -> bool:
    try:
        with reading(table) as sidecar:
            return sidecar.get("kind") == "results" and sidecar.get("inputs_sha256") != digest
    except InputError:  # Another shard is writing it.
        return False
