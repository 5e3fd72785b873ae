import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperwords.corpus import reader
from hyperwords.corpus.characters import compose
from hyperwords.corpus.clean import clean_blocks, clean_text
from hyperwords.corpus.corpus import Corpus
from hyperwords.errors import InputError
from hyperwords.formats.text import Block
from hyperwords.settings import Runtime, Settings
from tests.reference import tokens as reference

PIECES = [*"aZ7éЖȺ字कि\u0301\u030cJ.,!’“$-—\xa0\u2028\u3000\t\r\n", *"    ", "--", "\n\n", "\r\n"]
PIECES += ["to be 1 of Us"]
PIECES += [*"ﬁſ７‐…，،¬", "-\n", "a- \r\n", "¬\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
PROSE = st.lists(st.sampled_from([*PIECES, "Mr. ", "ab. ", "。", "Σ", "\u00ad", "😀", "* " * 140]), max_size=40)


def cleaned(folder, text, **flags):
    (folder / "t").write_bytes(text.encode())
    blocks = reader.CorpusReader(folder / "t", Settings(), Runtime()).blocks()
    return "".join(clean_blocks(lambda each: each.block.data.decode(), blocks, Settings(**flags), 2))


@settings(max_examples=400)
@given(TEXTS, st.booleans(), st.booleans(), st.sampled_from(["keep", "paragraph"]))
def test_cleaning_agrees_with_the_reference(tmp_path, text, ascii, keep_case, lines):
    flags = {"ascii": ascii, "keep_case": keep_case, "lines": lines}
    assert cleaned(tmp_path, text, **flags) == reference.clean(text, **flags)


@settings(max_examples=150)
@given(PROSE, st.integers(1, 400), st.booleans(), st.sampled_from(["keep", "paragraph", "sentence"]))
def test_cuts_do_not_matter_and_encoding_cleans_the_same(tmp_path, monkeypatch, pieces, size, ascii, lines):
    text = "".join(["a", *pieces])
    whole = cleaned(tmp_path, text, ascii=ascii, lines=lines)
    with monkeypatch.context() as patch:
        patch.setattr(reader, "block_size", lambda runtime: size if size > 300 else 1 + size % 7)
        assert cleaned(tmp_path, text, ascii=ascii, lines=lines) == whole
        corpus = Corpus(tmp_path / "t", ascii=ascii, lines=lines)
    assert reference.decoded(corpus) == reference.lines_of(whole)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“Don’t,” she said (twice).", "don't she said twice"),
        ("well-known--or not—1914–18 -x-", "well-known or not 1914 18 x"),
        ("_so_ $3.50, ©2020 and/or €5", "so 3.50 2020 and/or 5"),
        ("«Ёлки-палки», МИР!", "ёлки-палки мир"),
        ("नमस्ते, हिंदी में।", "नमस्ते हिंदी में"),
        ("「你好」\u3000世界。", "你好 世界"),
        ("ΟΔΥΣΣΕΥΣ, Σ ΚΌΣΜΟΣ İZMİR", "οδυσσευς σ κόσμος izmir"),
        ("Cafe\u0301 J\u030c \u1112\u1161\u11ab", "caf\xe9 \u01f0 \ud55c"),
        ("a\xa0b\x85c\u2028d\u200be", "a b c d e"),
        ("co\xadoper\ufeffate \u200fمی\u200cروم\u200c", "cooperate می\u200cروم"),
        ("👍🏽, ❤️! (👨‍👩‍👧)", "👍🏽 ❤️ 👨‍👩‍👧"),
    ],
)
def test_examples(tmp_path, text, expected):
    assert cleaned(tmp_path, text) == expected + "\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ﬁeld Waſſer ＮＨＫ ｶﾞｽ ﻛﺘﺎﺏ co‑op", "field wasser nhk ガス كتاب co-op"),
        ("10² ½ น้ำ ㅋㅋ ﷺ", "10² ½ น้ำ ㅋㅋ ﷺ"),
        ("wait...then rain…and a,b;c?d", "wait then rain and a b c d"),
        ("读书，他们说“好”。是、否", "读书 他们说 好 是 否"),
        ("كتاب،قلم एक।दो ሰላም፡ነው", "كتاب قلم एक दो ሰላም ነው"),
        ("1,000 ١,٠٠٠ 3.14 u.s don't 12:30 eu:n", "1,000 ١,٠٠٠ 3.14 u.s don't 12:30 eu:n"),
        ("col·legi ինչո՞ւ צה״ל צה”ל བོད་ཡིག", "col·legi ինչո՞ւ צה״ל צה”ל བོད་ཡིག"),
        ("അവന്\u200d, ه\u200d র\u200d্", "അവന്\u200d ه\u200d র\u200d্"),
        ("סנדוויץ׳ δ᾽ ma˥˩ ၏ ۽", "סנדוויץ׳ δ᾽ ma˥˩ ၏ ۽"),
        ("ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ oui\u202fnon", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ oui non"),
        ("govern-\nment a\xad\r\nb c¬ \n d E⸗\nF", "government ab cd ef"),
        ("Anglo-\nSaxon 1914-\n18", "anglo-saxon 1914-18"),
        ("so--\nthen -\nnow pre- and end-\n\nnext", "so then now pre and end\nnext"),
        ("bread &amp; butter &amp;quot;so&#39;s caf&eacute;&#10;AT&amp;T &c; &no;", "bread butter so's café at&t c no"),
        ("tired😭😭need so.😭ok 🇫🇷🇩🇪 a❤️‍🔥b ⠁⠃", "tired 😭 😭 need so 😭 ok 🇫🇷 🇩🇪 a ❤️‍🔥 b ⠁⠃"),
        ("[the report](https://example.org/r_(1)), ![a](../a.png)b [s](he)", "the report a b s](he"),
        ("[a](b.html) [c][1] end.<br /><br/>So <b>T</b>he<p>x <unk> <bread>", "a c 1 end so the x unk bread"),
        ("sir_x000D_\nno_x000D_yes rea∣son sea¦son \x1b[32mok\x1b[0m", "sir no yes reason season ok"),
        ("L'Europe d’été qu'aujourd'hui dell'arte d'un'altra", "l europe d été qu aujourd'hui dell arte d un altra"),
        ("don't o'clock all's c'mon ma'am o'er сім'я п'ять", "don't o'clock all's c'mon ma'am o'er сім'я п'ять"),
    ],
)
def test_where_words_end(tmp_path, text, expected):
    assert cleaned(tmp_path, text, lines="paragraph") == expected + "\n"


@settings(max_examples=150)
@given(PROSE, st.sampled_from(["keep", "paragraph", "sentence"]))
def test_the_edges_of_each_token_enclose_what_it_was_made_from(pieces, lines):
    flags = Settings(lines=lines, keep_case=True)
    (found,) = clean_blocks(lambda each: each, [Block("".join(["a", *pieces, "a"]).encode(), "t", 1)], flags, 1, True)
    printed = [found.printed[start:stop].decode() for start, stop in found.edges.reshape(-1, 2)]
    assert [clean_text(each, flags) for each in printed] == found.block.data.decode().split()


def test_a_fault_after_a_broken_word_is_given_its_own_line(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "block_size", lambda runtime: 8)
    with pytest.raises(InputError, match="line 3"):
        cleaned(tmp_path, "a\nb-\n   c\0", lines="paragraph")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One\ntwo. Three! four? Five", "one two|three|four|five"),
        ("Title\n\nText", "title|text"),
        ("Mr. J. Doe of the U.S. Army. So", "mr j doe of the u.s army|so"),
        ("It is approx. five. It is 3.5. So", "it is approx five|it is 3.5|so"),
        ('"Why?" she said. "Go." He went', "why she said|go|he went"),
        ("Acme Inc., London", "acme inc london"),
        ("Wait...then go!Now", "wait then go|now"),
        ("already split . and lower", "already split|and lower"),
        ("Привет! — сказал он. Да", "привет сказал он|да"),
        ("你 好。世界！यह है। वह", "你 好|世界|यह है|वह"),
    ],
)
def test_sentences(tmp_path, text, expected):
    assert cleaned(tmp_path, text, lines="sentence") == expected.replace("|", "\n") + "\n"


def test_every_decomposition_composes_as_in_python():
    characters = [each for each in map(chr, range(sys.maxunicode + 1)) if unicodedata.decomposition(each)]
    forms = [*characters, *(unicodedata.normalize("NFD", each) for each in [*characters, "한", "하"])]
    forms += ["x\u0305\u0316", "하\u11ab"]  # Marks out of order; a syllable that takes a final
    compose(" ".join(forms).encode())  # A character that is new goes to Python anyway.
    for form in forms:
        assert compose(form.encode()).decode() == unicodedata.normalize("NFC", form), ascii(form)
