"""On a first run, compile a method's kernels on another core while this process compiles those that read the text.

numba compiles in one thread at a time. So a second process runs the method on a little made-up text, which leaves its
kernels in the cache. If it fails, they are compiled here as usual.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from numba.core import event

from hyperwords.corpus.encoded import LINE_START, EncodedCorpus
from hyperwords.corpus.tokens import TokenList
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.fitted import Fitted
from hyperwords.methods.engine import fit_corpus
from hyperwords.settings import Runtime, Settings, preset

_PROGRAM = f"import json, sys; sys.path[:], *job = json.loads(sys.argv[1]); import {__name__} as m; m.rehearse(*job)"
_CHOOSE_KERNELS = ("neg", "negatives", "deterministic", "pos", "weight", "dyn", "shuffle")
_WORDS, _REPEATS = 1100, 4  # The SVD has a kernel for matrices of over a thousand rows.


class _Rehearsal(event.Listener):
    def __init__(self, job: str) -> None:
        self.jobs, self.processes = [job], list[subprocess.Popen[bytes]]()

    def on_start(self, compiling: event.Event) -> None:
        if self.jobs:
            silent = subprocess.DEVNULL
            with suppress(OSError):
                words = [sys.executable, "-P", "-c", _PROGRAM, self.jobs.pop()]
                self.processes.append(subprocess.Popen(words, stdin=silent, stdout=silent, stderr=silent))

    def on_end(self, compiling: event.Event) -> None:
        pass


@contextmanager
def rehearsing(method: str, settings: Settings, runtime: Runtime) -> Iterator[None]:
    """Read the text within this. Nothing is started unless that has to compile."""
    rehearsal = _Rehearsal(json.dumps([list(map(str, sys.path)), method, settings.values(_CHOOSE_KERNELS)]))
    if runtime.threads == 1 or runtime.device != "cpu":
        rehearsal.jobs.clear()
    try:
        with event.install_listener("numba:compile", rehearsal):
            yield
        for process in rehearsal.processes:
            process.wait()
    finally:
        for process in rehearsal.processes:
            process.kill()
            process.wait()


def rehearse(method: str, flags: dict[str, object]) -> Fitted:
    ids = np.random.default_rng(1).permutation(np.arange(_WORDS * _REPEATS, dtype=np.uint32) % _WORDS)
    ids[0] |= LINE_START
    words = TokenList.of([f"{row:04}" for row in range(_WORDS)])
    corpus = EncodedCorpus("", words, np.full(_WORDS, _REPEATS), ArrayFile.holding(ids), "")
    settings = preset("vanilla", method, thr=1, dim=8, epochs=1, sub=0, tol=0.5, **flags)
    return fit_corpus(method, corpus, settings, Runtime(cpu=1))
