"""Score word vectors by training a part-of-speech tagger on them.

Usage:
    hyperwords pos_eval [options] [<rep>] <path> <train> <dev> <test>
    hyperwords pos_eval [options] --random <train> <dev> <test>

<rep> is SVD, a trainer's name such as SGNS, or VECTORS for a word2vec or GloVe file.
The three files are CoNLL-U, or `word tag` lines with an empty line after each sentence.
Prints the accuracy on dev and on test. Coverage, and the accuracy on words that are not in
<train>, go to stderr.

Example:
    hyperwords pos_eval --tags upos SGNS out/sgns train.conllu dev.conllu test.conllu

Options:
    --tags xpos|upos      The column of a CoNLL-U file to learn (default: xpos).
    --random              The baseline: a random vector of length --dim for each training word.
    --json                Print an object with all the accuracies, a 95% bootstrap interval,
                          the coverage, and a signature of the settings and the data.
    -o FILE               Write the rows (.csv, .tsv), JSON (.json, .jsonl), a page (.html) or .txt.
"""

from hyperwords.cli import Call, launch
from hyperwords.settings import LOADING

SETTINGS = (*LOADING, "dim", "exact_case", "encoding", "seed", "cpu")


def main(call: Call) -> None:
    from hyperwords.cli.answering import answer
    from hyperwords.cli.evaluations import score_by_tagger
    from hyperwords.cli.loading import named_model
    from hyperwords.evaluation.tagging import TAGS, load_tagging_task
    from hyperwords.stages.tagging import require_tagger

    files, tags = [call["<train>"], call["<dev>"], call["<test>"]], call.value("--tags", TAGS, "xpos")
    if call["--random"]:
        call.refuse(LOADING, "to random vectors")
        model, name, path, settings = None, "RANDOM", "-", call.settings(shown=["dim", "exact_case", "seed"])
    else:
        call.refuse(["dim"], "without --random")
        model = named_model(call, ["exact_case", "seed"])
        name, path, settings = model.name, model.path, model.settings
    require_tagger()
    task = load_tagging_task(files, tags, settings)
    answer(call, score_by_tagger, model, task, name=name, path=path, settings=settings, runtime=call.runtime)


if __name__ == "__main__":
    launch(__file__)
