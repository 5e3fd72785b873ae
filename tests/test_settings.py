import shlex
from dataclasses import fields
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords import keywords
from hyperwords.cli.call import Call
from hyperwords.cli.dispatch import command
from hyperwords.cli.usage import Usage
from hyperwords.errors import UsageError
from hyperwords.methods.records import METHODS
from hyperwords.options import Choice
from hyperwords.settings import (
    LOADING,
    OPTIONS,
    PRESETS,
    READING,
    RESOURCES,
    SCORING,
    WINDOW,
    Runtime,
    Settings,
    preset,
)
from tests.reference.windows import window_settings


def test_the_presets_are_those_of_the_papers():
    vanilla = Settings(thr=100, win=2, dyn=False, sub=0, cds=1, dim=500, alpha=0.025, epochs=1, seed=1, eig=0.5)
    assert preset() == vanilla and vanilla.k == 1
    assert preset("word2vec") == Settings(dyn=True, sub=1e-5, del_sub=True, neg=5, cds=0.75)
    windows = {"thr": 5, "win": 5, "dyn": True, "del_sub": True, "del_rare": True, "sub_formula": "word2vec"}
    assert preset("song") == Settings(**windows, sub=1e-4, neg=5, cds=0.75, noise="corpus", dim=200, epochs=5)
    assert preset("vanilla", "glove") == Settings(epochs=50, alpha=0.05, xmax=100)


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_serves_every_method_and_yields_to_a_change(name):
    assert {preset(name, method, dim=7).dim for method in METHODS} == {7}


def test_a_preset_may_be_named_for_its_method():
    assert preset("recommended-glove") == preset("recommended", "glove") != preset("recommended")


def test_the_recommended_count_models_share_counts_that_lose_no_pair():
    ppmi, svd, glove = (preset("recommended", method) for method in ("ppmi", "svd", "glove"))
    assert ppmi.values(WINDOW) == svd.values(WINDOW) == glove.values(WINDOW)
    assert (ppmi.dyn, ppmi.sub, ppmi.k, svd.k) == (False, 0, 1, 1)
    assert preset("recommended", "svd", dyn=True).weight == "none"


def test_a_typed_setting_displaces_its_rival_in_a_preset():
    assert not preset("song", weight="harmonic").dyn
    assert not preset("song", sub_weight=True).del_sub
    assert preset("song", weight="none", sub_weight=False) == preset("song")
    for both in ({"dyn": True, "weight": "linear"}, {"sub_weight": True, "del_sub": True}):
        with pytest.raises(UsageError, match="choose one"):
            preset("song", **both)


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(UsageError, match="did you mean word2vec"):
        preset("word2vek")
    with pytest.raises(UsageError, match="did you mean epochs"):
        preset(epoch=3)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("win", value) for value in (0, 1_000_001, 2.5, True, None, "two", float("nan"), float("inf"), [2])),
        *(("sub", value) for value in (-1, 2, "abc", "nan", True)),
        *[("dyn", "no"), ("side", "up"), ("encoding", "base64"), ("encoding", "klingon"), ("vocab", 3)],
    ],
)
def test_a_value_out_of_range_is_refused_with_the_range(name, value):
    with pytest.raises(UsageError) as refusal:
        Settings(**{name: value})
    assert name in str(refusal.value) and f" must be {OPTIONS[name].kind.expected}" in str(refusal.value)


@pytest.mark.parametrize(("text", "size"), [("4G", 2**32), ("1.5k", 1536), ("500 MiB", 500 * 2**20), ("12", 12)])
def test_sizes_are_read_as_people_write_them(text, size):
    assert Runtime(memory=text).memory == size


@pytest.mark.parametrize(("thread_bytes", "threads"), [(0, 16), (2**20, 16), (2**27, 4), (2**40, 1)])
def test_threads_are_as_many_as_the_memory_has_room_for(thread_bytes, threads):
    assert Runtime(cpu=16, memory="1G").within(thread_bytes, 0.5) == Runtime(cpu=threads, memory="1G")


@given(st.sampled_from([field.name for field in fields(Settings) + fields(Runtime)]), st.text() | st.floats())
def test_any_value_is_read_or_refused(name, value):
    try:
        read = OPTIONS[name].read(value)
    except UsageError as error:
        assert name in str(error)
    else:
        assert OPTIONS[name].read(read) == read


@given(window_settings())
def test_the_flags_that_a_run_prints_give_its_settings_again(settings):
    usage = Usage.of(command("corpus2pairs"))
    assert Call("corpus2pairs", usage, usage.parse([*shlex.split(settings.flags(WINDOW)), "c"])).settings() == settings


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        (keywords.RuntimeKeywords, RESOURCES),
        (keywords.ReadingKeywords, READING),
        (keywords.LoadingKeywords, LOADING),
        (keywords.ScoringKeywords, SCORING),
        (keywords.FitKeywords, OPTIONS.keys() - SCORING),
    ],
)
def test_the_typed_keywords_are_the_settings(typed, names):
    hints = get_type_hints(typed)
    assert hints.keys() == set(names)
    for name, hint in hints.items():
        choices = [value for each in (hint, *get_args(hint)) if get_origin(each) is Literal for value in get_args(each)]
        assert tuple(choices) == (OPTIONS[name].kind.names if isinstance(OPTIONS[name].kind, Choice) else ())


def test_every_setting_of_a_fit_belongs_to_some_method():
    used = {name for method in METHODS.values() for name in method.settings}
    assert used == {field.name for field in fields(Settings)} - set(SCORING)
