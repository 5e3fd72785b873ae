"""Factorise a matrix of shifted positive PMI into dense vectors.

Usage:
    hyperwords ppmi2svd [options] <matrix> <out>

<matrix> is the output of counts2ppmi or counts2pmi. Writes <out>.ut.npy, <out>.s.npy and
<out>.vt.npy, and both vocabularies. --eig and --w+c apply later, when the vectors are loaded.

Example:
    hyperwords ppmi2svd --dim 300 out/ppmi out/svd
"""

from hyperwords.cli import Call, launch
from hyperwords.methods.steps import FACTORIZE
from hyperwords.settings import RESOURCES

SETTINGS = (*FACTORIZE.settings, *RESOURCES, "device")
METHOD = "svd"


def main(call: Call) -> None:
    from hyperwords.stages.svd import ppmi2svd

    ppmi2svd(call["<matrix>"], call["<out>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
