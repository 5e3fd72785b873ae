"""Put one space in another's coordinates, so that a word's vectors in the two can be compared.

Dense vectors are rotated (orthogonal Procrustes), which changes no cosine within a space. The dimensions of PPMI are
contexts, and these need only be matched by name.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.sparse import csr_array

from hyperwords.analysis.arguments import Count, Positive, analysis, open_vectors, open_words
from hyperwords.analysis.neighbours import shared_words
from hyperwords.analysis.result import Result
from hyperwords.corpus.preparation import check_comparable
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.arrays import unit_rows
from hyperwords.formats.artefact import Origin, PathLike, writing, writing_stream
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.formats.vectors import write_vectors
from hyperwords.formats.word_list import Words, word_files
from hyperwords.model.fitted import Factorization, FastTextModel, Fitted, Weights, WordContextMatrix
from hyperwords.model.sources import source_at
from hyperwords.rendering.elements import Element, Paragraph, Table, show
from hyperwords.settings import Runtime
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

HAMILTON = (
    "Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal statistical laws of "
    "semantic change. Proceedings of ACL, 1489\u20131501."
)

_SUM_OF_SIDES = ("w_plus_c", "unit_parts")


@dataclass(frozen=True, eq=False, repr=False)
class Alignment(Result):
    """`vectors.matrix @ transform` is in the reference's coordinates. There is a row for each anchor.

    Attributes:
        transform: An orthogonal matrix or, for PPMI, a sparse one with a 1 for each shared context.
        anchors: The words that it was fitted on.
        cosines: Of each anchor's two vectors, once aligned.
    """

    transform: Any
    anchors: list[str]
    cosines: np.ndarray
    path: str
    reference: str
    out: str | None

    def __repr__(self) -> str:
        return f"<Alignment: {len(self.anchors):,} anchors, with a mean cosine of {self.cosines.mean():.3f}>"

    def title(self) -> str:
        return f"{self.path} in the coordinates of {self.reference}"

    def rows(self) -> Iterator[dict[str, Any]]:
        return ({"word": word, "cosine": each} for word, each in zip(self.anchors, self.cosines.tolist(), strict=True))

    def as_json(self) -> dict[str, Any]:
        names = {"path": self.path, "reference": self.reference, "out": self.out}
        return names | {"anchors": len(self.anchors), "cosine": self.cosines.mean()}

    def elements(self) -> Iterator[Element]:
        cells = [f"{len(self.anchors):,}", show(self.cosines.mean()), self.out or ""]
        yield Table(["anchors", "mean cosine", "written to"], [cells], ">>")
        yield Paragraph("A cosine of 1 means that a word has the same vector in both, and 0 that they are unrelated.")

    def methods(self) -> str:
        if not isinstance(self.transform, np.ndarray):
            return "We matched the contexts of the two matrices by their names, and left out those that one lacks."
        return (
            f"We found the rotation that brings the unit vectors of {len(self.anchors):,} shared words closest to "
            "those of the reference (orthogonal Procrustes, as in Hamilton, Leskovec and Jurafsky 2016)."
        )

    def works(self) -> list[str]:
        return [HAMILTON]


@analysis
def align(
    vectors: VectorsLike,
    reference: VectorsLike,
    out: PathLike | None = None,
    *,
    anchors: Words | None = None,
    min_count: Count = 0,
    restrict: Positive | None = None,
    cpu: int | None = None,
) -> Alignment:
    """Fit on the words that both have: only `anchors`, if given, seen `min_count` times, and the first `restrict`.

    With `out`, write the aligned vectors there, as a model of their own kind that loads just as its reference does.
    """
    ours, theirs = spaces = open_vectors(vectors), open_vectors(reference)
    check_comparable({each.name: each.preparation for each in spaces})
    if out and (nrm := ours.load_flags.get("nrm")) in ("col", "both"):
        raise UsageError(f"--nrm {nrm} scales dimensions, which an alignment replaces; drop it")
    among = None if anchors is None else open_words(anchors)
    shared = shared_words(spaces, at_least=anchors_needed(spaces), min_count=min_count, restrict=restrict, among=among)
    transform, cosines = fit_alignment(ours, theirs, *shared.rows)
    if out:
        settings = ours.load_flags | {"restrict": restrict, "min_count": min_count}
        inputs = [*_files_of(ours), *_files_of(theirs), *word_files(anchors or ())]
        _write(ours, theirs, transform, out, settings, inputs, Runtime(cpu=cpu))
    return Alignment(transform, shared.words, cosines, ours.name, theirs.name, os.fspath(out) if out else None)


def anchors_needed(spaces: Sequence[WordVectors]) -> int:
    """Fewer words than dimensions would leave a rotation partly free. Spaces that cannot be aligned are an error."""
    shapes = [f"{space.dim:,} dimensions" if space.is_dense else "PPMI" for space in spaces]
    for space, shape in zip(spaces, shapes, strict=True):
        if shape != shapes[0]:
            problem = f"{shape} cannot be aligned with the {shapes[0]} of {spaces[0].name}"
            raise InputError(space.name, f"{problem}; build both by one method, with the same --dim")
    return max(2, spaces[0].dim) if spaces[0].is_dense else 2


def fit_alignment(
    space: WordVectors, reference: WordVectors, rows: np.ndarray, partners: np.ndarray
) -> tuple[Any, np.ndarray]:
    """The transform that takes these rows of `space` to their partners in `reference`, and the cosines after it."""
    ours, theirs = space.unit[rows], reference.unit[partners]  # Each word has the same say, whatever its length.
    if space.is_dense:
        transform = orthogonal_procrustes(ours, theirs)[0]
        products = (ours @ transform) * theirs
    else:
        transform = _matched_contexts(space, reference)
        theirs = theirs @ (transform.T @ transform)  # A context that one side lacks is unknown there, not zero.
        products = csr_array(unit_rows(ours @ transform)) * csr_array(unit_rows(theirs))
    return transform, products.sum(axis=1).clip(-1, 1)


def _matched_contexts(space: WordVectors, reference: WordVectors) -> Any:
    columns = {context: at for at, context in enumerate(reference.columns)}
    pairs = [(at, columns[context]) for at, context in enumerate(space.columns) if context in columns]
    if len(pairs) < 2:
        problem = f"these share {len(pairs)} of their contexts, and at least 2 are needed"
        raise InputError(f"{space.name} and {reference.name}", f"{problem}; count both with the same window flags")
    return csr_array((np.ones(len(pairs), np.float32), tuple(np.transpose(pairs))), (space.dim, reference.dim))


def _files_of(vectors: WordVectors) -> Sequence[PathLike]:
    """Those that it was read from, if it was."""
    with suppress(InputError):
        return source_at(vectors.name).files()
    return []


def _write(
    ours: WordVectors,
    theirs: WordVectors,
    transform: Any,
    out: PathLike,
    settings: dict[str, Any],
    inputs: list[PathLike],
    runtime: Runtime,
) -> None:
    if isinstance(ours.fitted, FastTextModel) or (isinstance(ours.fitted, Weights) and ours.fitted.is_ranked):
        with writing_stream(out, Origin("align", "text", settings, inputs)) as (stream, draft):
            ours.provenance.record(draft)
            write_vectors(stream, ours.words, ours.matrix @ transform, "word2vec", runtime.threads)
    else:
        with writing(out, Origin("align", ours.fitted.kind, settings, inputs)) as draft:
            _turned(ours, theirs, transform).save(draft, runtime)


def _turned(ours: WordVectors, theirs: WordVectors, transform: Any) -> Fitted:
    """Lengths are kept, and context vectors turn too."""
    fitted, flags = ours.to_fitted()
    labels: dict[str, Any] = fitted.labels() | {"provenance": fitted.provenance}
    if isinstance(fitted, WordContextMatrix):
        cells = (ours.matrix @ transform).sorted_indices()
        matrix = SparseMatrix.from_scipy(cells, "ppmi", flags.get("neg") or fitted.shift)
        return WordContextMatrix.of(matrix, **labels | {"contexts": theirs.columns})
    alone = WordVectors(fitted, **{name: value for name, value in flags.items() if name not in _SUM_OF_SIDES})
    tables = {"words": alone.matrix @ transform}
    if fitted.contexts:
        tables["contexts"] = alone.context_vectors().matrix @ transform
    if isinstance(fitted, Factorization):  # A rotation mixes the dimensions, so --eig is applied now, and ones keep it.
        return Factorization(u=tables["words"], s=np.ones(len(transform), np.float32), v=tables["contexts"], **labels)
    return Weights(tables=tables, **labels)
