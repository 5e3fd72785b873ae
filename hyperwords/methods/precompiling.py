"""On a first run, compile a method's kernels on another core while this process compiles those that read the text.

numba compiles in one thread at a time. So a second process runs the method on a little made-up text, which leaves its
kernels in the cache. If it fails, they are compiled here as usual.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from numba.core import event

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import LINE_START, TokenIds
from hyperwords.corpus.tokens import TokenList
from hyperwords.formats.arrays import ArrayFile
from hyperwords.methods.engine import fit_corpus
from hyperwords.model.fitted import Fitted
from hyperwords.settings import Runtime, Settings, preset

_PROGRAM = f"import json, sys; sys.path[:], *job = json.loads(sys.argv[1]); import {__name__} as m; m.warm_up(*job)"
_CHOOSE_KERNELS = ("neg", "negatives", "deterministic", "pos", "weight", "dyn", "shuffle")
_WORDS, _REPEATS = 1100, 4  # The SVD has a kernel for matrices of over a thousand rows.


class _OnFirstCompile(event.Listener):
    """Starts a process when numba first has to compile."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, compiling: event.Event) -> None:
        command, self.command = self.command, []
        if command:
            with suppress(OSError):
                silent = subprocess.DEVNULL
                self.process = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent)

    def on_end(self, compiling: event.Event) -> None:
        pass


@contextmanager
def precompiling(method: str, settings: Settings, runtime: Runtime) -> Iterator[None]:
    """Read the text within this. Nothing is started unless that has to compile."""
    if runtime.threads == 1 or runtime.device != "cpu" or not _has_interpreter():
        yield
        return
    job = json.dumps([list(map(str, sys.path)), method, settings.select(_CHOOSE_KERNELS)])
    listener = _OnFirstCompile([sys.executable, "-P", "-c", _PROGRAM, job])
    try:
        with event.install_listener("numba:compile", listener):
            yield
        if listener.process:
            listener.process.wait()
    finally:
        if listener.process:
            listener.process.kill()
            listener.process.wait()


def _has_interpreter() -> bool:
    """In a frozen program, or one that embeds Python, `sys.executable` is that program, or is unset."""
    return not getattr(sys, "frozen", False) and Path(sys.executable or "").name.lower().startswith("python")


def warm_up(method: str, flags: dict[str, object]) -> Fitted:
    ids = np.random.default_rng(1).permutation(np.arange(_WORDS * _REPEATS, dtype=np.uint32) % _WORDS)
    ids[0] |= LINE_START
    words = TokenList.of([f"{row:04}" for row in range(_WORDS)])
    corpus = Corpus(TokenIds("", words, np.full(_WORDS, _REPEATS), ArrayFile.holding(ids), ""))
    settings = preset("vanilla", method, thr=1, dim=8, epochs=1, sub=0, tol=0.5, **flags)
    return fit_corpus(method, corpus, settings, Runtime(cpu=1))
