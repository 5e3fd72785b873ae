"""The settings as typed keywords, so that an editor completes them and mypy checks them.

    def analyse(corpus: CorpusSource, *, top: int = 10, **flags: Unpack[CorpusKeywords]) -> Result: ...

A type checker cannot derive these from `Settings`, so a test holds the two together.
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

_Path = str | PathLike[str]

# What gensim calls some of them
GENSIM_NAMES = {
    **{"vector_size": "dim", "window": "win", "min_count": "thr", "sample": "sub", "negative": "neg"},
    **{"ns_exponent": "cds", "shrink_windows": "dyn", "workers": "cpu"},
}


class RuntimeKeywords(TypedDict, total=False):
    cpu: int | None
    memory: int | str | None
    tmp: _Path | None


class ReadingKeywords(TypedDict, total=False):
    encoding: str
    format: Literal["text", "csv", "tsv", "jsonl", "parquet", "tei", "html", "conllu", "vertical", "subtitles"] | None
    text: str | None
    metadata: _Path | None
    where: str | Sequence[str] | None
    ascii: bool
    keep_case: bool
    lines: Literal["auto", "keep", "paragraph", "sentence"]
    replace: _Path | Mapping[str, str] | Iterable[tuple[str, str]] | None
    phrases: _Path | Iterable[Any] | None
    clean: bool


class CorpusKeywords(ReadingKeywords, RuntimeKeywords, total=False):
    """What `Corpus` takes, and any analysis that reads one."""


class LoadingKeywords(TypedDict, total=False):
    neg: int | None
    eig: float
    w_plus_c: bool
    unit_parts: bool
    nrm: Literal["none", "row", "col", "both"]
    spelling: float | None


class ScoringKeywords(TypedDict, total=False):
    oov: Literal["zero", "skip", "guess"]
    exact_case: bool
    column: int | None
    epsilon: float
    restrict: int | None


class FitKeywords(CorpusKeywords, LoadingKeywords, total=False):
    """What `fit` takes, and any analysis that builds vectors."""

    thr: int
    vocab: _Path | Iterable[Any] | None
    stop: _Path | Iterable[Any] | None
    win: int
    side: Literal["both", "left", "right"]
    pos: bool
    dyn: bool
    weight: Literal["none", "linear", "harmonic"]
    sub: float | None
    sub_formula: Literal["paper", "word2vec"]
    sub_weight: bool
    del_sub: bool
    del_rare: bool
    seed: int
    cds: float
    dim: int
    solver: Literal["lanczos", "arpack", "sparsesvd"]
    tol: float
    epochs: int | None
    alpha: float
    negatives: Literal["shared", "independent"]
    noise: Literal["contexts", "corpus"]
    xmax: float
    init: Any  # A path, or WordVectors.
    extend: Any
    shuffle: bool
    deterministic: bool
    svd_weight: float | None
    minn: int
    maxn: int
    device: Literal["cpu", "cuda"]
