"""Turn counts into a matrix of shifted positive PMI.

Usage:
    hyperwords counts2ppmi [options] <counts> <out>

Writes <out>.npz, and beside it both vocabularies and the words' frequencies.

Example:
    hyperwords counts2ppmi --cds 0.75 out/counts.npz out/ppmi
"""

from hyperwords.cli import Call, launch
from hyperwords.methods.steps import PPMI
from hyperwords.settings import RESOURCES

SETTINGS = (*PPMI.settings, "encoding", *RESOURCES)
METHOD = "ppmi"


def main(call: Call) -> None:
    from hyperwords.stages.matrices import counts2ppmi

    counts2ppmi(call["<counts>"], call["<out>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
