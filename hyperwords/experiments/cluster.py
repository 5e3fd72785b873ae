"""Work on a Dask cluster whose machines share a file system. Tasks pass paths, and their results are files.

So a lost worker costs only the job that it was running, which Dask gives to another.
"""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyperwords.corpus.corpus import Corpus
from hyperwords.errors import HyperwordsError, InputError, UsageError, naming_flags
from hyperwords.experiments.plan import with_absolute_paths
from hyperwords.experiments.running import attempt
from hyperwords.formats.artefact import PathLike
from hyperwords.methods.engine import Job, is_complete
from hyperwords.progress import log, progress
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.counts import corpus2counts, corpus2part

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 15
_PARTS_FOR_A_WORKER = 2  # So that a lost or slow worker's share can be spread.
_FEWEST_PARTS = 4


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    try:
        from distributed import Client
        from distributed.client import FutureCancelledError
    except ImportError:
        raise HyperwordsError('--scheduler needs Dask; run `pip install ".[cluster]"` in a checkout') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError:
        raise UsageError(f"--scheduler must be an address such as tcp://node1:8786, not {address!r}") from None
    except OSError:
        raise HyperwordsError(f"no scheduler answers at {address}; start `dask scheduler`, or check it") from None
    try:
        yield client
    except FutureCancelledError:
        raise HyperwordsError(f"the scheduler at {address} has gone; start it, and run this again") from None
    finally:
        client.close()


class Cluster:
    """A sweep's workers. The corpora are saved in `folder` for them."""

    def __init__(self, client: "Client", corpora: Mapping[str, Corpus], folder: Path, runtime: Runtime) -> None:
        from distributed import as_completed

        self._client, self._folder, self._runtime = client, folder.absolute(), runtime
        self._finished = as_completed(loop=client.loop)
        self._ranks: dict[Any, int] = {}
        for corpus in corpora.values():
            _share(client, corpus, self._folder)

    def start(self, job: Job, rank: int) -> None:
        future = self._client.submit(_attempt, job, self._folder, self._runtime, priority=-rank, pure=False)
        self._ranks[future.key] = rank
        self._finished.add(future)

    def next_finished(self) -> tuple[int, str | None]:
        from distributed import KilledWorker

        future = next(self._finished)
        rank = self._ranks.pop(future.key)
        try:
            return rank, future.result()
        except KilledWorker:
            return rank, "each worker that ran it died; give the workers more memory"


def count_on_cluster(scheduler: str, corpus: PathLike, out: PathLike, settings: Settings, runtime: Runtime) -> None:
    """`corpus2counts`, whose result it equals. The workers count parts beside `out`, and this machine merges them."""
    settings, folder = with_absolute_paths(settings), Path(out).absolute().parent
    folder.mkdir(parents=True, exist_ok=True)
    with connect(scheduler) as client, tempfile.TemporaryDirectory(".partial", ".parts-", folder) as scratch:
        from distributed import KilledWorker, as_completed

        if Path(corpus).is_file() and Path(out).exists() and Path(out).samefile(corpus):
            raise InputError(out, "the output would replace an input; choose another name for it")
        encoded = Corpus(corpus, settings, runtime, tokenized=True, quotable=False)
        stored = _share(client, encoded, Path(scratch))
        count = max(_FEWEST_PARTS, _PARTS_FOR_A_WORKER * len(client.nthreads()))
        parts = [Path(scratch, f"part-{number}") for number in range(count)]
        futures = [
            client.submit(_count_part, stored, part, number, count, settings, runtime, pure=False)
            for number, part in enumerate(parts)
        ]
        with progress("counting", count, "parts") as advance:
            for _ in as_completed(futures, loop=client.loop):  # After a failure too, or their folder could not go.
                advance(1)
        try:
            for future in futures:
                future.result()
        except KilledWorker:
            raise HyperwordsError("each worker that counted one part died; lower --memory") from None
        corpus2counts(encoded, out, settings, runtime, parts)


def _share(client: "Client", corpus: Corpus, folder: Path) -> Path:
    stem = _stored(folder, corpus.digest)
    if not is_complete(stem):
        corpus.save(stem)
    if not client.nthreads():
        log.warning("the scheduler has no workers yet; waiting for one")
    if not client.submit(is_complete, stem, pure=False).result():
        raise InputError(folder, "the workers cannot see this folder; choose one on a file system that they share")
    return stem


def _stored(folder: Path, digest: str) -> Path:
    return folder / f"corpus-{digest[:16]}"


# What follows runs on the workers.

_load_corpus = lru_cache(maxsize=2)(Corpus)


@naming_flags()  # Why it failed is kept for the report.
def _attempt(job: Job, folder: Path, runtime: Runtime) -> str | None:
    return attempt(job, lambda digest: _load_corpus(_stored(folder, digest)), _own_share(runtime))


def _count_part(corpus: Path, out: Path, part: int, parts: int, settings: Settings, runtime: Runtime) -> None:
    if not is_complete(out):
        corpus2part(Corpus(corpus, runtime=runtime), out, part, parts, settings, _own_share(runtime))


def _own_share(runtime: Runtime) -> Runtime:
    """Unless --cpu is given, the jobs that a worker runs at once divide its cores."""
    from distributed import get_worker

    return replace(runtime, cpu=runtime.cpu or max(1, runtime.threads // get_worker().state.nthreads))
