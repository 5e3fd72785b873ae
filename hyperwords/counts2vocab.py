"""List the words and the contexts of counts, with their totals.

Usage:
    hyperwords counts2vocab [options] <counts>

Writes <counts>.words.vocab and <counts>.contexts.vocab: `token count`, most frequent first.

Example:
    hyperwords counts2vocab out/counts
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import RESOURCES

SETTINGS = ("encoding", *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.stages.counts import counts2vocab

    counts2vocab(call["<counts>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
