"""Score word vectors on analogies, by 3CosAdd and 3CosMul.

Usage:
    hyperwords analogy_eval [options] [<rep>] <path> <task>...

<rep> is PPMI, SVD, a trainer's name such as SGNS, or VECTORS for a word2vec or GloVe file.
A <task> is a file of `a a* b b*` rows, a BATS file or folder, or a name that `hyperwords testsets`
lists. Prints a line for each task, and on stderr its coverage and the scores of its sections.
A word beyond --restrict counts as unknown, so --oov says what becomes of its questions.

Example:
    hyperwords analogy_eval --oov skip --restrict 30000 SGNS out/sgns google msr

Options:
    --json                Print an object for each task, with 95% bootstrap intervals, the sections,
                          the coverage, and a signature of the settings and the test set.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "oov", "exact_case", "epsilon", "restrict", "encoding", "seed", "cpu", "memory", "device")


def main(call: Call) -> None:
    from hyperwords.cli.answering import answer
    from hyperwords.cli.evaluations import score_on_sets
    from hyperwords.cli.loading import named_model
    from hyperwords.evaluation.tasks import load_analogy_task
    from hyperwords.native.devices import check_device

    model = named_model(call, ["oov", "exact_case", "epsilon", "restrict"])
    check_device(call.runtime, model.settings)
    tasks = [load_analogy_task(task, model.settings) for task in call["<task>"]]
    answer(call, score_on_sets, model, tasks, model=model, command=call.name)


if __name__ == "__main__":
    launch(__file__)
