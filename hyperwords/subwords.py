"""Let word forms borrow from each other, and give a vector to any word.

Usage:
    hyperwords subwords [options] [<rep>] <path> <out>

<path> is an SVD, a trainer's vectors, or a word2vec, fastText or GloVe file. In <out>, a word borrows
from those that its spelling and its use both say are related; loading it with --spelling 0 gives
the vectors as they were. Character n-grams give a vector to a word that it never saw.

Example:
    hyperwords subwords out/sgns out/spelt
    hyperwords nearest out/spelt unconstitutionalities
"""

from hyperwords.cli import Call, launch

_NGRAMS = ("minn", "maxn")
SETTINGS = (*_NGRAMS, "eig", "w_plus_c", "unit_parts", "nrm", "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.loading import named_model
    from hyperwords.stages.blending import subwords

    model = named_model(call, _NGRAMS)
    subwords(model.name, model.path, call["<out>"], model.settings, call.runtime)


if __name__ == "__main__":
    launch(__file__)
