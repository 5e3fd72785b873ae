"""Train GloVe on counts.

Usage:
    hyperwords glove [options] <counts> <out>

Writes <out>.words.npy and <out>.contexts.npy with their vocabularies, and the biases as
<out>.words.bias.npy and <out>.contexts.bias.npy.

Example:
    hyperwords corpus2counts --preset recommended-glove clean.txt out/counts.npz
    hyperwords glove out/counts.npz out/glove

Options:
    --resume              Go on from <out>.checkpoint, which each epoch leaves.
"""

from hyperwords.cli import Call, launch
from hyperwords.methods.steps import TRAIN_GLOVE
from hyperwords.settings import RESOURCES

SETTINGS = (*TRAIN_GLOVE.settings, "encoding", *RESOURCES, "device")
METHOD = "glove"
PRESET = "recommended"


def main(call: Call) -> None:
    from hyperwords.stages.training import glove

    glove(call["<counts>"], call["<out>"], call.settings(), call.runtime, resume=call["--resume"])


if __name__ == "__main__":
    launch(__file__)
