import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr, ttest_ind

import hyperwords as hw
from hyperwords.analysis import documents, sif
from hyperwords.errors import InputError
from tests.reference import parties
from tests.reference.extras import needs
from tests.reference.parties import read_sheet, some, svg_texts, unit

SPEECHES, POLES = parties.speeches(), (some("war"), some("peace"))
TEXTS, AXIS = [row["text"] for row in SPEECHES], ":".join(map(",".join, POLES))


@pytest.fixture(scope="module")
def corpus():
    return hw.Corpus(SPEECHES)


def sif_vectors(vectors, texts):
    tokens = " ".join(texts).split()
    weights = {word: 1e-3 / (1e-3 + tokens.count(word) / len(tokens)) for word in vectors}
    means = np.array([np.mean([weights[w] * vectors[w] for w in text.split() if w in vectors], 0) for text in texts])
    common = np.linalg.svd(means)[2][0]
    return means - np.outer(means @ common, common)


def words_of(found):
    return [each.word for each in found.dictionary.words]


@pytest.mark.parametrize("at_once", [17, 2**15])
def test_vectors_and_scores_are_those_of_the_paper(vectors, corpus, at_once, monkeypatch):
    monkeypatch.setattr(sif, "_TOKENS_AT_ONCE", at_once)
    monkeypatch.setattr(sif, "DOCUMENTS_AT_ONCE", at_once)
    expected, found = sif_vectors(vectors, TEXTS), documents(vectors, corpus, concept=POLES[0], by="party")
    assert found.vectors == pytest.approx(expected, abs=1e-6)
    scores = unit(expected) @ unit(unit(vectors[POLES[0]]).sum(axis=0))
    assert [row["score"] for row in found] == pytest.approx(scores, abs=1e-4)
    assert [each.mean for each in found.means] == pytest.approx([scores[::2].mean(), scores[1::2].mean()], abs=1e-4)


def test_groups_are_tested_by_their_speakers(vectors, corpus):
    found = documents(vectors, corpus, concept=POLES[0], by="party")
    speakers = found.scores.reshape(-1, 12).mean(axis=0)
    (effect,), expected = found.effects, ttest_ind(speakers[1::2], speakers[::2])
    assert (effect.name, effect.estimate) == ("party = hawk", pytest.approx(found.means[1].mean - found.means[0].mean))
    assert (*effect.interval, effect.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))
    fixed = documents(vectors, corpus, concept=POLES[0], by="party,year")
    assert [each.group for each in fixed.means] == ["dove", "hawk"]
    assert [each.p < 0.001 for each in fixed.effects] == [True, False]
    assert "cannot be told apart" in documents(vectors, corpus, concept=POLES[0], by="party,speaker").notes[-1]


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
def test_an_expanded_list_has_frequent_neighbours_and_can_be_given_back(vectors, corpus, tmp_path, name):
    found = documents(vectors, corpus, concept="war0,war1", expand=4, min_count=420)
    nearest = [word for word, _ in vectors.most_similar(["war0", "war1"], topn=20)]
    frequent = [word for word in nearest if vectors.counts[vectors.index[word]] >= 420]
    assert words_of(found) == ["war0", "war1", *frequent[:4]] and frequent[:4] != nearest[:4]
    again = documents(vectors, corpus, concept=found.dictionary.save(tmp_path / name))
    assert again.scores == pytest.approx(found.scores, abs=1e-6) and (again.hits == found.hits).all()


def test_the_checks_are_the_rank_correlations_with_other_runs(vectors, corpus):
    def run(concept, expand):
        return documents(vectors, corpus, concept=concept, expand=expand)

    found = run("war0,trade0", 3)
    rates = [sum(map(text.split().count, words_of(found))) / len(text.split()) for text in TEXTS]
    assert [row["hit_rate"] for row in found] == pytest.approx(rates)
    others = {"without war0": run("trade0", 3).scores, "without trade0": run("war0", 3).scores}
    others |= {"the seeds alone": run("war0,trade0", 0).scores, "the rate of hits": rates}
    expected = {name: spearmanr(found.scores, each).statistic for name, each in others.items()}
    assert {each.name: each.correlation for each in found.checks} == pytest.approx(expected, abs=1e-3)


def test_seeds_may_be_patterns_and_phrases(vectors, caplog):
    texts = ["War1 war10, war11.", "Peace0 trade0; peace0!", "trade0 peace0 power", "the0"]
    found = documents(vectors, texts, concept=["War1*", "peace0 trade0", "power"], min_count=1)
    assert words_of(found) == ["war1", "war10", "war11", "peace0 trade0"]
    assert found.hits.tolist() == [3, 1, 1, 0] and "only as hits: 'power'" in caplog.text


def test_a_sample_spans_the_scores_and_quotes_the_part_that_earns_them(vectors):
    texts = [*TEXTS, "Peace0, the0. " * 75 + "War0, war1. " * 225]
    found = documents(vectors, texts, axis=POLES)
    rows = found.sample(8).passages
    scores = [row["score"] for row in rows]
    assert len({row["document"] for row in rows}) == 8 and scores != sorted(scores)
    assert (min(scores), max(scores)) == (found.scores.min(), found.scores.max())
    assert all(row["passage"] in " ".join(texts[row["document"] - 1].split()) for row in rows)
    (long,) = (row for row in found.sample(100).passages if row["document"] == len(texts))
    assert long["passage"].startswith("War0, war1.") and len(long["passage"].split()) == 150


def test_the_highest_and_the_lowest_are_shown_by_the_words_that_make_them_so(vectors):
    padding, war, peace = "The0 the1. " * 20, "War0, war1. " * 6, "Peace0, peace1. " * 6
    texts = [f"{padding}{war}{padding}peace0", f"war0 {padding}{peace}{padding}", padding + "trade0"]
    highest, lowest = documents(vectors, texts, axis=POLES, top=1, keep_common=True).shown
    assert (highest.passage.strip("."), lowest.passage.strip(".")) == (war[:-2], peace[:-2])


def test_each_input_has_its_row_and_one_with_no_known_word_has_no_score(vectors, caplog):
    found = documents(vectors, ["", "war0\nthe0", "zzz yyy", "peace0 the0", "trade0 the0", ""], axis=POLES)
    assert [row["known_tokens"] for row in found] == [0, 2, 0, 2, 2, 0]
    assert np.isnan(found.scores).tolist() == [True, False, True, False, False, True]
    assert [each.document for each in found.shown] == [2, 5, 4] and "3 documents with no known word" in caplog.text


@needs("pandas")
def test_a_frame_keeps_its_index_and_its_types(vectors):
    import pandas as pd

    frame = pd.DataFrame(SPEECHES, index=pd.Index(range(500, 440, -1), name="id")).astype({"party": "category"})
    found = documents(vectors, frame, axis=POLES)
    pd.testing.assert_frame_equal(found.to_pandas()[frame.columns], frame)
    assert found.to_pandas().score.tolist() == found.scores.tolist()
    rows = pd.DataFrame(found)
    assert rows.id.tolist() == frame.index.tolist() and rows.year.tolist() == frame.year.tolist()


def test_rounding_is_not_taken_for_a_score(vectors):
    with pytest.raises(InputError, match="keep_common"):
        documents(vectors, ["war0 the1"] * 5, concept="war0")
    assert documents(vectors, ["war0"] * 5, concept="war0", keep_common=True).scores == pytest.approx(np.ones(5))


def test_a_query_finds_its_own_document_with_its_phrases_joined():
    lines = [f"war{at % 7} Social Security peace{at % 5} social x{at % 3}" for at in range(35)]
    vectors = hw.fit(lines, "svd", thr=1, dim=6, phrases=["social security"])
    first, _ = documents(vectors, lines, query=lines[7].upper(), top=2)
    assert (first["document"], first["score"]) == (8, pytest.approx(1, abs=1e-5))


def test_sparse_vectors_are_refused(corpus):
    with pytest.raises(InputError, match="needs dense vectors"):
        documents(hw.fit(corpus, "ppmi", thr=1), corpus)


@pytest.mark.usefixtures("files")
class TestCommand:
    def test_it_writes_the_list_the_sample_and_the_effects(self, cli):
        flags = "--concept war0,war1 --expand 3 --by party --list l.csv --sample p.csv --sample-size 5 -o d.csv"
        dove, hawk = map(json.loads, cli("documents", *flags.split(), "--json", "v.txt", "s.csv").out.splitlines())
        assert (hawk["group"], hawk["documents"], hawk["units"], hawk["unit"]) == ("hawk", 30, 6, "speaker")
        (effect,) = dove["effects"]
        assert effect["estimate"] == pytest.approx(hawk["mean"] - dove["mean"]) and effect["interval"][0] > 0
        assert [row["word"] for row in read_sheet("l.csv")] == dove["words"] and len(dove["words"]) == 5
        scores = {row["document"]: row["score"] for row in read_sheet("d.csv")}
        passages = read_sheet("p.csv")
        assert len(passages) == 5 and all(row["score"] == scores[row["document"]] for row in passages)

    @needs("matplotlib")
    def test_it_writes_each_score_beside_its_metadata_and_draws(self, cli):
        parties.write_speeches("s.csv", [row | {"score": "=theirs"} for row in SPEECHES])
        line = "documents", "v.txt", "s.csv", "--by", "party"
        assert "party = hawk" in cli(*line, "--axis", AXIS, "-o", "d.csv", "--plot", "d.svg").out
        rows = read_sheet("d.csv")
        assert [float(row["score"]) > 0 for row in rows] == [row["party"] == "hawk" for row in SPEECHES]
        assert rows[0]["metadata_score"] == "'=theirs" and "hawk" in svg_texts("d.svg")
        cli(*line, "-o", "d.csv", "--plot", "d.png")
        assert "d10" in read_sheet("d.csv")[0] and Path("d.png").read_bytes().startswith(b"\x89PNG")

    @pytest.mark.parametrize(
        ("flags", "code", "said"),
        [
            ("--concept zzz", 1, "lacks 'zzz'"),
            ("--query zzz", 1, "lacks 'zzz'"),
            ("--concept war0 --query war1", 2, "choose one"),
            ("--unit speaker", 2, "--unit"),
            ("--expand 3", 2, "add --concept"),
            ("--sample p.csv", 2, "add --concept"),
        ],
    )
    def test_bad_input_gets_one_line(self, cli, flags, code, said):
        result = cli("documents", *flags.split(), "v.txt", "s.csv", code=code)
        assert said in result.error and not result.out


@needs("sklearn")
class TestVectorizer:
    def test_its_rows_are_those_of_documents_alone_or_in_a_batch(self, vectors):
        fitted = hw.DocumentVectorizer(vectors, normalize=False).fit(TEXTS)
        assert fitted.transform(TEXTS) == pytest.approx(documents(vectors, TEXTS).vectors, abs=1e-6)
        batch = fitted.set_params(normalize=True).transform(["", *TEXTS[:5], "zzz"])
        assert (np.vstack([fitted.transform([text]) for text in TEXTS[:5]]) == batch[1:-1]).all()
        assert np.linalg.norm(batch, axis=1) == pytest.approx([0, 1, 1, 1, 1, 1, 0], abs=1e-6)

    def test_it_fits_its_own_vectors_inside_a_pipeline(self):
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import cross_val_score
        from sklearn.pipeline import make_pipeline

        features = hw.DocumentVectorizer(fit_keywords={"method": "svd", "dim": 6, "thr": 1, "sub": 0, "cpu": 1})
        labels = [row["party"] for row in SPEECHES]
        assert cross_val_score(make_pipeline(features, LogisticRegression()), TEXTS, labels, cv=2).min() > 0.9

    @pytest.mark.parametrize("texts", ["one text", ["war0", None], [[1.5, 2.5]], ["zzz"], []])
    def test_what_is_not_texts_is_refused(self, vectors, texts):
        with pytest.raises(ValueError, match="text"):
            hw.DocumentVectorizer(vectors).fit(texts)

    def test_it_passes_the_checks_of_scikit_learn(self, vectors):
        """Those that make their own data make numbers, so the checks of a transformer are given texts here."""
        import pickle

        from sklearn.base import clone
        from sklearn.exceptions import NotFittedError
        from sklearn.utils import estimator_checks as checks

        vectorizer = hw.DocumentVectorizer(vectors)
        for name in (
            *("check_estimator_repr", "check_no_attributes_set_in_init", "check_parameters_default_constructible"),
            *("check_get_params_invariance", "check_set_params", "check_estimator_cloneable", "check_valid_tag_types"),
            *("check_mixin_order", "check_do_not_raise_errors_in_init_or_set_params"),
        ):
            getattr(checks, name)("DocumentVectorizer", vectorizer)
        with pytest.raises(NotFittedError):
            vectorizer.transform(TEXTS)
        rows = vectorizer.fit_transform(iter(TEXTS))
        for other in (clone(vectorizer).fit(np.array(TEXTS)), pickle.loads(pickle.dumps(vectorizer))):
            assert other.transform(TEXTS[::-1])[::-1] == pytest.approx(rows, abs=1e-6)
        assert len(vectorizer.get_feature_names_out()) == rows.shape[1]
