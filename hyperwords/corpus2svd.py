"""Turn text into SVD vectors, with the original's defaults and file names.

Usage:
    hyperwords corpus2svd [options] <corpus> <dir>

Cleans the text, and writes counts, pmi.*, svd.* and vectors.txt, which has no header, in <dir>.
corpus2vectors has better defaults, and writes less.

Example:
    hyperwords corpus2svd --thr 10 --win 5 --cds 0.75 --dim 300 my.txt out
"""

from hyperwords.cli import Call, launch
from hyperwords.cli.pipelines import ORIGINAL_FLAGS, flags_of, original_settings

METHOD = "svd"
SETTINGS = flags_of(METHOD)
USUAL = (*ORIGINAL_FLAGS, "eig")


def main(call: Call) -> None:
    from hyperwords.stages.original import corpus2svd

    corpus2svd(call["<corpus>"], call["<dir>"], original_settings(call, METHOD), call.runtime)


if __name__ == "__main__":
    launch(__file__)
