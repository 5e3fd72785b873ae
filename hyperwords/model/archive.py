"""A trainer's model in one file, as gensim's `save` is expected to write it, so that it can be renamed or uploaded.

It is numpy's .npz. The first member is a header of JSON, and the others are the arrays. Nothing is pickled.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from hyperwords import __version__
from hyperwords.corpus.preparation import Preparation
from hyperwords.errors import InputError
from hyperwords.formats.artefact import FORMAT_VERSION, PathLike
from hyperwords.formats.clashes import note_input
from hyperwords.formats.disk import blaming, publish
from hyperwords.formats.ngrams import Ngrams
from hyperwords.model.fitted import Weights
from hyperwords.model.provenance import Provenance

_HEADER = "hyperwords"
_FIRST_NAME = 30  # Where a zip file has the name of its first member


class Archive(NamedTuple):
    weights: Weights
    load_flags: Mapping[str, Any]
    attributes: Mapping[str, Any]  # Of the Word2Vec or FastText that it was, as far as JSON holds them


def is_archive(path: PathLike) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        start = file.read(_FIRST_NAME + len(_HEADER))
    return start.startswith(b"PK") and start[_FIRST_NAME:] == _HEADER.encode()


def write_archive(path: PathLike, archive: Archive) -> None:
    """The file is whole or absent. It is made to be passed on, so it has no table of replacements."""
    weights, provenance = archive.weights, archive.weights.provenance
    header = {
        "format_version": FORMAT_VERSION,
        "hyperwords": __version__,
        "provenance": {"method": provenance.method, "corpus": provenance.corpus, "settings": dict(provenance.settings)},
        "preparation": provenance.preparation.record(),
        "phrases": provenance.preparation.phrases,
        "load_flags": archive.load_flags,
        "attributes": archive.attributes,
        "words": list(weights.words),
        "counts": None if weights.frequencies is None else weights.frequencies.tolist(),
    }
    arrays: dict[str, Any] = dict(weights.tables)
    if ngrams := weights.ngrams:
        header["ngrams"] = {"tokens": list(ngrams.tokens), "centre": ngrams.centre.tolist(), "radius": ngrams.radius}
        arrays["ngrams"] = ngrams.vectors
    text = json.dumps(header, default=lambda value: np.asarray(value).tolist())
    (path := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    with blaming(path), TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        with (draft := Path(folder, path.name)).open("wb") as file:
            np.savez(file, **{_HEADER: np.frombuffer(text.encode(), np.uint8), **arrays})
        publish(draft, path)


def read_archive(path: PathLike) -> Archive:
    with _opened(path) as (header, members):
        tables = {name: members[name] for name in members if name != _HEADER}
        words, counts, ngrams = header["words"], header["counts"], None
        if saved := header.get("ngrams"):
            centre = np.array(saved["centre"], np.float32)
            ngrams = Ngrams(saved["tokens"], tables.pop("ngrams"), centre, saved["radius"])
        if {values.shape for values in tables.values()} != {(len(words), tables["words"].shape[1])}:
            raise ValueError
        weights = Weights(name=os.fspath(path), words=words, contexts=words, tables=tables, ngrams=ngrams)
        weights.frequencies = None if counts is None else np.array(counts).reshape(len(words))
        weights.provenance, weights.takes_any_string = _provenance(path, header), ngrams is not None
        return Archive(weights, dict(header["load_flags"]), dict(header["attributes"]))


def read_header(path: PathLike) -> tuple[Provenance, dict[str, Any]]:
    """The provenance and the load flags, without the arrays."""
    with _opened(path) as (header, _):
        return _provenance(path, header), dict(header["load_flags"])


def _provenance(path: PathLike, header: dict[str, Any]) -> Provenance:
    preparation = Preparation.from_record(header["preparation"], phrases=header["phrases"])
    return replace(Provenance.read(path, header), preparation=preparation)


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[dict[str, Any], Mapping[str, np.ndarray]]]:
    note_input(path)
    try:
        with Path(path).open("rb") as file, np.load(file) as members:
            header = json.loads(members[_HEADER].tobytes())
            if header["format_version"] <= FORMAT_VERSION:
                yield header, members
                return
    except (BadZipFile, EOFError, LookupError, TypeError, ValueError, AttributeError, NotImplementedError):
        raise InputError(path, "this model was cut short or damaged; copy it again, or save it again") from None
    raise InputError(path, f"hyperwords {header['hyperwords']} wrote this in a newer format; upgrade to read it")
