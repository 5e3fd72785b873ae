"""Say whether one model scores better than another, and where the two disagree.

Usage:
    hyperwords compare [options] [<rep1>] <path1> [<rep2>] <path2> [<task>...]

Scores both on the items that both cover, with a paired bootstrap interval for the difference. Then
lists the words whose neighbours differ most. A <rep> is PPMI, SVD, a trainer such as SGNS, or
VECTORS. A <task> is a word similarity or analogy set: a path, or a name that `testsets` lists.

Example:
    hyperwords compare SGNS out/sgns SVD out/svd bruni_men simlex999 google
    hyperwords compare --second "--eig 1" SVD out/svd SVD out/svd bruni_men

Options:
    --first FLAGS         Load flags for the first model alone, in quotes. Others apply to both.
    --second FLAGS        Load flags for the second model alone.
    --top N               How many words to list (default: 10).
    --neighbours N        How many neighbours of each word to compare (default: 50, or half of the
                          words if that is fewer).
    --words N             Compare neighbours among this many of the most frequent words that both
                          have (default: 5000).
    --json                Print one object, not tables.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
    --plot FILE           Draw the differences in a .png, .svg or .pdf file.
"""

import shlex
from typing import TYPE_CHECKING

from hyperwords.cli import Call, launch
from hyperwords.cli.usage import Usage
from hyperwords.errors import UsageError
from hyperwords.progress import log
from hyperwords.settings import LOADING

if TYPE_CHECKING:
    from hyperwords.cli.loading import NamedModel

SETTINGS = (*LOADING, "exact_case", "column", "epsilon", "restrict", "seed", "encoding", "cpu")


def main(call: Call) -> None:
    from hyperwords.analysis import compare
    from hyperwords.cli.answering import answer

    models = {"first": _model(call, "first", 1), "second": _model(call, "second", 2)}
    labels = tuple(f"{each.name} {each.path} {call[f'--{side}'] or ''}".strip() for side, each in models.items())
    answer(call, compare, *models.values(), call["<task>"], labels=labels)
    if not call["<task>"]:
        log.info("to see which scores better, add test sets such as bruni_men and google")


def _model(call: Call, side: str, number: int) -> "NamedModel":
    """It has the load flags that were typed for both models, with those of --first or --second on top."""
    from hyperwords.cli.loading import named_model

    usage = Usage("Usage:\n    hyperwords load [options]", LOADING)
    try:
        arguments = usage.parse(shlex.split(call[f"--{side}"] or ""))
    except ValueError:  # UsageError is one, and so is an open quotation mark.
        arguments = None
    if arguments is None:
        raise UsageError(f'--{side} takes load flags in quotes, as in --{side} "--eig 0 --w+c"; see --help')
    own = Call(call.name, usage, arguments | {"--preset": arguments["--preset"] or call["--preset"]})
    own.typed = {setting: value for setting, value in call.typed.items() if setting in LOADING} | own.typed
    own.runtime = call.runtime
    return named_model(own, (), call[f"<rep{number}>"], call[f"<path{number}>"])


if __name__ == "__main__":
    launch(__file__)
