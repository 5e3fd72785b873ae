import csv
import gzip
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.errors import InputError
from hyperwords.formats.word_pairs import read_scored_pairs, read_word_pairs

PAIRS, GOLD = [("tiger", "cat"), ("café", "книга"), ("李白", "1999")], [7.35, 10, -0.5]
CLEAN = "tiger\tcat\t7.35\ncafé\tкнига\t10\n李白\t1999\t-0.5\n"
COMMAS = CLEAN.replace("\t", ",")


def columns(row):
    """The same pairs in another layout. The fourth value is the row's number."""
    return "".join(row.format(*PAIRS[at], GOLD[at], at + 1) + "\n" for at in range(3))


SAME = {
    "clean": CLEAN,
    "spaces": CLEAN.replace("\t", "   "),
    "space then tab": "tiger cat\t7.35\ncafé книга\t10\n李白 1999\t-0.5\n",
    "mixed separators": CLEAN.replace("\t", " ", 1),
    "tab then space": CLEAN.replace("\t-", " -"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "old mac": CLEAN.replace("\n", "\r"),
    "comments": "# A set, of 3\n# Word 1\tWord 2\tScore\n" + CLEAN + "#old\tnew\t1\n",
    "empty rows": "\n,,\n" + COMMAS.replace("\n", "\n \n,,\n"),
    "header with spaces": "Word 1,Word 2,Human (mean)\n" + COMMAS,
    "header over spaces": "Word 1 Word 2 Score\n" + CLEAN.replace("\t", " "),
    "title above the header": "Ratings, spring 2024\n\nw1,w2,Score (0-10)\n" + COMMAS,
    "title alone": "My ratings\n\n" + CLEAN.replace("\t", " "),
    "numbered raters": "Word 1\tWord 2\tMean\t1\t2\t\n" + CLEAN.replace("\n", "\t9\t8.5\n"),
    "ragged ratings": CLEAN.replace("\n", "\t7\t7\n", 1),
    "part of speech first": "tiger\tcat\tN\t7.35\tNONE\ncafé\tкнига\tV\t10\tNONE\n李白\t1999\tA\t-0.5\tNONE\n",
    "decimal commas": "sep=;\nA;B;Wert\n" + CLEAN.replace("\t", ";").replace(".", ","),
    "quoted": '"tiger","cat","7,35"\n"café", "книга", "10"\n"李白","1999","-0,5"\n',
    "quoted between spaces": '"tiger" "cat" 7.35\n"café" "книга" 10\n"李白" "1999" -0.5\n',
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in COMMAS.splitlines()),
    "exponents": CLEAN.replace("10", "1.0E+01").replace("-", "−"),
    "raters first": "Word1,Word2,Sub1,Sub2,Average Score\n" + columns("{0},{1},{3},{3},{2}"),
    "numbered raters first": "Word1,Word2,1,2,3,Average Score\n" + columns("{0},{1},{3},9,{3},{2}"),
    "numbered raters in German": "Titel\n\nA;B;1;2;Mittel\n" + columns("{0};{1};{3};9;{2}"),
    "raters called scores": "a,b,score1,score2,SD of score,meanScore\n" + columns("{0},{1},{3},9,0.5,{2}"),
    "another mean": "a,b,mean length,similarity\n" + columns("{0},{1},{3}.5,{2}"),
    "an id": "w1 w2 id score\n" + columns("{0} {1} 1{3} {2}"),
    "row numbers first": ",w1,w2,score\n" + columns("{3},{0},{1},{2}"),
    "row numbers first and no header": columns("{3}\t{0}\t{1}\t{2}"),
    "a label first": "POS,Word 1,Word 2,Wert\n" + columns("N,{0},{1},{2}"),
    "reversed": "score,word2,word1\n" + columns("{2},{1},{0}"),
    "score first": columns("{2}\t{0}\t{1}"),
    "score first with a header": "gold;a;b;n\n" + columns("{2};{0};{1};13"),
    "joined files": "\ufeffa,b,score\n" + COMMAS.replace("\n", "\n\ufeffa,b,score\n", 1),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="pairs.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("form", SAME)
def test_every_way_of_saving_reads_the_same(saved, form):
    pairs, gold = read_scored_pairs(saved(SAME[form]))
    assert (pairs, gold.tolist()) == (PAIRS, GOLD)
    assert read_word_pairs(saved(SAME[form])) == PAIRS


def test_compressed_and_other_encodings(saved):
    assert read_scored_pairs(saved(gzip.compress(CLEAN.encode()), "pairs.gz")).pairs == PAIRS
    assert read_scored_pairs(saved(CLEAN.encode("utf-16")), "utf-16").pairs == PAIRS
    with pytest.raises(InputError, match="encoding"):
        read_scored_pairs(saved(CLEAN.encode("utf-16")))


def test_a_phrase_or_an_odd_token_stays_whole(saved):
    text = "ice cream\tnan\t3\na\u00a0b\t<unk>\t4\nx\u2028y\t=1+1\t5\n"
    assert read_scored_pairs(saved(text)).pairs == [("ice cream", "nan"), ("a\u00a0b", "<unk>"), ("x\u2028y", "=1+1")]


def test_column_counts_as_the_file_does(saved):
    path = saved("w1,w2,,mean,1,2\na,b,,1.5,7,8\nc,d,,2.5,9,6\n")
    assert read_scored_pairs(path).gold.tolist() == [1.5, 2.5]
    assert read_scored_pairs(path, column=6).gold.tolist() == [8, 6]
    with pytest.raises(InputError, match="column 9 holds no scores; the first that does is column=4"):
        read_scored_pairs(path, column=9)


@pytest.mark.parametrize(
    ("header", "level", "taken"),
    [
        ("a;b;Sub1;Sub2;Mean", "INFO", "column 5 (Mean)"),
        ("a;b;SimLex999;SimAssoc333;SD(SimLex)", "INFO", "column 3 (SimLex999)"),
        ("a;b;1;2;3", "WARNING", "column 3"),
        ("Word1;Word2;1;2;3", "WARNING", "column 3 (1)"),
        ("a;b;id;similarity;relatedness", "WARNING", "column 4 (similarity)"),
        ("", "WARNING", "column 3"),
    ],
)
def test_the_column_is_named_where_there_is_a_choice(saved, caplog, header, level, taken):
    caplog.set_level("INFO")
    path = saved(f"{header}\nc;d;7;8;9\ne;f;6;4;5\n")
    read_scored_pairs(path)
    assert caplog.records[-1].levelname == level and f"taking {taken} for the scores" in caplog.messages[-1]
    caplog.clear()
    assert read_scored_pairs(path, column=4).gold.tolist()[-2:] == [8, 4] and "for the scores" not in caplog.text


def test_the_flag_may_name_any_column_but_the_words(saved):
    path = saved("Score,Word1,Word2,1,2\n7.5,a,b,7,8\n2.5,c,d,1,4\n")
    assert [read_scored_pairs(path, column=column).gold.tolist() for column in (1, 4)] == [[7.5, 2.5], [7, 1]]
    with pytest.raises(InputError, match="column 2 holds no scores"):
        read_scored_pairs(path, column=2)


def test_a_long_column_that_counts_the_rows_is_no_score(saved, caplog):
    assert read_scored_pairs(saved("".join(f"a b {n} {-n}\n" for n in range(1, 12)))).gold[0] == -1
    assert "taking column 4" in caplog.text


def test_numerals_are_words(saved):
    assert read_scored_pairs(saved("12 twelve 9.5\n7 six 3\n")).pairs == [("12", "twelve"), ("7", "six")]


@pytest.mark.parametrize("header", ["", "w1,w2,score\n"])
def test_a_decimal_comma_between_commas_is_ambiguous_until_a_header_or_the_flag_settles_it(saved, header):
    rows = "a,b,10\nc,d,6,77\n"
    with pytest.raises(InputError, match=f"line {2 + bool(header)}: 6,77 may be one score.*column=3"):
        read_scored_pairs(saved(header + rows))
    assert read_scored_pairs(saved(header + rows), column=3).gold.tolist() == [10, 6]
    assert read_scored_pairs(saved("w1,w2,score,raters\n" + rows)).gold.tolist() == [10, 6]
    assert read_scored_pairs(saved(rows.replace("10", "9.5"))).gold.tolist() == [9.5, 6]


def test_pairs_need_no_scores(saved):
    assert read_word_pairs(saved("war peace\nyear 1999\n")) == [("war", "peace"), ("year", "1999")]
    assert read_word_pairs(saved(",word1,word2\n0,a,b\n1,c,d\n")) == [("a", "b"), ("c", "d")]
    assert read_word_pairs(saved("ice cream\tcake\n")) == [("ice cream", "cake")]
    with pytest.raises(InputError, match="line 2: expected two words"):
        read_word_pairs(saved("war peace\nalone\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there are no pairs"),
        ("w1,w2,score\n", "line 1: no column of scores"),
        ("w1 w2 1 2 mean\n" * 2, "line 1: there are no pairs below this header"),
        ("athens greece oslo norway\n", "no column of scores"),
        (CLEAN + "cut\tsho", "line 4: expected a score in column 3, found nothing"),
        (CLEAN + "a\tb\tnan\n", "line 4: expected a score in column 3, found 'nan'"),
        (CLEAN + "a\tb\t1e999\n", "line 4: expected a score"),
        ("a\tb\tn/a\n" + CLEAN, "line 1: expected a score"),
        ("w1,w2,score\na,b,#DIV/0!\n" + COMMAS, "line 2: expected a score"),
        ("1.5,a,b\n#DIV/0!,c,d\n2.5,e,f\n", "line 2: expected a score in column 1"),
        ("a\tb\t1\t7\nc\td\t\t8\ne\tf\t3\t9\n", "line 2: expected a score in column 3"),
        (CLEAN + "a\tb\t1,234\n", "line 4: 1,234 and a score above it have different decimal marks"),
        (COMMAS + "Total,,16.85\n", "line 4: expected two words"),
        (",w1,w2\n0,a,b\n1,c,d\n", "column 1 seems to number the rows"),
        ("a b " * 30_000, "line 1: a row of over 100,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_its_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_scored_pairs(saved(text))


words = st.text("abé李'\",;-", min_size=1, max_size=6).map("w{}".format)


@given(
    rows=st.lists(st.tuples(words, words, st.floats(-1e6, 1e6)), min_size=1, max_size=8),
    separator=st.sampled_from("\t;, "),
)
def test_what_a_spreadsheet_writes_reads_back(tmp_path, rows, separator):
    with (tmp_path / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    pairs, gold = read_scored_pairs(tmp_path / "pairs.csv")
    assert [(*pair, score) for pair, score in zip(pairs, gold, strict=True)] == rows


def test_mutations_give_a_result_or_a_clear_error(saved):
    draw, refused = random.Random(1), 0
    for text in [*SAME.values()] * 25:
        data = bytearray(text.encode())
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(data))
            data[at : at + draw.randint(0, 3)] = draw.choice(b'\t\n\r\v ,;"#:.-e9x').to_bytes()
        try:
            listed = read_word_pairs(saved(bytes(data)))
            pairs, gold = read_scored_pairs(saved(bytes(data)))
        except InputError:
            refused += 1
        else:
            assert listed and len(pairs) == len(gold) > 0 and np.isfinite(gold).all()
    assert 0 < refused < 25 * len(SAME)
