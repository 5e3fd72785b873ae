"""Score `corpus2vectors` with no flags beside gensim's Word2Vec with no arguments, over the same words."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models.word2vec import LineSentence, Word2Vec

from hyperwords.cli.dispatch import attempt, exit_after
from hyperwords.corpus2vectors import METHOD, PRESET
from hyperwords.evaluation.mean_score import mean_score
from hyperwords.formats.vectors import read_vectors
from hyperwords.settings import preset
from hyperwords.stages.cleaning import clean_corpus
from hyperwords.stages.pipeline import VECTORS, corpus2vectors
from hyperwords.vectors.word_vectors import WordVectors
from scripts.bench.records import say, table


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench.defaults", description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text, as corpus2vectors takes it")
    spaces = train_both(parser.parse_args(argv).corpus)
    scores = {name: mean_score(space) for name, space in spaces.items()}
    rows = [[name, f"{len(spaces[name]):,}", *map("{:.3f}".format, own.values())] for name, own in scores.items()]
    print(table(["", "words", *scores["gensim"]], rows))


def train_both(corpus: Path) -> dict[str, WordVectors]:
    """gensim reads the text as we clean it. Both sets of vectors have the words that they share, in our order."""
    settings = preset(PRESET, METHOD)
    with TemporaryDirectory() as folder:
        say("hyperwords ...")
        corpus2vectors(METHOD, corpus, folder, settings)
        words, ours = read_vectors(Path(folder, VECTORS))
        say("gensim ...")
        clean_corpus(corpus, Path(folder, "clean.txt"), settings)
        theirs = Word2Vec(LineSentence(str(Path(folder, "clean.txt")))).wv
    rows = [row for row, word in enumerate(words) if word in theirs]
    shared = [words[row] for row in rows]
    return {"hyperwords": WordVectors.of(shared, ours[rows]), "gensim": WordVectors.of(shared, theirs[shared])}


if __name__ == "__main__":
    exit_after(lambda: attempt("defaults", lambda: main(sys.argv[1:])))
