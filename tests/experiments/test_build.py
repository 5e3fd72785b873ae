from pathlib import Path

import pytest

from hyperwords.corpus.encode import encode
from hyperwords.errors import HyperwordsError
from hyperwords.experiments.build import build_models
from hyperwords.representations.representation_factory import load_representation
from hyperwords.settings import Runtime, Settings
from tests.reference import topics


@pytest.fixture
def corpus(in_tmp):
    Path("my.txt").write_text(topics.text())
    return encode("my.txt", Settings(), Runtime(), clean=True)


def test_the_models_are_kept_and_what_led_to_them_is_not(corpus):
    settings = Settings(thr=1, dim=4)
    models = [("svd", corpus, settings), ("ppmi", corpus, settings), ("svd", corpus, Settings(thr=1, dim=4, eig=1))]
    svd, ppmi, twin = build_models(models, "out")
    assert svd == twin
    assert {path.name.split(".")[0] for path in svd.parent.iterdir()} == {svd.name, ppmi.name}
    assert load_representation("svd", svd, settings).m.shape == (24, 4)

    before = topics.snapshot(svd.parent)
    build_models(models, "out")
    assert topics.snapshot(svd.parent) == before


def test_a_failure_is_raised(corpus):
    with pytest.raises(HyperwordsError, match="--thr"):
        build_models([("svd", corpus, Settings(thr=9999))], "out")
