"""Turn a word2vec, fastText or GloVe file into arrays, which load at once.

Usage:
    hyperwords text2numpy [options] <path>

Writes <path>.npy and <path>.vocab, in the file's order and not normalised. Other commands take
them as `VECTORS <path>.npy`.

Example:
    hyperwords text2numpy glove.6B.300d.txt
"""

from hyperwords.cli import Call, launch

SETTINGS = ("encoding", "cpu")


def main(call: Call) -> None:
    from hyperwords.stages.conversion import text2numpy

    text2numpy(call["<path>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
