"""Print the cosine of each pair of words in a file.

Usage:
    hyperwords similarity [options] <rep> <path> <pairs>

<rep> is PPMI, SVD, a trainer such as SGNS or GLOVE, or VECTORS for a word2vec, fastText or GloVe
file. <pairs> has two words at the start of each line, so a test set will do; - is standard input.
A pair with an unknown word scores 0, with a warning, unless --oov skip leaves it out.

Example:
    echo "war peace" | hyperwords similarity SVD out/svd -

Options:
    -o FILE               Write to this file, not to standard output.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "oov", "exact_case", "encoding", "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.loading import load_settings
    from hyperwords.formats.word_pairs import read_word_pairs
    from hyperwords.representations.representation_factory import load_representation
    from hyperwords.representations.sources import find_source
    from hyperwords.stages.queries import similarity

    name, path = call["<rep>"], call["<path>"]
    settings = load_settings(call, name, ["oov", "exact_case"])
    with call.printing([*find_source(name, path).files(), call["<pairs>"]]) as print_line:
        pairs = read_word_pairs(call["<pairs>"], settings.encoding)
        for pair in similarity(load_representation(name, path, settings, call.runtime), pairs, settings):
            print_line(f"{pair.first}\t{pair.second}\t{pair.score:z.6f}")


if __name__ == "__main__":
    launch(__file__)
