"""Find the senses that a word has in a corpus, and how their shares change.

Usage:
    hyperwords senses [options] [<rep>] <path> <corpus> <word>

The word's mentions are grouped by the vectors of their contexts, with no number of senses given.
Each sense has its share, the words that describe it, typical quotations, and how often it recurs
when the documents are drawn again. The word may be a phrase or a pattern such as 'crim*'. Several
with commas between them, or in a file, count as one.

Example:
    hyperwords senses --by year/25 --plot energy.png out speeches.csv energy

Options:
    --by COLUMNS          Give each sense's share in each group: party, year/10, year:1880,1946.
    --unit NAME           What is drawn again, and counts as one observation: document, line or a
                          column. By default, the column that the groups belong to.
    --top N               How many words describe a sense (default: 8).
    --passages N          How many quotations to give for each (default: 3).
    --json                Print the senses and their shares as one JSON object.
    -o FILE               Write a row for each mention, with its sense (.csv, .tsv), or JSON (.json,
                          .jsonl), a page (.html) or .txt.
    --plot FILE           Draw the shares in a .png, .svg or .pdf file.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import READING, RESOURCES

SETTINGS = ("eig", "w_plus_c", "unit_parts", "spelling", *READING, "seed", *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.analysis import senses
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    answer(call, senses, named_model(call), call["<corpus>"], call["<word>"])


if __name__ == "__main__":
    launch(__file__)
