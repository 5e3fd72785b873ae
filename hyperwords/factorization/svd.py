"""The truncated SVD of a sparse matrix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from threadpoolctl import threadpool_limits

from hyperwords.errors import HyperwordsError, InputError
from hyperwords.factorization.device import Array, Device, Matrix
from hyperwords.factorization.lanczos import BLOCK, basis_size, is_small, largest_eigenpairs
from hyperwords.factorization.pmi import shifted_ppmi
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.model.fitted import Factorization, WordContextMatrix
from hyperwords.model.provenance import Provenance
from hyperwords.native.memory import require_memory
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings

NEGLIGIBLE = 1e-6  # A singular value below this share of the largest is only the rounding of float32 cells.
_MARGIN = 0.9  # The solver aims this far within --tol, to leave room for rounding.


class Factors(NamedTuple):
    """M is about u diag(s) v^T. The singular vectors are columns."""

    u: Array
    s: Array
    v: Array


def factorize(pmi: WordContextMatrix, settings: Settings, runtime: Runtime) -> Factorization:
    """The SVD of the shifted PPMI of a matrix that holds either PPMI or e^PMI."""
    ppmi = shifted_ppmi(pmi.matrix, settings.neg, pmi.name)
    if settings.dim > (most := min(ppmi.shape)):  # Said now, since a whole SVD may take hours.
        log.warning("--dim %d is more than this matrix can have, so all of its %d are worked out", settings.dim, most)
    factors = truncated_svd(ppmi, settings, runtime) if ppmi.nnz else None
    if factors is None or not len(factors.s):
        raise InputError(pmi.name, f"no PMI is positive with --neg {ppmi.shift}; lower it, or count more text")
    if len(factors.s) < min(settings.dim, most):
        log.warning("the matrix has rank %d, so its vectors are shorter than --dim %d", len(factors.s), settings.dim)
    return Factorization(**factors._asdict(), **pmi.labels(), provenance=Provenance(settings={"neg": ppmi.shift}))


def truncated_svd(matrix: SparseMatrix, settings: Settings, runtime: Runtime) -> Factors:
    """The `dim` largest singular triplets in float32, or as many as the rank. Each u's largest entry is positive."""
    count = min(settings.dim, *matrix.shape)
    needed = _dense_bytes(matrix.shape, count)
    require_memory(needed, f"an SVD of {count:,} dimensions", "lower --dim, or count with a higher --thr")
    if runtime.device == "cuda":
        from hyperwords.factorization.gpu import Gpu, send

        factors = lanczos_svd(*send(matrix, needed), count, settings.tol, settings.seed, Gpu())
        u, s, v = (factor.get() for factor in factors)
    elif settings.solver == "lanczos":
        from hyperwords.factorization.cpu import Cpu
        from hyperwords.factorization.panels import arrange

        forward, backward = arrange(matrix, runtime, reserved=needed)
        with threadpool_limits(1, "blas"):
            u, s, v = lanczos_svd(forward, backward, count, settings.tol, settings.seed, Cpu(runtime.threads))
    else:
        from hyperwords.factorization.libraries import library_svd

        u, s, v = library_svd(matrix, count, settings, runtime)
    rank = np.count_nonzero(s > NEGLIGIBLE * s.max(initial=0))
    u, s, v = u[:, :rank], s[:rank], v[:, :rank]
    signs = np.where(u.max(axis=0) >= -u.min(axis=0), np.float32(1), np.float32(-1))
    u *= signs
    v *= signs
    return Factors(*(factor.astype(np.float32, copy=False) for factor in (u, s, v)))


def lanczos_svd(forward: Matrix, backward: Matrix, count: int, tol: float, seed: int, device: Device) -> Factors:
    """The SVD of `forward`, whose transpose is `backward`, by the eigenvectors of their product on its shorter side.

    That squares the singular values, and float32 cannot resolve those far below the largest. So the residuals are
    measured, and if one is too large the work is done again in float64.
    """
    if forward.shape[0] < forward.shape[1]:
        v, s, u = lanczos_svd(backward, forward, count, tol, seed, device)
        return Factors(u, s, v)
    size = forward.shape[1]

    def solve(dtype: DTypeLike) -> Factors | None:
        values, v = largest_eigenpairs(
            lambda block: backward @ (forward @ block), size, count, _MARGIN * tol, seed, dtype, device
        )
        s = device.xp.sqrt(values.clip(0))
        u, residuals = _left_vectors(forward, backward, s, v, device)
        rounding = 1e-14 * values[0] if dtype == np.float64 else 0
        return Factors(u, s, v) if (residuals <= tol * values.clip(0) + rounding).all() else None

    if not is_small(size, count):
        if factors := solve(np.float32):
            return factors
        log.info("float32 does not reach --tol %g on this matrix; solving again in float64", tol)
    if factors := solve(np.float64):
        return factors
    raise HyperwordsError(f"the SVD did not reach --tol {tol:g}; raise it, or try --solver arpack")


def _left_vectors(forward: Matrix, backward: Matrix, s: Array, v: Array, device: Device) -> tuple[Array, Array]:
    """u = M v / s, and the lengths of M^T M v - s^2 v. Rows of v that have no cells are cleared of noise."""
    xp = device.xp
    u, residuals, used = xp.empty((forward.shape[0], len(s)), np.float32), xp.empty(len(s)), xp.zeros(len(v), bool)
    for start in range(0, len(s), BLOCK):
        part = slice(start, start + BLOCK)
        image = forward @ v[:, part]
        u[:, part] = image / xp.where(s[part] > 0, s[part], 1).astype(v.dtype)
        back = backward @ image
        used |= back.any(axis=1)
        residuals[part] = xp.linalg.norm(back - v[:, part] * (s[part] ** 2).astype(v.dtype), axis=0)
    v[~used] = 0
    return u, residuals


def _dense_bytes(shape: tuple[int, int], count: int) -> int:
    """The basis, the results, and the projected eigenproblem with LAPACK's workspace."""
    size = min(shape)
    held = size if is_small(size, count) else basis_size(count)
    return 4 * size * count + 4 * max(size * held, max(shape) * count) + 40 * held**2
