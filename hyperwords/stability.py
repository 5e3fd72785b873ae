"""Say whether a word's neighbours would come out again from similar text.

Usage:
    hyperwords stability [options] <corpus> <word>...

Builds vectors from the corpus, and again from each of several bootstrap samples of its documents.
Gives each neighbour the share of the samples in which it recurs, and an interval for its cosine. It
takes the flags of corpus2vectors, and as long as that does for each sample, however many words are
named. The defaults below are those of blend; a run prints its own.

Example:
    hyperwords stability --method svd my.txt war liberty

Options:
    --method NAME         {methods} (default: blend).
    --samples N           How many samples to build from (default: 25).
    --unit NAME           What is drawn: document (the default), line, or a column such as author.
    --top N               How many neighbours to follow (default: 10).
    --min-count N         Take as neighbours only words that the corpus has this many times or more.
    --json                Print an object for each word, not tables.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
    --plot FILE           Draw it in a .png, .svg or .pdf file.
"""

from hyperwords.cli import Call, launch
from hyperwords.cli.pipelines import ALL_FLAGS, read_method

SETTINGS = (*ALL_FLAGS, "exact_case")
METHOD = "blend"
PRESET = "recommended"


def main(call: Call) -> None:
    method = read_method("--method", call["--method"] or METHOD)
    from hyperwords.analysis import stability
    from hyperwords.analysis.arguments import open_words
    from hyperwords.cli.answering import answer

    answer(
        call, stability, call["<corpus>"], [word for each in call["<word>"] for word in open_words(each)], method=method
    )


if __name__ == "__main__":
    launch(__file__)
