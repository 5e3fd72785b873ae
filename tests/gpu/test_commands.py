"""--device cuda from the command line, and the PTX of all that it launches."""

import json
import re
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from hyperwords.cli import make
from tests.reference.methods import WINDOW_METHODS

pytestmark = pytest.mark.usefixtures("gpu")

CUDA = ("--device", "cuda")
SMALL = ("--thr", 1, "--win", 1, "--dim", 3)


@pytest.fixture(autouse=True)
def inputs(in_tmp):
    Path("text").write_text("a b c d\ne a\n")
    Path("pairs").write_text("a x 0.5\nb y 2\na z 1\n")
    Path("counts").write_text("2 a x\n1 b y\n1 a z\n3 c x\n")
    Path("questions").write_text("a b c d\nb c d e\n")


def shapes(folder):
    return {path.name: path.suffix == ".npy" and np.load(path).shape for path in Path(folder).iterdir()}


@pytest.mark.parametrize("method", [*WINDOW_METHODS, "glove", "svd", "blend"])
def test_corpus2vectors_writes_the_files_that_it_does_on_the_processor(cli, method):
    flags = ("--method", method, *SMALL, "--sub", 0, *(() if method == "svd" else ("--epochs", 2)))
    cli("corpus2vectors", *flags, "text", "processor")
    cli("corpus2vectors", *flags, *CUDA, "text", "gpu")
    assert shapes("gpu") == shapes("processor")
    ours, theirs = (json.loads(Path(folder, f"{method}.json").read_text()) for folder in ("gpu", "processor"))
    assert ours["settings"] == theirs["settings"]
    if method == "svd":
        assert np.load("gpu/svd.s.npy") == pytest.approx(np.load("processor/svd.s.npy"), rel=1e-5)
    elif method != "blend":  # Its outputs do not start at zero, so its loss hangs on the negatives, which differ.
        assert ours["losses"] == pytest.approx(theirs["losses"], rel=0.2 if method == "glove" else 0.02)


def test_blend_starts_from_the_same_svd(cli):
    for folder, device in {"processor": (), "gpu": CUDA}.items():
        cli("corpus2vectors", *SMALL, "--sub", 0, "--epochs", 1, "--alpha", 1e-9, *device, "text", folder)
    ours, theirs = (np.load(f"{folder}/blend.words.npy") for folder in ("gpu", "processor"))
    assert ours @ ours.T == pytest.approx(theirs @ theirs.T, abs=1e-3)


@pytest.mark.parametrize("source", ["pairs", "counts"])
def test_sgns_trains_on_given_pairs(cli, source):
    cli("sgns", "--preset", "vanilla", "--dim", 3, *CUDA, f"--{source}", source, "out")
    assert json.loads(Path("out.json").read_text())["losses"] == pytest.approx([2 * np.log(2)], rel=0.01)
    assert np.load("out.contexts.npy").any(axis=1).all()


@pytest.mark.parametrize("method", ["svd", "ppmi"])
def test_analogy_eval_prints_what_it_does_on_the_processor(cli, method):
    Path("text").write_text("a b c d e a c e b d a b a\n")
    cli("corpus2vectors", "--method", method, "--thr", 1, "--sub", 0, "text", "out")
    arguments = ("--json", method, f"out/{method}", "questions")
    assert cli("analogy_eval", *CUDA, *arguments).out == cli("analogy_eval", *arguments).out


@pytest.mark.parametrize("line", ["cwin --thr 1 --win 100 --dim 10000 text", "glove --dim 10000 counts"])
def test_a_model_too_large_for_the_gpu_is_refused(cli, monkeypatch, line):
    Path("counts").write_text("".join(f"1 w{n} c{n}\n" for n in range(30_000)))
    Path("text").write_text(" ".join(f"w{n}" for n in range(100)))
    from hyperwords.native.cuda import xp

    device = SimpleNamespace(mem_info=(2**29, 2**29), attributes={"MultiProcessorCount": 1})
    monkeypatch.setattr(xp.cuda, "Device", lambda: device)
    before = set(Path().iterdir())
    assert re.search(r"needs \S+ on the GPU, which has \S+ free; lower", cli(*line.split(), *CUDA, "out", code=1).error)
    assert set(Path().iterdir()) == before


def test_each_kernel_is_launched_with_one_signature_and_compiles_to_ptx(cli, gpu, monkeypatch):
    if not gpu:
        pytest.skip("on hardware, every launch compiles its kernel")
    from numba.cuda.cudadrv import runtime

    gpu.native.require_gpu.cache_clear()
    assert (
        make.run(["build", "dsg", "cwin", "glove", "CORPUS=text", "THR=1", "SUB=0", "DIM=3", "EPOCHS=1", "DEVICE=cuda"])
        == 0
    )
    cli("analogy_eval", *CUDA, "GLOVE", "out/glove", "questions")
    assert gpu.signatures.keys() == {each for each in gpu.compiled if not each.targetoptions.get("device")}

    cards = [(7, 5), (9, 0), (12, 0)]  # T4, H100 and RTX 50
    built = {kernel: build(kernel, signature, cards, monkeypatch) for kernel, (signature,) in gpu.signatures.items()}
    for card in cards:
        failed = {kernel for kernel, ptx in built.items() if not ptx[card]}
        if card == (12, 0) and runtime.get_version() < (13, 0):
            assert gpu.native._probe in failed  # So the first check says so, before the corpus is read.
            continue
        assert not failed
        for kernel, ptx in built.items():
            assert f".target sm_{card[0]}{card[1]}" in ptx[card] and ".entry" in ptx[card]
            if kernel.targetoptions.get("fastmath"):  # Each of these would make it several times slower, unnoticed.
                assert "shfl.sync.bfly" in ptx[card]
                assert not re.findall(r"\.local|\bcall\b|\b(?:mul|fma|div|sqrt)\S*\.f64", ptx[card])


def build(kernel, signature, cards, monkeypatch):
    """The PTX for each card, or None. numba's own passes take most of the time, so they run once for all cards."""
    from cuda.bindings.nvvm import nvvmError
    from numba import cuda
    from numba.cuda.codegen import CUDACodeLibrary

    built, translate = dict.fromkeys(cards), CUDACodeLibrary.get_asm_strs

    def for_each_card(library, cc):
        for card in cards:
            with suppress(nvvmError):
                built[card] = "\n".join(translate(library, card))
        return translate(library, cc)

    with monkeypatch.context() as patch:
        patch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=cards[0]))
        patch.setattr(CUDACodeLibrary, "get_asm_strs", for_each_card)
        fast = bool(kernel.targetoptions.get("fastmath"))
        cuda.compile_ptx(kernel.py_func, signature, device=False, fastmath=fast, cc=cards[0])
    return built
