"""Putting a written file in its place, in spite of power cuts, rival runs, and files that Windows holds open."""

import errno
import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hyperwords.errors import InputError
from hyperwords.progress import log

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PATIENCE_SECONDS = 60.0
# A run killed on another machine holds its lock this long. One killed on this machine is seen to be dead at once.
LEASE_SECONDS = 30.0
_SECONDS_PER_TRY = 0.2


def sync(path: Path) -> None:
    """Wait until a file's bytes are on the disk. A network's disk may only now say that it is full."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def start_syncing(descriptor: int, start: int = 0, size: int = 0) -> None:
    """Have the disk take these new bytes, or all, while the work goes on, so `sync` has little to wait for."""
    if hasattr(os, "posix_fadvise"):  # Linux starts to write them out, and drops none that it has not yet written.
        with suppress(OSError):
            os.posix_fadvise(descriptor, start, size, os.POSIX_FADV_DONTNEED)


def sync_folder(folder: Path) -> None:
    """Wait until the names in a folder are on the disk."""
    with suppress(OSError):  # Windows and some network disks cannot do this.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def move(written: Path, final: Path) -> None:
    """Rename a file over another, in one step."""
    wait_until_closed(written)  # A virus scanner opens each new file.
    wait_until_closed(final)
    written.replace(final)


def publish(written: Path, final: Path) -> None:
    """Put a file that stands alone in its place: even after a power cut, `final` is the old file or the new one."""
    sync(written)
    move(written, final)
    sync_folder(final.parent)


def wait_until_closed(path: Path) -> None:
    """Windows cannot replace or delete a file that a program has open, as a spreadsheet does."""
    if not _is_held_open(path):
        return
    gc.collect()  # It may be this process that has it, in an object that nothing uses any more.
    deadline, warned = time.monotonic() + PATIENCE_SECONDS, False
    while _is_held_open(path):
        if time.monotonic() > deadline:
            raise InputError(path, "this file is in use, so it cannot be replaced; close it, or choose another name")
        time.sleep(0.5)
        if not warned and _is_held_open(path):
            log.warning("%s is open in a program; close it within a minute, so that it can be replaced", path)
            warned = True


def _is_held_open(path: Path) -> bool:
    if sys.platform == "win32" and path.exists():
        try:
            path.replace(path)
        except PermissionError:
            return True
    return False


@contextmanager
def blaming(place: Path | None) -> Iterator[None]:
    """The system does not say which file filled a disk. Name this place, unless an inner one has been named."""
    try:
        yield
    except OSError as error:
        if place and error.errno in FULL and error.filename is None:
            error.filename = os.fspath(place)
        raise


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process or thread holds `path`, and hold it. The file exists only while it is held.

    It is a lease: a file that only one run can create, and that its holder keeps touching. `flock` will not do, since a
    cluster's disk may refuse it, or honour it only within one node.
    """
    from filelock import SoftFileLease, Timeout  # Slow to import, and readers need no lock.

    lease = SoftFileLease(path, lease_duration=LEASE_SECONDS)

    def acquired() -> bool:
        _clear_if_left_empty(path)
        try:
            lease.acquire(timeout=_SECONDS_PER_TRY)
        except Timeout:
            pass
        except FileNotFoundError:
            if path.parent.is_dir():  # Otherwise the last holder has removed the folder, and the next try makes it.
                raise
        return lease.is_locked

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if not acquired():
            log.info("waiting for another run, which holds %s", path)
            while not acquired():
                pass
        yield
    finally:
        lease.release()


def _clear_if_left_empty(path: Path) -> None:
    """filelock never breaks an empty file, which a power cut can leave."""
    with suppress(FileNotFoundError):
        status = path.stat()
        if status.st_size == 0 and time.time() - status.st_mtime > LEASE_SECONDS:
            path.unlink()
