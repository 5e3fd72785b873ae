"""Train structured skip-gram: a context has a vector for each offset.

Usage:
    hyperwords ssg [options] <corpus> <out>

Writes <out>.words.npy and <out>.contexts.npy with their vocabularies.
The contexts are named word_-1, word_2 and so on.

The text is cleaned first, unless clean_corpus wrote it or a paper's preset is named; --clean and
--no-clean overrule that.

Example:
    hyperwords ssg my.txt out/ssg

Options:
    --resume              Go on from <out>.checkpoint, which each epoch leaves.
"""

from hyperwords.cli import launch
from hyperwords.cli.trainers import WINDOW_TRAINER, train_on_corpus

SETTINGS = WINDOW_TRAINER
METHOD = "ssg"
PRESET = "recommended"
main = train_on_corpus

if __name__ == "__main__":
    launch(__file__)
