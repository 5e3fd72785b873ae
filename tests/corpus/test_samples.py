import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.corpus import encoded, samples
from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.samples import join_corpora, sample_lines, take_pieces
from hyperwords.settings import Runtime
from tests.reference.tokens import decoded, ranked


def corpus_of(folder, lines):
    (folder / "t").write_text("".join(" ".join(line) + "\n" for line in lines))
    return Corpus(folder / "t", tokenized=True)


@given(st.lists(st.tuples(st.text("abcdef", min_size=1), st.integers(0, 3))), st.integers(1, 12))
def test_repeating_lines_equals_encoding_their_text(tmp_path, monkeypatch, plan, at_once):
    monkeypatch.setattr(encoded, "_TOKENS_AT_ONCE", at_once)
    monkeypatch.setattr(encoded, "_FEW_RUNS", 2)
    lines, times = zip(*plan, ("z", 1), strict=True)
    corpus = corpus_of(tmp_path, lines)
    sample = take_pieces(corpus, corpus.documents.bounds, np.repeat(range(len(lines)), times), Runtime())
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


@given(st.lists(st.lists(st.text("abcdef", min_size=1), min_size=1), min_size=1, max_size=3))
def test_joining_corpora_equals_encoding_their_text(tmp_path, texts):
    joined = join_corpora([corpus_of(tmp_path, lines) for lines in texts], Runtime())
    expected = [list(line) for lines in texts for line in lines]
    assert decoded(joined) == expected
    assert joined.digest == corpus_of(tmp_path, expected).digest


def test_however_large_a_corpus_is_its_shuffled_runs_are_short(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "_FEWEST_RUNS", 1)  # As if it had billions of tokens
    lines = [[str(number)] * 8 for number in range(4096)]
    order = [int(line[0]) for line in decoded(samples.shuffled(corpus_of(tmp_path, lines), 1, Runtime()))]
    assert sorted(order) == list(range(4096)) and np.count_nonzero(np.diff(order) != 1) > 55
