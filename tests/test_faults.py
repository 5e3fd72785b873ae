"""Every writing stage under a kill, Ctrl-C, a full disk and a rival run.

Each case replaces the output of an earlier run with other settings, so that a mix of the two would show.
`pytest tests/test_faults.py --faults 1000 -k seeded -s` adds that many faults, drawn at random.
"""

import errno
import json
import os
import random
import re
import shutil
import signal
import sys
import threading
from collections import Counter
from contextlib import chdir
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pytest

from hyperwords.cli import dispatch
from hyperwords.errors import InputError
from hyperwords.formats import disk
from hyperwords.formats.artefact import reading
from tests.reference.extras import posix
from tests.reference.writers import GIVEN, STAGES, WRITERS, name_of, runs, write_inputs

pytestmark = [posix, pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return write_inputs(tmp_path_factory.mktemp("faults"))


class Case:
    def __init__(self, template):
        self.commands = runs(template)
        self.given = next((name for name in GIVEN if template.endswith(name)), None)
        self.earlier, self.later = self._result_of(0), self._result_of(1)
        assert self.earlier != self.later

    def _result_of(self, run):
        self.start_from({}, run)
        assert dispatch.run(self.commands[run]) == 0
        return self.files()

    def start_from(self, files, run=1):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        for name, data in files.items():
            Path(name).write_bytes(data)
        if self.given:
            Path(self.given).write_text(GIVEN[self.given][run])

    def files(self):
        """All but the input, hidden files and folders too."""
        paths = [path for folder in ("out", "tmp") for path in Path(folder).rglob("*") if str(path) != self.given]
        return {str(path): path.read_bytes() if path.is_file() else None for path in paths}

    def results(self):
        """What a user would take for results."""
        files = {name: data for name, data in self.files().items() if data is not None}
        return {name: data for name, data in files.items() if "/." not in name and ".checkpoint" not in name}

    def check_that_nothing_looks_whole_and_is_not(self):
        files, listed = self.results(), set()
        for name in (name for name in files if name.endswith(".json") and b'"complete":' in files[name]):
            sidecar, stem = json.loads(files[name]), name.removesuffix(".json")
            members = {name, *((self.given or stem) + suffix for suffix in sidecar["files"])}
            listed |= members
            if sidecar["complete"]:
                assert any(all(files[each] == run.get(each) for each in members) for run in (self.earlier, self.later))
            else:
                with pytest.raises(InputError, match="has not finished"), reading(stem):
                    pass
        assert files.keys() <= listed

    def check_that_a_rerun_completes(self):
        assert dispatch.run(self.commands[1]) == 0
        assert self.files() == self.later


@pytest.fixture(scope="module", params=STAGES, ids=name_of)
def case(request, inputs):
    with chdir(mkdtemp(dir=inputs)):
        yield Case(request.param)


def start(command, prepare=lambda: None):
    """Run a command in a fork, which has its kernels loaded already."""
    if child := os.fork():
        return child
    try:
        signal.alarm(120)  # A hang fails the test.
        prepare()
        os._exit(dispatch.run(command))
    finally:
        os._exit(99)


def exit_code(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def before_each_change(act):
    """Call `act(moment)` in this process just before it changes the output folder, with the moments counted from 0."""
    moments = count()

    def hook(event, arguments):
        writes = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") or (
            event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        )
        if writes and str(arguments[0]).startswith("out"):
            act(next(moments))

    return lambda: sys.addaudithook(hook)


def last_moment(case):
    case.start_from({})
    exit_code(start(case.commands[1], before_each_change(lambda moment: Path("last").write_text(str(moment)))))
    return int(Path("last").read_text())


def fill_disk_at(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def run_and_listen(command, prepare):
    """The exit code, and the lines on stderr other than warnings, such as that of a rare query."""
    reader, writer = os.pipe()

    def redirect():
        sys.stderr = os.fdopen(writer, "w")
        prepare()

    child = start(command, redirect)
    os.close(writer)
    with os.fdopen(reader) as said:
        lines = [line for line in said if ": warning: " not in line]
    return exit_code(child), lines


def signal_at(number, moment):
    return before_each_change(lambda now: now == moment and signal.pthread_kill(threading.main_thread().ident, number))


def test_a_kill_or_ctrl_c_at_any_moment_leaves_nothing_that_looks_whole_and_is_not(case):
    last = last_moment(case)
    assert last >= 8
    # All stages commit alike, so one is stopped at every moment. The others' moments crowd towards the renames.
    exhaustive = case.commands[1][0] == "counts2ppmi"
    moments = range(last + 1) if exhaustive else [round(last * share) for share in (0.3, 0.55, 0.7, 0.8, 0.9)]
    for turn, moment in enumerate(moments):
        number = signal.SIGINT if turn % 4 == 1 else signal.SIGKILL
        case.start_from({} if turn % 3 == 0 else case.earlier)
        code = exit_code(start(case.commands[1], signal_at(number, moment)))
        assert code == (130 if number == signal.SIGINT else -number)
        case.check_that_nothing_looks_whole_and_is_not()
        case.check_that_a_rerun_completes()


def test_a_full_disk_is_one_line_and_leaves_what_was_there(case):
    sizes = sorted(map(len, case.later.values()))
    for size in {0, sizes[len(sizes) // 2] - 1, sizes[-1] - 1}:
        case.start_from(case.earlier)
        code, (line,) = run_and_listen(case.commands[1], partial(fill_disk_at, size))
        assert code == 1 and re.search(r"error: \S+: File too large; free some space", line)
        case.check_that_nothing_looks_whole_and_is_not()
        assert case.results() == case.earlier and not [name for name in case.files() if "/." in name]
    case.check_that_a_rerun_completes()


def test_rival_runs_never_leave_a_mix(case):
    case.start_from({})
    codes = [exit_code(child) for child in [start(command) for command in [*case.commands, case.commands[0]]]]
    assert 0 in codes and set(codes) <= {0, 1}
    case.check_that_nothing_looks_whole_and_is_not()
    assert case.files() in (case.earlier, case.later)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["clean_corpus corpus", "corpus2pairs --thr 1 corpus", "pairs2counts pairs"])
def test_printing_to_a_full_device_is_an_error(cli, inputs, monkeypatch, line):
    monkeypatch.chdir(inputs)
    assert "/dev/full: No space left on device; free some" in cli(*line.split(), "-o", "/dev/full", code=1).error


def draw_fault(case, draw, last, seconds):
    """Its kind, and a function that sets it up in a fork."""
    kind = draw.choice(["signal at a change", "kill at any time", "failed change", "full disk"])
    moment, delay = draw.randint(0, last), draw.uniform(0, seconds)
    code = draw.choice([errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EACCES])

    def fail(now):
        if now == moment:
            raise OSError(code, os.strerror(code))

    return kind, {
        "signal at a change": signal_at(draw.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]), moment),
        "kill at any time": lambda: signal.setitimer(signal.ITIMER_PROF, delay),  # Unhandled, it is as sudden as -9.
        "failed change": before_each_change(fail),
        "full disk": partial(fill_disk_at, draw.randrange(len(draw.choice([*filter(None, case.later.values())])))),
    }[kind]


@pytest.fixture(scope="module")
def outcomes():
    yield (counts := Counter())
    print("", *(f"{times:6} {kind}: {outcome}" for (kind, outcome), times in sorted(counts.items())), sep="\n")


@pytest.mark.skipif("not config.getoption('--faults')", reason="this takes minutes; ask for it with --faults N")
@pytest.mark.parametrize("template", WRITERS, ids=name_of)
def test_seeded_faults_lose_nothing(template, inputs, outcomes, request, monkeypatch):
    monkeypatch.setattr(disk, "LEASE_SECONDS", 1.0)  # A kill can leave a lock empty, and the next run waits it out.
    monkeypatch.chdir(mkdtemp(dir=inputs))
    sources = {path: path.read_bytes() for path in inputs.iterdir() if path.is_file()}
    case, draw, began = Case(template), random.Random(template), sum(os.times()[2:4])
    last, seconds = last_moment(case), sum(os.times()[2:4]) - began
    share = len(range(WRITERS.index(template), request.config.getoption("--faults"), len(WRITERS)))
    while share:
        kind, prepare = draw_fault(case, draw, last, seconds)
        is_sweep = name_of(template) == "sweep"  # It keeps each step that it finishes, and an earlier sweep's too.
        before = {} if is_sweep else draw.choice([{}, case.earlier, case.earlier])
        case.start_from(before)
        code, said = run_and_listen(case.commands[1], prepare)
        assert code in (0, 1, 130, -signal.SIGKILL, -signal.SIGPROF), (template, kind, said)
        assert sum(": error: " in line for line in said) == (code == 1), (template, kind, said)
        case.check_that_nothing_looks_whole_and_is_not()
        left = case.results()
        if any(b'"complete": false' in data for data in left.values()):
            outcome = "refused as unfinished"
        else:
            assert is_sweep or left in (before, case.later), (template, kind)
            outcome = "as before" if left == before else "new and whole"
        assert code or left == {name: data for name, data in case.later.items() if data is not None}
        case.check_that_a_rerun_completes()
        if code:  # Otherwise the run ended before the fault came, or got round it.
            outcomes[kind, outcome] += 1
            share -= 1
    assert all(path.read_bytes() == data for path, data in sources.items())
