"""List the words that are nearest to a word, a list or a sum of words.

Usage:
    hyperwords nearest [options] [<rep>] <path> <query>...

<path> is a model, a folder that holds one, or a word2vec, fastText or GloVe file. A list has commas
between its words, and stands for their mean. A sum has spaces round its signs. Prints each word and
its cosine, and the query too if there are several. On a terminal it also shows how often the corpus
has each word, and sets the query's own forms apart.

Example:
    hyperwords nearest out war poverty,welfare "king - man + woman"

Options:
    --top N               How many to list (default: 10).
    --min-count N         List only words that the corpus has this many times or more.
    --contexts            List the contexts that the query occurs with: its collocates.
    --json                Print an object for each word that is listed.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
"""

import sys

from hyperwords.cli import Call, launch
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "exact_case", "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model
    from hyperwords.cli.queries import nearest

    on_terminal = sys.stdout.isatty() and not (call["-o"] or "").endswith(".txt")
    answer(call, nearest, named_model(call), call["<query>"], on_terminal=on_terminal)


if __name__ == "__main__":
    launch(__file__)
