"""Train simplified structured skip-gram: a context has a vector for each side.

Usage:
    hyperwords sssg [options] <corpus> <out>

Writes <out>.words.npy and <out>.contexts.npy with their vocabularies.
The contexts are named word_L and word_R.

The text is cleaned first, unless clean_corpus wrote it or a paper's preset is named; --clean and
--no-clean overrule that.

Example:
    hyperwords sssg my.txt out/sssg

Options:
    --resume              Go on from <out>.checkpoint, which each epoch leaves.
"""

from hyperwords.cli import launch
from hyperwords.cli.trainers import WINDOW_TRAINER, train_on_corpus

SETTINGS = WINDOW_TRAINER
METHOD = "sssg"
PRESET = "recommended"
main = train_on_corpus

if __name__ == "__main__":
    launch(__file__)
