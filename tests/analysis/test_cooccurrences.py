from collections import Counter

import pytest

from hyperwords.analysis import cooccurrences
from hyperwords.analysis.cooccurrences import Cooccurrences
from hyperwords.corpus.corpus import Corpus
from hyperwords.settings import Runtime, Settings
from tests.reference import topics


def find(tmp_path, text, pairs, **flags):
    (tmp_path / "text").write_text(text)
    settings = Settings(**{"thr": 1} | flags)
    return Cooccurrences(Corpus(tmp_path / "text"), pairs, settings, Runtime())


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ("--pos", {"pos": True}),
        ("--dyn --sub 0.01 --del-sub", {"dyn": True, "sub": 0.01, "del_sub": True}),
        ("--weight harmonic --side left", {"weight": "harmonic", "side": "left"}),
    ],
)
def test_counts_are_those_of_the_pairs_and_passages_show_them(cli, tmp_path, monkeypatch, flags, changes):
    monkeypatch.setattr(cooccurrences, "_PAIRS_AT_ONCE", 256)
    text = topics.text(lines=60).lower().replace(".", "")
    (tmp_path / "text").write_text(text)
    expected = Counter()
    for line in cli("corpus2pairs", "--thr", 1, *flags.split(), tmp_path / "text").out.splitlines():
        word, context, *weight = line.split()
        expected[word, context] += float(*weight or [1])
    pairs = [pair for pair in expected if pair[0] == "rivera"]
    found = find(tmp_path, text, [*pairs, ("rivera", "absent")], **changes)
    assert found.counts == pytest.approx({pair: expected[pair] for pair in pairs} | {("rivera", "absent"): 0})
    assert found.passages(("rivera", "absent"), 2) == []
    for word, context in pairs:
        (passage,) = (each.text for each in found.passages((word, context), 1))
        marked = [token.strip("[]") for token in passage.split() if token.startswith("[")]
        assert sorted(marked) == sorted([word, context.partition("_")[0]])
        assert passage.replace("[", "").replace("]", "") in text


def test_passages_are_spread_through_the_text_and_stay_within_a_line(tmp_path):
    found = find(tmp_path, "".join(f"{number} cat sat\n" for number in range(10)), [("cat", "sat")])
    assert [each.text for each in found.passages(("cat", "sat"), 2)] == ["2 [cat] [sat]", "7 [cat] [sat]"]
    assert len(found.passages(("cat", "sat"), 99)) == 10


def test_a_passage_keeps_the_tokens_that_the_window_skipped(tmp_path):
    text = "a b c d e f h I, Sat x y z (cat) g.\ncat\nsat\n"
    found = find(tmp_path, text, [("cat", "sat_-1")], thr=2, win=1, del_rare=True, pos=True)
    assert [each.text for each in found.passages(("cat", "sat_-1"), 3)] == ["b c d e f h I, [Sat] x y z ([cat]) g."]
