"""Find the command, run it, and turn whatever happens into one line and an exit code."""

import errno
import gc
import importlib
import io
import os
import signal
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import NoReturn

from hyperwords import __version__
from hyperwords.cli import console
from hyperwords.cli.call import Call
from hyperwords.cli.usage import Usage
from hyperwords.errors import HyperwordsError, UsageError, naming_flags, unknown_name
from hyperwords.formats.clashes import guarding_inputs
from hyperwords.formats.disk import FULL
from hyperwords.machine import machine_cores

COMMANDS = {
    "All stages in one go": ("corpus2vectors", "corpus2svd", "corpus2sgns"),
    "Corpora": ("describe", "concordance", "index", "clean_corpus", "phrases"),
    "Text to counts": ("corpus2pairs", "pairs2counts", "corpus2counts", "counts2vocab"),
    "Count models": ("counts2ppmi", "counts2pmi", "ppmi2svd", "pmi2svd"),
    "Trainers": ("sgns", "dsg", "ssg", "sssg", "cbow", "cwin", "glove", "word2vecf"),
    "After training": ("blend", "subwords"),
    "Converting vectors": ("svd2text", "sgns2text", "text2numpy", "export"),
    "Scores and queries": ("testsets", "ws_eval", "analogy_eval", "pos_eval", "nearest", "similarity"),
    "Analyses": ("explain", "compare", "stability", "align", "drift"),
    "Measuring meaning": ("axis", "weat", "usage", "senses", "documents", "wordmap"),
    "Experiments": ("sweep", "report"),
}
NAMES = [name for names in COMMANDS.values() for name in names]
MOST_USED = ("describe", "concordance", "corpus2vectors", "nearest", "wordmap", "axis", "usage", "senses", "drift")

_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.EISDIR: "name a file",
    errno.EACCES: "check its permissions",
    **dict.fromkeys(FULL, "free some space, or put the output or --tmp on another disk"),
}


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which is how a cluster ends a job. It is cleaned up after as Ctrl-C is."""


def main() -> NoReturn:
    exit_after(lambda: run(sys.argv[1:]))


def launch(script: str) -> NoReturn:
    """Run the command in this file, for `python hyperwords/STAGE.py`."""
    exit_after(lambda: run([Path(script).stem, *sys.argv[1:]]))


def run(argv: list[str]) -> int:
    """Run `hyperwords` with these words, and return its exit code."""
    return attempt(argv[0] if argv and argv[0] in NAMES else "hyperwords", lambda: _dispatch(argv))


@naming_flags()
def attempt(speaker: str, work: Callable[[], None]) -> int:
    """Do the work, and return its exit code. What goes wrong is said in one line."""
    try:
        work()
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        return 128 + (signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT)
    except (HyperwordsError, OSError, MemoryError) as error:
        if _is_closed_pipe(error):
            return 0  # The reader has all that it wants, as with `| head`.
        console.say(f"{speaker}: error: {_explain(error)}")
        return 2 if isinstance(error, UsageError) else 1
    return 0


def command(name: str) -> ModuleType:
    if name not in NAMES:
        raise unknown_name("command", name, NAMES)
    return importlib.import_module(f"hyperwords.{name}")


def _dispatch(argv: list[str]) -> None:
    if not argv:
        raise UsageError("name a command; `hyperwords --help` lists them")
    name, *words = argv
    if name in ("-h", "--help", "--help-all"):
        return print(_overview())
    if name == "--version":
        return print(f"hyperwords {__version__}")
    usage = Usage.of(command(name))
    arguments = usage.parse(words)
    if arguments is None:
        return print(usage.help("--help-all" in words))
    with console.attached(name, arguments["--quiet"]), guarding_inputs():
        command(name).main(Call(name, usage, arguments))


def _overview() -> str:
    lines = ["Turn plain text into word vectors, and score them.", "", "Usage:", "    hyperwords COMMAND [options] ..."]
    lines += ["    hyperwords COMMAND --help", "", "Example:", "    hyperwords corpus2vectors my.txt out"]
    lines += ["    hyperwords nearest out liberty"]
    others = {heading: [name for name in names if name not in MOST_USED] for heading, names in COMMANDS.items()}
    for heading, names in ({"Most people need only these": MOST_USED} | others).items():
        lines += ["", f"{heading}:", *(f"    {name:16}{str(command(name).__doc__).splitlines()[0]}" for name in names)]
    return "\n".join(lines)


def _is_closed_pipe(error: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:  # Its word for one.
        return error.filename is None and stat.S_ISFIFO(os.fstat(1).st_mode)
    return isinstance(error, BrokenPipeError)


def _explain(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return f"out of memory{f' ({error})' if str(error) else ''}; lower --memory or --dim, or raise --thr"
    if isinstance(error, OSError) and error.errno:
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}; {_REMEDIES.get(error.errno, 'check the path and the disk')}"
    return str(error)


def _terminate(number: int, frame: FrameType | None) -> NoReturn:
    raise _Terminated


def exit_after(program: Callable[[], int]) -> NoReturn:
    signal.signal(signal.SIGTERM, _terminate)
    gc.set_threshold(100_000)  # At the usual 700, the collector takes a fifth of the time of the imports.
    os.environ.setdefault("OMP_NUM_THREADS", str(machine_cores()))  # BLAS and torch know nothing of a job's quota.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would write a code page and CRLF.
            stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")
    code = program()
    with suppress(OSError):
        sys.stdout.flush()
    # A normal exit would wait for threads that are still in a kernel or in the compiler.
    os._exit(code)
