"""Test whether groups of documents use a word differently, and show how.

Usage:
    hyperwords usage [options] [<rep>] <path> <corpus> <word>

Each mention of the word gets a vector from the words around it, so nothing is retrained and the
word may be rare. Those vectors are regressed on the columns of --by. The word may be a phrase or a
pattern such as 'crim*'. Several with commas between them, or in a file, count as one.

Example:
    hyperwords usage --by party out speeches.csv freedom
    hyperwords usage --by year/50 --axis oil,coal:zeal,vigor -o energy.html out speeches.csv energy

Options:
    --by COLUMNS          Categories, numbers or periods, as in party,year or year/10 or year:1880.
    --unit NAME           What counts as one observation: a column, document, line or mention. By
                          default, the column that the groups belong to, such as the speaker.
    --axis WORDS:WORDS    Place each group between two poles: above 0 is towards the first.
    --win N               A context is this many tokens on each side, in a document (default: 6).
    --transform FILE      An à la carte matrix as .npy, in place of one fitted on the corpus.
    --top N               How many words to list for each group (default: 8).
    --min-count N         List only words that the corpus has this many times (default: 10).
    --passages N          How many typical passages for each group (default: 2).
    --json                Print one object, not tables.
    -o FILE               Write the effects, or with --axis the groups (.csv, .tsv), JSON (.json,
                          .jsonl), a page (.html) or .txt.
    --plot FILE           Draw it in a .png, .svg or .pdf file.
"""

from hyperwords.cli import Call, launch
from hyperwords.errors import UsageError
from hyperwords.settings import READING, RESOURCES

SETTINGS = ("eig", "w_plus_c", "unit_parts", "spelling", *READING, "seed", *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.analysis import usage
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    if call["--plot"] and not (call["--by"] or call["--axis"]):
        raise UsageError("--plot draws the effects of --by, or the places on --axis; add one")
    answer(call, usage, named_model(call), call["<corpus>"], call["<word>"])


if __name__ == "__main__":
    launch(__file__)
