"""The words of subtitles in SubRip's format and in WebVTT, without their numbers, times and styles."""

import html
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.text import read_lines

_TIMES = re.compile(r"\s*\d+:[\d:.,]+\s*-->")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_STYLE = re.compile(r"</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_TIMED_WORD = re.compile(r"<[\d:.]+><c>")
_SENTENCE_END = re.compile(r"[.!?…。！？♪\])][\"'”’»]*$")


def read_subtitles(path: PathLike, encoding: str) -> Iterator[str]:
    """Yield what is said. A sentence that runs over several lines or cues comes whole."""
    lines = read_lines(path, encoding)
    if any(map(str.strip, lines)) and not any(map(_TIMES.match, lines)) and not lines[0].startswith("WEBVTT"):
        raise InputError(
            path, "there are no times here, so these are not subtitles; add --format text to read its lines"
        )
    said = [text for line in _in_cues(lines) if (text := " ".join(html.unescape(_STYLE.sub("", line)).split()))]
    if any(map(_TIMED_WORD.search, lines)):  # Automatic captions roll, so each cue repeats a line of the last.
        said = [text for text, _ in groupby(said)]
    sentence = []
    for text in said:
        sentence.append(text)
        if _SENTENCE_END.search(text):
            yield " ".join(sentence)
            sentence = []
    if sentence:
        yield " ".join(sentence)


def _in_cues(lines: list[str]) -> Iterator[str]:
    is_text, starts_block = False, True
    for line, following in pairwise([*lines, ""]):
        if _TIMES.match(line):
            is_text = True
        elif starts_block and _NOT_A_CUE.match(line):
            is_text = False
        elif is_text and not (_TIMES.match(following) and (starts_block or line.strip().isdigit())):  # A cue's name
            yield line
        starts_block = not line
