"""Read a corpus once, and keep it for every later command.

Usage:
    hyperwords index [options] <corpus> <out>

Keeps the tokens, the table and the printed text in the file <out> and in <out>.* beside it. Any
command then takes <out> in place of the corpus, with --where and --by, and gives the same answers
without reading the text again. Make the index again when the text changes.

Example:
    hyperwords index --metadata books.csv books books.index
    hyperwords concordance --where 'year<1750' books.index liberty
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import READING, RESOURCES

SETTINGS = (*READING, *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.stages.indexing import index

    index(call["<corpus>"], call["<out>"], call.settings(), call.runtime)


if __name__ == "__main__":
    launch(__file__)
