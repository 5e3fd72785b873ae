"""Test for bias: whether the words X are nearer to A, and the words Y to B.

Usage:
    hyperwords weat [options] [<rep>] <path> <x> <y> <a> <b>

This is the word-embedding association test. Each list is a file, or words with commas between
them. p is one-sided. It is exact where X and Y can be split in up to 3,000,000 ways, as two lists
of 12 words can, and otherwise comes from 100,000 random splits.

Example:
    hyperwords weat out math.txt arts.txt he,him,man she,her,woman

Options:
    --json                Print one object, not a table.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
    --plot FILE           Draw it in a .png, .svg or .pdf file.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "seed", "cpu")


def main(call: Call) -> None:
    from hyperwords.analysis import weat
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    answer(call, weat, named_model(call), call["<x>"], call["<y>"], call["<a>"], call["<b>"])


if __name__ == "__main__":
    launch(__file__)
