import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hyperwords.errors import InputError
from hyperwords.formats import vocabulary

tokens = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f\0\ufeff"), min_size=1)


@given(st.dictionaries(tokens, st.floats(0, 1e15), min_size=1))
@example({"a\u00a0b": 1, "\x85": 2**53 + 1, "\u2028\x1c": 3, "#": 4, "nan": 5, "é" * 300: 0})
def test_tokens_and_their_counts_read_back(tmp_path, counts):
    vocabulary.write_tokens(tmp_path / "v", counts)
    assert vocabulary.read_tokens(tmp_path / "v", len(counts)) == list(counts)
    vocabulary.write_token_counts(tmp_path / "v", counts, np.array(list(counts.values())))
    assert vocabulary.read_token_counts(tmp_path / "v") == counts


def test_any_word_of_a_file_of_vectors_names_a_row(tmp_path):
    vocabulary.write_tokens(tmp_path / "v", words := ["BZh", "\ufeff", "\ufeffthe", "route 66"])
    assert vocabulary.read_tokens(tmp_path / "v") == words


def test_another_encoding_is_refused_with_no_word_of_the_flag_that_would_not_help(tmp_path):
    (tmp_path / "list").write_text("the\ncafé\n", encoding="latin-1")
    with pytest.raises(InputError, match=r"line 2: plain UTF-8 .* convert the file$"):
        vocabulary.read_tokens(tmp_path / "list")


def test_a_vocabulary_as_an_editor_saves_it_is_the_same(tmp_path):
    (tmp_path / "v").write_bytes("\ufeff a\t2 \r\n\r\né  0.5\r\na 1".encode())
    assert vocabulary.read_token_counts(tmp_path / "v") == {"a": 3, "é": 0.5}


@pytest.mark.parametrize("line", ["b", "b 1 2", "b -1", "b nan", "b inf", "b ²", "1 b", "b " + "9" * 400], ids=len)
def test_a_bad_count_is_refused_with_its_line(tmp_path, line):
    (tmp_path / "v").write_text(f"a 1\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 2"):
        vocabulary.read_token_counts(tmp_path / "v")


def test_a_vocabulary_of_another_matrix_is_refused(tmp_path):
    vocabulary.write_tokens(tmp_path / "v", "abc")
    with pytest.raises(InputError, match="3 tokens for 4 rows"):
        vocabulary.read_tokens(tmp_path / "v", 4)


@given(st.dictionaries(tokens, st.integers(0, 2), min_size=1))
def test_rows_come_most_frequent_first_and_then_in_byte_order(counts):
    words = list(counts)
    order = vocabulary.most_frequent_first(words, np.array(list(counts.values())))
    assert [words[row] for row in order] == sorted(words, key=lambda word: (-counts[word], word.encode()))
