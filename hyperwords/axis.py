"""Say where words fall between two poles, such as war and peace.

Usage:
    hyperwords axis [options] [<rep>] <path> <first> <second> [<words>]

Each pole, and <words>, is a file or words with commas between them. A word's projection is its
cosine with the axis, which is above 0 towards the first pole. Give several words for each pole:
the intervals say how much rests on your choice of them. With no <words>, lists the extremes.

Example:
    hyperwords axis out war,battle,fighting peace,harmony,friendship army,treaty,trade

Options:
    --paired              The poles list opposites in the same order, as he,man and she,woman do.
    --top N               With no <words>, how many to list at each end (default: 10).
    --min-count N         With no <words>, list only those that the corpus has this many times.
    --json                Print an object for each word, not a table.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
    --plot FILE           Draw it in a .png, .svg or .pdf file.
"""

from hyperwords.cli import Call, launch
from hyperwords.errors import UsageError
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "cpu")


def main(call: Call) -> None:
    from hyperwords.analysis import axis
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    if call["<words>"] and (call["--top"] or call["--min-count"]):
        raise UsageError("--top and --min-count choose the extremes; drop them, or drop the words")
    answer(call, axis, named_model(call), call["<first>"], call["<second>"], call["<words>"])


if __name__ == "__main__":
    launch(__file__)
