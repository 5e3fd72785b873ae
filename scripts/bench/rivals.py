"""Score blend beside fastText and gensim's skip-gram on one corpus, and print a Markdown table.

Some words that no test set has are renamed first, as look-alikes of others. Each run is saved as it ends. A
peer is not run again, and blend only when hyperwords has changed. fastText is left out unless its module is
installed (`pip install fasttext-wheel`).
"""

import argparse
import shlex
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

import hyperwords
from hyperwords.cli.dispatch import attempt, exit_after
from hyperwords.errors import HyperwordsError
from hyperwords.formats.artefact import digest_files
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.cleaning import clean_corpus
from scripts.bench.held_out import MEASURES, Score, Tests
from scripts.bench.look_alikes import KINDS, Planted, found_near, plant
from scripts.bench.measure import PYTHON, measure
from scripts.bench.records import Records, say, table

SYSTEMS = ("blend", "fasttext", "gensim")
SIMILARITY = {
    "en": ["ws353", "bruni_men", "simlex999", "luong_rare", "radinsky_mturk"],
    "de": ["de_gur350", "de_schm280", "de_simlex999", "de_ws353_relatedness", "de_ws353_similarity", "de_zg222"],
}
ANALOGIES = {"en": "google", "de": "de_google"}
ENDINGS = {"en": ("s", "er", "ed", "ing"), "de": ("s", "er", "en", "e")}


def compare(options: argparse.Namespace) -> None:
    sets, folder = [*SIMILARITY[options.language], *options.similarity], options.folder.absolute()
    tests, records, runtime = Tests(sets, ANALOGIES[options.language]), Records(folder), Runtime(cpu=options.cpu)
    folder.mkdir(parents=True, exist_ok=True)
    clean_corpus([options.corpus], folder / "corpus.txt", Settings(), runtime)
    planted = plant(folder / "corpus.txt", ENDINGS[options.language], tests.words())
    names = ", ".join(Path(name).stem for name in sets)
    records.begin(f"the text {digest_files([folder / 'corpus.txt'])[:12]}, --cpu {runtime.threads} and {names}")
    source = digest_files(sorted(Path(hyperwords.__file__).parent.rglob("*.py")))
    if "blend" in options.systems:
        records.results = {name: each for name, each in records.results.items() if each["version"] in ("", source)}
    for system in options.systems:
        if system != "blend" and not find_spec(system):
            say(f"{system} is not installed, so it is not run")
            continue
        for seed in range(1, 2 if system == "fasttext" else options.seeds + 1):
            name, version = f"{system}-{seed}", source if system == "blend" else ""
            if not records.has(name):
                say(f"{name} ...")
                seconds = _run(system, seed, folder, tests, planted, runtime)
                records.save(name, {"system": system, "version": version, "problem": "", **seconds})
    print(records.machine, "", report(records, tests), sep="\n")


def _run(system: str, seed: int, folder: Path, tests: Tests, planted: Planted, runtime: Runtime) -> dict[str, float]:
    """Train, keep the outcome of each item, and delete the model."""
    with TemporaryDirectory(dir=folder) as work:
        if system == "blend":  # Kernels are compiled once for a machine, and not on the clock.
            start = [" ".join(map(str, range(at, at + 20))) for at in range(1000)]
            hyperwords.fit(start, epochs=1, tol=0.5, cpu=runtime.threads)
        arguments = shlex.join([system, str(folder / "corpus.txt"), "model", str(seed), str(runtime.threads)])
        run = measure(f"{PYTHON} -m scripts.bench.peers {arguments}", Path(work))
        if run.problem:
            raise HyperwordsError(f"{system} {run.problem}")
        vectors = hyperwords.load(Path(work, "model"))
        outcomes = tests.outcomes(vectors, runtime) | found_near(vectors, planted)
    np.savez_compressed(folder / f"{system}-{seed}.npz", allow_pickle=False, **outcomes)
    return {"cpu_seconds": run.cpu_seconds, "seconds": run.seconds}


def report(records: Records, tests: Tests) -> str:
    """Each system's scores, and blend's lead over each peer with a 95% interval over the items of the test sets."""
    outcomes = {name: dict(np.load(records.path.with_name(f"{name}.npz"))) for name in records.results}
    rows, scores = [], {}
    for system in SYSTEMS:
        if names := [name for name, record in records.results.items() if record["system"] == system]:
            scores[system] = own = tests.scores([outcomes[name] for name in names], list(outcomes.values()))
            cells = [f"{own[name].value:.3f}" if name in own else "" for name in MEASURES]
            near = (np.concatenate([outcomes[name][kind] for name in names]) for kind in KINDS)
            cells += [f"{each.mean():.1%}" if len(each) else "" for each in near]
            times = (fmean(records.results[name][key] for name in names) for key in ("cpu_seconds", "seconds"))
            rows.append([system, str(len(names)), *cells, *(f"{seconds:.0f}" for seconds in times)])
    for peer in (peer for peer in SYSTEMS[1:] if {peer, "blend"} <= scores.keys()):
        rows.append([f"blend less {peer}", "", *_leads(scores["blend"], scores[peer])])
    look_alikes = (f"look-alikes by {kind}" for kind in KINDS)
    return table(["", "runs", *MEASURES, *look_alikes, "CPU seconds", "clock seconds"], rows)


def _leads(ours: dict[str, Score], theirs: dict[str, Score]) -> Iterator[str]:
    for name in MEASURES:
        if name in ours and name in theirs:
            low, high = np.nanquantile(ours[name].samples - theirs[name].samples, [0.025, 0.975])
            yield f"{ours[name].value - theirs[name].value:+.3f} ({low:+.3f} to {high:+.3f})"
        else:
            yield ""


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="make bench-quality", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("out/bench-quality"), help="one for each corpus")
    parser.add_argument("--language", choices=SIMILARITY, default="en")
    parser.add_argument("--similarity", action="append", default=[], metavar="FILE", help="one more set of pairs")
    parser.add_argument("--systems", nargs="*", choices=SYSTEMS, default=SYSTEMS, help="none only prints the table")
    parser.add_argument("--seeds", type=int, default=3, help="fastText takes no seed, and is run once")
    parser.add_argument("--cpu", type=int)
    options = parser.parse_args(argv)
    return attempt("bench-quality", lambda: compare(options))


if __name__ == "__main__":
    exit_after(lambda: main(sys.argv[1:]))
