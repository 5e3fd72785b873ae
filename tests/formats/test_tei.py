import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.errors import InputError
from hyperwords.formats import tei
from hyperwords.formats.tei import read_tei

P5 = 'xmlns="http://www.tei-c.org/ns/1.0" xmlns:xi="http://www.w3.org/2001/XInclude"'


def document(body, header="", after_header=""):
    return f"<TEI {P5}><teiHeader>{header}</teiHeader>{after_header}<text><body>{body}</body></text></TEI>"


def described(title="", author="", source=""):
    statement = f"<titleStmt><title>{title}</title><author>{author}</author></titleStmt>"
    edition = "<publicationStmt><date>2017</date></publicationStmt>"
    return f"<fileDesc>{statement}{edition}<sourceDesc>{source}</sourceDesc></fileDesc>"


def paragraphs(work):
    return work.text.replace("\f", "").split("\n\n")[:-1]


def read(folder, content, lemmas=False):
    (folder / "t.xml").write_bytes(content.encode())
    return list(read_tei(folder / "t.xml", "utf-8", lemmas))


@pytest.mark.parametrize(
    ("marked", "printed"),
    [
        ('an exam-\n<pb break="no"/>ple', "an example"),
        ("Freund-<lb/>\n<pb/><fw>17</fw><lb/>\n schaft", "Freundschaft"),
        ('recom<pc force="weak">-</pc><lb/>mended to<pc force="weak">-</pc>day', "recommended to-day"),
        ('<w>recom</w><pc>-</pc><lb break="no"/><w>mended</w>', "recommended"),
        ("SEDI-<lb/>TIOUS Anglo-<lb/>Saxon 1914-<lb/>18 so -<lb/>on", "SEDITIOUS Anglo-Saxon 1914- 18 so - on"),
        ('rea<g ref="char:EOLhyphen"/>\n<pb/>son, rea∣ <pb/>son', "reason, reason"),
        ('a<pb break="yes"/>b pre-<lb break="yes"/>war c<pb/>d e<lb/>f', "a b pre- war cd e f"),
        ("a cut square hat: square-<pb/>cut, na-<pb/>tion", "a cut square hat: square-cut, nation"),
        ("wo<choice>\n <sic>r</sic>\n <corr>ul</corr>\n</choice>d", "would"),
        ("D<choice><am>n</am><ex>omi</ex></choice>ni <expan>at<am>q;</am><ex>que</ex></expan>", "Domini atque"),
        ("<choice><unclear>a</unclear><unclear>o</unclear></choice>n <abbr>Mr</abbr> <sic>Pit</sic>", "an Mr Pit"),
        ("<app><rdg>a</rdg> <rdg>b</rdg></app> <app><rdg>c</rdg><rdgGrp><lem>d</lem></rdgGrp></app>", "a d"),
        ("c<subst> <del>u</del> <add>a</add> </subst>t <restore><del>sat</del></restore>", "cat sat"),
        ('the ro<gap reason="illegible"><desc>•</desc></gap>all, <gap/>n<gap/>d king<gap/>', "the […], […] […]"),
        ('and<gap reason="foreign"/> so<pause/>on Ge=<lb/>setz', "and […] so on Gesetz"),
        ("<bibl><author>Pope</author><title>Iliad</title></bibl>", "Pope Iliad"),
        ("Ein-<pb/>und Ausgang", "Ein- und Ausgang"),
        ('one<gap extent="1 word"/>three', "one […] three"),
        ('said<note>a <p>b</p></note>so<note/>, <q>go</q>.<ref target="#n1">[1]</ref>', "said so, go."),
    ],
)
def test_words_are_whole_and_have_one_reading(tmp_path, marked, printed):
    assert paragraphs(read(tmp_path, document(f"<p>{marked}</p>"))[0]) == [printed]


def test_a_speakers_label_is_not_text(tmp_path):
    body = "<stage>Thunder.</stage><sp><speaker>MACBETH</speaker><l>So foul</l><l>and fair</l></sp>"
    assert paragraphs(read(tmp_path, document(body))[0]) == ["Thunder.", "So foul", "and fair"]


def test_a_lemma_stands_for_all_of_its_word(tmp_path):
    body = '<p><w lemma="the"><hi>T</hi>he</w><w>del<w lemma="de"/><w lemma="el"/></w><w>da</w></p>'
    assert paragraphs(read(tmp_path, document(body), lemmas=True)[0]) == ["the de el da"]
    assert paragraphs(read(tmp_path, document(body))[0]) == ["The del da"]


def test_a_transcription_of_the_pages_is_read_where_there_is_no_other(tmp_path):
    pages = "<sourceDoc><zone><line>an exam-</line><line>ple</line><line>so</line></zone></sourceDoc>"
    assert paragraphs(read(tmp_path, f"<TEI {P5}>{pages}</TEI>")[0]) == ["an example so"]
    assert paragraphs(read(tmp_path, document("<p>edited</p>", after_header=pages))[0]) == ["edited"]


def test_every_text_of_a_group_is_read(tmp_path):
    texts = "".join(f"<text><front><p>x</p></front><body><p>{word}</p></body></text>" for word in "ab")
    assert paragraphs(read(tmp_path, f"<TEI {P5}><text><group>{texts}</group></text></TEI>")[0]) == ["a", "b"]


@pytest.mark.parametrize("piece", [2**20, 16])
def test_each_document_of_a_corpus_has_its_own_header(tmp_path, monkeypatch, piece):
    monkeypatch.setattr(tei, "_PIECE_BYTES", piece)  # A large file is read in another way.
    members = "".join(document(f'<p xml:id="p">{word}</p>', described(word.upper())) for word in "ab")
    works = read(tmp_path, f"<teiCorpus {P5}><teiHeader>{described('All')}</teiHeader>{members}</teiCorpus>")
    assert [(work.about["title"], paragraphs(work)) for work in works] == [("A", ["a"]), ("B", ["b"])]
    assert paragraphs(read(tmp_path, document("<p>a</p>", described("A")))[0]) == ["a"]
    with pytest.raises(InputError, match="not TEI"):
        read(tmp_path, f"<pages>{'<page>a</page>' * 50}</pages>")


def test_a_file_that_is_included_is_named(tmp_path, caplog):
    body = '<p>a</p><xi:include href="two.xml"/>'
    assert paragraphs(read(tmp_path, document(body, '<xi:include href="people.xml"/>'))[0]) == ["a"]
    assert read(tmp_path, f'<teiCorpus {P5}><xi:include href="three.xml"/></teiCorpus>') == []
    assert "two.xml" in caplog.text and "three.xml" in caplog.text and "people.xml" not in caplog.text


@pytest.mark.parametrize(
    ("source", "after_header", "year"),
    [
        ("<bibl><author>Eliot <date>1819-1880</date></author><date>1860</date></bibl>", "", "1860"),
        ("<bibl><date>2010</date></bibl><bibl><date>[1860?]</date></bibl>", "", "1860"),
        ('<bibl><date when="-0441"/></bibl>', "", "-441"),
        ("<bibl><title>Undated</title></bibl>", "", ""),
        ("<p>Born digital</p>", "", "2017"),
        (
            "<bibl><date>2015</date></bibl>",
            '<standOff><event type="print" when="1623"/><event type="written" when="1606"/></standOff>',
            "1606",
        ),
    ],
)
def test_the_year_is_the_works(tmp_path, source, after_header, year):
    assert read(tmp_path, document("<p>a</p>", described(source=source), after_header))[0].about["year"] == year


@pytest.mark.parametrize(
    "author",
    [
        "George Eliot (<date>1819-1880</date>)",
        "<persName><forename>George</forename><surname>Eliot</surname></persName><idno>Q131333</idno>",
        "George Eliot<idno>Q131333</idno>",
    ],
)
def test_an_author_is_a_name(tmp_path, author):
    assert read(tmp_path, document("<p>a</p>", described(author=author)))[0].about["author"] == "George Eliot"


def test_the_text_creation_partnerships_capitals(tmp_path):
    content = """<!DOCTYPE ETS SYSTEM "absent.dtd"><ETS><TEMPHEAD><ITEM>Proofed</ITEM></TEMPHEAD>
        <HEADER><FILEDESC><SOURCEDESC><BIBLFULL><DATE>1784.</DATE></BIBLFULL></SOURCEDESC></FILEDESC></HEADER>
        <EEBO><IDG><STC>n3</STC></IDG><TEXT><FRONT><PB N="iv"/><P>Title</P></FRONT>
        <BODY><DIV1><P>A <GAP EXTENT="1 letter"/>ell<NOTE>x</NOTE> <PB N="1"/>caf&eacute;</P></DIV1></BODY>
        </TEXT></EEBO></ETS>"""
    (work,) = read(tmp_path, content)
    assert (work.about["year"], work.text, work.pages) == ("1784", "\fA […] \fcafé\n\n", ["iv", "1"])


@given(st.lists(st.sampled_from(["word", "word", "page", "</p><p>", "<lb/>", "<gap/> ", "<note><pb/>x</note>"])))
def test_each_word_is_on_its_page(tmp_path, parts):
    page, body = 0, ""
    for part in parts:
        page += part == "page"
        body += {"word": f" w{page} ", "page": f'<pb n="{page}"/>'}.get(part, part)
    (work,) = read(tmp_path, document(f'<pb n="0"/><p>{body}</p>'))
    texts = dict(zip(work.pages, work.text.split("\f")[1:], strict=True))
    on = [(word, label) for label, text in texts.items() for word in re.findall(r"w(\d+)", text)]
    assert len(on) == parts.count("word") and all(word == label for word, label in on)
    assert all(paragraphs(work))


def test_no_other_file_is_read(tmp_path, caplog):
    (tmp_path / "other").write_text("elsewhere")
    (tmp_path / "t.dtd").write_text("<!Broken, which would be an error if it were read")
    entities = f'<!ENTITY a "inner"><!ENTITY aa "&a;&a;"><!ENTITY b SYSTEM "{(tmp_path / "other").as_uri()}">'
    doctype = f'<!DOCTYPE TEI SYSTEM "{(tmp_path / "t.dtd").as_uri()}" [{entities}]>'
    (work,) = read(tmp_path, doctype + document("<p>one &aa; two &b; three &c;</p>", described("&aa;")))
    assert paragraphs(work) == ["one […] two […] three […]"] and not work.about["title"]
    assert "the text lacks &aa; &b; &c;" in caplog.text


def test_deep_markup_is_refused_with_the_limit(tmp_path):
    with pytest.raises(InputError, match=r"more than 25\d deep, which is the limit"):
        read(tmp_path, document("<hi>" * 5_000 + "</hi>" * 5_000))
