"""What every trainer offers: outputs, losses, checkpoints, warm starts, repeatable runs and refusals."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.native import memory
from tests.reference.methods import TRAINED_METHODS, WINDOW_METHODS
from tests.reference.training_runs import small_settings, write_corpus
from tests.reference.windows import zipf_lines

LINES = zipf_lines(0, 120, 30, types=100)
TRAINERS = [*TRAINED_METHODS, "pairs", "counts"]


@pytest.fixture
def run(cli, in_tmp):
    """Train `out` on small data. The trainer `pairs` is `sgns --pairs`."""
    write_corpus(Path("corpus"), LINES)
    cli("corpus2pairs", "--thr", 1, "corpus", "-o", "pairs")
    cli("corpus2counts", "--thr", 1, "corpus", "counts")

    def run(trainer, *flags, data=None, out="out", code=0):
        if trainer in WINDOW_METHODS:
            words = [trainer, "--thr", 1, "--neg", small_settings(trainer).k, data or "corpus"]
        elif trainer == "glove":
            words = ["glove", data or "counts"]
        else:
            words = ["sgns", "--neg", small_settings(trainer).k, f"--{trainer}", data or trainer]
        return cli(*words, out, "--preset", "vanilla", "--dim", 8, "--epochs", 1, "--cpu", 1, *flags, code=code)

    return run


@pytest.fixture
def interrupted(run, monkeypatch):
    """Run until the first checkpoint, and press Ctrl-C there."""
    save = Checkpoint.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    def interrupted(*words, **options):
        with monkeypatch.context() as patch:
            patch.setattr(Checkpoint, "save", save_and_stop)
            run(*words, **options, code=130)
        assert files_of("out").keys() == {".checkpoint"}

    return interrupted


def files_of(stem):
    return {path.name.removeprefix(stem): path.read_bytes() for path in Path().glob(f"{stem}.*")}


def rows_of(stem, table):
    tokens = Path(f"{stem}.{'words' if table.startswith('words') else 'contexts'}.vocab").read_text().split()
    return dict(zip(tokens, np.load(f"{stem}.{table}.npy"), strict=True))


def tables_of(trainer):
    return ["words", "contexts", *{"dsg": ["directions"], "glove": ["words.bias", "contexts.bias"]}.get(trainer, [])]


def feed(monkeypatch, data):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))


@pytest.mark.parametrize("trainer", TRAINERS)
def test_a_run_saves_its_tables_and_its_falling_losses(run, trainer):
    shown = run(trainer, "--epochs", 3).err
    others = {".words.vocab", ".contexts.vocab", ".words.freq", ".json"}
    assert files_of("out").keys() == others | {f".{table}.npy" for table in tables_of(trainer)}
    for table in tables_of(trainer):
        values = np.array(list(rows_of("out", table).values()))
        assert values.dtype == np.float32 and values.any()
        assert values.shape[1:] == (() if table.endswith("bias") else (8,))
    by_offset = ["w1_-2", "w1_-1", "w1_1", "w1_2"]
    names = {"ssg": by_offset, "cwin": by_offset, "sssg": ["w1_L", "w1_R"]}.get(trainer, ["w1"])
    assert list(rows_of("out", "contexts"))[: len(names)] == names
    losses = json.loads(Path("out.json").read_text())["losses"]
    assert len(losses) == 3 and losses[0] > losses[2] > 0
    assert f"epoch 3 of 3: mean loss {losses[2]:.5g}" in shown


@pytest.mark.parametrize("method", WINDOW_METHODS)
def test_inputs_start_uniform_and_outputs_at_zero(run, method):
    run(method, "--alpha", 1e-9, "--dim", 100)
    quantiles = np.quantile(np.load("out.words.npy"), [0, 0.25, 1])
    assert quantiles / (0.1 if method == "cbow" else 0.005) == pytest.approx([-1, -0.5, 1], rel=0.08)
    assert np.abs(np.load("out.contexts.npy")).max() < 1e-7
    terms = 1 + small_settings(method).k + (method == "dsg")
    assert json.loads(Path("out.json").read_text())["losses"] == pytest.approx([terms * np.log(2)], rel=1e-4)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_deterministic_bytes_depend_on_the_seed_alone(run, interrupted, trainer):
    flags = ["--deterministic", "--epochs", 2, *(["--dyn", "--sub", 0.01] if trainer in WINDOW_METHODS else [])]
    run(trainer, *flags, out="one")
    run(trainer, *flags, "--cpu", 19, "--memory", "1K", out="many")
    interrupted(trainer, *flags, "--cpu", 2)
    assert "resuming after epoch 1" in run(trainer, *flags, "--cpu", 3, "--resume").err
    assert files_of("one") == files_of("many") == files_of("out")
    run(trainer, *flags, "--seed", 2)
    assert files_of("one")[".words.npy"] != files_of("out")[".words.npy"]


def test_a_checkpoint_of_another_run_is_refused_and_kept(run, interrupted):
    interrupted("sgns", "--epochs", 2)
    saved = files_of("out")
    write_corpus(Path("other"), LINES[::-1])
    assert "data is not what it was" in run("sgns", "--epochs", 2, "--resume", data="other", code=1).error
    assert "differs in the method" in run("cbow", "--epochs", 2, "--resume", code=1).error
    assert "differs in --win, --epochs" in run("sgns", "--epochs", 3, "--win", 1, "--resume", code=1).error
    assert files_of("out") == saved
    assert "warning: starting afresh" in run("sgns", "--epochs", 2).err
    assert "starts from the beginning" in run("sgns", "--resume").err


@pytest.mark.parametrize("trainer", ["sgns", "glove", "pairs", "counts"])
def test_a_checkpoint_of_other_piped_data_is_refused(run, interrupted, monkeypatch, trainer):
    data = Path({"sgns": "corpus", "glove": "counts"}.get(trainer, trainer)).read_bytes()
    feed(monkeypatch, data)
    interrupted(trainer, "--epochs", 2, data="-")
    feed(monkeypatch, data + data.splitlines(keepends=True)[0])
    assert "data is not what it was" in run(trainer, "--epochs", 2, "--resume", data="-", code=1).error
    feed(monkeypatch, data)
    assert "resuming" in run(trainer, "--epochs", 2, "--resume", data="-").err


def test_a_checkpoint_is_refused_after_a_word_list_changed(run, interrupted):
    Path("stop").write_text("w1\n")
    interrupted("sgns", "--epochs", 2, "--stop", "stop")
    Path("stop").write_text("w2\n")
    assert "differs in the vocabularies" in run("sgns", "--epochs", 2, "--stop", "stop", "--resume", code=1).error


def test_standard_input_serves_several_epochs(run, monkeypatch):
    run("sgns", "--epochs", 3, out="file")
    feed(monkeypatch, Path("corpus").read_bytes())
    run("sgns", "--epochs", 3, data="-")
    piped, named = files_of("out"), files_of("file")
    sidecars = [json.loads(each.pop(".json")) for each in (piped, named)]
    assert sidecars[0]["provenance"].pop("corpus") != sidecars[1]["provenance"].pop("corpus")
    assert piped == named and sidecars[0] == sidecars[1]


@pytest.mark.parametrize("trainer", ["sgns", "dsg", "cwin", "glove"])
def test_init_joins_earlier_vectors_by_token(cli, run, trainer):
    run(trainer, out="general")
    write_corpus(Path("corpus"), [["new", "w3", "w2", "new", "w3"]] * 20)
    cli("corpus2counts", "--thr", 1, "corpus", "counts")
    # GloVe's biases move at any rate, but not where a cell has no weight.
    run(trainer, "--init", "general", "--alpha", 1e-9, *(["--xmax", 1e18] if trainer == "glove" else []))
    for table in tables_of(trainer):
        earlier = rows_of("general", table)
        for token, row in rows_of("out", table).items():
            assert row == pytest.approx(earlier.get(token, 0), abs=1e-6 if token in earlier else 0.5 / 8)


def test_init_takes_a_file_of_vectors_and_may_be_the_output_itself(run):
    Path("vectors.txt").write_text("unseen" + " 1" * 8 + "\nw2" + " 0.25" * 8 + "\n")
    run("sgns", "--init", "vectors.txt", "--alpha", 1e-9)
    run("sgns", "--init", "out", "--alpha", 1e-9)
    assert rows_of("out", "words")["w2"] == pytest.approx([0.25] * 8)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "found no vectors"),
        ("w1 1 2 3", "give --dim 3"),
        ("zz" + " 1" * 8, "no word"),
        ("w1" + " nan" * 8, "finite"),
    ],
)
def test_init_refuses_what_it_cannot_start_from(run, text, cause):
    if text:
        Path("vectors.txt").write_text(text + "\n")
    assert cause in run("sgns", "--init", "vectors.txt", code=1).error
    assert not files_of("out")


@pytest.mark.parametrize("trainer", TRAINERS)
def test_a_run_that_diverges_stops_with_advice_and_saves_nothing(run, trainer):
    run(trainer)
    before = files_of("out")
    for flags in (["--alpha", 300], ["--alpha", 1e9, "--deterministic"]):
        error = run(trainer, "--epochs", 3, *flags, code=1).error
        assert "diverged" in error and "--alpha" in error
        assert files_of("out") == before


@pytest.mark.parametrize(
    "words",
    [
        *(f"{method} --pos" for method in WINDOW_METHODS if method != "sgns"),
        *(f"{method} {flag}" for method in ("cbow", "cwin") for flag in ("--weight linear", "--sub-weight")),
        *("dsg --side left", "sgns --pairs --win 3", "sgns --counts --noise corpus", "glove --neg 5"),
    ],
)
def test_a_flag_that_cannot_be_honoured_is_refused_before_any_reading(cli, in_tmp, words):
    flag = [word for word in words.split() if word.startswith("--")][-1]
    assert flag in cli(*words.split(), "missing", "out", code=2).error


@pytest.mark.parametrize("trainer", ["sgns", "cwin", "glove", "pairs"])
def test_a_job_that_cannot_fit_is_refused_with_its_size(run, monkeypatch, trainer):
    monkeypatch.setattr(memory, "machine_memory", lambda: 2**21)
    error = run(trainer, "--dim", 10_000, code=1).error
    assert "M of memory, and this run may use 2M; lower --dim" in error


def test_the_copies_of_a_deterministic_run_count_toward_its_memory(run, monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 2**21)
    run("sgns", "--dim", 1000)
    assert "of memory" in run("sgns", "--dim", 1000, "--deterministic", code=1).error


@pytest.mark.parametrize("trainer", ["sgns", "cwin"])
@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", [], "empty"),
        ("a b a", ["--thr", 3], "a count of 2"),
        ("a\nb\na\n", [], "every line has one token"),
        ("a\nb\na\n", ["--deterministic"], "every line has one token"),
        ("a b a b", ["--sub", 1e-12], "none survives --sub"),
        ("a b c d a", ["--thr", 2], "share a window"),
    ],
)
def test_a_corpus_with_no_pairs_is_an_error_that_gives_the_cause(run, trainer, text, flags, cause):
    Path("poor").write_text(text)
    assert cause in run(trainer, *flags, data="poor", code=1).error
    assert not files_of("out")


@pytest.mark.parametrize(("trainer", "text"), [("glove", "0 a b\n"), ("counts", "0 a b\n"), ("pairs", "a b 0\n")])
def test_data_with_no_weight_is_an_error(run, trainer, text):
    Path("poor").write_text(text)
    assert run(trainer, data="poor", code=1).error
    assert not files_of("out")


@pytest.mark.parametrize("trainer", TRAINERS)
def test_the_least_data_trains(run, trainer):
    Path("least").write_text("0.5 a a\n" if trainer in ("glove", "counts") else "a a\n")
    for flags in ([], ["--deterministic"]):
        run(trainer, "--dim", 1, "--cpu", 3, *flags, data="least")
        assert rows_of("out", "words").keys() == {"a"}
