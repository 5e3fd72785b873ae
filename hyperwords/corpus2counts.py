"""Count the word-context pairs of a corpus, with no file of pairs in between.

Usage:
    hyperwords corpus2counts [options] <corpus> <counts>

Writes <counts>, which is binary if its name ends in .npz, and both vocabularies beside it.

Example:
    hyperwords corpus2counts --thr 10 --win 5 --dyn clean.txt out/counts.npz

Options:
    --scheduler ADDRESS   Count on the Dask cluster at this address. Its workers must see the folder
                          of <counts>.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import RESOURCES, RESPELLING, SOURCE, WINDOW

SETTINGS = (*WINDOW, *SOURCE, *RESPELLING, *RESOURCES)
USUAL = WINDOW


def main(call: Call) -> None:
    if call["--scheduler"]:
        from hyperwords.experiments.cluster import count_on_cluster

        count_on_cluster(call["--scheduler"], call["<corpus>"], call["<counts>"], call.settings(), call.runtime)
    else:
        from hyperwords.stages.counts import corpus2counts

        corpus2counts(call["<corpus>"], call["<counts>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
