"""Users' words as they are shown on a terminal or written in a table, where they must stay text."""

import re

# Persian and Indic words are spelt with joiners, and print has soft hyphens, direction marks and spaces of many widths.
_HARMLESS = re.compile("[\u00a0\u00ad\u1680\u2000-\u200f\u202f\u205f\u2060\u3000\ue000-\uf8ff]")
_FORMULA = re.compile(r"[-+=@].*[^\d.]|=.")  # A lone sign, or a number such as -0.5, does nothing.


def printable(text: str) -> str:
    """Control characters in users' words and paths are spelt out, not obeyed."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or _HARMLESS.match(each) else repr(each)[1:-1] for each in text)


def cell(text: str, is_quoted: bool = False) -> str:
    """For a table. An apostrophe keeps a spreadsheet from taking a formula or, unless the file quotes, a quotation."""
    shown = printable(text)
    return f"'{shown}" if _FORMULA.match(shown) or (shown.startswith('"') and not is_quoted) else shown
