"""How every analysis takes its arguments: vectors or their path, a corpus or its source, words or their file."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, ParamSpec, TypeVar, get_args

from hyperwords.analysis.record import Record
from hyperwords.analysis.result import Result
from hyperwords.corpus.source import corpus_files
from hyperwords.errors import UsageError
from hyperwords.formats.word_list import Words, read_words
from hyperwords.limits import MAX_VOCABULARY
from hyperwords.options import Kind, Whole
from hyperwords.settings import OPTIONS, RESPELLING
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors, as_vectors

if TYPE_CHECKING:
    from hyperwords.corpus.corpus import Corpus, CorpusSource

Positive = Annotated[int, Whole(1, MAX_VOCABULARY)]
Count = Annotated[int, Whole(0, 10**12)]
Seed = Annotated[int, OPTIONS["seed"].kind]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", bound=Result)
_record: ContextVar[Record | None] = ContextVar("record", default=None)


def analysis(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Make a function an analysis: its result gets a record of what was asked, and its keywords are checked.

    A keyword that is annotated with a `Kind`, as `Positive` is, may be given as the text of a flag.
    """
    signature = inspect.signature(function)
    kinds = {name: kind for name, each in signature.parameters.items() if (kind := _kind_of(each.annotation))}

    @wraps(function)
    def recorded(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        for name, kind in kinds.items():
            if bound.arguments[name] is not None:
                bound.arguments[name] = kind.read(f"--{name.replace('_', '-')}", bound.arguments[name])
        # A command has begun the record. If an analysis runs another, the first to start is the last to write in it.
        with recording(_record.get() or Record(function.__name__)) as record:
            result = function(*bound.args, **bound.kwargs)
        record.keep_arguments(dict(zip(signature.parameters, bound.args, strict=False)) | bound.kwargs)
        object.__setattr__(result, "record", record)  # The dataclass is frozen.
        return result

    return recorded


@contextmanager
def recording(record: Record) -> Iterator[Record]:
    """What the functions below open inside this goes into the record."""
    token = _record.set(record)
    try:
        yield record
    finally:
        _record.reset(token)


def open_vectors(vectors: VectorsLike) -> WordVectors:
    """`WordVectors`, or the path of any model."""
    opened = as_vectors(vectors)
    if record := _record.get():
        record.add_vectors(vectors, opened)
    return opened


def open_corpus(source: "CorpusSource", vectors: WordVectors | None = None, **flags: Any) -> "Corpus":
    """A `Corpus`, or what one is made from, with its keywords. Words are spelt as in the text of the `vectors`."""
    from hyperwords.corpus.corpus import Corpus  # It brings in numba, which a question about vectors does without.

    files = corpus_files(source)
    if vectors is not None and not isinstance(source, Corpus):
        inherited = vectors.preparation.spelling_settings(files)
        flags = {
            name: value for name, value in inherited.items() if flags.get("clean", True) or name in RESPELLING
        } | flags
    corpus = Corpus(source, **flags)
    if record := _record.get():
        record.add_corpus(source, corpus)
        record.files += files
    return corpus


def open_words(words: Words) -> list[str]:
    """A list of words, in any form that `read_words` takes."""
    found = read_words(words)
    if record := _record.get():
        record.add_words(words, found)
    return found


def open_poles(axis: str | Sequence[Words]) -> tuple[list[str], list[str]]:
    """Two lists, given as a pair or as `war,battle:peace,treaty`."""
    poles = re.split(r":(?!\\)", axis) if isinstance(axis, str) else axis  # The colon of C:\ parts nothing.
    if len(poles) != 2 or not all(poles):
        raise UsageError("--axis takes two lists of words with a colon between them, as in war,battle:peace,treaty")
    return open_words(poles[0]), open_words(poles[1])


def _kind_of(annotation: Any) -> Kind | None:
    if isinstance(annotation, Kind):
        return annotation
    return next(filter(None, map(_kind_of, get_args(annotation))), None)
