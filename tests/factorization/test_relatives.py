from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.analysis import axis
from hyperwords.factorization import affixes, relatives
from hyperwords.factorization.relatives import borrow, find_relatives, forms_of
from tests.reference.vectors import unit

ENDINGS, DIM = ["", "s", "ed", "ing"], 50


def language():
    """120 stems with four forms each, whose use is the stem's plus the ending's; and strangers that look like forms."""
    random = np.random.default_rng(0)
    stems = ["".join(random.choice(list("bcdfghklmnprtaiou"), 6)) for _ in range(160)]
    meanings, endings = random.normal(size=(160, DIM)), 0.6 * random.normal(size=(4, DIM))
    truth = {stems[at] + ENDINGS[form]: meanings[at] + endings[form] for at, form in product(range(120), range(4))}
    truth |= {stems[at]: meanings[at] for at in range(120, 160)}
    strangers = {stem: ("s" + stem, stem + "ed")[at % 2] for at, stem in enumerate(stems[120:140])}
    truth |= {word: random.normal(size=DIM) for word in strangers.values()}
    compounds = {stems[at] + stems[at + 20]: stems[at + 20] for at in range(120, 140)}
    truth |= {word: truth[head] + 0.5 * truth[word[:6]] for word, head in compounds.items()}
    counts = np.array([8 if word.endswith("ing") or word in compounds else 400 for word in truth])
    exact = np.array(list(truth.values()))
    noisy = exact + random.normal(size=exact.shape) * (3 / np.sqrt(counts))[:, None]
    return list(truth), unit(exact), noisy.astype(np.float32), counts, strangers, compounds


WORDS, TRUTH, USE, COUNTS, STRANGERS, COMPOUNDS = language()
ROW = {word: row for row, word in enumerate(WORDS)}


def test_rare_forms_and_compounds_come_nearer_to_their_true_places():
    before, after = ((unit(each) * TRUTH).sum(axis=1) for each in (USE, borrow(WORDS, USE, COUNTS)))
    for rare in ([row for word, row in ROW.items() if word.endswith("ing")], [ROW[word] for word in COMPOUNDS]):
        assert after[rare].mean() > before[rare].mean() + 0.1
    assert after[COUNTS > 100].mean() > 0.97


def test_a_stranger_that_looks_like_a_form_lends_nothing():
    borrowed = borrow(WORDS, USE, COUNTS)
    rows = [ROW[word] for word in STRANGERS.values()]
    assert np.allclose(borrowed[rows], USE[rows], atol=1e-4)
    stem = WORDS[0]
    forms = forms_of(WORDS, USE, COUNTS, [0, *(ROW[word] for word in STRANGERS)])
    assert [WORDS[row] for row in forms[0]] == [stem + "s", stem + "ed", stem + "ing"] and not any(forms[1:])


def test_it_does_not_matter_which_script_or_letters_a_language_has():
    greek = str.maketrans("bcdfghklmnprtaious", "βψδφγηκλμνπρταιουσ")
    assert np.allclose(
        borrow([word.translate(greek) for word in WORDS], USE, COUNTS), borrow(WORDS, USE, COUNTS), atol=0.2
    )


def test_borrowing_is_this_sum_over_each_words_relatives():
    centre = USE.mean(axis=0)
    own, trust = unit(USE - centre), COUNTS / (COUNTS + 100)
    pairs, belief = find_relatives(WORDS, own, COUNTS)
    loans = [[] for _ in WORDS]
    for first, second, rule, kind, chance in zip(
        pairs.first, pairs.second, pairs.rule, pairs.kind, belief, strict=True
    ):
        alike = pairs.rule == rule
        weights = belief[alike] * np.minimum(trust[pairs.first[alike]], trust[pairs.second[alike]])
        offset = weights @ (own[pairs.second[alike]] - own[pairs.first[alike]]) / (weights.sum() + 0.3)
        pull = chance * (0.5 if kind == affixes.BEGINNING else 1)
        loans[second].append((pull * trust[first] ** 0.5, first, offset))
        loans[first].append((pull * trust[second] ** 0.5 * (0.3 if kind == affixes.COMPOUND else 1), second, -offset))
    expected = own
    for _ in range(relatives._ROUNDS):
        lent = [
            sum((size * (expected[lender] + offset) for size, lender, offset in each), np.zeros(DIM))
            / (1 + 0.5 * sum(size for size, _, _ in each))
            for each in loans
        ]
        expected = unit(trust[:, None] ** 0.5 * own + 2 * np.array(lent))
    expected = centre + np.linalg.norm(USE - centre, axis=1, keepdims=True) * expected
    assert np.allclose(borrow(WORDS, USE, COUNTS, 2), expected, atol=1e-3)


@given(words=st.lists(st.text("ab", min_size=2, max_size=7), max_size=25, unique=True))
def test_the_pairs_are_those_whose_endings_enough_other_pairs_have(monkeypatch, words):
    monkeypatch.setattr(affixes, "FEWEST_PAIRS", 2)
    by_rule = {}
    for first, second in combinations(sorted(words), 2):
        stem = next((at for at, (x, y) in enumerate(zip(first, second, strict=False)) if x != y), len(first))
        if stem >= 3:
            by_rule.setdefault((first[stem:], second[stem:]), []).append(frozenset((first, second)))
    pairs, found = affixes._by_ending(affixes._Spelling(words), affixes.ENDING), {}
    for first, second, rule in zip(pairs.first, pairs.second, pairs.rule, strict=True):
        found.setdefault(rule, set()).add(frozenset((words[first], words[second])))
    assert set(map(frozenset, found.values())) == {frozenset(each) for each in by_rule.values() if len(each) >= 2}


@given(words=st.lists(st.text("abä1", max_size=6), min_size=1, max_size=80), counted=st.booleans())
def test_any_vocabulary_gives_finite_vectors_and_zeros_stay_zeros(words, counted):
    matrix = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    matrix[::5] = 0
    borrowed = borrow(words, matrix, np.arange(len(words)) if counted else None)
    assert np.isfinite(borrowed).all() and not borrowed[::5].any()
    assert borrow(words, matrix, None, 0) is matrix


@given(words=st.lists(st.text("aб", min_size=1, max_size=9), max_size=60, unique=True))
def test_a_compound_is_paired_with_each_part_that_is_long_or_leaves_another_word(words):
    known, expected = {word for word in words if len(word) >= 3}, []
    for word in words:
        for cut in range(3, len(word) - 2):
            links = (0, 1, 2) if word[cut:] in known else (0,)
            start = next((word[: cut - link] for link in links if word[: cut - link] in known), None)
            parts = [part for part in (start, word[cut:]) if part in known]
            expected += [(part, word) for part in parts if len(parts) == 2 or len(part) >= 5]
    pairs = affixes._compounds(affixes._Spelling(words))
    assert [(words[part], words[whole]) for part, whole in zip(pairs.first, pairs.second, strict=True)] == expected


def test_an_ending_that_follows_only_e_does_not_join_war_and_ward_even_if_their_use_is_alike():
    random = np.random.default_rng(0)
    stems = ["".join(random.choice(list("bcfghklmnpt"), 5)) + last for last in "er" * 150]
    words = [word for stem in stems for word in (stem, stem + ("d" if stem.endswith("e") else "s"))] + ["war", "ward"]
    use = random.normal(size=(len(words) // 2, DIM)).repeat(2, axis=0) + 0.5 * random.normal(size=(len(words), DIM))
    assert forms_of(words, use, np.full(len(words), 50), [0, 2, len(words) - 1]) == [[1], [3], []]


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(relatives, "_AT_ONCE", 50)
    assert np.array_equal(borrow(WORDS, USE, COUNTS, threads=3), borrow(WORDS, USE, COUNTS))


def test_years_are_no_forms_of_each_other():
    assert not len(affixes.similar_pairs([str(year) for year in range(1700, 2000)]).rule)


def test_a_model_and_its_exports_give_one_set_of_vectors(cli, in_tmp):
    hw.WordVectors.of(WORDS, USE, COUNTS).save("plain")
    cli("subwords", "plain", "model")
    cli("subwords", "model", "again")
    cli("export", "model", "vectors.txt")
    expected = unit(borrow(WORDS, unit(USE), COUNTS))
    assert not np.allclose(expected, unit(USE), atol=0.01)
    assert np.allclose(hw.load("model", spelling=0).unit, unit(USE), atol=1e-6)
    places = []
    for name in ("model", "again", "vectors.txt"):
        assert np.allclose(hw.load(name).unit, expected, atol=1e-4)
        places.append([row["projection"] for row in axis(name, WORDS[:3], WORDS[4:7], WORDS[11:40:4])])
    assert places[1:] == [pytest.approx(places[0], abs=1e-4)] * 2
