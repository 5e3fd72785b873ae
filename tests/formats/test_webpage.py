import sys

import pytest

from hyperwords.errors import InputError
from hyperwords.formats.webpage import read_html

PAGE = "<!DOCTYPE html>\n<html><head><title>A title</title></head><body><p>{}</p></body></html>\n"


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        (PAGE.format("one"), ["one"]),
        (PAGE.format("one") + PAGE.format("two").upper(), ["one", "TWO"]),
        (PAGE.format("one") + "late<p>later", ["one", "late", "later"]),
        ("<html><head></head></html>", []),
    ],
    ids=["whole", "joined", "text after its end", "empty"],
)
def test_a_page_is_read_past_its_end_tags(tmp_path, text, paragraphs):
    (tmp_path / "page.html").write_bytes(text.encode())
    assert next(read_html(tmp_path / "page.html", "utf-8")).text.split("\n\n")[:-1] == paragraphs


def test_a_page_keeps_the_numbers_of_its_printed_pages(tmp_path):
    body = """one <span class="x pagenum"><a id="p4"></a>[Pg 4]</span>two<a class="fnanchor">[1]</a>
        <p class="notebook"><span epub:type="pagebreak" title="v"></span>three<div role="doc-footnote">note</div>"""
    (tmp_path / "page.html").write_text(PAGE.format(body))
    (work,) = read_html(tmp_path / "page.html", "utf-8")
    assert (work.text, work.pages) == ("one \ftwo\n\n\fthree\n\n", ["4", "v"])


def test_tags_that_are_left_open_are_read_up_to_a_limit(tmp_path):
    depth = 250 if sys.platform == "win32" else 2_000
    (tmp_path / "page.html").write_text("<div>a" * depth)
    assert next(read_html(tmp_path / "page.html", "utf-8")).text == "a\n\n" * depth
    (tmp_path / "page.html").write_text("<div>a" * 5_000)
    with pytest.raises(InputError, match="deep, which is the limit"):
        next(read_html(tmp_path / "page.html", "utf-8"))
