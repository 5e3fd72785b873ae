"""Train continuous bag of words: the mean of a window predicts its word.

Usage:
    hyperwords cbow [options] <corpus> <out>

Writes <out>.words.npy and <out>.contexts.npy with their vocabularies.

The text is cleaned first, unless clean_corpus wrote it or a paper's preset is named; --clean and
--no-clean overrule that.

Example:
    hyperwords cbow my.txt out/cbow

Options:
    --resume              Go on from <out>.checkpoint, which each epoch leaves.
"""

from hyperwords.cli import launch
from hyperwords.cli.trainers import WINDOW_TRAINER, train_on_corpus

SETTINGS = WINDOW_TRAINER
METHOD = "cbow"
PRESET = "recommended"
main = train_on_corpus

if __name__ == "__main__":
    launch(__file__)
