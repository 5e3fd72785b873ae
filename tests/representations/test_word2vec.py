import inspect
import pickle
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import hyperwords as hw
from hyperwords import FastText, Word2Vec
from hyperwords.errors import InputError, UsageError
from tests.reference import topics
from tests.reference.extras import needs

pytestmark = pytest.mark.usefixtures("in_tmp")

SENTENCES = [line.lower().replace(".", "").split() for line in topics.text().splitlines()]
SMALL = {"vector_size": 8, "sample": 0, "workers": 1}


@needs("gensim")
def test_the_arguments_and_their_defaults_are_gensims():
    import gensim.models

    for name, skipped in (("__init__", "hashfxn"), ("train", "kwargs")):
        ours, theirs = (
            [
                (key, each.default)
                for key, each in inspect.signature(getattr(kind, name)).parameters.items()
                if key != skipped
            ]
            for kind in (Word2Vec, gensim.models.Word2Vec)
        )
        assert ours == theirs


@pytest.mark.parametrize("sg", [0, 1])
@needs("gensim")
def test_it_learns_what_gensim_learns_with_about_its_loss(sg):
    import gensim.models

    ours, theirs = (
        kind(SENTENCES, sg=sg, epochs=20, compute_loss=True, **SMALL) for kind in (Word2Vec, gensim.models.Word2Vec)
    )
    assert isinstance(ours.wv, hw.WordVectors) and ours.syn1neg.shape == theirs.syn1neg.shape
    assert (ours.corpus_count, ours.corpus_total_words, str(ours)) == (theirs.corpus_count, 4800, str(theirs))
    for model in (ours, theirs):
        assert {word[:5] for word, _ in model.wv.most_similar("rivera", topn=4)} == {"river"}
    assert ours.get_latest_training_loss() == pytest.approx(theirs.get_latest_training_loss(), rel=0.25)


def test_every_way_to_give_the_text_gives_the_same_vectors():
    Path("text").write_text("".join(" ".join(each) + "\n" for each in SENTENCES))
    in_steps = Word2Vec(**SMALL)
    in_steps.build_vocab(SENTENCES)
    assert in_steps.train(SENTENCES, total_examples=in_steps.corpus_count, epochs=in_steps.epochs) == (24_000, 24_000)
    for model in (Word2Vec(iter(SENTENCES), **SMALL), Word2Vec(corpus_file="text", **SMALL)):
        np.testing.assert_array_equal(model.wv.vectors, in_steps.wv.vectors)


@pytest.mark.parametrize(
    "options",
    [{"min_count": 200}, {"max_final_vocab": 7}, {"trim_rule": lambda word, count, least: int("river" in word)}],
)
@needs("gensim")
def test_the_vocabulary_is_gensims(options):
    import gensim.models

    ours, theirs = (kind(SENTENCES, epochs=1, **SMALL, **options).wv for kind in (Word2Vec, gensim.models.Word2Vec))
    assert 0 < len(ours) < 24
    assert {w: ours.get_vecattr(w, "count") for w in ours} == {
        w: theirs.get_vecattr(w, "count") for w in theirs.index_to_key
    }


def test_more_text_keeps_every_old_word_in_its_row():
    model = Word2Vec(SENTENCES, sg=1, **SMALL)
    wv, words, before = model.wv, list(model.wv), model.wv.vectors.copy()
    more = [["rivera", "novel"]] * 5 + [["riverb", "rare", "novel"]]
    model.build_vocab(more, update=True)
    assert wv.index_to_key == [*words, "novel"] and np.array_equal(wv.vectors[:24], before)
    model.train(more, total_examples=model.corpus_count, epochs=2)
    assert {words[row] for row in np.flatnonzero((wv.vectors[:24] != before).any(axis=1))} == {"rivera", "riverb"}


def test_callbacks_see_each_epochs_vectors_and_loss():
    class Watcher:
        seen = []

        def on_epoch_end(self, model):
            self.seen.append((model.get_latest_training_loss(), model.wv.most_similar("rivera")[0][1]))

    Word2Vec(SENTENCES, sg=1, epochs=3, callbacks=[Watcher()], **SMALL)
    totals, cosines = zip(*Watcher.seen, strict=True)
    each = np.diff([0, *totals])
    assert len(set(cosines)) == 3 and each[0] > each[2] > 0


def test_the_rate_falls_to_min_alpha():
    def change(end_alpha):
        model = Word2Vec(SENTENCES, sg=1, epochs=1, **SMALL)
        before = model.wv.vectors.copy()
        model.train(SENTENCES, epochs=1, start_alpha=1e-4, end_alpha=end_alpha)
        return np.linalg.norm(model.wv.vectors - before)

    assert change(1e-4) == pytest.approx(2 * change(1e-9), rel=0.1)


def test_a_saved_or_pickled_model_goes_on_as_the_first_does(cli):
    model = Word2Vec(SENTENCES, sg=1, window=2, comment="mine", **SMALL)
    Path("w2v.model").touch()  # As a temporary file's name is.
    model.save("w2v.model")
    copies = [Word2Vec.load("w2v.model"), pickle.loads(pickle.dumps(model))]
    assert cli("nearest", "w2v.model", "rivera").out.split()[0] == model.wv.most_similar("rivera")[0][0]
    for each in (model, *copies):
        each.train(SENTENCES, epochs=1)
        assert (each.window, each.comment) == (2, "mine") and np.array_equal(each.wv.vectors, model.wv.vectors)


def test_it_opens_a_commands_model_but_not_an_svd():
    model = Word2Vec.load(hw.fit(SENTENCES, "cbow", dim=4, win=3, sub=0).save("cbow"))
    assert (model.sg, model.vector_size, model.window) == (0, 4, 3) and model.train(SENTENCES, epochs=1)[1] == 4800
    with pytest.raises(InputError, match=r"hyperwords\.load"):
        Word2Vec.load(hw.fit(SENTENCES, "svd", dim=4).save("svd"))


def test_too_little_text_is_a_warning_since_gensims_own_examples_have_it(caplog):
    model = Word2Vec([["hello", "world"]], min_count=1)
    model.train([["other", "words"]], total_examples=1, epochs=1)
    assert len(model.wv) == 2 and caplog.text.count("nothing was learned") == 2


@pytest.mark.parametrize("options", [{"hs": 1}, {"negative": 0}, {"cbow_mean": 0}, {"workers": -1}, {"window": 0}])
def test_an_argument_that_is_not_supported_is_named(options):
    with pytest.raises(UsageError, match=f"^{next(iter(options))}"):
        Word2Vec(**options)


def test_a_negative_exponent_draws_other_negatives():
    usual, rare = (Word2Vec([*SENTENCES, ["rare"] * 5], ns_exponent=each, epochs=1, **SMALL) for each in (0.75, -1))
    assert np.linalg.norm(rare.syn1neg[-1]) > 2 * np.linalg.norm(usual.syn1neg[-1])


@needs("gensim")
def test_cbow_scores_no_lower_than_gensims_on_real_text():
    import gensim.models
    from gensim.test.utils import datapath

    given = {"corpus_file": datapath("head500.noblanks.cor"), "vector_size": 32, "min_count": 10, "workers": 1}
    ours, theirs = (
        kind(**given).wv.evaluate_word_pairs(datapath("wordsim353.tsv"))[1].statistic
        for kind in (Word2Vec, gensim.models.Word2Vec)
    )
    assert ours > theirs


def test_cbow_starts_as_the_command_does():
    model = Word2Vec(**SMALL)
    model.build_vocab(SENTENCES)
    assert 0.9 < np.abs(model.wv.vectors).max() * 8**0.5 <= 1


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_locked_word_stays_and_a_damped_one_moves_less(kind):
    def moves(locks):
        model = kind(sg=1, **SMALL)
        model.build_vocab(SENTENCES)
        before, model.wv.vectors_lockf = model.wv.vectors.copy(), np.array(locks)
        model.train(SENTENCES, epochs=2)
        return np.linalg.norm(model.wv.vectors - before, axis=1)

    locked, damped, *free = moves([0, 0.02, *[1] * 22])
    assert locked == 0 < damped < min(free) / 2 and not moves([0]).any()


def test_what_a_callback_sets_counts_from_the_next_epoch():
    def trained(change):
        return Word2Vec(SENTENCES, sg=1, epochs=2, callbacks=[SimpleNamespace(on_epoch_begin=change)], **SMALL)

    for name, value in {"alpha": 0.1, "min_alpha": 0.02, "window": 1, "negative": 2, "epochs": 1, "seed": 7}.items():
        expected = Word2Vec(sg=1, **SMALL | {"epochs": 2})
        expected.build_vocab(SENTENCES)
        setattr(expected, name, value)
        expected.train(SENTENCES)
        changed = trained(lambda model, name=name, value=value: setattr(model, name, value))
        assert np.array_equal(changed.wv.vectors, expected.wv.vectors)
        assert not np.array_equal(changed.wv.vectors, trained(id).wv.vectors)


def test_text_is_read_again_for_as_long_as_it_changes():
    class Walks:
        def __init__(self, changes):
            self.passes, self.changes = 0, changes

        def __iter__(self):
            self.passes += 1
            draw = random.Random(self.passes * self.changes)
            return (draw.choices(range(5), k=9) for _ in range(20 * (1 + self.passes * self.changes)))

    new, same = Walks(changes=True), Walks(changes=False)
    model = Word2Vec(new, epochs=4, **SMALL)
    assert new.passes == 4 and model.train(new, epochs=2)[1] == 9 * 20 * (6 + 7)
    assert model.train(same, epochs=9)[1] == 9 * 20 * 9 and same.passes == 2


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_save_writes_one_file_which_is_the_model(kind):
    kind(SENTENCES, **SMALL).save("best.model")
    model = kind([[*each, 7, "7"] for each in SENTENCES], seed=None, **SMALL)
    model.wv["rivera"] = np.ones(8)
    model.save("new.tmp", separately=[])
    Path("new.tmp").replace("best.model")
    assert [path.name for path in Path().iterdir()] == ["best.model"]
    for vectors in (kind.load("best.model").wv, hw.load("best.model")):
        assert vectors.index_to_key == model.wv.index_to_key and {7, "7"} < set(vectors.index_to_key)
        assert np.array_equal(vectors.vectors, model.wv.vectors)
    Path("best.model").write_bytes(Path("best.model").read_bytes()[:-99])
    with pytest.raises(InputError, match="cut short"):
        kind.load("best.model")


def test_training_goes_on_from_vectors_that_were_put_in():
    model, theirs = Word2Vec(SENTENCES, sg=1, **SMALL), hw.KeyedVectors(8)
    context = model.syn1neg[model.wv.get_index("rivera")].copy()
    theirs.add_vectors(["novel", "riverb", "rivera"], np.eye(3, 8))
    model.wv = theirs
    assert np.array_equal(model.syn1neg[2], context) and not model.syn1neg[0].any()
    model.train(SENTENCES, epochs=1, start_alpha=1e-3)
    assert model.wv is theirs and np.array_equal(theirs["novel"], np.eye(8)[0])
    assert 0 < np.abs(theirs["rivera"] - np.eye(8)[2]).max() < 0.5


def test_the_word_between_others_is_predicted_from_their_topic():
    model = Word2Vec(SENTENCES, **SMALL)
    found = model.predict_output_word(["rivera", "riverb", "unknown"], topn=24)
    assert {word[:5] for word, _ in found[:6]} == {"river"} and sum(dict(found).values()) == pytest.approx(1)
    assert model.predict_output_word(["unknown"]) is None


def test_fasttext_has_a_vector_for_every_string_and_the_same_after_loading():
    model = FastText(SENTENCES, **SMALL)
    model.save("model")
    words = ["rivera", "riverz", "字", ""]
    copies = [FastText.load("model").wv, pickle.loads(pickle.dumps(model)).wv]
    for each in (*copies, hw.load("model"), hw.KeyedVectors.load(model.wv.save("vectors"))):
        assert all(word in each for word in words) and each[words].any(axis=1).all()
        assert np.array_equal(each[words], model.wv[words])
    assert model.wv.n_similarity(["riverz"], ["rivera"]) == pytest.approx(model.wv.similarity("riverz", "rivera"))
    assert np.array_equal(model.wv.get_sentence_vector(words), model.wv.get_mean_vector(words))
    plain = Word2Vec(SENTENCES, **SMALL)
    for each in (model, plain):
        each.train(SENTENCES, epochs=1)
    assert np.array_equal(model.wv.fitted.tables["words"], plain.wv.vectors)


@pytest.mark.parametrize("name", ["syn1", "cum_table", "random", "iter"])
def test_gensims_other_names_can_be_neither_read_nor_set(name):
    for use in (getattr, lambda *arguments: setattr(*arguments, 1)):
        with pytest.raises(AttributeError, match=f"{name} .*gensim's"):
            use(Word2Vec(), name)


@pytest.mark.parametrize("name", ["Word2Vec", "FastText"])
@needs("gensim")
def test_each_of_gensims_names_is_here_or_says_why_not(name):
    import gensim.models

    theirs = getattr(gensim.models, name)(SENTENCES[:9], min_count=1, **SMALL, **{"bucket": 9} if "F" in name else {})
    ours = getattr(hw, name)(SENTENCES, epochs=1, **SMALL)
    for own, other in ((ours, theirs), (ours.wv, theirs.wv)):
        for absent in (each for each in dir(other) if each[0] != "_" and not hasattr(own, each)):
            with pytest.raises(AttributeError, match=f"^{absent} "):
                setattr(own, absent, 1)


def test_a_name_that_stays_gensims_says_so():
    with pytest.raises(ImportError, match="LineSentence stays gensim's"):
        from hyperwords import LineSentence  # noqa: F401


def test_it_starts_afresh_from_anothers_vocabulary():
    model, other = Word2Vec([["a", "b"] * 9], **SMALL), Word2Vec(SENTENCES, **SMALL)
    model.min_count = 10**6
    model.reset_from(other)
    assert model.wv.key_to_index == other.wv.key_to_index and not model.syn1neg.any()
