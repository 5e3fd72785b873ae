"""Build and score every configuration of a grid.

Usage:
    hyperwords sweep [options] <grid> <corpus> <dir>

A grid is a TOML file, or levy2015, song2018 or quick. Whatever configurations share is built once,
and the same command goes on where a killed one stopped. Writes <dir>/results.tsv, for `report`.

The grid decides the settings. A setting that is typed holds for every method that it applies to,
unless the grid gives a method a value of its own.

Example:
    hyperwords sweep quick my.txt out
    hyperwords sweep --dry-run --dim 100 --set 'glove.epochs = 15' levy2015 my.txt out

Options:
    --set KEYS            Replace keys of the grid: TOML, with commas between the keys.
    --dry-run             Print the plan, with estimates of time and disk, and build nothing.
    --drop                Delete counts, matrices and vectors once they are scored.
    --no-timing           Leave the grid's timed runs for later, when the machine is idle.
    --shard I/N           Run part I of N, counted from 1, as one job of an array.
    --scheduler ADDRESS   Run on the Dask cluster at this address. Its workers must see <dir>.
"""

import re
from pathlib import Path

from hyperwords.cli import Call, launch
from hyperwords.cli.console import print_lines
from hyperwords.errors import HyperwordsError, UsageError
from hyperwords.experiments.configuration import SCORING
from hyperwords.experiments.grid import load_grid
from hyperwords.experiments.grid_keys import VARIABLE
from hyperwords.progress import log
from hyperwords.settings import READING, RESOURCES

SETTINGS = (*READING, *VARIABLE, *SCORING, *RESOURCES, "device")
PRESET = None  # The grid has one.


def main(call: Call) -> None:
    shard, shards = _read_shard(call["--shard"] or "1/1")
    typed = call.typed | ({"preset": call["--preset"]} if call["--preset"] else {})
    grid = load_grid(call["<grid>"], typed, call["--set"] or "")
    corpus, folder, timing = call["<corpus>"], call["<dir>"], not call["--no-timing"]
    from hyperwords.experiments.estimates import describe_plan
    from hyperwords.experiments.sweep import Shard, design_sweep, sweep
    from hyperwords.rendering.text import text_lines

    if call["--dry-run"]:
        design = design_sweep(grid, corpus, folder, call.runtime, shards)
        return print_lines(text_lines(describe_plan(design, shard, call.runtime, timing)))

    where = {"shard": Shard(shard, shards), "scheduler": call["--scheduler"]}
    results = sweep(grid, corpus, folder, call.runtime, drop=call["--drop"], timing=timing, **where)
    own = [run for run in results.runs if run.shard == shard]
    for task in results.tasks:
        if gaps := [run for run in own if task in run.gaps]:
            log.warning("%d runs have no score on %s; %s: %s", len(gaps), task, gaps[0].name, gaps[0].gaps[task])
    if missing := results.missing_shards:
        log.info("these shards have not finished: %s", ", ".join(missing))
    table = Path(folder, "results.tsv")
    if failed := [run for run in results.failures if run.shard == shard]:
        summary = f"{len(failed)} failed, and {table} has the other runs"
        raise HyperwordsError(f"{summary}; {failed[0].name}: {failed[0].failure}")
    log.info("the scores are in %s; `hyperwords report` makes a page of them", table)


def _read_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard must be I/N with I from 1 to N, such as 2/12, not {text!r}")
    return int(match[1]), int(match[2])


if __name__ == "__main__":
    launch(__file__)
