"""Runs the kernels in numba's simulator, with a stand-in for the warp shuffle that it lacks.

NUMBA_ENABLE_CUDASIM would switch the whole process. This switches one launch, so the kernels can be compiled too.
"""

import importlib
import sys
import threading
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest
from numba import cuda
from numba.cuda.dispatcher import CUDADispatcher
from numba.cuda.simulator.kernel import BlockThread, FakeCUDAKernel

import hyperwords
from tests.gpu import strict_arrays

LANES = 4  # Each is a thread of the system.
_PATIENCE = 60  # Seconds, after which a lane gives up on one that has skipped a barrier or a shuffle.
_ROOT = Path(hyperwords.__file__).parents[1]
MODULES = [
    "hyperwords.native.cuda",
    *(
        ".".join(path.relative_to(_ROOT).with_suffix("").parts)
        for path in _ROOT.glob("hyperwords/**/*.py")
        if b"\nfrom hyperwords.native.cuda import" in path.read_bytes()
    ),
]


class Block:
    """What a kernel sees as `cuda`."""

    def __init__(self, threads):
        self._barrier = threading.Barrier(threads, timeout=_PATIENCE)
        self._sent = [[SimpleQueue() for _ in range(threads)] for _ in range(threads)]

    def __getattr__(self, name):
        return getattr(cuda, name)  # While a kernel runs, the simulator puts its own in this module's `cuda`.

    def syncthreads(self):
        self._barrier.wait()

    def shfl_xor_sync(self, mask, value, distance):
        lane = cuda.threadIdx.x
        self._sent[lane][lane ^ distance].put(value)
        return self._sent[lane ^ distance][lane].get(timeout=_PATIENCE)


class Simulator:
    def __init__(self):
        self.modules = [importlib.import_module(name) for name in MODULES]
        self.native = self.modules[0]
        self.compiled = {
            value for module in self.modules for value in vars(module).values() if isinstance(value, CUDADispatcher)
        }
        self.signatures = defaultdict(set)  # Of each kernel's launches.

    def launch(self, kernel, blocks, threads, stream, arguments):
        if stream:
            stream.work.append(lambda: self.launch(kernel, blocks, threads, 0, arguments))
            return
        self.signatures[kernel].add(tuple(map(kernel.typeof_pyval, arguments)))
        lanes = self.native.LANES if kernel is self.native._probe else LANES
        grid = (blocks, lanes) if threads == self.native.LANES else (1, 2)
        block = Block(grid[1])
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(BlockThread, "is_alive", _is_alive_after_a_wait)
            for module in self.modules:
                for name, value in list(vars(module).items()):
                    if name in ("cuda", "LANES"):
                        patch.setattr(module, name, block if name == "cuda" else lanes)
                    elif isinstance(value, CUDADispatcher):
                        patch.setattr(module, name, value.py_func)
            FakeCUDAKernel(lambda: kernel.py_func(*arguments), device=False)[grid]()


def _is_alive_after_a_wait(thread):
    """The simulator asks this in a loop, which would starve the lanes."""
    thread.join(0.05)
    return threading.Thread.is_alive(thread)


def _refuse_host_arrays(convert):
    def checked(value):
        assert not isinstance(value, np.ndarray), "a kernel was given an array on the host"
        assert getattr(value, "size", 1), "an empty array has no address on a GPU"
        return convert(value)

    return checked


def _forget_modules():
    for name in MODULES:
        package, _, own_name = name.rpartition(".")
        if sys.modules.pop(name, None):
            vars(sys.modules[package]).pop(own_name, None)


@contextmanager
def simulated():
    _forget_modules()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "cupy", strict_arrays.cupy)
        patch.setitem(sys.modules, "cupyx.scipy", strict_arrays.cupyx_scipy)
        simulator = Simulator()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulator.native, "_for_numba", _refuse_host_arrays(simulator.native._for_numba))
        patch.setattr(cuda, "as_cuda_array", lambda array, sync: array.values)
        patch.setattr(cuda, "external_stream", lambda pointer: pointer)
        patch.setattr(CUDADispatcher, "__getitem__", lambda kernel, grid: lambda *a: simulator.launch(kernel, *grid, a))
        yield simulator
    _forget_modules()
