"""Other people's SVD solvers: scipy's ARPACK, and sparsesvd, which the original used.

They hold the GIL for minutes, so they run in a process of their own, which Ctrl-C can end. This file is its program.
"""

import importlib.util
import json
import os
import sys
from subprocess import PIPE, STDOUT, Popen
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import scipy.sparse
from threadpoolctl import threadpool_limits

from hyperwords.errors import HyperwordsError
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.native.memory import require_memory
from hyperwords.settings import Runtime, Settings

_BYTES_PER_CELL = 40


def library_svd(matrix: SparseMatrix, count: int, settings: Settings, runtime: Runtime) -> list[np.ndarray]:
    """u, s and v from `settings.solver`, largest first. It needs the whole matrix in memory."""
    solver, remedy = settings.solver, "use --solver lanczos"
    if solver == "sparsesvd" and not importlib.util.find_spec("sparsesvd"):
        raise HyperwordsError(f"sparsesvd is not installed; run `make sparsesvd` in a checkout, or {remedy}")
    require_memory(_BYTES_PER_CELL * matrix.nnz + 32 * count * sum(matrix.shape), f"--solver {solver}", remedy)
    cells = matrix.to_scipy()
    if not cells.nnz:
        return [np.empty((matrix.shape[0], 0)), np.empty(0), np.empty((matrix.shape[1], 0))]
    if runtime.tmp:
        runtime.tmp.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=runtime.tmp) as problem, TemporaryFile(dir=runtime.tmp) as answer:
        scipy.sparse.save_npz(problem, cells, compressed=False)
        del cells
        problem.seek(0)
        request = json.dumps([answer.fileno(), runtime.threads, solver, count, settings.tol, settings.seed])
        command = [sys.executable, "-P", "-m", __name__, request]
        child = Popen(command, stdin=problem, stdout=PIPE, stderr=STDOUT, pass_fds=[answer.fileno()])
        try:
            output, _ = child.communicate()
        finally:
            child.kill()
            child.wait()
        if child.returncode:
            said = output.decode(errors="replace").strip().splitlines() or [f"exit code {child.returncode}"]
            raise HyperwordsError(f"{solver} failed ({said[-1]}); {remedy}")
        answer.seek(0)
        return list(np.load(answer).values())


def _solve(cells: Any, solver: str, count: int, tol: float, seed: int) -> tuple[np.ndarray, ...]:
    height, width = cells.shape
    # Neither finds every singular value of a matrix, so it gets some zero ones to leave out.
    cells.resize(max(height, count + 2), max(width, count + 2))
    if solver == "sparsesvd":
        from sparsesvd import sparsesvd

        ut, s, vt = sparsesvd(cells.tocsc().astype(np.float64), count)
        u = ut.T
    else:
        from scipy.sparse.linalg import svds

        reaches_small_values = 4 * count > min(height, width) or tol < 1e-4
        cells = cells.astype(np.float64 if reaches_small_values else np.float32)
        u, s, vt = svds(cells, count, tol=tol, random_state=np.random.default_rng(seed))
    order = np.argsort(-s, kind="stable")
    # A word with no cells has a zero vector, not the solver's noise.
    u[cells.getnnz(axis=1) == 0], vt[:, cells.getnnz(axis=0) == 0] = 0, 0
    return u[:height, order], s[order], vt.T[:width, order]


if __name__ == "__main__":
    descriptor, threads, *task = json.loads(sys.argv[1])
    import scipy.sparse.linalg  # Its BLAS must be loaded to be limited.

    with threadpool_limits(threads), os.fdopen(descriptor, "wb") as file:
        np.savez(file, *_solve(scipy.sparse.load_npz(sys.stdin.buffer), *task))
