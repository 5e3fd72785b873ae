"""A corpus, test sets and a grid that are small enough to sweep in a moment."""

import csv
import re
from pathlib import Path

from tests.reference import topics

COMMON = 'thr = 1\ndim = 8\nsimilarity = ["pairs.txt"]\nanalogy = ["questions.txt"]\n'
FOUR_METHODS = """
methods = ["ppmi", "svd", "sgns", "glove"]
win = [2, 3]
dyn = true
eig = [0, 1]
epochs = 3
"""


def write_inputs(grid=FOUR_METHODS):
    """In the working folder. Returns the first two arguments of `sweep`."""
    Path("my.txt").write_text(topics.text())
    Path("pairs.txt").write_text(topics.similarity_set())
    Path("questions.txt").write_text(topics.analogy_set())
    Path("grid.toml").write_text(COMMON + grid)
    return "grid.toml", "my.txt"


def write_tagged(prefix):
    """Train, dev and test files in which a word's tag is its topic."""
    lines = topics.text(lines=6).lower().replace(".", "").splitlines()
    text = "\n".join("".join(f"{word}\t{word[:-1]}\n" for word in line.split()) for line in lines)
    for part in ("train", "dev", "test"):
        Path(f"{prefix}{part}").write_text(text)


def rows(table="out/results.tsv"):
    return list(csv.DictReader(Path(table).read_text().splitlines(), delimiter="\t"))


def steps_run(log):
    """The stage of each step that a sweep's stderr says was done."""
    return re.findall(r"\d+ of \d+ done: (\w+)", log)


def artefacts(folder, *stages):
    """The bytes of these stages' files, by name. Sidecars are left out."""
    paths = (path for stage in stages for path in Path(folder, "artefacts").glob(f"{stage}-*"))
    return {path.name: path.read_bytes() for path in paths if path.suffix != ".json"}
