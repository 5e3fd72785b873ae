"""Train skip-gram with negative sampling.

Usage:
    hyperwords sgns [options] <corpus> <out>
    hyperwords sgns [options] --pairs <pairs> <out>
    hyperwords sgns [options] --counts <counts> <out>

Writes <out>.words.npy and <out>.contexts.npy with their vocabularies.

The text is cleaned first, unless clean_corpus wrote it or a paper's preset is named; --clean and
--no-clean overrule that.

Example:
    hyperwords sgns my.txt out/sgns

Options:
    --pairs               Train on `word context` lines, such as dependency contexts.
    --counts              Train on the pairs that a file of counts stands for.
    --resume              Go on from <out>.checkpoint, which each epoch leaves.
"""

from hyperwords.cli import Call, launch
from hyperwords.cli.trainers import WINDOW_TRAINER, train_on_corpus
from hyperwords.methods.steps import TRAIN_ON_PAIRS
from hyperwords.settings import RESOURCES

SETTINGS = WINDOW_TRAINER
METHOD = "sgns"
PRESET = "recommended"

_FOR_A_CORPUS = [name for name in SETTINGS if name not in (*TRAIN_ON_PAIRS.settings, "encoding", *RESOURCES, "device")]


def main(call: Call) -> None:
    if call["<corpus>"]:
        return train_on_corpus(call)
    from hyperwords.stages.training import train_on_counts, train_on_pairs

    call.refuse(_FOR_A_CORPUS, "to pairs that are already made")
    settings = call.settings(shown=TRAIN_ON_PAIRS.settings)
    train = train_on_pairs if call["--pairs"] else train_on_counts
    train(call["<pairs>"] or call["<counts>"], call["<out>"], settings, call.runtime, resume=call["--resume"])


if __name__ == "__main__":
    launch(__file__)
