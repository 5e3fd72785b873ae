"""List the phrases of a corpus, with their counts and scores.

Usage:
    hyperwords phrases [options] <corpus>

A phrase is two to four words that come together far more often than chance would have it, such as
`new york` or `bank of england`, and are not function words alone, as `it is` are. The commonest come
first. `--phrases auto` joins this list, as the defaults give it, in any command that reads a corpus.
To choose your own, save the list with -o, edit it, and give it to --phrases.

Example:
    hyperwords phrases --top 20 my.txt
    hyperwords phrases --threshold 0.7 my.txt -o phrases.tsv

Options:
    --min-count N         List the phrases that occur at least this often (default: 5).
    --threshold X         List those whose NPMI, from -1 to 1, is above this (default: 0.5).
    --connectors WORDS    The words that may stand inside a phrase but not at its ends, with commas
                          between them, or `none` (default: English articles, conjunctions and prepositions).
    --top N               List only this many.
    --json                Print an object for each phrase, not a table.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
"""

import sys

from hyperwords.cli import Call, launch
from hyperwords.settings import CLEANING, READING, RESOURCES

SETTINGS = (*READING, *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.analysis.phrases import list_phrases
    from hyperwords.cli.answering import answer

    if call.typed.get("clean") is False:
        call.refuse(CLEANING, "with --no-clean")
    answer(call, list_phrases, call["<corpus>"], aligned=sys.stdout.isatty() and not call["-o"])


if __name__ == "__main__":
    launch(__file__)
