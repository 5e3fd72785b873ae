import json

import pandas
import pytest

from hyperwords import fit, load
from hyperwords.analysis import explain
from hyperwords.settings import Settings
from hyperwords.stages.counts import corpus2counts
from hyperwords.stages.matrices import counts2pmi
from hyperwords.stages.pipeline import corpus2vectors
from tests.reference import topics

SETTINGS = Settings(thr=1, win=1, dim=5)
PLANTED = "Cat purrs.\n" * 7 + "Lion purrs!\n" * 3 + "Cat hunts.\nLion hunts.\n" + "Hunts rivera\n" * 9


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    (folder / "raw").write_text(topics.text(lines=100) + PLANTED)
    (folder / "raw.txt").write_text(PLANTED)
    (folder / "tokens").write_text((folder / "raw").read_text().lower().replace(".", "").replace("!", ""))
    for method in ("ppmi", "svd"):
        corpus2vectors(method, folder / "raw", folder / "out", SETTINGS)
    corpus2counts(folder / "tokens", folder / "counts.npz", SETTINGS)
    counts2pmi(folder / "counts.npz", folder / "pmi", SETTINGS)
    (folder / "pmi.json").unlink()  # As the original leaves it
    return folder


@pytest.fixture(autouse=True)
def inside(built, monkeypatch):
    monkeypatch.chdir(built)


@pytest.mark.parametrize("flags", [{}, {"neg": 3}, {"nrm": "both"}, {"nrm": "none"}])
def test_the_contributions_sum_to_the_cosine(flags):
    found = explain(vectors := load("pmi", **flags), "riverb", "riverc", top=999)
    contributions = [each.contribution for each in found.contexts]
    cosine = vectors.normalized[vectors.lookup(["riverb", "riverc"])].toarray().prod(axis=0).sum()
    assert sum(contributions) == pytest.approx(cosine, rel=1e-5) == found.cosine
    assert contributions == sorted(contributions, reverse=True) and len(contributions) == found.shared > 1


def test_the_planted_context_leads_with_its_counts_and_passages():
    purrs, hunts = (found := explain("out/ppmi", "Cat", "lion", corpus="raw")).contexts
    assert (purrs.context, purrs.counts, hunts.context, hunts.counts) == ("purrs", [7, 3], "hunts", [1, 1])
    assert purrs.passages == [["[Cat] [purrs]."], ["[Lion] [purrs]!"]]
    assert purrs.sources == [["line 104"], ["line 109"]]
    raw = load("out/ppmi")
    assert purrs.ppmi == raw.take(raw.lookup(["cat", "lion"]))[:, raw.columns.index("purrs")].tolist()
    assert pandas.DataFrame(found)[["context", "count1", "count2"]].to_numpy().tolist()[0] == ["purrs", 7, 3]


def test_the_words_that_were_stopped_are_stopped_again_without_their_list():
    texts = ["The cat, the purrs.", "A lion purrs.", "Dog barks."]
    vectors = fit(texts, "ppmi", preset="vanilla", thr=1, win=1, stop=["the", "a"], del_rare=True)
    (purrs,) = explain(vectors, "cat", "lion", corpus=texts).contexts
    assert purrs.passages == [["The [cat], the [purrs]."], ["A [lion] [purrs]."]]


@pytest.mark.parametrize("source", [{"corpus": "raw"}, {"counts": "counts.npz"}])
def test_dense_vectors_are_explained_by_the_ppmi_of_their_windows(source):
    found, sparse = (explain(f"out/{name}", "riverb", "riverc", **source) for name in ("svd", "ppmi"))
    assert found.contexts == sparse.contexts and found.ppmi_cosine == sparse.cosine
    assert found.cosine == pytest.approx(load("out/svd").similarity("riverb", "riverc"))


def test_a_blend_is_explained_by_every_pair_and_not_by_its_trainers_sample():
    vectors = fit("raw", thr=1, win=1, dim=5, epochs=1, sub=1e-4, cpu=1)
    assert explain(vectors, "cat", "lion", corpus="raw").contexts[0].counts == [7, 3]


def test_the_table_and_the_json_say_the_same(cli):
    words = ("--corpus", "raw", "--top", 1, "PPMI", "out/ppmi", "cat", "lion")
    found, lines = json.loads(cli("explain", "--json", *words).out), cli("explain", *words).out.splitlines()
    assert lines[0] == f"cat and lion: PPMI cosine {found['cosine']:.3f}, from 2 shared contexts"
    context, adds, *_, cat, lion = lines[3].split()
    assert (context, adds, cat, lion) == ("purrs", f"{found['contexts'][0]['contribution']:.4f}", "7", "3")
    assert lines[4].startswith("(1 more)") and lines[-1] == '    "[Lion] [purrs]!" (line 109)'


def test_words_with_nothing_in_common(cli):
    printed = cli("explain", "--corpus", "raw", "PPMI", "out/ppmi", "cat", "enginea").out
    assert printed == "cat and enginea: PPMI cosine 0.000, from 0 shared contexts\n"


def test_a_window_that_is_not_recorded_is_warned_of(cli):
    words = ("--corpus", "raw", "--thr", 1, "--sub", 0, "PPMI", "pmi", "cat", "lion")
    assert "records no window" in cli("explain", *words).err
    assert (
        "warning" not in cli("explain", "--win", 1, *words).err + cli("explain", "--counts", "counts.npz", *words).err
    )


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("PPMI out/ppmi cat lyon", 1, "did you mean lion"),
        ("SVD out/svd cat lion", 2, "add the --corpus or the --counts"),
        ("--corpus raw --no-clean PPMI out/ppmi cat lion", 1, "'cat' never has the context 'purrs'"),
        ("--corpus raw --no-clean SVD out/svd cat lion", 1, "'cat' has no contexts here"),
        ("--win 3 PPMI out/ppmi cat lion", 2, "--win does not apply without --corpus"),
        ("--passages 3 PPMI out/ppmi cat lion", 2, "add --corpus"),
        ("--cds 0.5 PPMI out/ppmi cat lion", 2, "--cds does not apply"),
        ("--corpus raw.txt -o raw.txt PPMI out/ppmi cat lion", 1, "would replace an input"),
    ],
)
def test_refusals(cli, line, code, said):
    result = cli("explain", *line.split(), code=code)
    assert said in result.error and not result.out
