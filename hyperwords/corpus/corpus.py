"""The one class for a text that has been read, and the one way into it."""

import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeGuard, Union, Unpack

import numpy as np
from numba.core.event import install_timer
from numpy.typing import ArrayLike

from hyperwords.corpus.conditions import rows_where
from hyperwords.corpus.documents import Documents
from hyperwords.corpus.encode import MARK, encode_text
from hyperwords.corpus.encoded import ID_MASK, TokenIds, take_runs
from hyperwords.corpus.groups import groups_of
from hyperwords.corpus.in_memory import TokenRows, encode_tokens, in_memory
from hyperwords.corpus.index import Contents, read_index, write_index, writing_index
from hyperwords.corpus.preparation import Preparation, prepared_by_clean_corpus
from hyperwords.corpus.printed import Excerpt, Quotation
from hyperwords.corpus.reader import CorpusReader
from hyperwords.corpus.respelling import Respelling, still_to_do
from hyperwords.corpus.segmentation import check_segmented
from hyperwords.corpus.source import is_index
from hyperwords.corpus.tokens import TokenList
from hyperwords.errors import UsageError, unknown_name
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.artefact import PathLike
from hyperwords.keywords import CorpusKeywords
from hyperwords.progress import log
from hyperwords.settings import CLEANING, OPTIONS, READING, RESOURCES, RESPELLING, Runtime, Settings, split_runtime

CorpusSource = Union[PathLike, "Corpus", Iterable[str | Path | Iterable[str] | Mapping[str, Any]]]

_SLOW_SECONDS = 10
_WORD = re.compile(r"[^\W_]+")
_TOKENS_QUOTED_AT_ONCE = 2**18


class Corpus:
    """A text that has been read once, and serves any number of fits and questions.

    `source` is a file, a folder or an index; a data frame, or rows as dicts; a dict of texts by their names; or an
    iterable of strings, of token lists or of `Path`s. Text is cleaned, and token lists are taken as they are. From
    Python, each item is one document, in its order, even if it is empty.

    The keywords are the flags that say how text is read, such as `text`, `where` and `keep_case`, and `cpu`, `memory`
    and `tmp`. They may come as `settings` and `runtime` instead. With `tokenized`, the text is split at white space and
    never cleaned, as the original's stages expect. The tokens are kept in a temporary file, at four bytes each, and so
    is the printed text, unless `quotable` is false.

    Attributes:
        words: Every distinct token, the most frequent first. `counts` says how often each occurs.
        ids: For each token its place in `words`, in a file.
        documents: Where each lies among the tokens, and in `documents.metadata` the table about them.
        preparation: How the text became tokens.
    """

    runtime: Runtime

    def __init__(
        self,
        source: CorpusSource | Contents | TokenIds,
        settings: Settings | None = None,
        runtime: Runtime | None = None,
        *,
        tokenized: bool = False,
        quotable: bool = True,
        **flags: Unpack[CorpusKeywords],
    ) -> None:
        runtime = runtime or (source.runtime if isinstance(source, Corpus) else Runtime())
        settings, self.runtime = _with_flags(settings or Settings(), runtime, flags)
        began, compiling = time.monotonic(), list[float]()
        with install_timer("numba:compiler_lock", compiling.append):  # A first run is slow for another reason.
            self.contents = contents_of(source, settings, self.runtime, tokenized, quotable)
        self.encoded, self.documents, self.preparation = self.contents
        self.name, self.digest = self.encoded.name, self.encoded.digest
        self.words, self.counts, self.ids = self.encoded.words, self.encoded.counts, self.encoded.ids
        seconds = time.monotonic() - began - sum(compiling)
        if seconds > _SLOW_SECONDS and _is_path(source) and not is_index(source):
            _offer_index(os.fspath(source), settings, tokenized, seconds)

    def __repr__(self) -> str:
        size = f"{len(self.ids):,} tokens of {len(self.counts):,} words"
        return f"<Corpus: {size} in {len(self.documents):,} {self.documents.name}s, from {self.name}>"

    def where(self, conditions: str | Sequence[str]) -> "Corpus":
        """The documents that meet conditions such as "party=Whig" or "year>=1945"."""
        return Corpus(self, where=conditions)

    def by(self, columns: str) -> dict[str, "Corpus"]:
        """A corpus for each group, as in "party", "year/10" or "year:1880,1946"."""
        groups, shared = groups_of(self.documents, columns), ArrayFile.scratch(self.runtime.tmp, np.uint32)
        order, has_words, corpora = np.argsort(groups.codes, kind="stable"), self.documents.lengths() > 0, {}
        cuts = np.searchsorted(groups.codes[order], np.arange(len(groups.names)))
        for name, rows in zip(groups.names, np.split(order, cuts)[1:], strict=True):
            if has_words[rows].any():
                corpora[name] = Corpus(_taken(self.contents, rows, self.runtime, shared), None, self.runtime).named(
                    name
                )
            else:
                log.warning("%s is left out, as its documents have no words", name)
        return corpora

    def take(self, rows: ArrayLike) -> "Corpus":
        """The documents with these numbers, in this order."""
        chosen = np.arange(len(self.documents))[np.asarray(rows)]
        return Corpus(_taken(self.contents, chosen, self.runtime), None, self.runtime)

    def named(self, name: str) -> "Corpus":
        """The same, under another name in messages and results."""
        return Corpus(self.contents._replace(encoded=replace(self.encoded, name=name)), None, self.runtime)

    def quote(self, starts: ArrayLike, stops: ArrayLike | None = None, width: int = 10) -> Iterator[Quotation]:
        """The printed text of the tokens from each start up to its stop, or of one token, with `width` on each side.

        A passage ends where its document does. Its tokens are shown where it has a name that `replace` hides, and for
        token lists, which have no printed text.
        """
        starts = np.asarray(starts, np.int64).ravel()
        stops = starts + 1 if stops is None else np.asarray(stops, np.int64).ravel()
        if width < 0 or not ((starts >= 0) & (starts < stops) & (starts < len(self.ids))).all():
            raise ValueError(f"expected places below {len(self.ids):,}, each before its stop, and a width of 0 or more")
        size = max(_TOKENS_QUOTED_AT_ONCE // (2 * width + int((stops - starts).max(initial=1))), 1)
        batches = (slice(at, at + size) for at in range(0, len(starts), size))
        return (each for batch in batches for each in self._quotations(starts[batch], stops[batch], width))

    def save(self, path: PathLike, **notes: object) -> Path:
        """Keep it as an index, which `Corpus` and every command open at once. `notes` go into its sidecar."""
        with writing_index(path) as draft:
            draft.notes |= {"corpus": Path(self.name).name or self.name, **notes}
            write_index(draft, self.contents)
        return Path(path)

    def _quotations(self, starts: np.ndarray, stops: np.ndarray, width: int) -> Iterator[Quotation]:
        bounds, documents = self.documents.bounds, self.documents.at(starts)
        begins, ends = bounds[documents], bounds[documents + 1]
        edges = [
            np.maximum(starts - width, begins),
            starts,
            *(np.minimum(stops + more, ends) - 1 for more in (0, width)),
        ]
        places, printed = np.column_stack(edges), self.encoded.printed
        excerpts = printed.excerpts(places) if printed else map(self._tokens_as_text, places.tolist())
        if printed and self.preparation.pseudonyms:
            excerpts = map(self._without_names, excerpts, places.tolist())
        rows = self.documents.metadata.take(documents).rows()
        for excerpt, document, about in zip(excerpts, documents.tolist(), rows, strict=True):
            yield Quotation(*excerpt, document, about)

    def _without_names(self, excerpt: Excerpt, places: list[int]) -> Excerpt:
        """Where the tokens have a pseudonym that the printed text lacks, they are shown in its place."""
        tokens = self._tokens_as_text(places)
        ours, theirs = (
            Counter(_WORD.findall((each.left + each.match + each.right).casefold())) for each in (tokens, excerpt)
        )
        if self._pseudonyms.isdisjoint(ours - theirs):
            return excerpt
        return excerpt._replace(left=tokens.left, match=tokens.match, right=tokens.right)

    @cached_property
    def _pseudonyms(self) -> set[str]:
        return set(_WORD.findall(" ".join(self.preparation.pseudonyms).casefold()))

    def _tokens_as_text(self, places: list[int]) -> Excerpt:
        first, start, stop, last = places
        tokens = [self.words[each] for each in (self.ids.read(first, last + 1) & ID_MASK).tolist()]
        left, match, right = (
            tokens[: start - first],
            tokens[start - first : stop - first + 1],
            tokens[stop - first + 1 :],
        )
        return Excerpt(" ".join([*left, ""]), " ".join(match), " ".join(["", *right]))


def contents_of(
    source: Any, settings: Settings, runtime: Runtime, tokenized: bool = False, quotable: bool = True
) -> Contents:
    """Read any source as the settings say."""
    if isinstance(source, Corpus):
        source = source.contents
    elif isinstance(source, TokenIds):
        source = Contents(source, Documents(source.ids, runtime), Preparation())
    elif is_index(source):
        source = read_index(source, runtime)
    if isinstance(source, Contents):
        return _adapted(source, settings, runtime)

    text = source if _is_path(source) else in_memory(source, settings)
    if isinstance(text, TokenRows):
        preparation = Preparation(text=settings.text, token_lists=True, clean=False)
        _require_read_so(text.name, preparation, settings)
        return _adapted(Contents(*encode_tokens(text, runtime), preparation), settings, runtime)

    if tokenized and (flags := settings.flags(name for name in CLEANING if name in settings.changed())):
        log.warning("a single stage takes its tokens as they are, so %s does nothing; give it a Corpus", flags)
    preparation = Preparation.of(settings, None if settings.clean and tokenized else settings.clean)
    reading = replace(settings, clean=bool(preparation.clean))
    reader = CorpusReader(text, reading, runtime, MARK)
    if earlier := prepared_by_clean_corpus(reader.files):
        preparation = earlier.then(preparation)
    respelling = Respelling(settings, preparation)
    encoded, documents = encode_text(reader, reading, runtime, quotable=quotable, keep_empty=not _is_path(source))
    if settings.clean:
        check_segmented(encoded.name, TokenList.of(encoded.words), encoded.counts)
    return _respelled(encoded, documents, respelling, runtime)


def _adapted(contents: Contents, settings: Settings, runtime: Runtime) -> Contents:
    """A text that has been read can have documents chosen, spellings replaced and phrases joined, and nothing else."""
    name, preparation = contents.encoded.name, contents.preparation
    _require_read_so(name, preparation, settings)
    missing = still_to_do(settings, preparation, name)
    if settings.where not in (None, preparation.where):
        contents = _taken(contents, rows_where(contents.documents.metadata, settings.where), runtime)
        where = " && ".join(filter(None, [preparation.where, settings.where]))
        contents = contents._replace(preparation=replace(preparation, where=where))
    if not missing.changed():
        return contents
    return _respelled(contents.encoded, contents.documents, Respelling(missing, contents.preparation), runtime)


def _require_read_so(corpus: str, preparation: Preparation, settings: Settings) -> None:
    for name in settings.changed():
        is_unknown = preparation.clean is None and name in ("clean", *CLEANING)
        if name not in READING or name in ("where", *RESPELLING) or is_unknown:
            continue
        value = getattr(settings, name)
        if name == "lines" and value == "keep" and preparation.lines == "auto":  # As in the original's presets
            log.info("%s has been read already, so any prose that was wrapped stays joined", corpus)
        elif getattr(preparation, name) != (value.name if isinstance(value, Path) else value):
            remedy = "token lists are taken as they are" if preparation.token_lists else "give it when the text is read"
            raise UsageError(f"{corpus} was read without {settings.flags([name])}; {remedy}")


def _respelled(encoded: TokenIds, documents: Documents, respelling: Respelling, runtime: Runtime) -> Contents:
    new, preparation = respelling.apply(encoded, runtime)
    return Contents(new, documents if new is encoded else documents.moved_to(new.ids), preparation)


def _taken(contents: Contents, rows: np.ndarray, runtime: Runtime, shared: ArrayFile | None = None) -> Contents:
    encoded = take_runs(contents.encoded, contents.documents.bounds, rows, runtime, shared)
    return Contents(encoded, contents.documents.take(rows, encoded.ids), contents.preparation)


def _with_flags(settings: Settings, runtime: Runtime, flags: Mapping[str, Any]) -> tuple[Settings, Runtime]:
    given, _ = split_runtime(flags)
    for name in given.keys() - READING:
        if name in OPTIONS:
            raise UsageError(f"{name} does not say how text is read; give it to fit")
        raise unknown_name("keyword", name, READING)
    resources = {name: flags[name] for name in RESOURCES if flags.get(name) is not None}
    return replace(settings, **given), replace(runtime, **resources)


def _is_path(source: Any) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def _offer_index(path: str, settings: Settings, tokenized: bool, seconds: float) -> None:
    settings = replace(settings, clean=settings.clean and not tokenized)
    flags = settings.flags(
        name for name in settings.changed() if name in READING and name not in ("where", *RESPELLING)
    )
    index = "corpus.index" if path == "-" else f"{Path(path) if Path(path).name else Path(path).resolve()}.index"
    command = " ".join(filter(None, ["hyperwords index", flags, shlex.join([path, index])]))
    log.info("reading took %.0f s; run `%s` once, and then name the index in place of the text", seconds, command)
