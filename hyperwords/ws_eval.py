"""Score word vectors on word similarity, by Spearman's rho.

Usage:
    hyperwords ws_eval [options] [<rep>] <path> <task>...

<rep> is PPMI, SVD, a trainer's name such as SGNS, or VECTORS for a word2vec or GloVe file.
A <task> is a file of `word word score` rows, or a name that `hyperwords testsets` lists.
Prints a line for each task, and its coverage on stderr.

Example:
    hyperwords ws_eval --oov skip SGNS out/sgns bruni_men simlex999

Options:
    --json                Print an object for each task, with a 95% bootstrap interval, the
                          coverage, and a signature of the settings and the test set.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "oov", "exact_case", "column", "encoding", "seed", "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.answering import answer
    from hyperwords.cli.evaluations import score_on_sets
    from hyperwords.cli.loading import named_model
    from hyperwords.evaluation.tasks import load_similarity_task

    model = named_model(call, ["oov", "exact_case", "column"])
    tasks = [load_similarity_task(task, model.settings) for task in call["<task>"]]
    answer(call, score_on_sets, model, tasks, model=model, command=call.name)


if __name__ == "__main__":
    launch(__file__)
