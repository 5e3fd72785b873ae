"""How words changed across the State of the Union addresses: the study in docs/drift.md.

Usage:
    state_of_the_union.py [--from WHEELS] <dir>

Writes the text of three periods and the plot under <dir>, and prints each command with its output.

Options:
    --from WHEELS  Take the addresses from this folder of wheels, and use no network.
"""

import os
import shlex
import sys
from pathlib import Path

from docopt import docopt

from hyperwords.cli import dispatch
from hyperwords.stages.testsets import addresses_by_year

PERIODS = {"1790-1879": range(1790, 1880), "1880-1945": range(1880, 1946), "1946-2026": range(1946, 2027)}
FLAGS = "--preset vanilla --thr 10 --win 4 --del-rare --weight linear --cds 0.75 --dim 100"


def write_periods(folder: Path, wheels: str | None) -> None:
    addresses = addresses_by_year(wheels)
    folder.mkdir(parents=True, exist_ok=True)
    for name, years in PERIODS.items():
        (folder / f"{name}.txt").write_text("".join(addresses.get(year, "") for year in years), "utf-8")


def run(command: str) -> None:
    print(f"\n$ hyperwords {command}", flush=True)
    if code := dispatch.run(shlex.split(command)):
        sys.exit(code)


def main() -> None:
    arguments = docopt(__doc__)
    folder = Path(arguments["<dir>"])
    if code := dispatch.attempt("state_of_the_union", lambda: write_periods(folder, arguments["--from"])):
        sys.exit(code)
    os.chdir(folder)
    texts = " ".join(f"{name}.txt" for name in PERIODS)
    run(f"drift --corpora {FLAGS} --top 6 SVD {texts}")
    run(f"drift --corpora {FLAGS} --shuffles 0 --words energy --plot drift.png SVD {texts}")


if __name__ == "__main__":
    main()
