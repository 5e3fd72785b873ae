"""A first run, in a process of its own and with an empty cache."""

import os
import subprocess
import sys

import pytest
from numba import njit

from hyperwords.methods.precompiling import precompiling, warm_up
from hyperwords.methods.records import METHODS
from hyperwords.settings import Runtime, Settings
from tests.reference.training_runs import write_corpus
from tests.reference.windows import zipf_lines

FIRST_RUN = """
import sys
from numba.core import event
import hyperwords

with event.install_recorder("numba:compile") as recorder:
    hyperwords.fit(sys.argv[1], "sgns", dim=8, epochs=1, clean=False, cpu=2)
print(*{each.data["dispatcher"].py_func.__module__ for _, each in recorder.buffer})
"""


def test_a_first_run_finds_the_trainers_kernels_compiled_when_it_has_read_the_text(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/json.py").write_text("raise SystemExit")  # The second process must not import a user's file.
    corpus = write_corpus(tmp_path / "corpus.txt", zipf_lines(0, 150, 30))
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    words = [sys.executable, "-P", "-c", FIRST_RUN, corpus]
    compiled = subprocess.check_output(words, cwd=tmp_path / "folder", env=variables, text=True).split()
    assert "hyperwords.corpus.interning" in compiled
    assert not [module for module in compiled if module.startswith("hyperwords.training")]


def test_every_method_can_run_on_the_made_up_text():
    for method in METHODS:
        assert len(warm_up(method, {"neg": 1 if method in ("ppmi", "svd") else 5}).words) > 1024


@pytest.mark.parametrize(
    ("executable", "frozen", "started"),
    [("/bin/python3", False, 1), ("/bin/python3", True, 0), ("/bin/uwsgi", False, 0), ("", False, 0), (None, False, 0)],
)
def test_only_an_interpreter_is_started_and_only_once(monkeypatch, executable, frozen, started):
    commands = []
    monkeypatch.setattr(sys, "executable", executable)
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **streams: commands.append(command))
    with precompiling("sgns", Settings(), Runtime(cpu=2)):
        for _ in range(2):
            njit(lambda: 1)()
    assert len(commands) == started
