import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ortho_group

import hyperwords as hw
from hyperwords.analysis import align
from hyperwords.settings import Settings
from tests.reference import periods

WORDS = [f"w{number}" for number in range(60)]
VECTORS = np.random.default_rng(0).normal(size=(60, 6))
ROTATION = ortho_group.rvs(6, random_state=1)


def write_vectors(path, words, vectors):
    periods.write(Path(path), ([word, *map(str, row)] for word, row in zip(words, vectors.tolist(), strict=True)))


def build_two(cli, method, *flags):
    for seed, name in enumerate("ab"):
        periods.write(Path(f"{name}.txt"), periods.lines(seed, 300))
        cli("corpus2vectors", "--method", method, "--thr", 5, "--sub", 0, *flags, f"{name}.txt", name)


def test_a_known_rotation_is_recovered_whatever_the_order_of_the_rows():
    reference = hw.WordVectors.of([*WORDS[:9:-1], "other"], np.vstack([(VECTORS @ ROTATION)[:9:-1], np.ones(6)]))
    alignment = align(hw.WordVectors.of(WORDS, VECTORS), reference)
    np.testing.assert_allclose(alignment.transform, ROTATION, atol=1e-5)
    assert sorted(alignment.anchors) == sorted(WORDS[10:]) and alignment.cosines.min() > 0.9999


def test_anchors_keep_the_words_that_changed_out_of_the_fit(cli, in_tmp):
    write_vectors("a", WORDS, VECTORS)
    write_vectors("b", WORDS, np.vstack([VECTORS[:20], VECTORS[:19:-1]]) @ ROTATION)
    Path("list").write_text("\n".join([*WORDS[:20], "unknown"]))
    for flags in (["--anchors", "list"], ["--restrict", 20]):
        fit = json.loads(cli("align", "--json", *flags, "VECTORS", "a", "b", "out").out)
        assert fit["anchors"] == 20 and fit["cosine"] == pytest.approx(1)
        np.testing.assert_allclose(hw.load("out").matrix, VECTORS @ ROTATION, atol=1e-4)
    assert json.loads(cli("align", "--json", "VECTORS", "a", "b", "out").out)["cosine"] < 0.9


@pytest.mark.parametrize(("method", "flags"), [("svd", {"eig": 1}), ("sgns", {"w_plus_c": True}), ("cwin", {})])
def test_the_copy_loads_as_its_reference_does_and_keeps_its_own_cosines(cli, in_tmp, method, flags):
    build_two(cli, method, "--dim", 8)
    settings, paths = Settings(**flags), (f"a/{method}", f"b/{method}", "out")
    cli("align", *settings.flags(flags).split(), method, *paths)
    before, reference, after = (hw.load(path, **flags) for path in paths)
    np.testing.assert_allclose(after.unit, before.unit @ align(before, reference).transform, atol=1e-3)
    np.testing.assert_allclose(after.unit @ after.unit.T, before.unit @ before.unit.T, atol=1e-5)
    assert after.counts.tolist() == before.counts.tolist()
    old, new = (hw.load(path, **flags | {"w_plus_c": False}) for path in paths[::2])
    products = [each.matrix @ each.context_vectors().matrix.reshape(-1, 8).T for each in (old, new)]
    np.testing.assert_allclose(*products, atol=1e-4)


@pytest.mark.filterwarnings("ignore:.*counts as zeros")
def test_ppmi_gets_the_contexts_of_its_reference(cli, in_tmp):
    build_two(cli, "ppmi", "--neg", 2)
    cli("align", "PPMI", "a/ppmi", "b/ppmi", "out")
    before, reference, after = (hw.load(path, nrm="none", neg=3) for path in ("a/ppmi", "b/ppmi", "out"))
    assert list(after.columns) == list(reference.columns) != list(before.columns)
    cells = dict(zip(before.columns, before["a0"], strict=True))
    expected = [cells.get(context, 0) for context in reference.columns]
    assert max(expected) > 0 and after["a0"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("a few out", "share 4 of their words, and at least 6 are needed"),
        ("a short out", "5 dimensions cannot be aligned with the 6 dimensions of a"),
        ("--anchors w1,w2,w3,w4 a a out", "share 4 of the listed words"),
        ("--min-count 5 a a out", "needs word frequencies"),
        ("a a a", "would replace an input"),
    ],
)
def test_what_cannot_be_aligned_is_refused_and_nothing_is_written(cli, in_tmp, line, said):
    write_vectors("a", WORDS, VECTORS)
    write_vectors("few", WORDS[:4], VECTORS[:4])
    write_vectors("short", WORDS, VECTORS[:, :5])
    assert said in cli("align", "VECTORS", *line.split(), code=1).error
    assert sorted(path.name for path in in_tmp.iterdir()) == ["a", "few", "short"]
