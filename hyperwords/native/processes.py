"""Run Python code, which threads would have to take turns at, on all cores.

Each thread of an `ordered_map` hands its items to a Python of its own. `multiprocessing` would import the user's script
again in each, or fork a process that has threads. Where no Python can be started, as in a frozen program, the threads
do the work themselves. So does a thread whose process has failed, and any error is then raised in the usual way.
"""

import logging
import pickle
import queue
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from logging.handlers import QueueHandler
from pathlib import Path
from typing import TypeVar

from hyperwords.native.threads import ordered_map, per_thread
from hyperwords.progress import log

Item = TypeVar("Item")
Value = TypeVar("Value")

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def process_map(work: Callable[[Item], Value], items: Iterable[Item], count: int) -> Iterator[Value]:
    """Yield `work(item)` in the order of the items. `work`, the items and the results must be fit to pickle."""
    own, children = per_thread(_start)

    def delegate(item: Item) -> Value:
        if (child := own()) and child.stdin and child.stdout:
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                pickle.dump((work, item), child.stdin)
                child.stdin.flush()
                result, notices = pickle.load(child.stdout)
                for level, message in notices:
                    log.log(level, "%s", message)
                return result
        return work(item)

    try:
        yield from ordered_map(delegate, items, count)
    finally:
        for child in filter(None, children):
            with suppress(OSError), child:
                child.kill()


def serve() -> None:
    """Do what comes on standard input, until it ends or anything fails."""
    records: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
    log.addHandler(QueueHandler(records))
    log.setLevel(logging.INFO)
    while True:
        work, item = pickle.load(sys.stdin.buffer)
        result, logged = work(item), [records.get() for _ in range(records.qsize())]
        pickle.dump((result, [(record.levelno, record.getMessage()) for record in logged]), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _start() -> subprocess.Popen[bytes] | None:
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        return None
    command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError:
        return None
