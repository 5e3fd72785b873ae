"""Put a representation in another's coordinates, so that the two can be set side by side.

Usage:
    hyperwords align [options] [<rep>] <path> <reference> <out>

Finds the rotation that brings the words of <path> closest to the same words in <reference>, and
writes <path>, rotated, as <out>. That is a <rep> like any other: load it with the same flags as
<reference>. PPMI is not rotated, but given the reference's contexts. Prints how well the two fit.

Example:
    hyperwords align SGNS 1900/sgns 2000/sgns 1900/aligned

Options:
    --anchors WORDS       Fit on these words: a file, or words with commas between them
                          (default: all shared words).
    --min-count N         Fit only on words that each corpus has this many times or more.
    --restrict N          Fit only on this many words, those that are most frequent in both.
    --json                Print the fit as one JSON object.
    -o FILE               Write each anchor's cosine (.csv, .tsv), JSON (.json), a page (.html) or .txt.
"""

from copy import copy

from hyperwords.cli import Call, launch
from hyperwords.errors import UsageError

SETTINGS = ("neg", "eig", "w_plus_c", "unit_parts", "cpu")


def main(call: Call) -> None:
    from hyperwords.analysis import align
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    if call["<out>"] == "-":
        raise UsageError("the fit is printed on standard output; name a file for <out>")
    models = [named_model(copy(call), (), call["<rep>"], call[key]) for key in ("<path>", "<reference>")]
    answer(call, align, *models, call["<out>"])


if __name__ == "__main__":
    launch(__file__)
