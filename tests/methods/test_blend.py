import json
import logging
from pathlib import Path

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.cli import make
from hyperwords.errors import UsageError
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.methods import engine
from hyperwords.methods.steps import BLEND, DSG_FROM_SVD, FACTORIZE
from hyperwords.settings import Runtime, preset
from tests.reference import topics
from tests.reference.sweeps import steps_run, write_inputs
from tests.reference.vectors import unit

SMALL = {"dim": 8, "epochs": 3, "cpu": 1}
FLAGS = [f"--{name}={value}" for name, value in SMALL.items()]
LINES = (topics.text() + topics.chatter()).splitlines()


@pytest.fixture(scope="module")
def vectors():
    return hw.fit(LINES, **SMALL)


@pytest.fixture
def model(vectors, in_tmp):
    Path("text.txt").write_text("\n".join(LINES))
    return vectors.save("model")


def topics_of(neighbours):
    return {word[:-1] for word, _ in neighbours}


def test_it_is_the_default_and_finds_the_topics_without_their_spelling(vectors):
    assert vectors.method == "blend"
    assert topics_of(hw.WordVectors(vectors.fitted, spelling=0).most_similar("rivera", topn=5)) == {"river"}


def test_it_is_what_the_stages_make_of_its_two_branches(vectors, model, cli):
    settings = vectors.provenance.settings
    job, corpus = engine.plan(DSG_FROM_SVD, preset("recommended", "blend", dim=8, epochs=3), ""), hw.Corpus(LINES)
    hw.WordVectors(engine.result(job, lambda: corpus, Runtime(cpu=1))).save("dsg")
    hw.fit(LINES, "svd", dim=8, win=3, tol=0.1, cpu=1).save("svd")
    cli("blend", "--weights", f"1,{settings['svd_weight']}", "--out", "joined", "dsg", "svd")
    cli("subwords", "joined", "spelt")
    assert np.allclose(hw.load("spelt").vectors, vectors.vectors, atol=1e-4)
    assert np.allclose(hw.load("spelt")["Riverz"], hw.load(model)["Riverz"], atol=1e-4)
    counted = engine.plan(FACTORIZE, preset("recommended", "svd", win=3, tol=0.1), "a corpus")
    assert counted in engine.plan(BLEND, preset("recommended", "blend", sub=1e-5, neg=9), "a corpus").chain()


def test_its_trainer_starts_from_the_svd_unless_it_is_given_a_start(model):
    def barely_trained(**flags):
        job = engine.plan(DSG_FROM_SVD, preset("recommended", "blend", dim=8, epochs=1, alpha=1e-9, **flags), "")
        return hw.WordVectors(engine.result(job, lambda: hw.Corpus(LINES), Runtime(cpu=1)))

    assert topics_of(barely_trained().most_similar("rivera", topn=5)) == {"river"}
    assert np.allclose(barely_trained(init=Path(model))["rivera"], hw.load(model, spelling=0)["rivera"], atol=1e-5)


def test_settings_follow_the_size_unless_they_are_given(model, cli):
    suited = [preset("recommended", "blend").for_corpus(tokens) for tokens in (10**5, 2 * 10**6, 10**9)]
    assert [(each.epochs, each.sub) for each in suited] == [(27, 0.002), (6, 1e-4), (2, 1e-4)]
    said = cli("corpus2vectors", "--dim", 8, "--cpu", 1, "text.txt", "out").err
    assert "for 5,600 tokens: --sub 0.04 --epochs 50" in said and "--svd-weight 0.7" in said
    settings = hw.load("out/blend").provenance.settings
    assert [settings[name] for name in ("sub", "epochs", "svd_weight")] == [0.04, 50, 0.7]
    assert hw.load(model).provenance.settings["epochs"] == 3


def test_a_run_that_was_stopped_goes_on_from_its_trainers_checkpoint(vectors, model, cli, monkeypatch):
    def save_and_stop(*arguments, save=Checkpoint.save):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_stop)
        cli("corpus2vectors", *FLAGS, "text.txt", "out", code=130)
    assert "after epoch 1" in cli("corpus2vectors", "--resume", *FLAGS, "text.txt", "out").err
    assert np.allclose(hw.load("out/vectors.txt").vectors, unit(vectors.vectors), atol=1e-5)
    assert not Path("out/blend.checkpoint").exists()


def test_an_unseen_word_is_guessed_and_said_to_be(vectors, model, cli, caplog):
    with caplog.at_level(logging.WARNING):
        assert topics_of(hw.load(model).most_similar("gardener", topn=3)) == {"garden"}
    assert "'gardener' is not in the vocabulary, so its vector is guessed" in caplog.text and "gardener" not in vectors
    with pytest.raises(KeyError, match="not in the vocabulary"):
        vectors["xyz"]
    answer = cli("nearest", "-q", "--top", 1, model, "gardener - rivera + riverb")
    assert answer.out.startswith("garden") and "guessed" in answer.err
    assert "not in the vocabulary" in cli("nearest", model, "xyz", code=1).error

    Path("pairs").write_text("rivera riverb\nrivera rivers\nrivera xyz\n")
    known, guessed, lost = (line.split("\t")[2:] for line in cli("similarity", model, "pairs").out.splitlines())
    assert len(known) == 1 and lost == ["0.000000"] and guessed[1] == "guessed"
    assert float(guessed[0]) == pytest.approx(vectors.similarity("rivera", "rivers"), abs=1e-5)
    assert len(cli("similarity", "--oov", "skip", model, "pairs").out.splitlines()) == 1


def test_scores_count_guessed_items_apart(model, cli):
    Path("ws").write_text("rivera riverb 9\nrivera marketa 1\nenginea rivera 2\nrivers riverc 8\nxyz rivera 0\n")
    plain, guessing = (
        json.loads(cli("ws_eval", "--json", f"--oov={oov}", model, "ws").out) for oov in ("zero", "guess")
    )
    assert (guessing["covered"], guessing["guessed"], guessing["scored"]) == (3, 1, 5) and "guessed" not in plain
    assert hw.load(model).evaluate("ws", oov="guess").predicted[3] > 0.9

    best = hw.load(model).most_similar(["riverb", "markets"], ["rivera"])[0][0]
    questions = ["marketa marketb", f"markets {best}", "xyz marketb", "marketa markets"]  # An answer must be known.
    Path("analogies").write_text("".join(f"rivera riverb {rest}\n" for rest in questions))
    result = hw.load(model).evaluate("analogies", oov="guess")
    assert result.right["add"][1:].tolist() == [True, False, False]
    assert result.coverage() == "1 of 4 covered (25.0%), 1 more guessed from spelling, among 24 candidates"


def test_the_stages_take_other_tools_files(in_tmp, cli):
    Path("a.txt").write_text("walk 3 1\nwalks 3 2\ntalk -1 4\ntalks 0 5\nonly 1 1\n")
    Path("b.txt").write_text("talks 1 0 0\ntalk 1 1 0\nwalks 0 1 1\nwalk 0 0 1\n")
    assert "1 of the 5 words of a.txt are left out" in cli("blend", "--out", "both", "a.txt", "b.txt").err
    assert hw.load("both").index_to_key == ["walk", "walks", "talk", "talks"] and hw.load("both").vector_size == 2
    cli("subwords", "--nrm", "none", "a.txt", "spelt")
    assert np.array_equal(hw.load("spelt", spelling=0).vectors, hw.load("a.txt").vectors)
    assert hw.load("spelt").most_similar("walking")[0][0].startswith("walk")

    assert "5 dimensions together" in cli("blend", "--dim", 6, "--out", "x", "a.txt", "b.txt", code=2).error
    assert "each of the 2" in cli("blend", "--weights", 1, "--out", "x", "a.txt", "b.txt", code=2).error
    assert "would replace an input" in cli("subwords", "spelt", "spelt", code=1).error
    assert "no n-grams" in cli("similarity", "--oov", "guess", "a.txt", "b.txt", code=1).error
    Path("spelt.ngrams.json").write_text("[]")
    assert "damaged" in cli("nearest", "spelt", "walk", code=1).error


def test_gensims_fasttext_class(in_tmp):
    sentences = [line.lower().strip(".").split() for line in LINES]
    options = {"vector_size": 8, "sg": 1, "sample": 0, "epochs": 2, "workers": 1}
    model = hw.FastText(sentences, min_n=4, **options)
    held = model.wv
    assert "rivers" in held and "rivers" not in held.key_to_index
    assert topics_of(held.most_similar("rivers", topn=3)) == {"river"}
    assert np.array_equal(held.fitted.tables["words"], hw.Word2Vec(sentences, **options).wv.vectors)

    model.save("model")
    again = hw.FastText.load("model")
    assert again.min_n == 4 and np.allclose(again.wv["rivers"], held["rivers"])
    more = [["oceana", "oceanb", "rivera"]] * 20
    model.build_vocab(more, update=True)
    model.train(more, total_examples=20, epochs=2)
    assert "oceana" in held.key_to_index and "oceana" not in again.wv.key_to_index
    assert "rivers" not in hw.FastText(sentences, max_n=0, **options).wv
    with pytest.raises(UsageError, match="min_n must be"):
        hw.FastText(min_n=0)


def test_make_sweeps_and_the_analyses_take_it(model, cli):
    assert make.run(["build", "blend", "CORPUS=text.txt", "OUT=made", "DIM=8", "EPOCHS=3", "CPU=1"]) == 0
    assert np.allclose(hw.load("made/blend").vectors, hw.load(model).vectors, atol=1e-5)

    inputs = write_inputs('methods = ["blend"]\nspelling = [0, 2]\nsvd_weight = [0.5, 1]')
    cli("sweep", "--dry-run", *inputs, "swept")
    once = ["counts", "dsg", "ppmi", "svd"]
    ran = steps_run(cli("sweep", "--drop", *inputs, "swept").err)
    assert sorted(ran) == sorted(once + ["joined", "blend"] * 2 + ["scores"] * 4)
    assert "riverb" in cli("stability", "--samples", 2, *FLAGS, "text.txt", "rivera").out
    cli("align", model, "made/blend", "aligned")
    plain, aligned = hw.load(model), hw.load("aligned")
    assert aligned.similarity("rivera", "marketa") == pytest.approx(plain.similarity("rivera", "marketa"), abs=1e-5)
