"""Say why two words are close: the contexts that they share.

Usage:
    hyperwords explain [options] [<rep>] <path> <word1> <word2>

Lists the contexts that add most to the PPMI cosine of the two words. Any model but PPMI needs the
corpus or the counts that it was built from. The corpus is read and windowed as the model records,
unless flags or a preset say otherwise.

Example:
    hyperwords explain --corpus my.txt out army navy

Options:
    --corpus PATH         The text that it was built from. Adds counts, and passages that show them.
    --counts FILE         The counts that it was built from, as corpus2counts writes them.
    --top N               How many contexts to list (default: 10).
    --passages N          How many passages for each word and context (default: 1).
    --json                Print one object, not tables.
    -o FILE               Write the contexts (.csv, .tsv), JSON (.json), a page (.html) or .txt.
"""

from hyperwords.cli import Call, launch
from hyperwords.methods.steps import PPMI
from hyperwords.settings import LOADING, RESOURCES

SETTINGS = (*LOADING, "exact_case", *PPMI.depends_on(), *RESOURCES)
METHOD = "ppmi"
PRESET = "recommended"


def main(call: Call) -> None:
    from hyperwords.analysis.explanation import explain
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    answer(call, explain, named_model(call), call["<word1>"], call["<word2>"], preset=call["--preset"])


if __name__ == "__main__":
    launch(__file__)
