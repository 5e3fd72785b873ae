"""How the library says what it is doing, without printing results.

Notices and warnings go to the `hyperwords` logger. Long work shows a bar where someone is watching.
"""

import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from hyperwords.errors import worded

Advance = Callable[[int], object]
Reporter = Callable[[str, int | None, str], AbstractContextManager[Advance]]

log = logging.getLogger("hyperwords")


def _reword(record: logging.LogRecord) -> bool:
    record.msg, record.args = worded(record.getMessage()), ()
    return True


log.addFilter(_reword)


@contextmanager
def bar(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    """The usual reporter. It draws in a terminal or a notebook, and never into a log file."""
    if not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        yield lambda done: None
        return
    with warnings.catch_warnings(action="ignore"):  # A notebook with no widgets gets a bar of text.
        from tqdm.auto import tqdm

    scaled = total is None or total >= 10_000
    with tqdm(desc=label, total=total, unit=f" {unit}", unit_scale=scaled, leave=False, delay=0.5) as shown:
        yield shown.update


_reporter: Reporter | None = bar


def report_to(reporter: Reporter | None) -> None:
    """Send all progress to `reporter(label, total, unit)`, or nowhere."""
    global _reporter
    _reporter = reporter


def progress(label: str, total: int | None, unit: str) -> AbstractContextManager[Advance]:
    """Announce a piece of long work. The context yields a function to call with each amount done."""
    return _reporter(label, total, unit) if _reporter else nullcontext(lambda done: None)


@contextmanager
def stopwatch(timed_label: str) -> Iterator[list[float]]:
    """Yield a list, which gains the seconds of each piece of work that is announced with this label."""
    seconds: list[float] = []
    outer = _reporter

    @contextmanager
    def timing(label: str, total: int | None, unit: str) -> Iterator[Advance]:
        with outer(label, total, unit) if outer else nullcontext(lambda done: None) as advance:
            start = time.perf_counter()
            yield advance
            if label == timed_label:
                seconds.append(time.perf_counter() - start)

    report_to(timing)
    try:
        yield seconds
    finally:
        report_to(outer)
