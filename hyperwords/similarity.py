"""Print the cosine of each pair of words in a file.

Usage:
    hyperwords similarity [options] [<rep>] <path> <pairs>

<path> is a model, a folder that holds one, or a word2vec, fastText or GloVe file. <pairs> has two
words at the start of each line, so a test set will do; - is standard input. A model with n-grams
guesses the vector of an unknown word if --oov is not given, and the pair's line ends in `guessed`.
Any other pair with an unknown word is printed with 0 and a warning, unless --oov skip leaves it out.

Example:
    echo "war peace" | hyperwords similarity out -

Options:
    --json                Print an object for each pair.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "oov", "exact_case", "encoding", "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model
    from hyperwords.cli.queries import similarity
    from hyperwords.formats.word_pairs import read_word_pairs

    model = named_model(call, ["oov"] * ("oov" in call.typed) + ["exact_case"])
    answer(call, similarity, model, read_word_pairs(call["<pairs>"], model.settings.encoding))


if __name__ == "__main__":
    launch(__file__)
