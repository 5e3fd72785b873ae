"""Time the reading of one text as plain lines, as a CSV and as JSONL.

Usage:
    reading.py [--cpu N] [--lines N] [--repeats N] <text>

Each line becomes a row, with three columns beside it. The three must give the same tokens. Run it as
`python -m scripts.bench.reading`.

Options:
    --cpu N      Threads (default: all cores).
    --lines N    Lines of the text to a document [default: 1].
    --repeats N  The best of so many runs is shown [default: 3].
"""

import csv
import json
import tempfile
import time
from itertools import islice
from pathlib import Path

from docopt import docopt

from hyperwords.corpus.corpus import Corpus


def write_tables(text: Path, lines: int, folder: Path) -> list[Path]:
    paths = [folder / "corpus.csv", folder / "corpus.jsonl"]
    with (
        text.open(encoding="utf-8") as source,
        paths[0].open("w", encoding="utf-8", newline="") as as_csv,
        paths[1].open("w", encoding="utf-8") as as_jsonl,
    ):
        table = csv.DictWriter(as_csv, ["id", "year", "party", "text"])
        table.writeheader()
        for at, document in enumerate(iter(lambda: "".join(islice(source, lines)), "")):
            row = {"id": at, "year": 1900 + at % 100, "party": "DR"[at % 2], "text": document.removesuffix("\n")}
            table.writerow(row)
            print(json.dumps(row), file=as_jsonl)
    return paths


def timed(path: Path, cpu: str | None) -> tuple[float, float, str]:
    wall, processor = time.perf_counter(), time.process_time()
    digest = Corpus(path, cpu=int(cpu) if cpu else None).digest
    return time.perf_counter() - wall, time.process_time() - processor, digest


def main() -> None:
    arguments = docopt(__doc__)
    text = Path(arguments["<text>"])
    with tempfile.TemporaryDirectory() as folder:
        paths = [text, *write_tables(text, int(arguments["--lines"]), Path(folder))]
        best = [min(timed(path, arguments["--cpu"]) for _ in range(int(arguments["--repeats"]))) for path in paths]
    for name, (wall, processor, digest) in zip(("plain", "CSV", "JSONL"), best, strict=True):
        if digest != best[0][2]:
            raise SystemExit(f"{name} gave other tokens than the plain text")
        ratios = wall / best[0][0], processor / best[0][1]
        print(f"{name:6} {wall:6.2f} s ({ratios[0]:.2f} x) {processor:6.2f} CPU s ({ratios[1]:.2f} x)")


if __name__ == "__main__":
    main()
