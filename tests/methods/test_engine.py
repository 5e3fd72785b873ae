"""A new method is one record and its own code, even with two branches."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.cli import make
from hyperwords.experiments import grid_keys
from hyperwords.methods.engine import jobs_left, plan
from hyperwords.methods.records import METHODS, Method
from hyperwords.methods.steps import FACTORIZE, TRAIN_GLOVE, Step
from hyperwords.model.fitted import Weights
from hyperwords.options import Choice
from hyperwords.settings import METHOD_PRESETS, Settings
from tests.reference import topics
from tests.reference.sweeps import steps_run, write_inputs

JOINED = Step("joined", (FACTORIZE, TRAIN_GLOVE), (), "tests.methods.test_engine:join", kind="embedding")


def join(svd, glove, settings, runtime):
    tables = {"words": np.hstack([svd.u, glove.tables["words"]])}
    return Weights(tables=tables, **svd.labels() | {"contexts": ()})


@pytest.fixture
def joined(in_tmp, monkeypatch):
    monkeypatch.setitem(METHODS, "joined", Method("Joined", JOINED, ("nrm",)))
    monkeypatch.setitem(METHOD_PRESETS, "recommended-joined", {"dim": 3, "sub": 0, "neg": 1})
    Path("my.txt").write_text(topics.text())
    return hw.fit("my.txt", "joined")


def test_fit_the_command_and_make_agree_on_it(cli, joined):
    cli("corpus2vectors", "--method", "joined", "my.txt", "one")
    assert make.run(["build", "joined", "CORPUS=my.txt", "OUT=made"]) == 0
    assert joined.vector_size == 6
    for path in ("one/joined", "made/joined"):
        np.testing.assert_array_equal(hw.load(path).vectors, joined.vectors)
        assert cli("nearest", path, "rivera").out == cli("nearest", "JOINED", path, "rivera").out


def test_a_sweep_runs_what_its_branches_share_once(cli, joined, monkeypatch):
    monkeypatch.setitem(grid_keys._AXES, "methods", Choice(*METHODS))  # It lists the records when it is imported.
    done = cli("sweep", "--drop", *write_inputs('methods = ["joined", "svd"]'), "out")
    assert sorted(steps_run(done.err)) == ["counts", "glove", "joined", "ppmi", "scores", "scores", "svd"]
    assert not list(Path("out/artefacts").iterdir())


def test_sources_come_first():
    assert [job.step.name for job in jobs_left([plan(JOINED, Settings(), "")])] == [
        "counts",
        "ppmi",
        "svd",
        "glove",
        "joined",
    ]


def test_a_jobs_name_follows_just_what_can_change_its_result():
    def changed(device="cpu", **changes):
        first, second = plan(JOINED, Settings(), ""), plan(JOINED, replace(Settings(), **changes), "", device)
        return " ".join(job.step.name for job in second.chain() if job not in first.chain())

    assert changed(eig=1) == ""
    assert changed(cds=0.5) == "ppmi svd joined"
    assert changed(seed=2) == changed("cuda") == "svd glove joined"


def test_a_new_version_of_a_step_renames_its_result_and_those_made_from_it():
    revised = replace(JOINED, sources=(FACTORIZE, replace(TRAIN_GLOVE, version=TRAIN_GLOVE.version + 1)))
    before, after = (plan(goal, Settings(), "").chain() for goal in (JOINED, revised))
    assert [job.step.name for job in after if job not in before] == ["glove", "joined"]
