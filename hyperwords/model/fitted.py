"""What the steps of a method return: numbers whose rows are words. Each kind knows the files that it is saved as."""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from hyperwords.corpus.preparation import Preparation
from hyperwords.errors import InputError
from hyperwords.formats import ngrams
from hyperwords.formats.arrays import map_array, save_array
from hyperwords.formats.artefact import SIDECAR, Draft, PathLike, Sidecar, beside, damaged_sidecar, reading
from hyperwords.formats.clashes import note_input
from hyperwords.formats.fasttext import FastTextFile
from hyperwords.formats.matrix import Rows, SparseMatrix, open_matrix, write_matrix
from hyperwords.formats.ngrams import Ngrams
from hyperwords.formats.vocabulary import (
    CONTEXTS,
    FREQUENCIES,
    WORDS,
    read_frequencies,
    read_tokens,
    write_token_counts,
    write_tokens,
)
from hyperwords.model.provenance import Provenance
from hyperwords.progress import log
from hyperwords.settings import Runtime

_UNWRITABLE = re.compile(r"\A\Z|\A[\s\ufeff]|\s\Z|[\0\r\n]", re.ASCII)
BORROWED = "words.borrowed"  # The table in which each word has borrowed from its relatives, at the default weight.
_TABLES = ("words", "contexts", "directions", "words.bias", "contexts.bias", BORROWED)


@dataclass(eq=False, kw_only=True, repr=False)
class Fitted:
    kind: ClassVar[str]

    name: str  # For messages: its stem, or the corpus that it came from.
    words: Sequence[str]
    contexts: Sequence[str] = ()
    frequencies: np.ndarray | None = None  # Of the words, in the corpus.
    provenance: Provenance = field(default_factory=Provenance)
    digest: str | None = None  # Of the data that it came from, where that may have been a pipe.
    notes: dict[str, Any] = field(default_factory=dict)  # Whatever else its sidecar should keep.

    def labels(self) -> dict[str, Any]:
        """What a value that is made from this one takes over."""
        return {"name": self.name, "words": self.words, "contexts": self.contexts, "frequencies": self.frequencies}

    def save(self, draft: Draft, runtime: Runtime) -> None:
        self._save_numbers(draft, runtime)
        quoted = {token: _quoted(token) for token in (*self.words, *self.contexts) if not _fits_on_a_line(token)}
        words, contexts = ([quoted.get(token, token) for token in side] for side in (self.words, self.contexts))
        write_tokens(draft.path(WORDS), words)
        if contexts:
            write_tokens(draft.path(CONTEXTS), contexts)
        if self.frequencies is not None:
            write_token_counts(draft.path(FREQUENCIES), words, self.frequencies)
        self.provenance.save(draft)
        draft.digest = self.digest or draft.digest
        draft.notes |= self.notes | ({"quoted": [*quoted.values()]} if quoted else {})

    def _save_numbers(self, draft: Draft, runtime: Runtime) -> None:
        raise NotImplementedError


@dataclass(eq=False, kw_only=True, repr=False)
class WordContextMatrix(Fitted):
    """Counts, e^PMI or PPMI. It may be larger than memory, so its cells are worked out as they are asked for."""

    kind = "matrix"
    bands: Callable[[], Iterable[Rows]]  # All its rows, in order.
    holds: str
    shift: int = 1
    runtime: Runtime = field(default_factory=Runtime)

    @classmethod
    def of(cls, matrix: SparseMatrix, **labels: Any) -> Self:
        value = cls(bands=matrix.bands, holds=matrix.holds, shift=matrix.shift, **labels)
        value.matrix = matrix
        return value

    @classmethod
    def open(cls, stem: PathLike) -> Self:
        with reading(stem) as sidecar:
            matrix = open_matrix(beside(stem, ".npz"))
            return cls.of(matrix, **_read_labels(stem, sidecar, *matrix.shape))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), len(self.contexts)

    @cached_property
    def matrix(self) -> SparseMatrix:
        """Its cells in scratch files, to be read in any order."""
        matrix = SparseMatrix.gather(self.shape, self.bands(), self.holds, self.shift, self.runtime.tmp)
        self.bands = matrix.bands  # What they were worked out from can now go.
        return matrix

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"matrix": self.matrix, "bands": self.matrix.bands}

    def _save_numbers(self, draft: Draft, runtime: Runtime) -> None:
        write_matrix(draft.path(".npz"), self.shape, self.bands(), self.holds, self.shift, runtime.tmp)


@dataclass(eq=False, kw_only=True, repr=False)
class Factorization(Fitted):
    """A matrix is about u diag(s) v^T. The singular vectors are columns."""

    kind = "svd"
    u: np.ndarray
    s: np.ndarray
    v: np.ndarray

    @classmethod
    def open(cls, stem: PathLike) -> Self:
        with reading(stem) as sidecar:
            ut, s = map_array(beside(stem, ".ut.npy"), 2), map_array(beside(stem, ".s.npy"), 1)
            vt = map_array(path, 2) if (path := beside(stem, ".vt.npy")).exists() else ut[:, :0]
            if not len(ut) == len(s) == len(vt) or not (s >= 0).all():
                raise InputError(stem, "the singular values do not fit the vectors; run ppmi2svd again")
            return cls(u=ut.T, s=s, v=vt.T, **_read_labels(stem, sidecar, ut.shape[1], vt.shape[1]))

    def vectors(self, eig: float, contexts: bool = False) -> np.ndarray:
        """U S^eig, or V S^eig."""
        side = self.v if contexts else self.u
        with np.errstate(all="ignore"):
            return side * np.where(self.s > 0, self.s**eig, 0) if eig else side

    def _save_numbers(self, draft: Draft, runtime: Runtime) -> None:
        for suffix, array in {".ut.npy": self.u.T, ".s.npy": self.s, ".vt.npy": self.v.T}.items():
            save_array(draft.path(suffix), array)


@dataclass(eq=False, kw_only=True, repr=False)
class Weights(Fitted):
    """Learned vectors. A table has a row for each word if its name starts with `words`, and else for each context."""

    kind = "embedding"
    tables: dict[str, np.ndarray]
    ngrams: Ngrams | None = None
    is_ranked: bool = False  # Whether its words are taken to come most frequent first, as is the custom in files.
    takes_any_string: bool = False  # As gensim's FastText does: one that has none of the n-grams gets their centre.

    @classmethod
    def open(cls, stem: PathLike) -> Self:
        with reading(stem) as sidecar:
            paths = {name: beside(stem, f".{name}.npy") for name in _TABLES}
            tables = {name: map_array(path, 2 - ("bias" in name)) for name, path in paths.items() if path.exists()}
            labels = _read_labels(stem, sidecar, len(tables["words"]), len(tables.get("contexts", ())))
            has_ngrams = beside(stem, ngrams.VECTORS).exists() or ngrams.VECTORS in sidecar.get("files", ())
            guesser = Ngrams.open(stem, tables["words"].shape[1]) if has_ngrams else None
        if BORROWED in tables and tables[BORROWED].shape != tables["words"].shape:
            raise InputError(paths[BORROWED], "this does not fit the model's vectors; run subwords again")
        is_ranked = bool(sidecar.get("ranked") or sidecar.get("history", {}).get("ranked"))
        notes = {"losses": sidecar["losses"]} if "losses" in sidecar else {}
        labels["takes_any_string"] = bool(sidecar.get("any_string") or (guesser and "word2vec" in sidecar))
        return cls(tables=tables, ngrams=guesser, is_ranked=is_ranked, notes=notes, **labels)

    def tokens_of(self, table: str) -> Sequence[str]:
        return self.words if table.startswith("words") else self.contexts

    def _save_numbers(self, draft: Draft, runtime: Runtime) -> None:
        for name, values in self.tables.items():
            save_array(draft.path(f".{name}.npy"), values)
        if self.ngrams:
            self.ngrams.save(draft)
        if self.is_ranked:
            draft.notes["ranked"] = True
        if self.takes_any_string:
            draft.notes["any_string"] = True


class FastTextModel(Weights):
    """A `.bin` file. Its table of words is worked out only if it is asked for."""

    def __init__(self, path: PathLike) -> None:
        self.file = file = FastTextFile(path)
        provenance = Provenance(method="fasttext", preparation=Preparation(clean=False))
        Fitted.__init__(self, name=os.fspath(path), words=file.words, frequencies=file.counts, provenance=provenance)

    @cached_property
    def tables(self) -> dict[str, np.ndarray]:  # type: ignore[override]
        return {"words": self.file.vectors(np.arange(len(self.words)))}

    def _save_numbers(self, draft: Draft, runtime: Runtime) -> None:
        log.warning("only the words' vectors are saved; keep %s to guess those of other words", self.name)
        super()._save_numbers(draft, runtime)


def _fits_on_a_line(token: str | int) -> bool:
    """A token from a token list may be any string, or an integer. Nearly all pass the first test, which is quicker."""
    if not isinstance(token, str):
        return False
    return (token.isprintable() and token.strip() == token != "") or not _UNWRITABLE.search(token)


def _quoted(token: str | int) -> str:
    """An integer is put in brackets, which tell it from the word that has its digits."""
    return json.dumps(token if isinstance(token, str) else [int(token)])


def _unquoted(text: str) -> Any:
    token = json.loads(text)
    return int(*token) if isinstance(token, list) else str(token)


def _read_labels(stem: PathLike, sidecar: Sidecar, rows: int, columns: int) -> dict[str, Any]:
    for suffix in sidecar.get("files", ()):
        note_input(beside(stem, suffix))
    words = read_tokens(beside(stem, WORDS), rows)
    contexts = read_tokens(beside(stem, CONTEXTS), columns) if columns else []
    frequencies, provenance = read_frequencies(stem, words), Provenance.read(stem, sidecar, words)
    try:
        quoted = {token: _unquoted(token) for token in sidecar.get("quoted", ())}
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise damaged_sidecar(beside(stem, SIDECAR)) from None
    if quoted:
        words, contexts = ([quoted.get(token, token) for token in side] for side in (words, contexts))
    labels = {"name": os.fspath(stem), "words": words, "contexts": contexts, "frequencies": frequencies}
    return labels | {"provenance": provenance}
