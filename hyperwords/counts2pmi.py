"""Turn counts into a matrix of e^PMI, which takes any --neg later.

Usage:
    hyperwords counts2pmi [options] <counts> <out>

Writes <out>.npz, and beside it both vocabularies and the words' frequencies.

Example:
    hyperwords counts2pmi --cds 0.75 out/counts.npz out/pmi
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import RESOURCES

SETTINGS = ("cds", "encoding", *RESOURCES)
METHOD = "ppmi"


def main(call: Call) -> None:
    from hyperwords.stages.matrices import counts2pmi

    counts2pmi(call["<counts>"], call["<out>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
