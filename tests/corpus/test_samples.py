import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.corpus import samples
from hyperwords.corpus.encode import encode
from hyperwords.corpus.samples import join_corpora, repeat_lines, sample_lines
from hyperwords.errors import InputError
from hyperwords.settings import Runtime, Settings
from tests.reference.tokens import decoded, ranked


def corpus_of(folder, lines):
    (folder / "t").write_text("".join(" ".join(line) + "\n" for line in lines))
    return encode(folder / "t", Settings(), Runtime())


@given(st.lists(st.tuples(st.text("abcdef", min_size=1), st.integers(0, 3))), st.integers(1, 12))
def test_repeating_lines_equals_encoding_their_text(tmp_path, monkeypatch, plan, at_once):
    monkeypatch.setattr(samples, "_TOKENS_AT_ONCE", at_once)
    lines, times = zip(*plan, ("z", 1), strict=True)
    sample = repeat_lines(corpus_of(tmp_path, lines), np.array(times), Runtime())
    expected = [list(line) for line, count in zip(lines, times, strict=True) for _ in range(count)]
    assert decoded(sample) == expected
    assert list(zip(sample.words, sample.counts, strict=True)) == ranked(expected)
    assert sample.digest == corpus_of(tmp_path, expected).digest


def test_a_sample_has_the_size_asked_for_and_follows_its_seed(tmp_path):
    corpus = corpus_of(tmp_path, [[str(number)] * 5 for number in range(1000)])

    def chosen(tokens, seed, cpu=2):
        return [int(line[0]) for line in decoded(sample_lines(corpus, tokens, seed, Runtime(cpu=cpu)))]

    lines = chosen(1000, 1)
    assert len(set(lines)) == 200
    assert 420 < np.mean(lines) < 580
    assert lines == sorted(lines) == chosen(1000, 1, cpu=1) != chosen(1000, 2)
    assert set(chosen(100, 1)) < set(lines)
    assert sample_lines(corpus, 5000, 1, Runtime()) is corpus


def test_a_sample_of_one_long_line_warns(tmp_path, caplog):
    assert len(sample_lines(corpus_of(tmp_path, ["a" * 100]), 10, 1, Runtime()).ids) == 100
    assert "100 tokens, not 10" in caplog.text


def test_times_must_fit_the_lines(tmp_path):
    corpus = corpus_of(tmp_path, ["ab", "c"])
    with pytest.raises(ValueError, match="each of 2 lines"):
        repeat_lines(corpus, np.array([1]), Runtime())
    with pytest.raises(InputError, match="no lines"):
        repeat_lines(corpus, np.array([0, 0]), Runtime())


@given(st.lists(st.lists(st.text("abcdef", min_size=1), min_size=1), min_size=1, max_size=3))
def test_joining_corpora_equals_encoding_their_text(tmp_path, texts):
    joined = join_corpora([corpus_of(tmp_path, lines) for lines in texts], Runtime())
    expected = [list(line) for lines in texts for line in lines]
    assert decoded(joined) == expected
    assert joined.digest == corpus_of(tmp_path, expected).digest
