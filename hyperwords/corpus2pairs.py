"""List the word-context pairs of a corpus.

Usage:
    hyperwords corpus2pairs [options] <corpus>

Prints `word context` lines. With --weight or --sub-weight, a third field gives the weight.
To count the pairs, corpus2counts is much quicker and needs no such list.

Example:
    hyperwords corpus2pairs --thr 10 --win 2 clean.txt > pairs

Options:
    -o FILE               Write to this file in place of standard output.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import RESOURCES, RESPELLING, SOURCE, WINDOW

SETTINGS = (*WINDOW, *SOURCE, *RESPELLING, *RESOURCES)
USUAL = WINDOW


def main(call: Call) -> None:
    from hyperwords.stages.pairs import corpus2pairs

    corpus2pairs(call["<corpus>"], call["-o"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
