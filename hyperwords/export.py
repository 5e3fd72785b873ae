"""Write vectors for gensim, spaCy or the embedding projector.

Usage:
    hyperwords export [options] [<rep>] <path> <out>

<rep> is SVD, a trainer such as SGNS or GLOVE, or VECTORS for a word2vec, fastText or GloVe file.
The vectors have unit length, unless --nrm says otherwise. <out> is compressed if it ends in .gz,
.bz2, .xz or .zst. The projector's files are <out>.vectors.tsv and <out>.metadata.tsv.

Example:
    hyperwords export --format word2vec-bin --nrm none SGNS out/sgns out/vectors.bin

Options:
    --format NAME         word2vec (text with a header), word2vec-bin, glove (text with none) or
                          projector (default: word2vec).
"""

from hyperwords.cli import Call, launch
from hyperwords.options import Choice
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.loading import named_model
    from hyperwords.stages.conversion import EXPORT_FORMATS, export_source

    format = call.value("--format", Choice(*EXPORT_FORMATS), "word2vec")
    model = named_model(call)
    export_source(model.source, model.load_flags, call["<out>"], call.runtime, format)


if __name__ == "__main__":
    launch(__file__)
