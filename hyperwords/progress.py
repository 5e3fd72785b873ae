"""How the library says what it is doing, without printing.

Notices and warnings go to the `hyperwords` logger. Long work reports to a callback that the caller may install.
"""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[int], object]
Reporter = Callable[[str, int | None, str], AbstractContextManager[Advance]]

log = logging.getLogger("hyperwords")
_reporter: Reporter | None = None


def report_to(reporter: Reporter | None) -> None:
    """Send all progress to `reporter(label, total, unit)`, or nowhere."""
    global _reporter
    _reporter = reporter


def progress(label: str, total: int | None, unit: str) -> AbstractContextManager[Advance]:
    """Announce a piece of long work. The context yields a function to call with each amount done."""
    return _reporter(label, total, unit) if _reporter else nullcontext(lambda done: None)
