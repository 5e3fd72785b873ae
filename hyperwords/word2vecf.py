"""Train SGNS on pairs, with the flags and the files of word2vecf.

Usage:
    hyperwords word2vecf [options] --train FILE --output FILE

The original's scripts call this through scripts/word2vecf, which takes each flag with one dash as
word2vecf does. `sgns --pairs` does the same training and has more options.

Example:
    hyperwords word2vecf --train pairs --output sgns.words --dumpcv sgns.contexts --size 300

Options:
    --train FILE          The `word context` lines.
    --wvocab FILE         The words to keep, as `token count` lines (default: all).
    --cvocab FILE         The contexts to keep, whose counts give the negatives (default: all).
    --output FILE         Where to write the word vectors, in word2vec's format.
    --dumpcv FILE         Where to write the context vectors.
    --binary N            1 for word2vec's binary format, or 0 for text (default: 0).
    --size N              The length of a vector (default: 100).
    --negative N          Negatives for each pair (default: 15).
    --pow X               The power of the contexts' counts (default: 0.75).
    --iters N             Passes over the pairs (default: 1).
    --alpha X             The learning rate at the start (default: 0.025).
    --threads N           Threads (default: the cores that this process may use).
"""

from pathlib import Path

from hyperwords.cli import Call, launch
from hyperwords.errors import UsageError
from hyperwords.options import Whole
from hyperwords.progress import log
from hyperwords.settings import OPTIONS, Runtime, Settings

SETTINGS = ()

# The setting that each flag stands for, and word2vecf's default.
_FLAGS = {
    "--size": ("dim", 100),
    "--negative": ("neg", 15),
    "--pow": ("cds", 0.75),
    "--iters": ("epochs", 1),
    "--alpha": ("alpha", 0.025),
}


def main(call: Call) -> None:
    from hyperwords.stages.original import word2vecf

    values = {name: call.value(flag, OPTIONS[name].kind, default) for flag, (name, default) in _FLAGS.items()}
    settings, runtime = Settings(**values), Runtime(cpu=call.value("--threads", OPTIONS["cpu"].kind))
    format = "word2vec-bin" if call.value("--binary", Whole(0, 1)) else "word2vec"
    words, contexts = call["--output"], call["--dumpcv"]
    if contexts and Path(contexts).resolve() == Path(words).resolve():
        raise UsageError("--output and --dumpcv name the same file; give each its own")
    if bool(call["--wvocab"]) != bool(call["--cvocab"]):
        raise UsageError("--wvocab and --cvocab go together; give both, or neither to keep every token")
    vocabularies = (call["--wvocab"], call["--cvocab"]) if call["--wvocab"] else None
    log.info("%s", " ".join(f"{flag} {values[name]}" for flag, (name, _) in _FLAGS.items()))
    word2vecf(call["--train"], words, contexts, settings, runtime, vocabularies=vocabularies, format=format)


if __name__ == "__main__":
    launch(__file__)
