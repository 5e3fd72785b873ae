"""Run kernels on all cores, from plain threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from hyperwords.errors import HyperwordsError

Item = TypeVar("Item")
Value = TypeVar("Value")


def ordered_map(work: Callable[[Item], Value], items: Iterable[Item], threads: int) -> Iterator[Value]:
    """Yield `work(item)` in the order of the items, with at most twice `threads` results in flight.

    The caller's thread only waits, so it sees Ctrl-C at once, whatever the others are doing.
    """
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Value]] = deque()
    try:
        for item in items:
            pending.append(_submit(pool, partial(work, item), threads))
            if len(pending) >= 2 * threads:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class Team:
    """Threads that stay, for many short rounds of work. `ordered_map` would spend more on handing it out."""

    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)

    def map(self, work: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        waiting, results = list(enumerate(items))[::-1], {}

        def take() -> None:
            while True:
                try:
                    place, item = waiting.pop()
                except IndexError:
                    return
                results[place] = work(item)

        try:
            for future in [_submit(self._pool, take, self._threads) for _ in range(min(self._threads, len(waiting)))]:
                _result(future)
        finally:
            waiting.clear()
        return [results[place] for place in range(len(results))]


def _submit(pool: ThreadPoolExecutor, call: Callable[[], Value], threads: int) -> Future[Value]:
    try:
        return pool.submit(call)
    except RuntimeError as error:
        raise HyperwordsError(f"the system will not give {threads} threads ({error}); lower --cpu") from None


def _result(future: Future[Value]) -> Value:
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=0.2)  # On Windows, Ctrl-C does not end a wait.
    return future.result()


def per_thread(make: Callable[[], Value]) -> tuple[Callable[[], Value], list[Value]]:
    """A function that gives each thread its own `make()`, made once, and the list of all that were made."""
    own, made = threading.local(), []

    def get() -> Value:
        if not hasattr(own, "value"):
            own.value = make()
            made.append(own.value)
        return own.value

    return get, made


def interruptible(work: Callable[[], Value]) -> Value:
    """Make one long call that releases the GIL, such as LAPACK's, without making Ctrl-C wait for it."""
    (result,) = ordered_map(lambda call: call(), [work], 1)
    return result
