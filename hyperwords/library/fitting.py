"""From a text to its vectors, with no files."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.errors import UsageError
from hyperwords.formats.fitted import Weights
from hyperwords.library.vectors import WordVectors
from hyperwords.methods.engine import fit_corpus
from hyperwords.methods.precompiling import precompiling
from hyperwords.methods.records import method_named, refuse_idle
from hyperwords.progress import log
from hyperwords.settings import SCORING, STARTS, split_runtime
from hyperwords.settings import preset as preset_named

GENSIM_NAMES = {
    **{"vector_size": "dim", "window": "win", "min_count": "thr", "sample": "sub", "negative": "neg"},
    **{"ns_exponent": "cds", "shrink_windows": "dyn", "workers": "cpu"},
}


def fit(corpus: CorpusSource, method: str = "blend", *, preset: str = "recommended", **flags: Any) -> WordVectors:
    """The vectors that `hyperwords corpus2vectors --method METHOD` gives: `fit("my.txt", "svd", win=2, dim=100)`.

    `corpus` is a `Corpus`, or anything that one can be made from. The keywords are that command's flags, and override
    the preset. `init` and `extend` take WordVectors as well as a path.
    """
    record = method_named(method)
    for name in flags.keys() & GENSIM_NAMES.keys():
        raise UsageError(f"{name} is called {GENSIM_NAMES[name]} here; use that, or hyperwords.Word2Vec")
    given, runtime = split_runtime(flags)
    refuse_idle(record.name, given, record.settings)
    for name in given.keys() & SCORING:
        raise UsageError(f"{name} says how vectors are scored; give it to evaluate")
    with ExitStack() as stack:
        for name in (name for name in STARTS if isinstance(given.get(name), WordVectors)):
            folder = stack.enter_context(TemporaryDirectory(prefix="hyperwords-", dir=runtime.tmp))
            given[name] = given[name].save(Path(folder, "earlier"))
        settings = preset_named(preset, record.name, **given)
        record.check(settings, runtime)
        log.info("%s: %s", record.name, settings.flags(record.settings))
        with precompiling(record.name, settings, runtime):
            encoded = Corpus(corpus, settings, runtime, quotable=False)
        fitted = fit_corpus(record.name, encoded, settings, runtime)
    if isinstance(fitted, Weights):  # A trainer's tables are views of its larger working space.
        fitted.tables = {name: np.ascontiguousarray(values) for name, values in fitted.tables.items()}
    return WordVectors(fitted, **{name: given[name] for name in record.load_flags if name in given})
