"""Write the vectors of an SVD as text: unit vectors, a word to a line, with no header.

Usage:
    hyperwords svd2text [options] <path> <out>

For a header, which gensim expects, or for other formats, see export.

Example:
    hyperwords svd2text --eig 0.5 out/svd out/vectors.txt
"""

from hyperwords.cli import Call, launch

SETTINGS = ("w_plus_c", "eig", "cpu")


def main(call: Call) -> None:
    from hyperwords.stages.conversion import export

    export("SVD", call["<path>"], call["<out>"], call.settings(), call.runtime, "glove")


if __name__ == "__main__":
    launch(__file__)
