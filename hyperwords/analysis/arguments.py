"""How every analysis takes its arguments: vectors or their path, a corpus or its source, words or their file."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Annotated, Any, ParamSpec, TypeVar, get_args

from hyperwords.analysis.record import Record
from hyperwords.analysis.result import Result
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.word_list import read_words
from hyperwords.limits import MAX_PHRASE_WORDS, MAX_VOCABULARY
from hyperwords.options import Kind, Whole
from hyperwords.settings import RESPELLING, Settings, split_runtime

Words = PathLike | Iterable[str]  # A file, a string with commas between its words, or a list
Positive = Annotated[int, Whole(1, MAX_VOCABULARY)]
Count = Annotated[int, Whole(0, 10**12)]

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
        with recording(_record.get() or Record(function.__name__)) as record:
            record.arguments = record.arguments or dict(bound.arguments)
            result = function(*bound.args, **bound.kwargs)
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


def open_vectors(vectors: Any) -> Any:
    """`WordVectors`, or the path of any model."""
    from hyperwords.library.vectors import load

    opened = load(vectors) if isinstance(vectors, str | os.PathLike) else vectors
    if record := _record.get():
        record.vectors.append(opened)
    return opened


def open_corpus(source: Any, vectors: Any = None, **flags: Any) -> Any:
    """A `Corpus`, or what one is made from, with its keywords. A text is read as that of the `vectors` was."""
    from hyperwords.corpus.corpus import as_corpus
    from hyperwords.corpus.encoded import EncodedCorpus
    from hyperwords.corpus.preparation import reading_again

    given, runtime = split_runtime(flags)
    if vectors is not None and not isinstance(source, EncodedCorpus):
        space = vectors.representation
        cleaning = ("ascii", "keep_case", "rules") if flags.get("clean", True) else ()
        recorded = reading_again(space.history, source)
        inherited = {name: recorded[name] for name in (*cleaning, *RESPELLING) if name in recorded}
        if inherited.get("phrases") == "auto":  # In another text it would find others.
            joined = [word for word in space.iw if 1 < len(parts := word.split("_")) <= MAX_PHRASE_WORDS and all(parts)]
            inherited["phrases"] = joined or None
        given = inherited | given
    corpus = as_corpus(source, Settings(**given), runtime)
    if record := _record.get():
        record.corpora.append(corpus)
    return corpus


def open_words(words: Words) -> list[str]:
    """The words of a list, of the file with this name or, if there is none, those between its commas."""
    if not isinstance(words, str | os.PathLike):
        return list(words)
    typed = os.fspath(words)
    if not os.path.isfile(typed):  # noqa: PTH113 (Path raises on a long list)
        if typed.lower().endswith((".txt", ".csv", ".tsv")):
            raise InputError(typed, "there is no such file; check the path, or give words with commas between them")
        return [word.strip() for word in typed.split(",") if word.strip()]
    found = read_words(typed)
    if record := _record.get():
        record.word_lists[typed] = found
        record.files.append(typed)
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
