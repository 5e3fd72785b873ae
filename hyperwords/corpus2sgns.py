"""Turn text into SGNS vectors, with the original's defaults and file names.

Usage:
    hyperwords corpus2sgns [options] <corpus> <dir>

Cleans the text, and writes counts, sgns.* and vectors.txt, which has no header, in <dir>.
corpus2vectors has better defaults, and writes less. --eig does nothing to a trainer's vectors.

Example:
    hyperwords corpus2sgns --thr 10 --win 5 --dyn --sub 1e-5 --del --neg 5 my.txt out
"""

from hyperwords.cli import Call, launch
from hyperwords.cli.pipelines import ORIGINAL_FLAGS, flags_of, original_settings

METHOD = "sgns"
SETTINGS = (*flags_of(METHOD), "eig")
USUAL = ORIGINAL_FLAGS


def main(call: Call) -> None:
    from hyperwords.stages.original import corpus2sgns

    call.ignore("eig", "to a trainer's vectors")
    corpus2sgns(call["<corpus>"], call["<dir>"], original_settings(call, METHOD), call.runtime)


if __name__ == "__main__":
    launch(__file__)
