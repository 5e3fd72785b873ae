"""The Makefile end to end, and then its recipe in this process, which is quicker."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hyperwords.cli import make as recipes
from hyperwords.methods.records import METHODS
from hyperwords.settings import METHOD_PRESETS
from tests.reference import topics
from tests.reference.extras import posix

ROOT = Path(__file__).parents[2]
SMALL = ("SUB=0", "DIM=4", "EPOCHS=10")


@pytest.fixture(autouse=True)
def files(in_tmp):
    Path("books").mkdir()
    Path("books/one.txt").write_text(topics.text())
    Path("alike.txt").write_text(topics.similarity_set())
    Path("as.txt").write_text(topics.analogy_set())


def make(*words):
    """Free of the variables of a `make test` that may be running this."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = ["make", "--no-print-directory", "-C", ROOT, "VENV=", f"PYTHON={sys.executable}", *words]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


@pytest.fixture
def recipe(capsys):
    def run(*words, code=0):
        capsys.readouterr()
        result = recipes.run([*words[:1], "CORPUS=books", "WS=alike.txt", *SMALL, *words[1:]])
        said = capsys.readouterr()
        assert result == code, said.err
        return said

    return run


@pytest.fixture
def redone(recipe):
    """Build four methods, and give the artefacts that were written."""

    def run(*variables):
        before = topics.snapshot(Path("out")) if Path("out").exists() else {}
        recipe("build", "ppmi", "svd", "sgns", "glove", *variables)
        changed = topics.snapshot(Path("out")).items() - before.items()
        return {name.partition(".")[0] for name, _ in changed if name.endswith(".json")}

    return run


ALL = {"text", "counts", "ppmi", "svd", "sgns", "glove"}


@posix
def test_the_chain_runs_on_a_path_that_stays_text(in_tmp):
    corpus = Path("books/one.txt").rename(in_tmp / """it's "my" $(error a) $(b `c` #1; é.txt""")
    variables = [f"CORPUS={corpus}", f"OUT={in_tmp}/o ut", f"WS={in_tmp}/alike.txt", f"ANALOGY={in_tmp}/as.txt"]
    done = make("-j4", *variables, *SMALL, "WORDS=rivera", "ppmi", "svd", "sgns", "eval")
    assert done.returncode == 0, done.stderr
    rows = re.findall(r"^(\w+) +(\S+) \(100%\) +\d\.\d+/\d\.\d+ \(100%\)$", done.stdout, re.MULTILINE)
    assert [method for method, score in rows if float(score) > 0.6] == ["ppmi", "svd", "sgns"]
    assert re.search(r"^sgns +river", done.stdout, re.MULTILINE)


@posix
def test_help_is_the_default_and_every_method_is_a_target():
    assert make().stdout.startswith("make demo")
    assert re.findall(r"make build (\w+)", make("-n", *METHODS).stdout) == list(METHODS)


def test_a_changed_variable_redoes_only_what_depends_on_it(redone):
    assert redone() - {"glove-counts"} == ALL
    variables = []
    for variable, expected in [
        ("CPU=1", set()),
        ("EIG=1", set()),
        ("W_PLUS_C=1", set()),
        ("XMAX=10", {"glove"}),
        ("DIM=5", {"svd", "sgns", "glove"}),
        ("CDS=0.5", {"ppmi", "svd", "sgns"}),
        ("WIN=3", ALL - {"text"}),
        ("KEEP_CASE=yes", ALL),
    ]:
        variables.append(variable)
        assert redone(*variables) - {"glove-counts"} == expected, variable


def test_methods_whose_presets_differ_keep_their_own_counts(redone, monkeypatch):
    monkeypatch.setitem(METHOD_PRESETS, "song-svd", {"win": 1})
    assert redone("PRESET=song") == ALL | {"svd-counts", "svd-ppmi"}
    assert redone("PRESET=song") == set()


def test_changed_text_is_noticed_whatever_its_date(redone):
    redone()
    book = Path("books/one.txt")
    book.touch()
    assert redone() == set()
    book.write_text(book.read_text() + "\n")
    assert redone() == {"text"}
    book.write_text(topics.text())
    redone()
    status = book.stat()
    book.write_text(topics.text().replace("rivera", "riverz"))
    os.utime(book, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert redone() >= ALL
    Path("books/two.txt").write_text(topics.text(2))
    assert redone() >= ALL
    assert redone("CORPUS=books/one.txt") >= ALL


def test_a_changed_stop_list_or_starting_model_is_noticed(redone, recipe):
    Path("stop.txt").write_text("rivera\n")
    redone("STOP=stop.txt")
    Path("stop.txt").write_text("riverb\n")
    assert redone("STOP=stop.txt") - {"glove-counts"} == ALL - {"text"}
    assert "riverb" not in Path("out/svd.words.vocab").read_text()
    for seed in (1, 2):
        recipe("build", "sgns", "OUT=earlier", f"SEED={seed}")
        assert redone("STOP=stop.txt", "INIT=earlier/sgns") == {"sgns", "glove"}


def test_a_lost_replaced_or_half_written_artefact_is_made_again(redone, cli):
    redone()
    Path("out/svd.s.npy").unlink()
    cli("sgns", "--dim", 3, "books", "out/sgns")
    sidecar = Path("out/glove.json")
    sidecar.write_text(sidecar.read_text().replace('"complete": true', '"complete": false'))
    assert redone() == {"svd", "sgns", "glove"}


def test_eval_alone_brings_what_is_built_up_to_date(recipe):
    assert "nothing is built" in recipe("eval", code=2).err
    recipe("build", "dsg", "glove")
    said = recipe("eval", "XMAX=10")
    assert re.findall(r"^(\w+) .*\(100%\)", said.out, re.MULTILINE) == ["dsg", "glove"]
    assert f"{Path('out/glove')}: --dim" in said.err
    assert "dsg: --thr" not in said.err


def test_a_set_with_no_coverage_is_no_score(recipe):
    Path("foreign.txt").write_text("x y 1\ny z 2\nx z 3\n")
    said = recipe("eval", "ppmi", "WS=alike.txt foreign.txt")
    assert said.out.endswith("n/a\n")
    assert "0 of 3 covered" in said.err
    assert "no test set could be scored" in recipe("eval", "ppmi", "WS=foreign.txt", code=1).err


@pytest.mark.parametrize(
    ("variable", "code", "cause"),
    [
        ("DIMS=5", 2, "did you mean DIM?"),
        ("WIN=0", 2, "WIN must be a whole number"),
        ("DYN=maybe", 2, "DYN must be 1 or 0"),
        ("POS=1", 2, "cbow cannot honour --pos"),
        ("PRESET=best", 2, "unknown preset"),
        ("CORPUS=", 2, "name the text"),
        ("CORPUS=absent.txt", 1, "absent.txt"),
        ("CORPUS=.", 1, "inside the corpus"),
        ("CORPUS=-", 1, "save the text in a file"),
        ("WS=absent.txt", 1, "no such file or test set"),
    ],
)
def test_bad_variables_are_refused_before_the_work(recipe, variable, code, cause):
    assert cause in recipe("eval", "sgns", "cbow", variable, code=code).err
    assert not Path("out").exists()
