import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from hyperwords.errors import HyperwordsError
from hyperwords.experiments import running
from hyperwords.experiments.configuration import Configuration
from hyperwords.experiments.grid import load_grid
from hyperwords.experiments.results import Results, read_results
from hyperwords.methods.records import METHODS
from hyperwords.settings import PRESETS
from tests.reference import topics
from tests.reference.extras import needs
from tests.reference.sweeps import artefacts, rows, steps_run, write_inputs, write_tagged

pytestmark = pytest.mark.usefixtures("in_tmp")

SVD = 'methods = "svd"\n'
DIES_AFTER_AN_EPOCH = """
import os
from hyperwords.cli.dispatch import main
from hyperwords.formats.checkpoint import Checkpoint

save = Checkpoint.save
Checkpoint.save = lambda *arguments: (save(*arguments), os.kill(os.getpid(), 9))
main()
"""


def test_each_shared_artefact_is_built_once_and_the_table_is_tidy(cli):
    done = cli("sweep", *write_inputs(), "out")
    assert Counter(steps_run(done.err)) == {"counts": 2, "ppmi": 2, "svd": 2, "sgns": 2, "glove": 2, "scores": 10}
    table = rows()
    assert " ".join(table[0]) == "configuration method tokens win eig seed task metric score covered scored total"
    assert len({(row["configuration"], row["seed"], row["task"], row["metric"]) for row in table}) == len(table) == 30
    assert {row["eig"] for row in table if row["method"] != "svd"} == {""}
    assert min(float(row["score"]) for row in table if (row["method"], row["task"]) == ("ppmi", "pairs")) > 0.6


def test_every_score_is_what_the_commands_give_by_hand(cli):
    cli("sweep", "--deterministic", "--win=3", "--eig=1", *write_inputs(), "out")
    results = read_results("out")
    assert len(results.runs) == 4
    for run in results.runs:
        cli(*shlex.split(results.command(run, "by hand"))[1:])
        method = run.configuration.method
        loading = ["--json", *["--eig=1"] * (method == "svd"), method, f"by hand/{method}"]
        scores = json.loads(cli("ws_eval", *loading, "pairs.txt").out)
        scores |= json.loads(cli("analogy_eval", *loading, "questions.txt").out)
        swept = {row["metric"]: float(row["score"]) for row in rows() if row["method"] == method}
        assert swept == pytest.approx({metric: scores[metric] for metric in ("spearman", "add", "mul")}, abs=1e-6)


@pytest.mark.parametrize("name", PRESETS)
@pytest.mark.parametrize("method", METHODS)
def test_the_command_for_a_run_has_its_settings_even_those_left_to_the_corpus(cli, monkeypatch, method, name):
    def build(method, corpus, folder, settings, *_, **__):
        built.append(Configuration(method, settings))
        raise HyperwordsError("that is far enough")

    built = []
    monkeypatch.setattr("hyperwords.stages.pipeline.corpus2vectors", build)
    grid, corpus = write_inputs(f'methods = "{method}"\npreset = "{name}"\nwin = [2, 5]\ncds = [1, 0.75]')
    planned = load_grid(grid).configurations
    for configuration in planned:
        command = Results.command(SimpleNamespace(corpus=corpus), SimpleNamespace(configuration=configuration))
        cli(*shlex.split(command)[1:], code=1)
    assert built == planned != []


def test_all_runs_are_scored_on_the_items_that_every_vocabulary_covers(cli):
    arguments = write_inputs(SVD + 'stop = ["none.txt", "stop.txt"]')
    Path("none.txt").write_text("absent\n")
    Path("stop.txt").write_text("riverc\n")
    cli("sweep", *arguments, "out")
    assert [(row["scored"], row["total"]) for row in rows() if row["task"] == "pairs"] == [("55", "66")] * 2


def test_a_dry_run_prints_levys_plan_and_writes_nothing(cli):
    write_inputs()
    sets = 'similarity = ["pairs.txt"], analogy = []'
    plan = cli("sweep", "--dry-run", "--thr=1", "--set", sets, "levy2015", "my.txt", "out").out
    assert "672 representations: 72 ppmi, 432 svd, 144 sgns, 24 glove\n1 representation: 1 cbow\n" in plan
    counts = dict(re.findall(r"^(\w+) +(\d+) +\2 +[\d.]+ (?:s|min|h) +[\d.]+[KMG]?$", plan, re.MULTILINE))
    shared = {"counts": "12", "ppmi": "72", "svd": "72", "sgns": "72", "glove": "12", "cbow": "1"}
    assert counts == shared | {"scores": "673", "all": "914"}
    assert not Path("out").exists()


def test_a_dry_run_counts_only_what_is_left(cli):
    cli("sweep", *write_inputs(SVD), "out")
    plan = cli("sweep", "--dry-run", *write_inputs(SVD + "cds = [1, 0.5]"), "out").out
    assert re.findall(r"^(counts|svd) +(\d) +(\d)", plan, re.MULTILINE) == [("counts", "1", "0"), ("svd", "2", "1")]


def test_after_a_kill_it_goes_on_where_it_stopped(cli):
    words = ["sweep", "--deterministic", *write_inputs()]
    killed = subprocess.run([sys.executable, "-c", DIES_AFTER_AN_EPOCH, *words, "out"], capture_output=True, text=True)
    assert abs(killed.returncode) == 9
    assert read_results("out").pending and not Path("out/results.tsv").exists()

    resumed, whole = cli(*words, "out"), cli(*words, "whole")
    assert "resuming after epoch 1" in resumed.err
    before, after = steps_run(killed.stderr), steps_run(resumed.err)
    assert before and sorted(before + after) == sorted(steps_run(whole.err))
    assert artefacts("out", "*") == artefacts("whole", "*")
    assert rows() == rows("whole/results.tsv")
    assert not list(Path("out").rglob("*.partial"))


@pytest.mark.parametrize(
    ("flags", "edit", "again"),
    [
        ([], {}, ""),
        ([], {"my.txt": topics.text().upper()}, ""),  # The same tokens, once cleaned.
        ([], {"my.txt": topics.text(seed=1)}, "counts ppmi svd scores"),
        ([], {"stop.txt": "riverf\n"}, "counts ppmi svd scores"),
        (["--win=3"], {}, "counts ppmi svd scores"),
        (["--keep-case"], {}, "counts ppmi svd scores"),
        (["--cds=0.5"], {}, "ppmi svd scores"),
        (["--dim=6"], {}, "svd scores"),
        (["--eig=0"], {}, "scores"),
        (["--epsilon=0.1"], {}, "scores"),
        ([], {"pairs.txt": topics.similarity_set().replace("1", "2", 1)}, "scores"),
    ],
)
def test_a_change_redoes_just_the_steps_that_depend_on_it(cli, flags, edit, again):
    arguments = write_inputs(SVD + 'stop = "stop.txt"')
    Path("stop.txt").write_text("rivere\n")
    cli("sweep", *arguments, "out")
    for name, text in edit.items():
        Path(name).write_text(text)
    assert steps_run(cli("sweep", *flags, *arguments, "out").err) == again.split()
    cli("sweep", *flags, *arguments, "fresh")
    assert rows() == rows("fresh/results.tsv")


def test_an_artefact_that_has_lost_a_file_is_built_again(cli):
    arguments = write_inputs(SVD)
    cli("sweep", *arguments, "out")
    next(Path("out/artefacts").glob("svd-*.s.npy")).unlink()
    assert steps_run(cli("sweep", "--eig=0", *arguments, "out").err) == ["svd", "scores"]


def test_a_failure_is_reported_and_does_not_stop_the_rest(cli):
    arguments = write_inputs('methods = ["svd", "sgns"]\nalpha = [1e9, 0.025]\n[[also]]\nmethods = "svd"\nthr = 9999')
    for _ in range(2):
        done = cli("sweep", *arguments, "out", code=1)
        assert "2 failed" in done.error and "sgns-1: training diverged" in done.error
        assert {row["configuration"] for row in rows()} == {"svd-1", "sgns-2"}
    assert steps_run(done.err) == [] and done.err.count(" failed: ") == 2  # Only the failures were tried again.
    assert "--thr" in read_results("out").failures[1].failure


def test_a_failure_that_passes_leaves_no_trace(cli, monkeypatch):
    arguments = write_inputs(SVD)
    with monkeypatch.context() as patch:
        patch.setattr(running, "score", lambda *_: bytearray(2**62))
        assert "MemoryError" in cli("sweep", *arguments, "out", code=1).error
    assert steps_run(cli("sweep", *arguments, "out").err) == ["scores"]
    assert not read_results("out").failures


def test_a_bug_shows_its_traceback_and_the_rest_goes_on(cli, monkeypatch):
    def buggy(*_):
        return {}["key"]

    monkeypatch.setattr(running, "score", buggy)
    done = cli("sweep", "--quiet", *write_inputs('methods = "ppmi"\ncds = [1, 0.75]'), "out", code=1)
    assert done.err.count("Traceback") == done.err.count("in buggy") == 2
    assert [run.failure for run in read_results("out").failures] == ["KeyError: 'key'"] * 2


def test_drop_holds_one_chain_at_a_time_and_keeps_the_scores(cli, monkeypatch):
    held, score = [], running.score

    def watched(*arguments):
        held.append(len(list(Path("out/artefacts").glob("*.json"))))
        score(*arguments)

    monkeypatch.setattr(running, "score", watched)
    words = ["sweep", "--drop", *write_inputs(), "out"]
    assert len(steps_run(cli(*words).err)) == 20
    assert max(held) == 3  # Counts, PPMI and its SVD.
    assert not list(Path("out/artefacts").iterdir())
    assert steps_run(cli(*words).err) == [] and len(rows()) == 30


def test_shards_share_nothing_and_merge_into_the_whole(cli):
    words = ["sweep", "--deterministic", *write_inputs()]
    cli(*words, "whole")
    assert "have not finished: 1/2" in cli(*words, "--shard=2/2", "out").err
    assert {row["win"] for row in rows()} == {"3"}
    assert read_results("out").missing_shards == ["1/2"]

    cli(*words, "--shard=1/2", "elsewhere")
    assert not artefacts("out", "*").keys() & artefacts("elsewhere", "*").keys()
    for path in Path("elsewhere/measurements").iterdir():
        path.rename(Path("out/measurements", path.name))
    assert read_results("out").missing_shards == []
    assert steps_run(cli(*words, "--shard=1/2", "out").err) == []
    assert rows() == rows("whole/results.tsv")


def test_the_device_reaches_every_step(cli, monkeypatch):
    devices, keep, score = [], running.keep, running.score

    def noted(runtime):
        devices.append(runtime.device)
        return replace(runtime, device="cpu")

    monkeypatch.setattr("hyperwords.methods.records.check_device", lambda *_: None)
    monkeypatch.setattr(running, "keep", lambda *given, **more: keep(*given[:-1], noted(given[-1]), **more))
    monkeypatch.setattr(running, "score", lambda step, runtime: score(step, noted(runtime)))
    cli("sweep", "--device=cuda", *write_inputs(), "out")
    assert devices == ["cuda"] * 20


def test_timed_runs_can_wait_and_have_a_table_of_their_own(cli):
    arguments = write_inputs("sample = 0.5\n[[also]]\ntimed = true\nsample = 0\nwin = [1, 2]\nepochs = 2")
    assert steps_run(cli("sweep", "--cpu=1", "--no-timing", *arguments, "out").err) == ["sgns", "scores"]
    assert {row["tokens"] for row in rows()} == {"2400"} and not Path("out/speeds.tsv").exists()
    assert steps_run(cli("sweep", "--cpu=1", *arguments, "out").err) == ["timing", "timing"]
    assert [(row["win"], row["threads"]) for row in rows("out/speeds.tsv")] == [("1", "1"), ("2", "1")]
    for run in read_results("out").timed:
        assert run.speed["words_per_second"] * run.speed["seconds"] == pytest.approx(2 * 4800)


@needs("torch", "torchcrf")
def test_dense_vectors_are_tagged_with_beside_a_random_baseline(cli, monkeypatch):
    monkeypatch.setattr("hyperwords.evaluation.tagger.MAX_EPOCHS", 2)
    tagging = '[tagging.toy]\ntrain = "toy.train"\ndev = "toy.dev"\ntest = "toy.test"\nseeds = 2'
    words = ["sweep", "--cpu=1", *write_inputs(f'methods = ["ppmi", "svd"]\nseeds = [1, 2]\n{tagging}'), "out"]
    write_tagged("toy.")
    cli(*words)
    tagged = [(row["method"], row["seed"], row["metric"]) for row in rows() if row["task"] == "toy"]
    assert tagged == [(method, "2", metric) for method in ("svd", "random") for metric in ("dev", "test")]
    Path("toy.test").write_text("rivera\triver\n")
    assert steps_run(cli(*words).err) == ["tagging", "tagging"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["grid.toml", "absent.txt", "out"], "absent.txt"),
        (["grid.toml", "my.txt", "my.txt/out"], "cannot write here"),
        (["--thr=9999", "grid.toml", "my.txt", "out"], "--thr"),
        (["--dry-run", "--thr=9999", "grid.toml", "my.txt", "out"], "--thr"),
        (["--stop=absent.txt", "grid.toml", "my.txt", "out"], "absent.txt: there is no such file"),
        (["--set", 'similarity = ["absent.txt"]', "grid.toml", "my.txt", "out"], "no such file or test set"),
        (["grid.toml", "grid.toml", "out"], "covers too little of every test set"),
    ],
)
def test_what_cannot_work_is_refused_before_any_training(cli, words, message):
    write_inputs()
    assert message in cli("sweep", *words, code=1).error
    assert not Path("out").exists()
