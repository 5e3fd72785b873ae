"""Write a trainer's vectors as text: unit vectors, a word to a line, with no header.

Usage:
    hyperwords sgns2text [options] <path> <out>

For a header, which gensim expects, or for other formats, see export. --eig does nothing to a
trainer's vectors.

Example:
    hyperwords sgns2text --w+c out/sgns out/vectors.txt
"""

from hyperwords.cli import Call, launch

SETTINGS = ("w_plus_c", "eig", "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.loading import named_model
    from hyperwords.stages.conversion import export_source

    model = named_model(call, name="SGNS", path=call["<path>"])
    export_source(model.source, model.load_flags, call["<out>"], call.runtime, "glove")


if __name__ == "__main__":
    launch(__file__)
