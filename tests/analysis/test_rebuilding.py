from collections import Counter
from itertools import chain, islice

import numpy as np
import pytest
from hyperwords.analysis.rebuilding import Pool, bootstrapped

from hyperwords.corpus.corpus import as_corpus
from hyperwords.corpus.groups import units_of
from hyperwords.errors import InputError
from hyperwords.methods.engine import build
from hyperwords.representations.representation_factory import load_representation
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.pipeline import corpus2vectors
from tests.reference import periods
from tests.reference.tokens import decoded

SETTINGS = Settings(thr=1, dim=8)


def corpus_of(path, lines, settings=SETTINGS):
    return as_corpus(periods.write(path, lines), settings, Runtime())


@pytest.mark.parametrize("method", ["ppmi", "svd"])
def test_a_build_is_that_of_corpus2vectors_and_leaves_nothing(tmp_path, caplog, method):
    caplog.set_level("INFO", "hyperwords")
    corpus, scratch = corpus_of(tmp_path / "text", periods.lines(0, 300)), tmp_path / "scratch"
    built = build(method, corpus, SETTINGS, Runtime(tmp=scratch))
    assert not list(scratch.iterdir()) and "done" not in caplog.text
    usual = load_representation(method, corpus2vectors(method, tmp_path / "text", tmp_path / "out", SETTINGS))
    assert built.iw == usual.iw and built.frequencies.tolist() == usual.frequencies.tolist()
    np.testing.assert_allclose(built.scores(range(5)), usual.scores(range(5)), atol=1e-4)


def test_text_is_cleaned_unless_the_settings_say_not(tmp_path):
    assert list(corpus_of(tmp_path / "text", [["War!"]]).words) == ["war"]
    assert list(corpus_of(tmp_path / "text", [["War!"]], Settings(clean=False)).words) == ["War!"]


def test_bootstrap_samples_draw_lines_with_replacement_and_follow_the_seed(tmp_path):
    corpus = corpus_of(tmp_path / "text", [[f"a{line}", f"b{line}"] for line in range(500)])

    def drawn(seed):
        spaces = bootstrapped(
            "ppmi", corpus, units_of(corpus, None, Runtime()), 2, Settings(thr=1, seed=seed), Runtime()
        )
        return [dict(zip(space.iw, space.frequencies.tolist(), strict=True)) for space in spaces]

    first, second = samples = drawn(1)
    assert first != second and samples == drawn(1) != drawn(2)
    assert sum(first.values()) == 1000 and 0.58 < len(first) / 1000 < 0.68  # 1 - 1/e of the lines are drawn.


def test_a_deal_of_lines_uses_each_line_once_and_keeps_the_periods_sizes(tmp_path):
    texts = [[[f"{name}{line}"] * length for line in range(200)] for name, length in (("a", 2), ("b", 9), ("c", 4))]
    corpora = [corpus_of(tmp_path / str(at), text) for at, text in enumerate(texts)]

    def deals(seed):
        return [list(map(decoded, dealt)) for dealt in islice(Pool(corpora, None, seed, Runtime()).dealt(), 2)]

    first, second = both = deals(1)
    assert first != second and both == deals(1) != deals(2)
    assert Counter(map(tuple, chain(*first))) == Counter(map(tuple, chain(*texts)))
    for lines, corpus in zip(first, corpora, strict=True):
        assert abs(sum(map(len, lines)) - len(corpus.ids)) <= 9
        assert {line[0][0] for line in lines} == set("abc")


def test_text_in_one_line_cannot_be_dealt(tmp_path):
    corpus = corpus_of(tmp_path / "text", [list("abcdefgh")])
    with pytest.raises(InputError, match="a line of 8 tokens is too long"):
        Pool([corpus, corpus], None, 1, Runtime())
