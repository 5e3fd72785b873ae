import pytest

from hyperwords.errors import InputError, UsageError
from hyperwords.formats.word_list import read_replacements, read_words, word_files
from tests.reference.extras import needs


def saved(folder, text):
    (folder / "list").write_bytes(text.encode())
    return folder / "list"


@pytest.mark.parametrize(
    "text",
    [
        "Thür\tTür\nto day\ttoday\n",
        "\ufeffThür,Tür\r\n\r\n# Two words\r\nto day, today",
        'My list;;\n;;\nOld spelling;New spelling;Note\n"Thür";"Tür";until 1901\nto day;today;\n',
        "count,new,old\n3,Tür,Thür\n1,today,to day\n",
        'Thür -> Tür\n"to day"  today\n',
    ],
)
def test_replacements_as_people_save_them(tmp_path, text):
    assert [row[:2] for row in read_replacements(saved(tmp_path, text))] == [("Thür", "Tür"), ("to day", "today")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\nc\n", "line 2"),
        ("old new\na b\nto day today", "line 3"),
        ("a b\nto day today\n", "line 2.*a tab"),
        ("a,b\n,c\n", "line 2"),
        ("\n", "no replacements"),
    ],
)
def test_a_row_that_is_not_a_replacement_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_replacements(saved(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "new york\n1,000 dollars\n",
        '\ufeff"new york"\r\n\r\n"1,000 dollars"',
        "phrase\tcount\tnpmi\nnew york\t12\t0.5\n1,000 dollars\n",
        'Phrase,Note\nnew york,a city\n"1,000 dollars",\n',
        "npmi\tphrase\n(-1 to 1)\n0.5\tnew york\n0.6\t1,000 dollars\n",
        "new york;12\n1,000 dollars;7\n",
    ],
)
def test_phrases_as_people_save_them(tmp_path, text):
    assert read_words(saved(tmp_path, text)) == ["new york", "1,000 dollars"]


def test_a_phrase_is_not_taken_for_a_header_or_for_columns(tmp_path):
    assert read_words(saved(tmp_path, "june 30\nterm limits\n")) == ["june 30", "term limits"]


@pytest.mark.parametrize(
    "text",
    [
        "war\nUnited States\ncrim*",
        '\ufeff# Poles\r\n\r\n"war" ,\r\n United States;crim*;;\r\n',
        "war\tUnited States, crim*",
        "My poles;\nnote;Word\nx;war\n;United States\ny;crim*\n",
        "word\nwar\nUnited States\ncrim*\n",
        ",word,score\n0,war,0.7\n1,United States,0.6\n2,crim*,0.5\n",
        "war\t0.712000\nUnited States\t-0.100000\ncrim*\t0.5\n",
        "war\t0.712000\tarmy\nUnited States\t0.600000\tarmy\ncrim*\t0.5\tlaw\n",
        "war 12\nUnited States 7\ncrim* 1\n",
        "word count\nwar 12\nUnited States 7\ncrim* 1\n",
        "war;0,7\nUnited States;0,6\ncrim*;0,5\n",
        "1,war\n2,United States\n3,crim*\n",
        "war\t12\nUnited States\ncrim*\n",
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, text):
    path = saved(tmp_path, text)
    assert read_words(path) == read_words(str(path)) == ["war", "United States", "crim*"]


@pytest.mark.parametrize("line", ["{}\n", "{} 12\n"])
def test_any_token_of_a_vocabulary_is_a_word(tmp_path, line):
    tokens = ["the", "#", "#metoo", ",", '"', "1,000", "one,two", "word", "1914", *(f"w{at}" for at in range(40))]
    assert read_words(saved(tmp_path, "".join(map(line.format, tokens)))) == tokens


@pytest.mark.parametrize("text", ['["war", "peace"]', '{"word": "war", "score": 0.7}\n{"word": "peace"}\n'])
def test_a_list_in_json(tmp_path, text):
    (tmp_path / "list.json").write_text(text)
    assert read_words(tmp_path / "list.json") == ["war", "peace"]


def test_a_word_that_our_table_kept_from_being_a_formula_reads_back(tmp_path):
    assert read_words(saved(tmp_path, "word\n'-ing\n'tis\n")) == ["-ing", "'tis"]


@pytest.mark.parametrize(
    "given",
    [
        "human nature, crim*,1,000 ,",
        ["human nature", "crim*", "1,000"],
        iter([("human nature", 0.7), ("crim*", 0.6), ("1,000", 0.5)]),
        [{"word": "human nature"}, {"word": "crim*"}, {"word": "1,000"}],
    ],
)
def test_words_that_are_in_no_file(given):
    assert read_words(given) == ["human nature", "crim*", "1,000"]
    assert word_files(given, None) == []


def test_numbers_between_commas_are_words():
    assert read_words("1914,1918,and/or") == ["1914", "1918", "and/or"]


@needs("pandas")
def test_a_frame_gives_its_column_of_words():
    from pandas import DataFrame

    assert read_words(DataFrame({"score": [1, 2], "Word": ["a", "b"]})) == ["a", "b"]
    with pytest.raises(UsageError, match="'score'"):
        read_words(DataFrame({"score": [1, 2]}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# None\n", "no words"),
        ("word\tscore\n\t1\n", "no words"),
        ("Wort,Zahl\nKrieg,2\nHeer,1\n", "'Wort', 'Zahl', is headed word"),
        ("word,note\n1,war,x\n", "line 2: more cells"),
        ("the " * 30, "more than 20 words"),
    ],
)
def test_a_file_that_is_no_list_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_words(saved(tmp_path, text))


def test_a_mistyped_path_is_not_a_word(tmp_path):
    for name in ("seeds.txt", str(tmp_path / "seeds")):
        with pytest.raises(InputError, match="no such file"):
            read_words(name)
    with pytest.raises(UsageError, match="holds 3"):
        read_words(["war", 3])
