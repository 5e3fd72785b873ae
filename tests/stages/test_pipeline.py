import json
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import hyperwords as hw
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.methods.records import METHODS
from tests.reference import topics

SMALL = ("--sub", 0, "--dim", 8)


@pytest.fixture(autouse=True)
def corpus(in_tmp):
    Path("raw.txt").write_text(topics.text())


def names(folder):
    return {path.name for path in Path(folder).iterdir()}


def same_files(ours, theirs, *files):
    return all(Path(ours, name).read_bytes() == Path(theirs, name).read_bytes() for name in files)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_the_topics_and_prints_a_command_that_works(cli, monkeypatch, method):
    monkeypatch.setattr("shutil.which", lambda name: name)
    Path("raw.txt").write_text(topics.text() + topics.chatter())
    flags = SMALL[:2] if method == "ppmi" else ("--sub", 0, "--dim", 4) if method == "svd" else (*SMALL, "--epochs", 20)
    printed = cli("corpus2vectors", "--method", method, *flags, "raw.txt", "--", "-it's out").out
    program, *words = shlex.split(printed)
    assert program == "hyperwords"
    assert cli(*words).out[:5] == words[-1][:5]
    others = {name for name in names("-it's out") if not name.startswith(f"{method}.")}
    assert others == (set() if method == "ppmi" else {"vectors.txt", "vectors.txt.json"})
    if method != "ppmi":
        assert KeyedVectors.load_word2vec_format("-it's out/vectors.txt").most_similar("rivera")[0][0][:5] == "river"


def test_the_command_works_where_hyperwords_is_not_on_the_path(cli, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    words = shlex.split(cli("corpus2vectors", "--method", "svd", "--eig", 1, "--w+c", *SMALL, "raw.txt", "out").out)
    assert words[2:-1] == ["out"]
    assert hw.load("out").similarity("rivera", "riverb") == pytest.approx(
        hw.load("out/vectors.txt").similarity("rivera", "riverb"), abs=1e-5
    )
    assert len(subprocess.run(words, capture_output=True, check=True).stdout.splitlines()) == 10


def test_with_no_method_it_builds_blend_and_names_the_model_once_the_folder_has_two(cli, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    assert cli("corpus2vectors", *SMALL, "--epochs", 1, "raw.txt", "out").out.split()[:3] == [
        "hyperwords",
        "nearest",
        "out",
    ]
    assert hw.load("out").method == "blend"
    assert shlex.split(cli("corpus2vectors", "--method", "svd", *SMALL, "raw.txt", "out").out)[2] == str(
        Path("out/svd")
    )


@pytest.mark.parametrize(
    ("flags", "cleaned"), [("", True), ("--no-clean", False), ("--preset song", False), ("--preset song --clean", True)]
)
def test_a_trainer_cleans_raw_text_unless_a_papers_preset_is_named(cli, flags, cleaned):
    cli("sgns", *flags.split(), *SMALL, "--epochs", 1, "raw.txt", "out")
    assert ("Rivera" not in Path("out.words.vocab").read_text().split()) == cleaned


def test_a_trainer_leaves_what_clean_corpus_wrote_as_it_is(cli):
    cli("clean_corpus", "--keep-case", "raw.txt", "-o", "clean.txt")
    cli("sgns", *SMALL, "--epochs", 1, "clean.txt", "out")
    assert "Rivera" in Path("out.words.vocab").read_text().split()


def test_it_equals_the_single_stages(cli):
    cli("corpus2vectors", "--method", "svd", "--win", 3, "--neg", 2, *SMALL, "raw.txt", "all")
    cli("clean_corpus", "raw.txt", "-o", "clean.txt")
    cli("corpus2counts", "--preset", "recommended-svd", "--win", 3, "--sub", 0, "clean.txt", "counts.npz")
    cli("counts2ppmi", "--preset", "recommended-svd", "--neg", 2, "counts.npz", "ppmi")
    cli("ppmi2svd", "--preset", "recommended", "--neg", 2, "--dim", 8, "ppmi", "single/svd")
    cli("export", "SVD", "single/svd", "single/vectors.txt")
    assert same_files("all", "single", "svd.ut.npy", "svd.words.vocab", "vectors.txt")
    assert json.loads(Path("all/svd.json").read_text())["settings"]["win"] == 3


def test_no_clean_takes_tokens_as_they_are_and_only_what_applies_is_shown(cli):
    said = cli("corpus2vectors", "--method", "ppmi", "--no-clean", "--sub", 0, "raw.txt", "out").err
    assert {"Rivera", "rivera."} < set(Path("out/ppmi.words.vocab").read_text().split())
    assert "--win" in said
    assert not any(flag in said for flag in ("--dim", "--epochs", "--lines", "--eig"))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--method ppmi --dim 5", "--dim does not apply to ppmi"),
        ("--method glove --neg 5", "--neg does not apply to glove"),
        ("--method svd --resume", "--resume does not apply"),
        ("--method sgns --eig 1", "--eig does not apply to sgns"),
        ("--method ssg --w+c", "--w+c does not apply to ssg"),
        ("--method sgns --pos --w+c", "--w+c does not apply to --pos"),
        ("--method cbow --pos", "cbow cannot honour --pos"),
        ("--method sgns --unit-parts", "add --w+c"),
        ("--no-clean --ascii", "--ascii does not apply"),
        ("--method lsa", "one of ppmi"),
    ],
)
def test_bad_usage_is_refused_before_the_corpus_is_opened(cli, flags, cause):
    assert cause in cli("corpus2vectors", *flags.split(), "absent.txt", "out", code=2).error
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("corpus2vectors --method svd", "--neg 10000"),
        ("corpus2vectors", "--thr 100000"),
        ("corpus2svd", "--neg 10000"),
        ("corpus2svd", "--vocab out/counts.words.vocab"),
        ("corpus2sgns", "--alpha 1e6"),
    ],
)
def test_a_failing_run_leaves_the_folder_as_it_was(cli, command, fault):
    cli(*command.split(), *SMALL, "raw.txt", "out")
    before = topics.snapshot(Path("out"))
    cli(*command.split(), *SMALL, "--win", 1, *fault.split(), "raw.txt", "out", code=1)
    assert topics.snapshot(Path("out")) == before


def test_outputs_never_mix_with_the_corpus(cli):
    assert "inside the corpus" in cli("corpus2vectors", ".", "out", code=1).error
    Path("raw.txt").rename("vectors.txt")
    assert "replace an input" in cli("corpus2vectors", "vectors.txt", ".", code=1).error
    assert names(".") == {"vectors.txt"}


@pytest.mark.parametrize("method", ["sgns", "glove"])
def test_resume_goes_on_to_the_same_bytes(cli, monkeypatch, method):
    command = ("corpus2vectors", "--method", method, "--deterministic", "--epochs", 3, *SMALL, "raw.txt")
    cli(*command, "whole")
    save = Checkpoint.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(Checkpoint, "save", save_and_stop)
        cli(*command, "cut", code=130)
    assert names("cut") == {f"{method}.checkpoint"}
    monkeypatch.setattr("time.time", lambda: 2e9)  # The counts are made again, and must not differ by their date.
    assert "resuming after epoch 1" in cli(*command, "cut", "--resume").err
    assert same_files("whole", "cut", "vectors.txt")


def test_corpus2svd_equals_the_originals_chain(cli):
    cli("corpus2svd", "--dim", 8, "--cds", 0.75, "--neg", 2, "--w+c", "--eig", 1, "raw.txt", "all")
    assert names(".") == {"raw.txt", "all"}
    cli("clean_corpus", "raw.txt", "-o", "clean.txt")
    cli("corpus2counts", "clean.txt", "single/counts")
    cli("counts2pmi", "--cds", 0.75, "single/counts", "single/pmi")
    cli("pmi2svd", "--dim", 8, "--neg", 2, "single/pmi", "single/svd")
    cli("svd2text", "--w+c", "--eig", 1, "single/svd", "single/vectors.txt")
    assert names("all") == names("single")
    assert same_files("all", "single", "counts", "counts.words.vocab", "svd.s.npy", "vectors.txt")


def test_corpus2sgns_has_the_originals_defaults_and_names(cli):
    assert "warning: --eig does not apply" in cli("corpus2sgns", "--eig", 1, "raw.txt", "out").err
    settings = json.loads(Path("out/sgns.json").read_text())["settings"]
    assert [settings[name] for name in ("thr", "win", "neg", "cds", "dim", "epochs")] == [100, 2, 1, 1, 500, 1]
    assert {"counts", "counts.contexts.vocab", "sgns.words.npy", "sgns.contexts.npy"} < names("out")
    assert np.loadtxt("out/vectors.txt", usecols=range(1, 501)).shape == (24, 500)


@pytest.mark.parametrize("binary", [0, 1])
def test_word2vecf_keeps_to_its_vocabularies(cli, binary):
    Path("pairs").write_text("a x\nb x\nc y\nb z\n" * 50)
    Path("wv").write_text("a 50\nb 100\n")
    Path("cv").write_text("x 100\nz 50\n")
    said = cli(*f"word2vecf --train pairs --wvocab wv --cvocab cv --output w --dumpcv c --binary {binary}".split()).err
    assert "--size 100 --negative 15 --pow 0.75 --iters 1 --alpha 0.025" in said
    words, contexts = (KeyedVectors.load_word2vec_format(name, binary=binary) for name in "wc")
    assert (words.index_to_key, contexts.index_to_key, words.vector_size) == (["b", "a"], ["x", "z"], 100)


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        ("--output w --size 0", 2, "--size must be"),
        ("--output w --dumpcv ./w", 2, "the same file"),
        ("--output w --wvocab raw.txt", 2, "go together"),
        ("--output raw.txt", 1, "replace an input"),
    ],
)
def test_word2vecf_refusals(cli, flags, code, cause):
    assert cause in cli("word2vecf", "--train", "raw.txt", *flags.split(), code=code).error
    assert names(".") == {"raw.txt"}
