"""Score each document for a concept and compare groups of them, or give each a vector.

Usage:
    hyperwords documents [options] [<rep>] <path> <corpus>

A document's vector is the mean of its words', in which frequent words weigh little, less what all
the documents have in common. A score is a cosine with that vector. WORDS is a file, or words with
commas between them. Those of --concept may be phrases, or patterns such as 'crim*'.

Example:
    hyperwords documents --concept war,army --expand 10 --by party -o scores.csv out speeches.csv
    hyperwords documents --query "the gold standard" out speeches.csv

Options:
    --concept WORDS       Score each document by its nearness to these seeds.
    --expand N            Add the N words that are nearest to the seeds.
    --min-count N         Add only words that were seen this many times (default: 20, or 5 in a
                          million tokens if that is more).
    --list FILE           Write the concept's words to a .csv or .txt file, to prune and give back
                          to --concept.
    --axis WORDS:WORDS    Score each between two poles: above 0 is towards the first.
    --query TEXT          Find the documents that are nearest to this text.
    --by COLUMNS          Compare the scores of groups, as in party,year or year/10 or year:1880.
    --unit NAME           What counts as one observation: a column, or document. By default, the
                          column that the groups belong to, such as the speaker.
    --sample FILE         Write passages from across the range of scores to a .csv file, to be coded.
    --sample-size N       How many (default: 50).
    --keep-common         Do not take out what the documents have in common.
    --top N               How many documents to list at each end, or for --query (default: 10).
    --json                Print an object for each document, or for each group with all the effects.
    -o FILE               Write each document's row (.csv, .tsv), JSON (.json, .jsonl), a page
                          (.html) or .txt.
    --plot FILE           Draw it in a .png, .svg or .pdf file.
"""

from hyperwords.cli import Call, launch
from hyperwords.errors import UsageError
from hyperwords.options import Whole
from hyperwords.settings import READING, RESOURCES

SETTINGS = ("eig", "w_plus_c", "unit_parts", "spelling", *READING, *RESOURCES)


def main(call: Call) -> None:
    from hyperwords.analysis import documents
    from hyperwords.cli.answering import answer
    from hyperwords.cli.loading import named_model

    if call["--list"] and not call["--concept"]:
        raise UsageError("--list writes the words of a concept; add --concept, or drop it")
    if call["--sample"] and not (call["--concept"] or call["--axis"] or call["--query"]):
        raise UsageError("--sample is drawn by the scores; add --concept, --axis or --query")
    if call["--sample-size"] and not call["--sample"]:
        raise UsageError("--sample-size is for the passages of --sample; add that, and a file's name")
    size = call.value("--sample-size", Whole(2, 100_000), 50)
    also = {call["--list"]: lambda found: found.dictionary, call["--sample"]: lambda found: found.sample(size)}
    answer(call, documents, named_model(call), call["<corpus>"], also=also)


if __name__ == "__main__":
    launch(__file__)
