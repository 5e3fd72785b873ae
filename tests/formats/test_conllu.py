import pytest

from hyperwords.errors import InputError
from hyperwords.formats.conllu import read_conllu, read_vertical

VERTICAL = """<corpus>\n<doc id="a" author='B &amp; C'>\n<text part="1">\n<s>\nCats\tNNS\tcat\n<g/>\n<\tSYM\t<\n</s>
<s>\nran\tVBD\trun\n</s>\n</text>\n</doc>\n<doc id="b">\n<name>\nR&amp;D\tNN\tR&amp;D\n</name>\nwon\tVBD\twin"""


def read(reader, folder, content, field="form"):
    (folder / "t").write_text(content)
    return [(about, list(sentences)) for about, sentences in reader(folder / "t", "utf-8", field)]


@pytest.mark.parametrize("field", ["lemma", "xpos"])
def test_a_field_that_no_word_has_is_refused(tmp_path, field):
    content = "1\tCats\t_\tNOUN" + "\t_" * 6
    assert read(read_conllu, tmp_path, content, "upos") == [({}, ["NOUN"])]
    with pytest.raises(InputError, match=f"column of {field} is empty"):
        read(read_conllu, tmp_path, content, field)


def test_a_vertical_file_gives_its_words_alone(tmp_path):
    first = ({"id": "a", "author": "B & C"}, ["Cats <", "ran"])
    assert read(read_vertical, tmp_path, VERTICAL) == [first, ({"id": "b"}, ["R&D won"])]


def test_lemmas_need_a_vertical_file_that_names_its_fields(tmp_path):
    named = "<!-- #vrt positional-attributes: word pos lemma -->\n" + VERTICAL
    assert [text for _, text in read(read_vertical, tmp_path, named, "lemma")] == [["cat <", "run"], ["R&D win"]]
    with pytest.raises(InputError, match="does not say which"):
        read(read_vertical, tmp_path, VERTICAL, "lemma")
