"""Notices, warnings and progress bars on stderr, and what a command prints that is no result."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from hyperwords.formats.cells import printable
from hyperwords.progress import bar, log, report_to


class _Notices(logging.Handler):
    def __init__(self, command: str) -> None:
        super().__init__()
        self.command = command

    def emit(self, record: logging.LogRecord) -> None:
        label = "warning: " if record.levelno >= logging.WARNING else ""
        say(f"{self.command}: {label}{record.getMessage()}")


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.buffer.writelines(f"{line}\n".encode(errors="surrogateescape") for line in lines)  # A path is any bytes.


def say(message: str) -> None:
    """Write one line to stderr."""
    with suppress(OSError):  # The work goes on when nobody is listening, as after `2>&1 | head`.
        if sys.stderr.isatty():
            from tqdm import tqdm

            tqdm.write(printable(message), sys.stderr)  # Above the bar, if there is one.
        else:
            print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def attached(command: str, quiet: bool) -> Iterator[None]:
    """Show what the library reports. Warnings are shown even when `quiet`."""
    handler = _Notices(command)
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    report_to(None if quiet else bar)
    try:
        yield
    finally:
        report_to(bar)
        log.removeHandler(handler)
