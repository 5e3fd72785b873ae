import pytest

from hyperwords.errors import InputError
from hyperwords.formats.subtitles import read_subtitles

SRT = """1\n00:00:01,000 --> 00:00:02,500\n{\\an8}<i>It was</i>\n1984\n
2\n00:00:03,000 --> 00:00:04,000\nand cold.\n3\n00:00:05,000 --> 00:00:06,000\n\nBread & butter?\n"""
VTT = """WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.500 line:0
<v Ann>It was 1984
\nNOTE checked\nby ear\n\nsecond\n00:03.000 --> 00:04.000\nand cold.\nBread &amp; butter?"""
ROLLING = """WEBVTT\n\n00:01.000 --> 00:02.000\n \nIt<00:01.200><c> was</c> 1984\n\n00:02.000 --> 00:03.000\nIt was 1984
and<00:02.500><c> cold.</c>\n\n00:03.000 --> 00:04.000\nand cold.\nBread &amp; butter?\n"""


@pytest.mark.parametrize("content", [SRT, "\ufeff" + SRT.replace("\n", "\r\n"), VTT, ROLLING], ids=len)
def test_subtitles_give_what_is_said(tmp_path, content):
    (tmp_path / "t").write_bytes(content.encode())
    assert list(read_subtitles(tmp_path / "t", "utf-8")) == ["It was 1984 and cold.", "Bread & butter?"]


def test_text_with_no_times_is_not_lost(tmp_path):
    (tmp_path / "t").write_text("Only a transcript")
    with pytest.raises(InputError, match="not subtitles"):
        list(read_subtitles(tmp_path / "t", "utf-8"))
