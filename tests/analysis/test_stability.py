import json
import random

import numpy as np
import pytest
from scipy.stats import t

from hyperwords.analysis import bootstrap, stability
from hyperwords.corpus.groups import Units
from hyperwords.errors import InputError

FLAGS = ("--method", "ppmi", "--preset", "vanilla", "--thr", 1, "--samples", 4, "--top", 3)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Words drawn at random, so that their neighbours are noise. Only cat and lion truly share contexts."""
    draw, noise = random.Random(0), [f"w{number}" for number in range(60)]
    lines = [" ".join(draw.choices(noise, k=6)) for _ in range(1_500)]
    lines += [
        f"{draw.choice(['W1', 'w2'])} {draw.choice(['Cat', 'lion'])} {draw.choice(['w3', 'w4'])}." for _ in range(200)
    ]
    path = tmp_path_factory.mktemp("stability") / "text"
    path.write_text("\n".join([*draw.sample(lines, len(lines)), "hapax w1 w2"]))
    return path


def follow(corpus, words, method, **keywords):
    return stability(corpus, words, method=method, **{"preset": "vanilla", "thr": 1, "cpu": 1} | keywords).words


@pytest.mark.parametrize(("method", "settings"), [("ppmi", {}), ("sgns", {"dim": 10, "neg": 5, "epochs": 5})])
def test_a_firm_neighbour_recurs_and_noise_does_not(corpus, method, settings):
    cat, noise = follow(corpus, "cat,w30", method, samples=8, top=2, min_count=2, **settings)
    lion = cat.neighbours[0]
    assert (lion.word, lion.rank, lion.recurs) == ("lion", 1, 1)
    assert lion.interval.low > 0.8 and noise.overlap < 0.6


def test_the_figures_are_those_of_the_builds(corpus, monkeypatch):
    builds, bootstrapped = [], bootstrap.bootstrapped

    def kept(*arguments):
        builds.extend(bootstrapped(*arguments))
        return builds

    monkeypatch.setattr(bootstrap, "bootstrapped", kept)
    (found,) = follow(corpus, "w30", "svd", thr=2, dim=20, samples=6, top=5)
    lists = [[word for word, _ in build.most_similar("w30", topn=5)] for build in builds]
    assert [each.rank for each in found.neighbours[:5]] == [1, 2, 3, 4, 5]
    assert found.overlap == pytest.approx(np.mean([each.recurs for each in found.neighbours[:5]]))
    usual = {word for word in builds[0].words if sum(word in each for each in lists) >= 3}
    assert {each.word for each in found.neighbours if each.recurs >= 0.5} == usual
    for each in found.neighbours:
        cosines = [build.similarity("w30", each.word) for build in builds]
        interval = t.interval(0.95, 5, np.mean(cosines), np.std(cosines, ddof=1) * np.sqrt(7 / 6))
        assert each.recurs == sum(each.word in listed for listed in lists) / 6
        assert [each.mean, *each.interval] == pytest.approx([np.mean(cosines), *np.clip(interval, -1, 1)], abs=1e-5)


def test_a_word_at_the_threshold_stays_in_every_sample(corpus):
    (lion,) = follow(corpus, "lion", "ppmi", samples=2)
    assert follow(corpus, "lion", "ppmi", thr=lion.count, samples=8)[0].present == 8


def test_a_sample_that_lacks_the_word_counts_against_its_neighbours(corpus):
    (found,) = follow(corpus, "hapax", "ppmi", samples=10, top=3)
    assert 0 < found.present < 10 and max(each.recurs for each in found.neighbours) <= found.present / 10


def test_a_bootstrap_sample_takes_units_whole():
    generator, units = np.random.default_rng(0), Units("author", np.arange(5), np.array([0, 1, 0, 2]), 3)
    times = np.array([np.bincount(bootstrap.bootstrap_sample(units, generator), minlength=4) for _ in range(300)])
    assert (times[:, 0] == times[:, 2]).all() and (times[:, 1:].sum(axis=1) == 3).all()
    assert np.mean(times[:, 0] == 0) == pytest.approx((2 / 3) ** 3, abs=0.08)


def test_copies_are_drawn_together_and_a_few_books_by_the_passage(corpus):
    def drawn(books, copies=1, **keywords):
        texts = ["\n".join(lines) for lines in np.array_split(corpus.read_text().splitlines(), books)]
        rows = [{"text": text, "author": at % 4} for at, text in enumerate(texts)] * copies
        found = stability(rows, "cat", method="ppmi", thr=1, samples=2, lines="keep", cpu=1, **keywords)
        return found.unit, found.units

    assert (drawn(12, copies=2), drawn(3)) == (("document", 12), ("passage", 50))
    with pytest.raises(InputError, match="4 authors are too few"):
        drawn(12, unit="author")


def test_the_table_and_the_json_say_the_same_and_the_seed_decides(cli, corpus, tmp_path):
    def run(*flags):
        return cli("stability", *FLAGS, "--tmp", tmp_path, *flags, corpus, "Cat", "w30").out.splitlines()

    (cat, noise), lines = map(json.loads, run("--json")), run()
    lion = cat["neighbours"][0]
    assert lines[0].startswith(f"cat (count {cat['count']}): {cat['overlap']:.0%} of its neighbours recur")
    assert lines[2].split()[:5] == ["1", "lion", str(lion["count"]), f"{lion['cosine']:.3f}", "100%"]
    assert noise["word"] == "w30" and run("--seed", 2) != lines and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["lyon"], 1, "did you mean lion"),
        (["--no-clean", "--exact-case", "cat"], 1, "did you mean Cat"),
        (["--top", 99, "cat"], 1, "only 63 words can be neighbours"),
        (["--samples", 1, "cat"], 2, "--samples must be"),
        (["--dim", 5, "cat"], 2, "--dim does not apply to ppmi"),
    ],
)
def test_refusals(cli, corpus, words, code, said):
    result = cli("stability", *FLAGS, corpus, *words, code=code)
    assert said in result.error and not result.out


def test_a_text_of_one_long_line_is_refused(cli, tmp_path):
    (tmp_path / "text").write_text("a b c " * 99 + "\nd e\n")
    assert "--lines sentence" in cli("stability", *FLAGS, tmp_path / "text", "a", code=1).error
