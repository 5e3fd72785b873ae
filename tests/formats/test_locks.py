import errno
import logging
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hyperwords.formats import disk
from hyperwords.formats.disk import locked

pytestmark = pytest.mark.usefixtures("in_tmp")
LOCK = Path("folder/.lock")


def count_in_four_threads():
    """Two holders at once would lose an increment."""
    counter = Path("counter")
    counter.write_text("0")

    def increment(_):
        with locked(LOCK):
            value = int(counter.read_text())
            time.sleep(0.002)
            counter.write_text(str(value + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increment, range(20)))
    return int(counter.read_text())


def test_one_holder_at_a_time_and_no_file_afterwards():
    assert count_in_four_threads() == 20
    assert not list(LOCK.parent.iterdir())


@pytest.mark.parametrize("refusal", [errno.ENOSYS, errno.ENOLCK, None], ids=["ENOSYS", "ENOLCK", "granted-to-all"])
def test_it_holds_on_a_disk_whose_flock_does_not(monkeypatch, refusal):
    def flock(*_):
        if refusal:
            raise OSError(refusal, os.strerror(refusal))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    assert count_in_four_threads() == 20


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot rename an open file")
def test_it_holds_where_a_deleted_file_lives_on_under_another_name_as_on_nfs(monkeypatch):
    monkeypatch.setattr(os, "unlink", lambda path, **kwargs: Path(path).rename(f".nfs{time.monotonic_ns()}"))
    assert count_in_four_threads() == 20
    assert list(Path().glob(".nfs*"))


def test_a_holder_outlives_its_lease_and_a_waiter_says_that_it_waits(monkeypatch, caplog):
    monkeypatch.setattr(disk, "LEASE_SECONDS", 1.5)
    caplog.set_level(logging.INFO, "hyperwords")

    def enter():
        with locked(LOCK):
            pass

    with ThreadPoolExecutor(1) as pool, locked(LOCK):
        waiter = pool.submit(enter)
        time.sleep(2)
        assert not waiter.done()
    waiter.result()
    assert caplog.text.count("waiting for another run") == 1


@pytest.mark.parametrize("left_by", ["another node", "a power cut"])
def test_an_abandoned_lock_is_taken_over(monkeypatch, left_by):
    monkeypatch.setattr(disk, "LEASE_SECONDS", 0.3)
    with locked(LOCK):
        ours = LOCK.read_bytes()
    abandoned = ours.replace(b"host=", b"host=other-") if left_by == "another node" else b""
    assert abandoned != ours
    LOCK.write_bytes(abandoned)
    with locked(LOCK):
        assert LOCK.read_bytes() != abandoned
