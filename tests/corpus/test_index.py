import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.corpus.corpus import Corpus
from hyperwords.errors import InputError
from tests.reference.tokens import decoded


def saved(folder, text):
    (folder / "t").write_bytes(text.encode())
    corpus = Corpus(folder / "t", tokenized=True)
    corpus.save(folder / "ids")
    return corpus


@given(st.text("abé\u2028\ufeff \n"))
def test_a_corpus_reads_back_the_same(tmp_path, text):
    corpus, loaded = saved(tmp_path, "a" + text), Corpus(tmp_path / "ids")
    assert (decoded(loaded), loaded.name, loaded.digest) == (decoded(corpus), "t", corpus.digest)
    assert loaded.counts.tolist() == corpus.counts.tolist()


@pytest.mark.parametrize("suffix", ["", ".words.vocab", ".counts.npy"])
def test_damage_is_noticed(tmp_path, suffix):
    saved(tmp_path, "the cat sat\non the mat")
    path, chance = tmp_path / f"ids{suffix}", random.Random(3)
    data = path.read_bytes()
    for place in range(-16, 0):
        for damaged in (
            data[:place],
            data[:place] + bytes([data[place] ^ chance.randrange(1, 256)]) + data[place:][1:],
        ):
            path.write_bytes(damaged)
            with pytest.raises(InputError):
                Corpus(tmp_path / "ids")
