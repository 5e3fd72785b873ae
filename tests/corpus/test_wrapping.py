import random
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.corpus import wrapping
from hyperwords.corpus.clean import clean_text
from hyperwords.corpus.wrapping import WRAP, unwrap, unwrapped
from hyperwords.errors import InputError
from hyperwords.formats.text import Block
from hyperwords.settings import Settings

WORDS = ["a", "of", "the", "and", "with", "which", "river", "people", "harvest"]
WORDS += ["well-known", "government", "independence", "London"]
RUSSIAN = ["и", "в", "на", "что", "река", "народ", "урожай", "правительство", "независимость", "Москва"]


def sentence(draw, words=WORDS):
    clauses = [" ".join(draw.choices(words, k=draw.randint(3, 14))) for _ in range(draw.randint(1, 3))]
    return ", ".join(clauses).capitalize() + "."


def paragraphs(count, words=WORDS):
    draw = random.Random(1)
    return [" ".join(sentence(draw, words) for _ in range(draw.randint(1, 6))) for _ in range(count)]


def lines_of(text, lines="auto"):
    return [line for line in clean_text(text, Settings(lines=lines)).split("\n") if line]


@pytest.mark.parametrize("words", [WORDS, RUSSIAN])
@pytest.mark.parametrize(
    ("width", "end", "indent"), [(70, "\n", ""), (40, "\r\n", ""), (100, " \n", "   "), (72, "\r", "")]
)
def test_wrapped_prose_gives_the_lines_of_the_same_prose_unwrapped(words, width, end, indent):
    prose = paragraphs(60, words)
    text = "\n\n".join(textwrap.indent(textwrap.fill(each, width), indent) for each in prose).replace("\n", end)
    assert lines_of(text) == lines_of("\n".join(prose), "keep")
    assert len(unwrap([text.encode()])[0]) == len(text.encode())
    assert len(lines_of(text, "keep")) > 3 * len(prose)


def test_an_indent_starts_a_paragraph_and_a_short_cell_is_unwrapped():
    prose = paragraphs(60)
    assert lines_of("\n".join(textwrap.fill(each, initial_indent="  ") for each in prose)) == lines_of("\n".join(prose))
    cell = "We have heard it said in this house that the harvest was good, and that the people are content with it."
    assert lines_of(textwrap.fill(cell)) == lines_of(cell)


def test_a_broken_word_is_mended_where_the_text_has_it_whole_or_a_printer_broke_it():
    prose = "\n\n".join(paragraphs(60, WORDS[:9] + WORDS[10:]))
    text = "\n\n".join(map(textwrap.fill, prose.split("\n\n")))
    assert " government\n" in text
    assert lines_of(text.replace(" government\n", " govern-\nment ", 1)) == lines_of(prose)
    typeset = text.replace(" government\n", " parlia-\nment ").replace(" independence\n", " consti-\ntution ")
    assert {"parliament", "constitution"} <= set(" ".join(lines_of(typeset)).split())


@pytest.mark.parametrize(
    "line",
    [
        sentence,
        lambda draw: sentence(draw).lower().rstrip(".")[:140],  # Posts
        lambda draw: " ".join(draw.choices(WORDS, k=10)).capitalize() + draw.choice(["", "", ","]),  # Verse
        lambda draw: textwrap.shorten(
            sentence(draw, WORDS[:9]).lower() * 9, draw.randint(38, 52), placeholder=""
        ),  # In Latin
        lambda draw: " ".join(f"w{draw.randint(100, 999)}" for _ in range(14)),  # Tokens
    ],
)
def test_other_lines_stay(line):
    draw = random.Random(2)
    text = "\n".join(line(draw) for _ in range(200)).encode()
    assert unwrap([text]) == [text]


@given(st.lists(st.integers(1, 20_000), max_size=30))
def test_cuts_do_not_matter(monkeypatch, cuts):
    monkeypatch.setattr(wrapping, "_STRETCH", 2**11)
    text = "\n\n".join(map(textwrap.fill, paragraphs(60, WORDS[:9]))).encode()
    edges = [0, *sorted(cuts), len(text)]
    blocks = list(unwrapped(Block(text[start:stop], "t", 1) for start, stop in pairwise(edges)))
    assert len(blocks) > 1
    assert b"".join(block.data for block in blocks) == unwrap([text])[0]


def test_documents_that_are_measured_together_are_judged_apart():
    prose = paragraphs(60)
    texts = [textwrap.fill(each, width) for each, width in zip(prose, [40, 70, 100] * 20, strict=True)]
    documents = [text.encode() for text in ["", *texts, "\n".join(prose), *(text + "\n\n" for text in texts)]]
    assert unwrap(documents) == [unwrap([each])[0] for each in documents] != documents


def test_a_fault_keeps_its_line():
    text = "\n\n".join(map(textwrap.fill, paragraphs(9))).encode() + b"\n\0"
    (block,) = unwrapped([Block(text, "t", 1)])
    assert WRAP in block.data
    with pytest.raises(InputError, match=f"line {len(text.splitlines())}:"):
        block.check()
