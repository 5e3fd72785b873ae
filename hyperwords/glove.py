"""Train GloVe on counts.

Usage:
    hyperwords glove [options] <counts> <out>

Writes <out>.words.npy and <out>.contexts.npy with their vocabularies, and the biases as
<out>.words.bias.npy and <out>.contexts.bias.npy.

Example:
    hyperwords corpus2counts --preset recommended-glove clean.txt out/counts.npz
    hyperwords glove --preset recommended out/counts.npz out/glove

Options:
    --resume              Go on from <out>.checkpoint, which each epoch leaves.
"""

from hyperwords.cli import Call, launch
from hyperwords.cli.trainers import trainer_settings
from hyperwords.settings import GLOVE, RESOURCES

SETTINGS = (*GLOVE, "encoding", *RESOURCES, "device")
METHOD = "glove"


def main(call: Call) -> None:
    from hyperwords.stages.training import glove

    glove(call["<counts>"], call["<out>"], trainer_settings(call), call.runtime, resume=call["--resume"])


if __name__ == "__main__":
    launch(__file__)
