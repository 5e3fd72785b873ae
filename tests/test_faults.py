"""Every writing stage under a kill, Ctrl-C, a full disk and a rival run.

Each case replaces the output of an earlier run with other settings, so that a mix of the two would show.
"""

import json
import os
import resource
import shutil
import signal
import sys
import threading
from contextlib import chdir
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pytest

from hyperwords.cli import dispatch
from hyperwords.errors import InputError
from hyperwords.formats.artefact import reading
from tests.reference.training_runs import write_corpus
from tests.reference.windows import zipf_lines

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

TRAIN = "--dim 4 --epochs 2 --cpu 1 --tmp tmp"
# The first choice in brackets is the earlier run's.
STAGES = [
    "clean_corpus [--keep-case|] ../corpus -o out/clean.xz",
    "corpus2pairs --thr 1 --win [1|2] ../corpus -o out/pairs",
    "pairs2counts ../pairs [../pairs|] -o out/counts",
    "corpus2counts --thr [1|9] --tmp tmp ../corpus out/counts",
    "corpus2counts --thr [1|9] --tmp tmp ../corpus out/counts.npz",
    "counts2ppmi ../[counts|fewer] out/ppmi",
    "counts2pmi ../[counts|fewer] out/pmi",
    "ppmi2svd --dim [2|3] ../ppmi out/svd",
    f"[dsg --neg 4 --thr 9|sgns --neg 5 --thr 1] {TRAIN} --resume ../corpus out/vectors",
    f"sgns --neg 3 --seed [1|2] {TRAIN} --pairs ../pairs out/vectors",
    "glove --dim 4 --epochs 1 --cpu 1 ../[counts|fewer] out/glove",
    "svd2text --eig [0|1] ../svd out/vectors.txt",
    "sgns2text [--w+c|] ../sgns out/vectors.txt",
    "export --format word2vec-bin --eig [0|1] SVD ../svd out/vectors.bin",
    "export --format projector [SGNS ../sgns|SVD ../svd] out/vectors",
    "nearest SVD ../svd [w1|w2] -o out/nearest",
    "counts2vocab out/given",
    "text2numpy out/given.txt",
    "corpus2vectors --method svd --thr [1|9] --sub 0 --dim 3 --cpu 1 ../corpus out",
    "corpus2sgns --thr [1|9] --neg 5 --dim 3 --cpu 1 ../corpus out",
    "word2vecf --train ../pairs --size [3|4] --threads 1 --output out/words",
]
# These two stages write beside their input, so it is the input that differs.
GIVEN = {"out/given": ["3 a b\n1 c d\n", "2 e f\n" * 9], "out/given.txt": ["a 1 2\nb 3 4\n", "c 5 6\nd 7 8\ne 9 1\n"]}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    write_corpus(folder / "corpus", [["Cased", "Words"], *zipf_lines(0, 12, 20)])
    with chdir(folder):
        for line in (
            "corpus2pairs --thr 1 corpus -o pairs",
            "corpus2counts --thr 1 corpus counts",
            "corpus2counts --thr 9 corpus fewer",
            "counts2ppmi counts ppmi",
            "ppmi2svd --dim 3 ppmi svd",
            "sgns --thr 1 --dim 4 --neg 5 corpus sgns",
        ):
            assert dispatch.run(line.split()) == 0
    return folder


class Case:
    def __init__(self, template):
        head, _, rest = template.partition("[")
        choices, _, tail = rest.partition("]")
        self.commands = [[*f"{head}{choice}{tail}".split(), "--quiet"] for choice in (choices or "|").split("|")]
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

    def check_that_nothing_looks_whole_and_is_not(self):
        files, listed = self.files(), set()
        shown = {name for name in files if "/." not in name and not name.endswith(".checkpoint")}
        for name in (name for name in shown if name.endswith(".json")):
            sidecar, stem = json.loads(files[name]), name.removesuffix(".json")
            members = {name, *((self.given or stem) + suffix for suffix in sidecar["files"])}
            listed |= members
            if sidecar["complete"]:
                assert any(all(files[each] == run.get(each) for each in members) for run in (self.earlier, self.later))
            else:
                with pytest.raises(InputError, match="has not finished"), reading(stem):
                    pass
        assert shown <= listed

    def check_that_a_rerun_completes(self):
        assert dispatch.run(self.commands[1]) == 0
        assert self.files() == self.later


@pytest.fixture(scope="module", params=STAGES, ids=lambda template: template.split()[0].strip("["))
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


def signal_at(number, moment):
    return before_each_change(lambda now: now == moment and signal.pthread_kill(threading.main_thread().ident, number))


def test_a_kill_or_ctrl_c_at_any_moment_leaves_nothing_that_looks_whole_and_is_not(case):
    case.start_from({})
    exit_code(start(case.commands[1], before_each_change(lambda moment: Path("last").write_text(str(moment)))))
    last = int(Path("last").read_text())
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
    def fill_disk_at(size):
        sys.stderr = os.fdopen(writer, "w")
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    sizes = sorted(map(len, case.later.values()))
    for size in {0, sizes[len(sizes) // 2] - 1, sizes[-1] - 1}:
        case.start_from(case.earlier)
        reader, writer = os.pipe()
        assert exit_code(start(case.commands[1], lambda size=size: fill_disk_at(size))) == 1
        os.close(writer)
        with os.fdopen(reader) as said:
            (line,) = said
        assert "free some space" in line
        case.check_that_nothing_looks_whole_and_is_not()
        if case.commands[1][-2] != "out":  # A run of several stages keeps those that it finished.
            assert {name: data for name, data in case.files().items() if ".checkpoint" not in name} == case.earlier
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
    assert "free some space" in cli(*line.split(), "-o", "/dev/full", code=1).error
