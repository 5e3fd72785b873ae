"""Write a trainer's vectors as text: unit vectors, a word to a line, with no header.

Usage:
    hyperwords sgns2text [options] <path> <out>

For a header, which gensim expects, or for other formats, see export.

Example:
    hyperwords sgns2text --w+c out/sgns out/vectors.txt
"""

from hyperwords.cli import Call, launch

SETTINGS = ("w_plus_c", "cpu")


def main(call: Call) -> None:
    from hyperwords.stages.conversion import export

    export("SGNS", call["<path>"], call["<out>"], call.settings(), call.runtime, "glove")


if __name__ == "__main__":
    launch(__file__)
