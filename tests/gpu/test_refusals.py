"""What --device cuda says where it cannot work, and that CUDA is left alone without it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from hyperwords.cli import make
from tests.reference.extras import needs
from tests.reference.methods import WINDOW_METHODS

# None of these inputs could be read, so a refusal that names the device came before any reading.
LINES = [
    *(f"{command} absent out" for command in (*WINDOW_METHODS, "glove", "ppmi2svd", "pmi2svd")),
    *(
        f"{command} absent out"
        for command in ("corpus2vectors", "corpus2vectors --method svd", "corpus2svd", "corpus2sgns")
    ),
    "sgns --pairs absent out",
    "sgns --counts absent out",
    f"analogy_eval VECTORS {shlex.quote(__file__)} absent",
]


@pytest.fixture(autouse=True)
def nothing_is_written(in_tmp, monkeypatch):
    monkeypatch.delitem(sys.modules, "hyperwords.native.cuda", raising=False)
    yield
    sys.modules.pop("hyperwords.native.cuda", None)
    assert not list(in_tmp.iterdir())


@pytest.mark.parametrize("line", LINES)
def test_without_the_extra(cli, monkeypatch, line):
    monkeypatch.setitem(sys.modules, "cupy", None)
    error = cli(*shlex.split(line), "--device", "cuda", code=1).error
    assert 'cannot import cupy; run `pip install ".[cuda]"`' in error


def test_make_without_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "cupy", None)
    assert make.run(["build", "svd", "CORPUS=absent", "DEVICE=cuda"]) == 1
    assert ".[cuda]" in capsys.readouterr().err


class CudaError(RuntimeError):
    def __init__(self, status):
        self.status = status


@needs("numba_cuda")
@pytest.mark.parametrize(
    ("status", "message"),
    [(35, "found no driver"), (100, "found no GPU"), (0, "cannot use this GPU (RuntimeError: too old); run")],
)
def test_without_a_driver_or_a_gpu_that_works(cli, monkeypatch, status, message):
    def count():
        if status:
            raise CudaError(status)

    def ones(*_):
        raise RuntimeError("too old\nand a long log")

    runtime = SimpleNamespace(getDeviceCount=count, CUDARuntimeError=CudaError)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=SimpleNamespace(runtime=runtime), ones=ones))
    monkeypatch.setitem(sys.modules, "cupyx.scipy", SimpleNamespace(sparse=None))
    assert message in cli("sgns", "--device", "cuda", "absent", "out", code=1).error


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        *((command, "--deterministic") for command in ("dsg", "glove", "corpus2vectors")),
        *((command, "--solver arpack") for command in ("ppmi2svd", "corpus2vectors --method svd")),
    ],
)
def test_an_option_that_the_gpu_lacks(cli, command, flag):
    assert f"cannot honour {flag}" in cli(*f"{command} {flag} --device cuda absent out".split(), code=1).error


def test_ppmi_does_not_fall_back_in_silence(cli):
    error = cli("corpus2vectors", "--method", "ppmi", "--device", "cuda", "absent", "out", code=2).error
    assert "no step on a GPU" in error


def test_nothing_imports_cuda_unless_it_is_asked_for(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "text").write_text("a b c d e a c\n")
    (folder / "questions").write_text(": section\na b c d\n")
    script = """if True:
        import sys
        from hyperwords.cli.dispatch import run

        small = "--quiet --thr 1 --sub 0 --dim 3 text out"
        for line in [
            "--help",
            *(f"corpus2vectors --method {method} {small}" for method in ("sgns", "glove", "svd")),
            "analogy_eval SVD out/svd questions",
        ]:
            assert run(line.split()) == 0
        packages = ("cuda.bindings", "cupy", "numba_cuda", "numba.cuda", "hyperwords.native.cuda")
        assert not sys.modules.keys() & packages, sys.modules.keys() & packages
    """
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
