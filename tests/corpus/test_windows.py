from collections import Counter
from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperwords.corpus.windows import Windows
from hyperwords.errors import InputError
from hyperwords.settings import Settings
from tests.reference.windows import corpora, encoded, list_pairs, window_settings, zipf_lines


def listed(windows, span, **how):
    pairs = windows.pairs(span, **how)
    weights = [1.0] * len(pairs.word) if pairs.weight is None else pairs.weight.tolist()
    columns = zip(pairs.word, pairs.context, pairs.offset.tolist(), weights, strict=True)
    return [(windows.words[word], windows.words[context], *rest) for word, context, *rest in columns]


def plain(pairs):
    return [(pair.word, pair.context, pair.offset, pair.weight) for pair in pairs]


def run_lengths(values):
    return [len(list(run)) for _, run in groupby(values)]


@settings(max_examples=200)
@given(corpora, window_settings(), st.integers(0, 2), st.booleans(), st.data())
def test_every_span_has_the_pairs_of_its_own_tokens(lines, flags, epoch, by_context, data):
    windows, total = Windows(encoded(lines), flags), sum(map(len, lines))

    def centre(pair):
        return pair.context_at if by_context else pair.word_at

    expected = sorted(list_pairs(lines, flags, epoch), key=centre)
    for start, stop in pairwise(sorted({0, total, *data.draw(st.lists(st.integers(0, total), max_size=6))})):
        own = [pair for pair in expected if start <= centre(pair) < stop]
        assert listed(windows, range(start, stop), epoch=epoch, by_context=by_context) == plain(own)
        assert run_lengths(windows.pairs(range(start, stop), epoch, by_context).window) == run_lengths(map(centre, own))


@pytest.mark.parametrize("by_context", [False, True])
@pytest.mark.parametrize("tokens", [1, 7, 500])
def test_windows_reach_over_long_runs_of_deleted_tokens(tokens, by_context):
    rare = iter(f"rare{number}" for number in range(10**4))

    def line(*runs):
        return [token for at, run in enumerate(runs) for token in [*(next(rare) for _ in range(run)), "ab"[at % 2]]]

    lines = [line(0, 40, 700, 0, 33, 150), [next(rare) for _ in range(90)], line(200, 31, 32, 300)]
    flags = Settings(thr=2, win=2, del_rare=True)
    windows = Windows(encoded(lines), flags)
    found = [pair for span in windows.spans(tokens) for pair in listed(windows, span, by_context=by_context)]
    assert len(found) == 28
    assert Counter(found) == Counter(plain(list_pairs(lines, flags)))


def test_a_gap_keeps_its_place_unless_it_is_closed():
    corpus = encoded([["a", "rare", "b"], ["b"], ["a"]])
    assert listed(Windows(corpus, Settings(thr=2)), range(5)) == [("a", "b", 2, 1), ("b", "a", -2, 1)]
    assert listed(Windows(corpus, Settings(thr=2, del_rare=True)), range(5)) == [("a", "b", 1, 1), ("b", "a", -1, 1)]


def test_word_lists_choose_the_vocabulary(tmp_path):
    (tmp_path / "vocab").write_text("w1\nw2\nw3\nw29\nabsent\n")
    (tmp_path / "stop").write_text("w2\n")
    lines = zipf_lines(1, 40, 50)
    flags = Settings(thr=10**6, vocab=tmp_path / "vocab", stop=tmp_path / "stop", sub=0.1)
    windows = Windows(encoded(lines), flags)
    assert windows.words == ["w1", "w3", "w29"]
    assert listed(windows, range(len(windows.corpus.ids))) == plain(list_pairs(lines, flags))


@pytest.mark.parametrize(
    ("drawn", "weighed"),
    [({"dyn": True}, {"weight": "linear"}), ({"sub": 0.05}, {"sub": 0.05, "sub_weight": True})],
)
def test_a_weight_is_the_expectation_of_its_draw(drawn, weighed):
    corpus = encoded(zipf_lines(2, 400, 400, types=4))
    some, every = (
        Windows(corpus, Settings(win=4, **flags)).pairs(range(len(corpus.ids))) for flags in (drawn, weighed)
    )
    for side in ("offset", "word"):
        expected = np.bincount(getattr(every, side) + 4, every.weight)
        assert np.bincount(getattr(some, side) + 4) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("side", ["both", "left", "right"])
def test_positional_names_follow_the_slots(side):
    windows = Windows(encoded([["a", "b", "c", "a"]]), Settings(thr=1, pos=True, side=side))
    pairs, names = windows.pairs(range(4)), windows.positional_names()
    found = [names[index] for index in windows.positional_ids(pairs.context, pairs.offset)]
    assert found == [f"{context}_{offset}" for _, context, offset, _ in listed(windows, range(4))]


@pytest.mark.parametrize(
    ("flag", "word", "message"), [("vocab", "z", "none of the words"), ("stop", "a", "stops every")]
)
def test_a_list_that_leaves_no_word_is_an_error(tmp_path, flag, word, message):
    (tmp_path / "list").write_text(word)
    with pytest.raises(InputError, match=message):
        Windows(encoded([["a", "a"]]), Settings(thr=1, **{flag: tmp_path / "list"}))
