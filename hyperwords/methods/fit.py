"""From a text to its vectors, with no files."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack

import numpy as np

from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.errors import UsageError
from hyperwords.formats.word_list import read_words
from hyperwords.keywords import GENSIM_NAMES, FitKeywords
from hyperwords.methods.engine import fit_corpus
from hyperwords.methods.precompiling import precompiling
from hyperwords.methods.records import method_named, refuse_idle
from hyperwords.model.fitted import Weights
from hyperwords.progress import log
from hyperwords.settings import SCORING, STARTS, Runtime, Settings, split_runtime
from hyperwords.settings import preset as preset_named
from hyperwords.vectors.word_vectors import WordVectors


def fit(
    corpus: CorpusSource, method: str = "blend", *, preset: str = "recommended", **flags: Unpack[FitKeywords]
) -> WordVectors:
    """Build word vectors: `fit("my.txt")`, or `fit("speeches.csv", "svd", where="year>=1945", win=2, dim=100)`.

    Args:
        corpus: A file, a folder, a data frame, strings or token lists; or a `Corpus`, to read the text only once.
        method: `blend` gives the best vectors. `ppmi`, `svd` and `glove` are the count models, and `sgns`, `dsg`,
            `ssg`, `sssg`, `cbow` and `cwin` the window models.
        preset: `recommended`, or a paper's settings: `vanilla`, `word2vec` or `song`. The keywords override it.

    Keyword Args:
        dim: The length of a vector (200).
        win: The window, in tokens on each side (5).
        thr: Words seen fewer times than this get no vector (5).
        epochs: Passes over the text (5; `blend` takes more for a small corpus).
        text: A table's column of text, or `lemma` for TEI and CoNLL-U.
        where: Read only some documents, as in `year>=1945`.
        keep_case: Do not lower-case.
        phrases: Join phrases with `_`: `auto`, a file or a list.
        stop: Words to leave out: a file or a list.
        init: Earlier vectors, or their path, to start from. `extend` keeps all their words too.
        seed: The seed of every random draw. With `deterministic=True`, it gives the same vectors each time.
        cpu: Threads (all the cores that this process may use).

    Every other flag of `hyperwords corpus2vectors --help-all` is a keyword too, and gives the same vectors.
    """
    given: dict[str, Any] = dict(flags)
    with ExitStack() as stack:
        for name in (name for name in STARTS if isinstance(given.get(name), WordVectors)):
            folder = stack.enter_context(TemporaryDirectory(prefix="hyperwords-", dir=given.get("tmp")))
            given[name] = given[name].save(Path(folder, "earlier"))
        settings, runtime = fit_settings(method, preset, given)
        record = method_named(method)
        with precompiling(record.name, settings, runtime):
            text = Corpus(corpus, settings, runtime, quotable=False)
        fitted = fit_corpus(record.name, text, settings, runtime)
    if isinstance(fitted, Weights):  # A trainer's tables are views of its larger working space.
        fitted.tables = {name: np.ascontiguousarray(values) for name, values in fitted.tables.items()}
    return WordVectors(fitted, **{name: given[name] for name in record.load_flags if name in given})


def fit_settings(method: str, preset: str, flags: Mapping[str, Any]) -> tuple[Settings, Runtime]:
    """What `fit` makes of its keywords. All that can be refused before the text is read is refused here."""
    record = method_named(method)
    for name in flags.keys() & GENSIM_NAMES.keys():
        raise UsageError(f"{name} is called {GENSIM_NAMES[name]} here; use that, or hyperwords.Word2Vec")
    given, runtime = split_runtime(flags)
    refuse_idle(record.name, given, record.settings)
    for name in given.keys() & SCORING:
        raise UsageError(f"{name} says how vectors are scored; give it to evaluate")
    for name in given.keys() & {"vocab", "stop"}:
        if not isinstance(given[name], str | os.PathLike | None):
            given[name] = read_words(given[name])
    settings = preset_named(preset, record.name, **given)
    record.check(settings, runtime)
    log.info("%s: %s", record.name, settings.flags(record.settings))
    return settings, runtime
