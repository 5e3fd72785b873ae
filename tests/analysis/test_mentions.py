from fnmatch import fnmatchcase

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperwords import Corpus
from hyperwords.analysis import mentions as module
from hyperwords.analysis.mentions import Contexts, Mentions, Query, expand, sampled_mentions
from hyperwords.errors import InputError

TEXT = ["The Soviet Union and a soviet.", "Of human nature, and human", "Nature! Crime; criminal law, the crimes."]
JOINED = ["soviet union", "human nature", "criminal law"]


def found(corpus, *terms):
    tokens = [corpus.words[each % 2**31] for each in corpus.ids.read(0, len(corpus.ids)).tolist()]
    hits = Mentions.joined(Query(corpus, terms).mentions())
    return [" ".join(tokens[start:stop]) for start, stop in zip(hits.starts, hits.stops, strict=True)]


@pytest.mark.parametrize(
    ("terms", "plain", "joined"),
    [
        (["Soviet"], ["soviet", "soviet"], ["soviet_union", "soviet"]),
        (["human nature"], ["human nature"], ["human_nature"]),
        (["human_nature"], ["human nature"], ["human_nature"]),
        (["of human"], ["of human"], ["of human_nature"]),
        (["union and a"], ["union and a"], ["soviet_union and a"]),
        (["Crim*"], ["crime", "criminal", "crimes"], ["crime", "criminal_law", "crimes"]),
        (["crim* law"], ["criminal law"], ["criminal_law"]),
        (["union", "soviet", "soviet union"], ["soviet union", "soviet"], ["soviet_union", "soviet"]),
    ],
)
def test_a_term_is_found_whether_or_not_phrases_were_joined(terms, plain, joined):
    assert found(Corpus(TEXT), *terms) == plain
    assert found(Corpus(TEXT, phrases=JOINED), *terms) == joined


@pytest.mark.parametrize("term", ["sovet", "nature human", "soviet of", "xy*", "!!"])
def test_a_term_that_never_occurs_is_an_error(term):
    with pytest.raises(InputError, match="is not in this corpus"):
        Query(Corpus(TEXT), [term])


def test_mentions_across_the_edges_of_spans_are_found_once(monkeypatch):
    lines = np.random.default_rng(0).choice(list("abc"), (40, 9)).tolist()
    corpus = Corpus(lines)
    whole = Mentions.joined(Query(corpus, ["a b c", "b"]).mentions())
    monkeypatch.setattr(module, "spans_of", lambda ids: (range(at, at + 4) for at in range(0, len(ids), 4)))
    pieces = Mentions.joined(Query(corpus, ["a b c", "b"]).mentions())
    assert len(whole) == sum(line.count("b") for line in lines)
    assert (whole.stops - whole.starts == 3).sum() == sum("".join(line).count("abc") for line in lines) > 0
    assert (pieces.starts.tolist(), pieces.stops.tolist()) == (whole.starts.tolist(), whole.stops.tolist())


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab.*", max_size=6), st.lists(st.text("ab.", max_size=6)))
def test_a_pattern_means_what_it_does_in_a_shell(pattern, words):
    assert expand(pattern, words) == [word for word in words if fnmatchcase(word, pattern)]


def test_a_context_is_the_mean_of_the_known_words_in_its_document(monkeypatch):
    monkeypatch.setattr(module, "_READ_AT_ONCE", 7)
    random = np.random.default_rng(1)
    lines = [random.choice(list("abcde"), random.integers(1, 9)).tolist() for _ in range(30)]
    corpus, vectors = Corpus(lines), random.normal(size=(5, 3)).astype(np.float32)
    rows = np.array([-1 if word == "e" else "abcd".index(word) for word in corpus.words])
    every = Mentions.joined(sampled_mentions(corpus, np.ones(5)))
    kept, means = Contexts(corpus, rows, vectors, 2).means(every)
    around = [line[max(at - 2, 0) : at] + line[at + 1 : at + 3] for line in lines for at in range(len(line))]
    known = [["abcd".index(word) for word in each if word != "e"] for each in around]
    assert kept.starts.tolist() == [at for at, each in enumerate(known) if each]
    np.testing.assert_allclose(means, [vectors[each].mean(axis=0) for each in known if each], atol=1e-6)
