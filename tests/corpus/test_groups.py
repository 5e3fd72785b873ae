"""The groups of --by, and the choice of units."""

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.corpus.groups import Variable, choose_units, groups_of, variables
from hyperwords.errors import HyperwordsError
from tests.reference.parties import write_columns

AT = np.arange(96)
SPEAKER = AT // 8


@pytest.fixture
def corpus_of(tmp_path):
    def read(**columns):
        columns.setdefault("text", [f"speech s{at}x" for at in range(len(next(iter(columns.values()))))])
        return hw.Corpus(write_columns(tmp_path / "t.csv", columns))

    return read


def units(corpus, by, unit=None):
    return choose_units(corpus.documents, unit, variables(corpus.documents, by))


@pytest.mark.parametrize(
    ("values", "by", "names", "codes"),
    [
        (["1889", "1880", "1901", "", "1890.0"], "x/10", ["1880s", "1890s", "1900s"], [0, 0, 2, -1, 1]),
        (["1899-12-31", "1900-01-01", "1925"], "x/25", ["1875-1899", "1900-1924", "1925-1949"], [0, 1, 2]),
        (["-1", "-100", "0"], "x/100", ["-100 to -1", "0-99"], [0, 0, 1]),
        (["0.3", "0.29"], "x/0.1", ["0.2 to 0.3", "0.3 to 0.4"], [1, 0]),
        (["1.10", "1.1", "1.2"], "x", ["1.1", "1.10", "1.2"], [1, 0, 2]),
        (["1", "01", "10", "2"], "x", ["01", "1", "2", "10"], [1, 0, 3, 2]),
        (["1945.0", "1945", "900"], "x", ["900", "1945"], [1, 1, 0]),
    ],
)
def test_levels(corpus_of, values, by, names, codes):
    groups = groups_of(corpus_of(x=values).documents, by)
    assert (groups.names, groups.codes.tolist()) == (names, codes)


def test_codes_are_not_amounts(corpus_of):
    code, amount = variables(corpus_of(code=["1.1", "1.10"], amount=["1.1", "01"]).documents, "code,amount")
    assert code.numbers is None and amount.numbers.tolist() == [1.1, 1]


@pytest.mark.parametrize(
    ("by", "why"), [("x/0", "above 0"), ("x/ten", "above 0"), ("who/10", "no number or date"), ("x", "limit is 2")]
)
def test_refusals(corpus_of, by, why):
    with pytest.raises(HyperwordsError, match=why):
        groups_of(corpus_of(x=[1, 2, 3], who=[*"abc"]).documents, by, most=2)


@pytest.mark.parametrize(
    ("by", "unit"),
    [
        ("party", "speaker"),
        ("switched", "speaker"),
        ("mixed", "speaker"),
        ("occasion,party", "speaker"),
        ("year", "speaker"),
        ("year:1943", "speaker"),
        ("occasion", "document"),
    ],
)
def test_the_unit_is_the_coarsest_column_that_the_label_belongs_to(corpus_of, by, unit):
    party = np.array([*"LR"])[SPEAKER % 2]
    corpus = corpus_of(
        term=AT // 4,
        speaker=SPEAKER,
        party=party,
        wing=np.char.lower(party),
        switched=np.where(AT < 4, "R", party),
        mixed=np.where(AT < 40, np.array([*"LR"])[AT % 2], party),
        year=1900 + AT,
        occasion=np.array([*"xy"])[AT % 2],
    )
    found = units(corpus, by)
    assert (found.name, found.count) == (unit, 12 if unit == "speaker" else 96)
    assert ("Each speaker counts" in " ".join(found.notes)) == (unit == "speaker")
    assert units(corpus, by, "document").count == 96


def test_too_few_speakers_are_named_and_not_taken(corpus_of):
    found = units(corpus_of(speaker=AT // 16, party=np.array([*"LR"])[AT // 48]), "party")
    assert found.name == "document" and "too few speakers" in found.notes[0]


@pytest.mark.parametrize(("years", "unit"), [(8, "document"), (24, "year")])
def test_years_are_the_units_of_periods_only_if_there_are_many(corpus_of, years, unit):
    assert units(corpus_of(year=1900 + AT % years), "year:1904").name == unit


def test_copies_are_one_unit_and_do_not_chain_speakers_together(corpus_of):
    corpus = corpus_of(who=[*"aabbc"], text=["yes", "one", "Yes!", "two", "one"])
    assert choose_units(corpus.documents, "document").codes.tolist() == [0, 1, 0, 2, 1]
    assert choose_units(corpus.documents, "who").codes.tolist() == [0, 0, 0, 1, 0]


def test_short_lines_of_running_text_are_no_copies(tmp_path):
    (tmp_path / "t.txt").write_text("Thank you.\nThe state is strong.\n" * 2)
    assert choose_units(hw.Corpus(tmp_path / "t.txt").documents).codes.tolist() == [0, 1, 2, 1]


def test_a_label_that_comes_and_goes_belongs_to_stretches_of_years_and_the_name_of_a_period_does_not(corpus_of):
    names = np.array(["peace", "war"])
    corpus = corpus_of(year=1900 + AT, state=names[AT // 10 % 2], era=names[AT // 50])
    assert (units(corpus, "state").name, units(corpus, "era").name) == ("year/10", "document")
    spoken = corpus_of(year=1900 + AT, state=names[AT // 10 % 2], speaker=AT // 6)
    assert units(spoken, "state,year").name == "year/10"


def test_authors_come_before_a_date_that_only_repeats_the_year(corpus_of):
    year = 1900 + AT // 4
    assert units(corpus_of(year=year, date=year, author=AT // 3), "year:1912").name == "author"


def test_speakers_who_lean_to_a_label_are_units_and_those_who_do_not_are_seldom(corpus_of):
    random, speaker = np.random.default_rng(0), np.arange(240) // 6
    documents = corpus_of(speaker=speaker, year=1700 + np.arange(240)).documents

    def taken(chances):
        codes = (random.random(240) < chances[speaker]).astype(int)
        return choose_units(documents, None, [Variable("label", [*"ab"], codes)]).name == "speaker"

    assert sum(taken(random.random(40)) for _ in range(50)) >= 47
    assert sum(taken(np.full(40, 0.5)) for _ in range(50)) <= 1


def test_a_column_that_spans_the_groups_with_too_few_values_to_test_is_not_the_unit(corpus_of):
    kind = AT // 24
    assert units(corpus_of(kind=kind, party=np.array([*"LR"])[(kind + (AT % 24 == 0)) % 2]), "party").name == "document"


def test_the_year_comes_before_a_date_that_only_repeats_it(corpus_of):
    year = 1900 + AT // 4
    assert units(corpus_of(date=year, year=year), "year:1912").name == "year"
