"""What each release stored still opens, and what was written against the last still works. record.py made the files."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.experiments.results import read_results
from hyperwords.factorization.relatives import borrow
from tests.reference.sweeps import steps_run
from tests.release.record import INTERRUPTED, SWEEP, WITH_NGRAMS, flags_of, parameters_of

HERE = Path(__file__).parent
RELEASES = ("1.0", "cc26db0")  # The second has no number of its own, so it is named by its commit.
LAST = RELEASES[-1]
# The functions and flags that are gone, or that take other arguments. The changelog gives the step for each.
CHANGED = {
    *("encode", "nearest", "WordVectors", "KeyedVectors", "evaluate_similarity", "evaluate_analogies", "--rules"),
    *("Settings", "usage", "documents", "compare", "explain", "stability", "align", "write_aligned", "Measure"),
    *("drift", "drift_of_corpora", "plot_path"),
}

each_release = pytest.mark.parametrize("stored", RELEASES, indirect=True)


def recorded(release, part):
    return json.loads((HERE / release / f"recorded-{part}.json").read_bytes())


@pytest.fixture
def stored(in_tmp, request):
    shutil.copytree(HERE / getattr(request, "param", LAST), in_tmp, dirs_exist_ok=True)


def fields(text):
    return [float(field) if field.lstrip("-")[:1].isdigit() else field for field in text.split()]


@each_release
def test_its_models_give_its_answers(cli, stored):
    for line, answer in json.loads(Path("recorded-answers.json").read_bytes()).items():
        assert fields(cli(*shlex.split(line)).out) == pytest.approx(fields(answer), abs=1e-5), line


@each_release
def test_the_library_opens_its_models_whole(stored):
    methods = {"ppmi": "ppmi", "svd": "svd", "glove": "glove", "dsg": "dsg", "all/sgns": "sgns"}
    for stem, method in methods.items():
        vectors = hw.load(stem)
        assert (vectors.method, "Cat!" in vectors, vectors.counts.min() > 0) == (method, True, True)
        vectors.save("again")
        for suffix in json.loads(Path(f"{stem}.json").read_bytes())["files"]:
            assert suffix == ".npz" or Path(f"again{suffix}").read_bytes() == Path(stem + suffix).read_bytes()
        for path in Path().glob("again.*"):
            path.unlink()


@pytest.mark.parametrize("stem", WITH_NGRAMS)
def test_its_known_words_no_longer_lean_on_ngrams(stored, stem):
    vectors = hw.load(stem)
    use = np.load(f"{stem}.words.npy")
    assert not np.allclose(use, np.load(f"{stem}.words.spelling.npy"))
    np.testing.assert_array_equal(vectors.matrix, borrow(vectors.words, use, vectors.counts))
    np.testing.assert_array_equal(hw.load(vectors.save("again"))["hens"], vectors["hens"])


@pytest.mark.parametrize("stem", ["joined/svd", "cbow"])
def test_its_phrases_and_replacements_are_kept_and_not_exported(cli, stored, stem):
    for vectors in (hw.load(stem), hw.load(hw.load(stem).save("again"))):
        assert vectors.tokenize("The Red Hen, the kat.") == ["the", "red_hen", "the", "cat"]
    cli("export", stem, "shared.txt")
    assert "kat" not in Path("shared.txt.json").read_text()


@pytest.mark.parametrize("kind", [hw.Word2Vec, hw.FastText])
def test_its_gensim_models_train_on(stored, kind):
    model = kind.load(stem := f"{kind.__name__}.model")
    assert (model.sg, model.window, model.train_count, "unseen" in model.wv) == (1, 3, 1, kind is hw.FastText)
    np.testing.assert_array_equal(model.syn1neg, np.load(f"{stem}.contexts.npy"))
    np.testing.assert_array_equal(model.wv.vectors, hw.load(stem).vectors)
    model.train([["cat", "red"] * 9], epochs=1)
    assert not np.array_equal(model.wv["cat"], hw.load(stem)["cat"])
    model.save(stem)
    np.testing.assert_array_equal(model.wv.vectors, hw.load(stem).vectors)


@each_release
def test_later_stages_go_on_from_its_files(cli, stored):
    for counts in ("counts", "counts.npz"):
        cli("counts2ppmi", "--cds", 0.75, counts, "again")
        assert cli("similarity", "PPMI", "again", "pairs.txt").out == cli("similarity", "PPMI", "ppmi", "pairs.txt").out
    assert re.search(
        r"(\d+) of \1 start", cli("sgns", "--thr=1", "--dim=4", "--init=all/sgns", "clean.txt", "warm").err
    )


def test_its_checkpoint_is_resumed(cli, stored):
    assert "resuming after epoch 1" in cli(*INTERRUPTED.split(), "--resume").err


def test_its_checkpoint_says_so_if_the_tokens_differ(cli, stored):
    Path("text.txt").write_bytes(Path("text.txt").read_bytes() + b"dog cow\n")
    assert "cleans otherwise" in cli(*INTERRUPTED.split(), "--resume", code=1).error
    assert "without its words" in cli(*INTERRUPTED.split(), "--init", "cut/sgns.checkpoint", code=1).error


@each_release
def test_its_sweep_is_read_and_goes_on(cli, stored):
    before = read_results("sweep").runs
    assert before[0].outcomes["pairs"].score("spearman") > 0.5
    cli(*SWEEP.split())  # A result of another version is made again, and only once.
    assert len(read_results("sweep").runs) == len(before) and not steps_run(cli(*SWEEP.split()).err)


@pytest.mark.parametrize(("command", "flags"), recorded(LAST, "flags").items(), ids=recorded(LAST, "flags"))
def test_each_command_keeps_its_flags(command, flags):
    assert set(flags.split()) - CHANGED <= set(flags_of(command, "--help-all"))


@pytest.mark.parametrize("name", [name for name in recorded(LAST, "functions") if name.split(".")[-1] not in CHANGED])
def test_each_public_function_takes_what_it_took(name):
    before, now = recorded(LAST, "functions")[name], parameters_of(name)
    placed, defaults = [each for each, by_place, _ in before if by_place], {each: value for each, _, value in now}
    assert [each for each, by_place, _ in now if by_place][: len(placed)] == placed
    for each, _, default in before:
        assert defaults.pop(each) == default or default is None
    assert None not in defaults.values()


def test_the_changelog_names_what_changed():
    quoted = " ".join(re.findall(r"`([^`]*)`", (HERE.parents[1] / "CHANGELOG.md").read_text("utf-8")))
    assert CHANGED - set(re.findall(r"[\w-]+", quoted)) == set()
