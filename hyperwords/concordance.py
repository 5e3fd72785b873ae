"""List every hit of a word as it is printed, or its frequency in each group.

Usage:
    hyperwords concordance [options] <corpus> <word>

The word may be a phrase or a pattern such as 'crim*'. Several with commas between them, or in a
file, count as one. Each hit has its document's columns, and its line, or its paragraph and page.

Example:
    hyperwords concordance --sort right speeches.csv "human nature"
    hyperwords concordance --vectors out --near oil,coal --top 20 speeches.csv energy
    hyperwords concordance --by year/10 --plot crime.png speeches.csv 'crim*'

Options:
    --sort ORDER          position (the default), or by the words on the left or on the right.
    --near WORDS          Sort by how near each hit's context is to these words. It needs --vectors.
    --vectors PATH        The model that says what is near.
    --top N               List only the first N (default: all).
    --width N             How many words to show on each side (default: 7).
    --by COLUMNS          Give the frequency in each group instead: party, year/10, year:1880,1946.
    --unit NAME           What the intervals count as one observation: document, line or a column.
                          By default, the column that the groups belong to, such as the speaker.
    --json                Print an object for each hit, or for each group.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
    --plot FILE           Draw the frequencies, or where the hits lie, in a .png, .svg or .pdf file.
"""

from hyperwords.cli import Call, launch
from hyperwords.errors import UsageError
from hyperwords.settings import READING, RESOURCES

SETTINGS = (*READING, *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.analysis import concordance
    from hyperwords.cli.answering import answer

    for flag in ("--sort", "--near", "--top", "--width"):
        if call[flag] and call["--by"]:
            raise UsageError(f"{flag} is for the list of hits, and --by gives frequencies instead; drop one")
    answer(call, concordance, call["<corpus>"], call["<word>"])


if __name__ == "__main__":
    launch(__file__)
