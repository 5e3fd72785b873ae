"""From text as it is written to a corpus of tokens."""

import hashlib
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hyperwords.corpus.clean import clean_blocks
from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import ID_MASK, LINE_START, spans_of
from hyperwords.corpus.preparation import Preparation, prepared_by_clean_corpus
from hyperwords.corpus.reader import CorpusReader
from hyperwords.corpus.samples import read_together
from hyperwords.corpus.source import corpus_files, index_suffixes, no_words
from hyperwords.corpus.tokens import TokenList
from hyperwords.errors import InputError
from hyperwords.formats.artefact import Origin, PathLike, writing_stream
from hyperwords.settings import CLEANING, Runtime, Settings


def clean_corpus(
    corpora: PathLike | Sequence[PathLike], out: PathLike | None, settings: Settings, runtime: Runtime | None = None
) -> None:
    """Clean one corpus, or several in turn, into the file `out`, or to standard output for None."""
    runtime = runtime or Runtime()
    corpora = [corpora] if isinstance(corpora, str | os.PathLike) else corpora
    files = [path for corpus in corpora for path in corpus_files(corpus)]
    origin = Origin("clean_corpus", "text", settings.values(CLEANING), [*files, *settings.files()])
    with writing_stream(out, origin) as (stream, draft):
        if not draft.suffixes:
            _refuse_own_output(files, stream)
        preparation, texts = _cleaned(corpora, settings, runtime)
        if draft.suffixes:
            preparation.save(draft)  # The models that are built from this file take it over.
        digest, has_words = hashlib.sha256(), False
        for text in texts:
            stream.write(text)
            has_words = has_words or bool(text.strip())
            if draft.suffixes:  # Only a file gets a sidecar.
                digest.update(text)
        if not has_words:
            raise no_words(", ".join(os.fspath(corpus) for corpus in corpora), settings.ascii)
        draft.digest = digest.hexdigest()  # Of the text as cleaned, since a pipe cannot be read again.


def _cleaned(corpora: Sequence[PathLike], settings: Settings, runtime: Runtime) -> tuple[Preparation, Iterator[bytes]]:
    settings = replace(settings, clean=True)
    if settings.replace or settings.phrases or any(map(index_suffixes, corpora)):  # These work on the ids.
        read = read_together(corpora, settings, runtime)
        return read[0].preparation, chain.from_iterable(map(_text_of, read))
    readers = [CorpusReader(corpus, settings, runtime) for corpus in corpora]
    blocks = (block for reader in readers for block in reader.blocks("cleaning text"))
    earlier = prepared_by_clean_corpus([path for reader in readers for path in reader.files])
    own = Preparation.of(settings, clean=True)
    texts = clean_blocks(lambda cleaned: cleaned.block.data, blocks, settings, runtime.threads)
    return earlier.then(own) if earlier else own, texts


def _text_of(corpus: Corpus) -> Iterator[bytes]:
    words, total = TokenList.of(corpus.words), len(corpus.ids)
    for span in spans_of(corpus.ids):
        ids = np.append(corpus.ids.read(span.start, min(span.stop + 1, total)), np.uint32(LINE_START))
        tokens = words.take(ids[: len(span)] & ID_MASK)  # Each is followed by a line feed.
        text = tokens.text.copy()
        text[tokens.offsets[1:][ids[1 : len(span) + 1] < LINE_START] - 1] = ord(" ")
        yield text.tobytes()


def _refuse_own_output(files: Sequence[PathLike], stream: BinaryIO) -> None:
    """`clean_corpus . > clean.txt` would read what it writes until the disk was full."""
    with suppress(io.UnsupportedOperation):  # A stream in memory
        output = os.fstat(stream.fileno())
        for path in filter(Path.is_file, map(Path, files)):
            if os.path.samestat(path.stat(), output):
                raise InputError(path, "this input is also the output; send the output somewhere else")
