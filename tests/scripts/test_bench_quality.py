from pathlib import Path

import numpy as np
import pytest

from hyperwords import WordVectors
from scripts.bench import held_out, look_alikes, rivals
from tests.reference import topics


@pytest.fixture
def sets(in_tmp, monkeypatch):
    Path("pairs").write_text(topics.similarity_set())
    Path("questions").write_text(topics.analogy_set())
    monkeypatch.setitem(rivals.SIMILARITY, "en", ["pairs"])
    monkeypatch.setitem(rivals.ANALOGIES, "en", "questions")
    return held_out.Tests(["pairs"], "questions")


def outcomes(predicted, covered):
    analogies = {"right": np.ones(12, bool), "covered": np.ones(12, bool)}
    return {"predicted0": predicted, "covered0": covered, "guesses": np.array(False), **analogies}


def test_only_the_held_out_pairs_that_everyone_covers_count(sets):
    gold, half = sets.pairs[0].gold, held_out._held_out(sets.pairs[0].pairs)
    assert 20 < half.sum() < 46
    covered = np.arange(len(gold)) >= 5
    right, other = outcomes(np.where(half & covered, gold, -gold), covered | True), outcomes(-gold, covered)
    assert sets.scores([right], [right, other])["similarity"].value == pytest.approx(1)
    assert sets.scores([right, other], [right, other])["similarity"].value == pytest.approx(0, abs=1e-6)


def test_a_peer_is_run_once_and_blend_again_when_the_source_changes(sets, monkeypatch, capsys):
    def run(system, seed, folder, tests, planted, runtime):
        ran.append(f"{system}-{seed}")
        gold = tests.pairs[0].gold
        near = {"letter": np.arange(4) < 1, "ending": np.zeros(0, bool)}
        np.savez(folder / ran[-1], **near, **outcomes(gold if system == "blend" else -gold, np.ones(len(gold), bool)))
        return {"cpu_seconds": seed, "seconds": 9}

    Path("text").write_text(topics.text())
    ran, words, digest = [], ["text", "--seeds", "3", "--systems", "blend", "gensim"], rivals.digest_files
    monkeypatch.setattr(rivals, "_run", run)
    monkeypatch.setattr(rivals, "find_spec", bool)
    assert rivals.main(words) == rivals.main(words) == 0 and len(ran) == 6
    table = capsys.readouterr().out
    assert "| blend | 3 | 1.000 |  |  |  | 25.0% |  | 2 | 9 |" in table and "| +2.000 (+2.000 to +2.000) |" in table
    monkeypatch.setattr(rivals, "digest_files", lambda paths: digest(paths[:3]))
    assert rivals.main(words) == 0 and ran[6:] == ["blend-1", "blend-2", "blend-3"]


def test_look_alikes_keep_their_places_in_the_text_and_are_found_where_they_are_neighbours(in_tmp):
    words = [first + second + "ot" for first in "bcdfgh" for second in "aeiou"]
    Path("text").write_text((" ".join(words) + "\n") * 50)
    planted = look_alikes.plant(Path("text"), ["er"], spared=set(words[:15]))
    after = Path("text").read_text().splitlines()[-1].split()
    assert after[:15] == words[:15] and set(after) - set(words) == {b for each in planted.values() for _, b in each}
    assert [b[1:] == a for a, b in planted["letter"]] == [b == a + "er" for a, b in planted["ending"]] == [True] * 5

    matrix = np.eye(len(after)) + 0.1
    for sign, pairs in ((1, planted["letter"]), (-1, planted["ending"])):
        for word, name in pairs:
            matrix[after.index(name)] = sign * matrix[after.index(word)]
    near = look_alikes.found_near(WordVectors.of(after, matrix), planted)
    assert near["letter"].all() and not near["ending"].any()
