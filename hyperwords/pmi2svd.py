"""The same as ppmi2svd, under the original's name.

Usage:
    hyperwords pmi2svd [options] <matrix> <out>

<matrix> is the output of counts2pmi or counts2ppmi. Writes <out>.ut.npy, <out>.s.npy and
<out>.vt.npy, and both vocabularies. --eig and --w+c apply later, when the vectors are loaded.

Example:
    hyperwords pmi2svd --dim 300 --neg 5 out/pmi out/svd
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import RESOURCES, SVD

SETTINGS = (*SVD, *RESOURCES, "device")
METHOD = "svd"


def main(call: Call) -> None:
    from hyperwords.stages.svd import ppmi2svd

    ppmi2svd(call["<matrix>"], call["<out>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
