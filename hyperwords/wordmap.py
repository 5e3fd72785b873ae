"""Draw a map of words, as a figure or as a page with search and zoom.

Usage:
    hyperwords wordmap [options] [<rep>] <path> <out> [<words>]

<out> ends in .png, .svg, .pdf or .html. The page is one file, and needs no network. <words> is a
file, or words with commas between them; with none, the most frequent content words are mapped.
Prints the clusters that colour the map, and how many of the words' true neighbours it keeps.

Example:
    hyperwords wordmap --around 30 out map.png war,trade,liberty
    hyperwords wordmap out map.html

Options:
    --around N            Add the N nearest words to each of <words>.
    --top N               With no <words>, how many to map (default: 150, or 1,000 on a page).
    --function-words      With no <words>, map words such as the, of and which too.
    --min-count N         Add and list only words that the corpus has this many times or more.
    --clusters N          How many colours (default: up to 8, by the number of words).
    --json                Print an object for each word, not the clusters.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
    --plot FILE           Draw the same map in a .png, .svg or .pdf file too.
"""

from hyperwords.cli import Call, launch
from hyperwords.errors import UsageError
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "seed", "cpu")

_WORDS_ON_A_PAGE = 1_000


def main(call: Call) -> None:
    from hyperwords.analysis import wordmap
    from hyperwords.analysis.result import PLOT_FORMS, form_of
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    out, words = call["<out>"], call["<words>"]
    for flag in ("--top", "--function-words") if words else ("--around",):
        if call[flag]:
            raise UsageError(f"{flag} does not apply {'with' if words else 'without'} a list of words; drop it")
    is_page = form_of(out, PLOT_FORMS) == "html"
    top = {"top": _WORDS_ON_A_PAGE} if is_page and not call["--top"] else {}
    answer(call, wordmap, named_model(call), words, also={out: lambda found: found}, **top)


if __name__ == "__main__":
    launch(__file__)
