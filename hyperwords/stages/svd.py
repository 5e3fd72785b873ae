"""From a matrix of PMI to its singular vectors."""

from hyperwords.errors import InputError
from hyperwords.factorization.svd import truncated_svd
from hyperwords.formats.arrays import save_array
from hyperwords.formats.artefact import Origin, PathLike, beside, reading, writing
from hyperwords.formats.matrix import open_matrix, shifted_ppmi
from hyperwords.formats.vocabulary import (
    CONTEXTS,
    FREQUENCIES,
    WORDS,
    read_frequencies,
    read_tokens,
    write_token_counts,
    write_tokens,
)
from hyperwords.native.devices import check_device
from hyperwords.progress import log
from hyperwords.settings import SVD, Runtime, Settings


def ppmi2svd(matrix: PathLike, out: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Factorise the shifted PPMI of `<matrix>.npz`, which holds either PPMI or e^PMI.

    Writes `<out>.ut.npy`, `<out>.s.npy` and `<out>.vt.npy`, with the matrix's vocabularies and frequencies.
    """
    runtime = runtime or Runtime()
    check_device(runtime, settings, SVD)
    stem = matrix if beside(matrix, ".npz").exists() else str(matrix).removesuffix(".npz")
    path = beside(stem, ".npz")
    recorded = settings.values(SVD)
    with writing(out, Origin("ppmi2svd", "svd", recorded, [path])) as draft:
        with reading(stem):
            ppmi = shifted_ppmi(open_matrix(path), settings.neg, path)
            words = read_tokens(beside(stem, WORDS), ppmi.shape[0])
            contexts = read_tokens(beside(stem, CONTEXTS), ppmi.shape[1])
            frequencies = read_frequencies(stem, words)
        recorded["neg"] = ppmi.shift
        write_tokens(draft.path(WORDS), words)
        write_tokens(draft.path(CONTEXTS), contexts)
        if frequencies is not None:
            write_token_counts(draft.path(FREQUENCIES), words, frequencies)
        if settings.dim > (most := min(ppmi.shape)):  # Said now, since a whole SVD may take hours.
            log.warning(
                "--dim %d is more than this matrix can have, so all of its %d are worked out", settings.dim, most
            )
        factors = truncated_svd(ppmi, settings, runtime) if ppmi.nnz else None
        if factors is None or not len(factors.s):
            raise InputError(path, f"no PMI is positive with --neg {ppmi.shift}; lower it, or count more text")
        if len(factors.s) < min(settings.dim, most):
            log.warning(
                "the matrix has rank %d, so its vectors are shorter than --dim %d", len(factors.s), settings.dim
            )
        for suffix, array in {".ut.npy": factors.u.T, ".s.npy": factors.s, ".vt.npy": factors.v.T}.items():
            save_array(draft.path(suffix), array)
