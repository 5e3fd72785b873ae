"""Find the words that changed between periods or communities.

Usage:
    hyperwords drift [options] [<rep>] <path>...

With --corpora, each <path> is one period's text, or --by divides one corpus into periods. One model
is built on all of it, by the method that <rep> names or else by blend, and the contexts of each
word's mentions are compared. Words are flagged at a false discovery rate of 5%, and listed by how
far they moved, with the words around them and a quotation from before and after.

Without --corpora, each <path> is one period's vectors, and it prints each word and its distance.
That cannot tell change from chance, and rare words seem to change even where nothing did.

Example:
    hyperwords drift --corpora --by year/10 speeches.csv
    hyperwords drift --corpora --words gay,cell,'broadcast*' -o change.html 1900/ 2000/
    hyperwords drift SGNS 1900/sgns 2000/sgns

Options:
    --corpora             The paths are texts.
    --by COLUMNS          Make the periods from the documents' columns: year/10, year:1880,1946, party.
    --top N               How many words to list (default: 20).
    --words WORDS         List these instead: a file, or words, phrases and patterns with commas between.
    --vectors PATH        Use this model of all the text, and build none.
    --unit NAME           What the control shuffles: document, line, or a column such as author. By
                          default, the column that the periods belong to, or else the document.
    --measure NAME        mentions (the default for texts). Or, with a space for each period, cosine
                          (the default for vectors and for PPMI) or neighbours.
    --neighbours N        How many that measure compares (default: 100, or a tenth of the words).
    --shuffles N          The control's size (default: 199 for mentions, and otherwise 19; 0 for none).
    --min-count N         Compare only words that are seen this many times on each side
                          (default: 20 with --corpora).
    --restrict N          Compare only this many words, the most frequent.
    --table               For vectors, print a table with each period's count and neighbours.
    --json                Print all that is known of each word, as one JSON object a line.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
    --plot FILE           Draw each word among its neighbours, in a .png, .svg or .pdf file.
"""

from copy import copy

from hyperwords.cli import Call, launch
from hyperwords.cli.pipelines import ALL_FLAGS, read_method
from hyperwords.errors import UsageError
from hyperwords.settings import LOADING

SETTINGS = ALL_FLAGS
METHOD = "blend"
PRESET = "recommended"


def main(call: Call) -> None:
    from hyperwords.analysis import drift
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    for first, second in (("--top", "--words"), ("--table", "--json")):
        if call[first] and call[second]:
            raise UsageError(f"{first} and {second} are both given; drop one")
    if call["--corpora"]:
        method = read_method("with --corpora, <rep>", call["<rep>"]) if call["<rep>"] else None
        answer(call, drift, call["<path>"], method=method)
        return
    call.refuse((name for name in ALL_FLAGS if name not in LOADING), "without --corpora")
    for flag in ("--preset", "--by"):
        if call[flag]:
            raise UsageError(f"{flag} does not apply without --corpora; drop it, or name the texts and add that")
    call.preset = "vanilla"
    is_page = (call["-o"] or "").lower().endswith((".html", ".htm"))
    models = [named_model(copy(call), (), call["<rep>"], path) for path in call["<path>"]]
    answer(call, drift, models, table=call["--table"] or is_page)


if __name__ == "__main__":
    launch(__file__)
