"""The one import of CUDA: numba-cuda for kernels, and CuPy, as `xp`, for arrays.

Both queue their work on the default stream, so it runs in the order that it was given. `warp_queue` is a second one.
"""

import math
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from hyperwords.errors import HyperwordsError
from hyperwords.options import Size
from hyperwords.progress import log

_INSTALL = 'run `pip install ".[cuda]"` in a checkout'
_VERSIONS = "that needs a driver from 580 and a card from Turing on, and `.[cuda12]` serves older ones"

try:
    import cupy as xp
    import numba_cuda  # noqa: F401  Without it, `numba.cuda` is an older one that is built into numba.
    from cupyx.scipy import sparse as sparse
    from numba import cuda
except ImportError as error:
    raise HyperwordsError(f"--device cuda cannot import {error.name or 'CuPy'}; {_INSTALL}") from error

Array = Any  # On the GPU.

LANES = 32  # The threads of a warp.
_WARPS_PER_MULTIPROCESSOR = 16  # As many blocks as every GPU holds at once, so that none waits for another to end.
_ALL_LANES = 0xFFFFFFFF
_BLOCK_THREADS, _MOST_BLOCKS = 256, 2**16
_NO_DEVICE = 100  # cudaErrorNoDevice


@cache
def require_gpu() -> None:
    """Run a small kernel, so that whatever is missing or too old shows before the work."""
    try:
        xp.cuda.runtime.getDeviceCount()
    except xp.cuda.runtime.CUDARuntimeError as error:
        if error.status == _NO_DEVICE:
            problem = "found no GPU; ask for a machine that has one, check CUDA_VISIBLE_DEVICES"
        else:
            problem = f"found no driver that works ({error}); install NVIDIA's, version 580 or later"
        raise HyperwordsError(f"--device cuda {problem}, or drop --device") from None
    log.info("kernels are compiled for the GPU as they are needed")
    try:
        ones, total = xp.ones(LANES, np.float32), xp.zeros(1, np.float32)
        launch_warps(_probe, 1, ones, total)
        if float(total[0]) != LANES**2:
            raise ArithmeticError(f"{LANES} sums of {LANES} ones add up to {float(total[0])}")
    except Exception as error:  # The driver, the compiler, the linker and CuPy each have errors of their own.
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise HyperwordsError(f"--device cuda cannot use this GPU ({cause}); {_INSTALL}: {_VERSIONS}") from error


def resident_warps() -> int:
    return _WARPS_PER_MULTIPROCESSOR * xp.cuda.Device().attributes["MultiProcessorCount"]


def require_gpu_memory(size: int, what: str, remedy: str) -> int:
    """Refuse work that cannot fit, and return the bytes that it leaves free."""
    xp.get_default_memory_pool().free_all_blocks()
    (free, _), show = xp.cuda.Device().mem_info, Size().show
    if size > free:
        problem = f"{what} needs {show(size)} on the GPU, which has {show(free)} free"
        raise HyperwordsError(f"{problem}; {remedy}, or drop --device")
    return free - size


@contextmanager
def on_gpu(arrays: Sequence[np.ndarray]) -> Iterator[list[Array]]:
    """Yield flat copies of contiguous arrays, and bring their changes back."""
    copies = [xp.empty(array.shape, array.dtype) for array in arrays]
    for array, copy in zip(arrays, copies, strict=True):
        copy.set(array)  # `xp.array` would keep a second copy in the host's pinned memory.
    yield [copy.ravel() for copy in copies]
    for array, copy in zip(arrays, copies, strict=True):
        copy.get(out=array)


def kernel(function: Callable[..., None]) -> Any:
    """Compile a function for `launch_threads` or `launch_warps`."""
    return cuda.jit(lto=False)(function)  # There is nothing to link, and so the GPU runs the PTX that is tested.


def fast_kernel(function: Callable[..., None]) -> Any:
    """The same for `launch_warps`, with approximate division, roots and logarithms, and a cap on its registers."""
    return cuda.jit(lto=False, fastmath=True, launch_bounds=(LANES, _WARPS_PER_MULTIPROCESSOR))(function)


def inline(function: Callable[..., Any]) -> Any:
    """Compile a helper into each kernel that calls it. Kernels can call the helpers of `jit.inline` too."""
    return cuda.jit(device=True, forceinline=True, fastmath=True)(function)


def launch_threads(function: Any, items: int, *arguments: Any) -> None:
    """Run a kernel whose threads share out the items as `range(cuda.grid(1), items, cuda.gridsize(1))`."""
    if items:
        _launch(function, min(math.ceil(items / _BLOCK_THREADS), _MOST_BLOCKS), _BLOCK_THREADS, arguments)


def launch_warps(function: Any, warps: int, *arguments: Any) -> None:
    """Run a kernel with one warp to a block: `cuda.blockIdx.x` is the warp, and `cuda.threadIdx.x` the lane."""
    _launch(function, warps, LANES, arguments)


@contextmanager
def warp_queue() -> Iterator[Callable[..., None]]:
    """Yield a `launch_warps` whose kernels run in order on a stream of their own. All have ended when the block does.

    Preparing a piece waits for the default stream wherever it needs an array's size, and so must not wait for these.
    """
    stream = xp.cuda.Stream(non_blocking=True)
    queued: deque[tuple[Any, tuple[Any, ...]]] = deque()

    def launch(function: Any, warps: int, *arguments: Any) -> None:
        stream.wait_event(xp.cuda.Stream.null.record())  # Until then the arguments may not be ready.
        _launch(function, warps, LANES, arguments, cuda.external_stream(stream.ptr))
        queued.append((stream.record(), arguments))  # Once they are dropped, CuPy gives their memory to the next piece.
        if len(queued) > 1:
            queued[0][0].synchronize()
            queued.popleft()

    try:
        yield launch
    finally:
        stream.synchronize()


def _launch(function: Any, blocks: int, threads: int, arguments: tuple[Any, ...], stream: Any = 0) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Grid size")  # Small problems are given few warps on purpose.
        configured = function[blocks, threads, stream]
    configured(*_for_numba(arguments))


def _for_numba(value: Any) -> Any:
    """numba would wait for the GPU at each CuPy array, and does not look for them inside tuples."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_for_numba, value))
    return cuda.as_cuda_array(value, sync=False) if isinstance(value, xp.ndarray) else value


@inline
def warp_sum(value: float) -> float:
    """The sum of a float32 over the lanes, which must all call this together."""
    distance = LANES // 2
    while distance:
        value += cuda.shfl_xor_sync(_ALL_LANES, value, distance)
        distance //= 2
    return value


@kernel
def _probe(values: Array, total: Array) -> None:
    """A shuffle and a float atomic, as every trainer has. CUDA 12 cannot build the latter for the newest cards."""
    cuda.atomic.add(total, 0, np.float32(warp_sum(values[cuda.threadIdx.x])))
