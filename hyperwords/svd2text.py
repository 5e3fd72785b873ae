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
    from hyperwords.cli.loading import named_model
    from hyperwords.stages.conversion import export_source

    model = named_model(call, name="SVD", path=call["<path>"])
    export_source(model.source, model.load_flags, call["<out>"], call.runtime, "glove")


if __name__ == "__main__":
    launch(__file__)
