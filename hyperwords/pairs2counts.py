"""Count how often each word-context pair occurs.

Usage:
    hyperwords pairs2counts [options] <pairs>...

Reads `word context` lines, each of which may end in a weight, and prints `count word context`.

Example:
    hyperwords corpus2pairs clean.txt | hyperwords pairs2counts - > counts

Options:
    -o FILE               Write to this file in place of standard output. If its name ends in .npz,
                          it is binary and has both vocabularies beside it.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import RESOURCES

SETTINGS = ("encoding", *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.stages.counts import pairs2counts

    pairs2counts(call["<pairs>"], call["-o"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
