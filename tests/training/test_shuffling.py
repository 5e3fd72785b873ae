from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.corpus import samples
from hyperwords.corpus.encoded import LINE_START
from hyperwords.formats.checkpoint import Checkpoint
from hyperwords.settings import Runtime
from tests.reference import topics


def lines_of(corpus):
    ids = corpus.ids.read(0, len(corpus.ids))
    return [line.tolist() for line in np.split(ids, np.flatnonzero(ids >= LINE_START))[1:]]


@given(lengths=st.lists(st.integers(1, 9), min_size=1, max_size=30), runs=st.integers(1, 50), seed=st.integers(0, 9))
def test_every_line_stays_whole_and_comes_once(monkeypatch, lengths, runs, seed):
    monkeypatch.setattr(samples, "_FEWEST_RUNS", runs)
    corpus = hw.Corpus([[f"w{line}.{at}" for at in range(length)] for line, length in enumerate(lengths)])
    assert sorted(lines_of(samples.shuffled(corpus, seed, Runtime()))) == sorted(lines_of(corpus))


def test_sorted_text_is_mixed_as_the_seed_says():
    corpus = hw.Corpus([["early"] * 5] * 200 + [["late"] * 5] * 200)
    first, same, other = (lines_of(samples.shuffled(corpus, seed, Runtime())) for seed in (1, 1, 2))
    assert first == same != other and 80 < first[:200].count(lines_of(corpus)[0]) < 120


def test_a_checkpoint_goes_on_in_its_own_order_or_can_be_started_from(cli, in_tmp, monkeypatch):
    def train(out, *flags, code=0):
        return cli("sgns", "--preset=recommended", "--dim=8", "--sub=0", "--cpu=1", *flags, "text", out, code=code)

    def save_and_stop(*arguments, save=Checkpoint.save):
        save(*arguments)
        raise KeyboardInterrupt

    Path("text").write_text(topics.text())
    train("shuffled"), train("plain", "--no-shuffle")
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_stop)
        train("earlier", "--no-shuffle", code=130), train("later", code=130)
    assert "words: 24 of 24 start from" in train("warm", "--init", "earlier.checkpoint").err
    train("earlier", "--resume", "--no-shuffle")
    assert "differs in --shuffle" in train("later", "--resume", "--no-shuffle", code=1).error
    train("later", "--resume")
    saved = {name: Path(f"{name}.words.npy").read_bytes() for name in ("shuffled", "plain", "earlier", "later")}
    assert saved["earlier"] == saved["plain"] != saved["shuffled"] == saved["later"]
    assert hw.load("earlier").provenance.settings["shuffle"] is False
