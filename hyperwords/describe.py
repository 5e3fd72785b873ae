"""Show what is read of a corpus: its documents, words and columns.

Usage:
    hyperwords describe [options] <corpus>

A corpus is plain text, a table (.csv, .tsv, .jsonl or .parquet), TEI, HTML, CoNLL-U, a folder of such
files, or an index. It is read and cleaned as corpus2vectors would, so look here before you build.

Example:
    hyperwords describe --by party --where 'year>=1945' speeches.csv

Options:
    --by COLUMNS          Count each group too: party, or party,gender, or year/10 for decades.
    --top N               How many of the commonest words to show (default: 10).
    --json                Print one object, not tables.
    -o FILE               Write the groups (.csv, .tsv), JSON (.json), a page (.html) or .txt.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import READING, RESOURCES

SETTINGS = (*READING, *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.analysis.description import describe
    from hyperwords.cli.answering import answer

    answer(call, describe, call["<corpus>"])


if __name__ == "__main__":
    launch(__file__)
