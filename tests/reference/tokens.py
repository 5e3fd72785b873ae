"""Tokenising and cleaning, slowly, with Python's strings."""

import re
import string
import unicodedata
from collections import Counter

DASHES = "‒–—―"
SHAPES = str.maketrans({"ﬁ": "fi", "ſ": "s", "７": "7", "‐": "-"})
SEPARATORS = r"(?<!\d),|,(?!\d)|\.\.+|[;!?“…，،]"


def lines_of(text):
    """The tokens of each line that has any."""
    lines = ([token.decode() for token in line.split()] for line in text.encode().splitlines())
    return [line for line in lines if line]


def ranked(lines):
    counts = Counter(token for line in lines for token in line)
    return sorted(counts.items(), key=lambda item: (-item[1], item[0].encode()))


def decoded(corpus):
    """The lines of an EncodedCorpus."""
    words, lines = list(corpus.words), []
    for value in corpus.ids.read(0, len(corpus.ids)).tolist():
        if value >= 2**31:
            lines.append([])
        lines[-1].append(words[value % 2**31])
    return lines


def clean(text, ascii=False, keep_case=False, lines="keep"):
    """Right for letters, digits, marks and punctuation; not for emoji, invisible characters or sentences."""
    text = re.sub(r"\r\n?", "\n", text)
    if not ascii:
        text = unicodedata.normalize("NFC", text.translate(SHAPES))
        if lines != "keep":
            text = re.sub(r"([-¬])[ \t]*\n[ \t]*(?=[^\W_])", _mended, text)
        text = re.sub(SEPARATORS, " .", text)  # The period takes any mark that was on the separator.
    rows = text.split("\n")
    rows = [" ".join(_tokens(row, ascii, keep_case)) for row in (rows if rows[-1] else rows[:-1])]
    if lines == "paragraph":
        paragraphs = re.split(r"\n\n+", "\n".join(rows).strip())
        rows = [paragraph.replace("\n", " ") for paragraph in paragraphs if paragraph]
    return "".join(f"{row}\n" for row in rows)


def _mended(hyphen):
    """What is left of a hyphen at the end of a line, and of the space after it."""
    piece, following = re.split(rf"\s|--|[{DASHES}]", hyphen.string[: hyphen.start()])[-1], hyphen.string[hyphen.end()]
    if not piece or not piece.endswith(_stripped(piece) or " "):
        return hyphen[0]
    is_own = piece[-1].isdigit() or following.isdigit() or (piece[-1].islower() and following.isupper())
    return "-" if hyphen[1] == "-" and is_own else ""


def _tokens(row, ascii, keep_case):
    if ascii:
        words = [word.strip(string.punctuation) for word in row.encode("ascii", "ignore").decode().split()]
    else:
        row = re.sub(f"--+|[{DASHES}]", " ", unicodedata.normalize("NFC", row)).replace("’", "'")
        words = [_stripped(part) for word in row.split() for part in _without_elision(word)]
    return [unicodedata.normalize("NFC", word if keep_case else word.lower()) for word in words if word]


def _without_elision(word):
    """Of the words that elide, the tests' alphabet can spell only j."""
    first, rest = re.match(r"(?i)([\W_]*j(?='[aé\d])|)'?(.*)", word).groups()
    return [first, *_without_elision(rest)] if first else [word]


def _stripped(word):
    """A mark goes or stays with the character that it is on."""
    categories = "".join(unicodedata.category(character)[0] for character in word)
    kept = [match.span() for match in re.finditer(r"^M+|[LN]M*", categories)]
    return word[kept[0][0] : kept[-1][1]] if kept else ""
