import threading

import pytest

from hyperwords.errors import HyperwordsError
from hyperwords.native.threads import Team, interruptible, ordered_map, per_thread


def test_results_keep_their_order_when_a_later_one_ends_first():
    second_done = threading.Event()

    def work(item):
        second_done.set() if item else second_done.wait()
        return item

    assert list(ordered_map(work, range(9), 2)) == list(range(9))


def test_items_are_taken_only_as_results_are():
    items = iter(range(100))
    assert next(ordered_map(str, items, 3)) == "0"
    assert next(items) <= 6


def test_an_error_in_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        interruptible(lambda: 1 / 0)


def test_each_thread_keeps_its_own_state():
    own, made = per_thread(threading.get_ident)
    together = threading.Barrier(3)

    def work(_):
        together.wait()
        return own() == threading.get_ident()

    assert all(ordered_map(work, range(6), 3))
    assert len(made) == 3


def test_a_thread_that_the_system_refuses_is_one_line(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(HyperwordsError, match=r"256 threads.*lower `cpu`"):
        list(ordered_map(str, range(9), 256))


def test_a_team_keeps_the_order_and_goes_on_after_an_error():
    team = Team(3)
    with pytest.raises(ZeroDivisionError):
        team.map(lambda number: 1 / number, range(-50, 50))
    assert team.map(str, range(100)) == list(map(str, range(100)))
    assert team.map(str, []) == []
