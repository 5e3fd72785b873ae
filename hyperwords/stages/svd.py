"""From a matrix of PMI to its singular vectors."""

from hyperwords.formats.artefact import PathLike, beside
from hyperwords.methods.engine import saving
from hyperwords.methods.steps import FACTORIZE
from hyperwords.model.fitted import WordContextMatrix
from hyperwords.native.devices import check_device
from hyperwords.settings import Runtime, Settings


def ppmi2svd(matrix: PathLike, out: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Factorise the shifted PPMI of `<matrix>.npz`, which holds either PPMI or e^PMI.

    Writes `<out>.ut.npy`, `<out>.s.npy` and `<out>.vt.npy`, with the matrix's vocabularies and frequencies.
    """
    runtime = runtime or Runtime()
    check_device(runtime, settings, FACTORIZE.settings)
    stem = matrix if beside(matrix, ".npz").exists() else str(matrix).removesuffix(".npz")
    with saving(FACTORIZE, out, settings.values(FACTORIZE.settings), [beside(stem, ".npz")]) as draft:
        FACTORIZE.run([WordContextMatrix.open(stem)], settings, runtime).save(draft, runtime)
