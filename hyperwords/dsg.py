"""Train directional skip-gram: SGNS that also learns on which side a context stands.

Usage:
    hyperwords dsg [options] <corpus> <out>

Writes <out>.words.npy and <out>.contexts.npy with their vocabularies, and <out>.directions.npy,
which is in the order of the contexts.

The text is cleaned first, unless clean_corpus wrote it or a paper's preset is named; --clean and
--no-clean overrule that.

Example:
    hyperwords dsg my.txt out/dsg

Options:
    --resume              Go on from <out>.checkpoint, which each epoch leaves.
"""

from hyperwords.cli import launch
from hyperwords.cli.trainers import WINDOW_TRAINER, train_on_corpus

SETTINGS = WINDOW_TRAINER
METHOD = "dsg"
PRESET = "recommended"
main = train_on_corpus

if __name__ == "__main__":
    launch(__file__)
