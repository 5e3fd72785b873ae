"""Check the scores of documents, and DocumentVectorizer's features, against the labels of 20 Newsgroups.

Usage:
    labelled_documents.py [--no-doc2vec] <folder>

<folder> holds 20news-bydate-train and 20news-bydate-test. The posts' headers, which name their groups, are dropped.
All vectors are built from the training posts, and all figures are from the test posts. Prints two tables of
docs/meaning.md.

Options:
    --no-doc2vec    Leave out gensim's Doc2Vec, which takes most of the time.
"""

import logging
import time
from pathlib import Path
from typing import Any

import numpy as np
from docopt import docopt
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import hyperwords as hw
from hyperwords.analysis import documents
from hyperwords.progress import log

SEEDS = {
    "rec.autos": "car,engine,dealer",
    "rec.sport.hockey": "hockey,puck,goalie",
    "sci.crypt": "encryption,key,cipher",
    "sci.med": "doctor,disease,patient",
    "sci.space": "space,orbit,launch",
    "soc.religion.christian": "god,church,jesus",
    "talk.politics.guns": "gun,firearm,weapon",
    "talk.politics.mideast": "israel,arab,palestinian",
}
EXPAND = 20


def read(folder: Path) -> tuple[list[str], np.ndarray]:
    files = sorted(folder.glob("*/[0-9]*"))
    texts = [file.read_text("latin-1").partition("\n\n")[2] for file in files]
    printable = ["".join(each if each.isprintable() or each == "\n" else " " for each in text) for text in texts]
    return printable, np.array([file.parent.name for file in files])


def dictionaries(vectors: hw.WordVectors, texts: list[str], labels: np.ndarray) -> None:
    """How often a post of the group gets more than a post of another: the area under the ROC curve."""
    corpus, areas = hw.Corpus(texts), []
    print(f"group | hits of the seeds | hits with {EXPAND} more words | score of the seeds | score with {EXPAND} more")
    for group, seeds in SEEDS.items():
        runs = [documents(vectors, corpus, concept=seeds, expand=count) for count in (0, EXPAND)]
        measures = [np.array([row[name] for row in run]) for name in ("hit_rate", "score") for run in runs]
        areas.append([roc_auc_score(labels == group, np.nan_to_num(each)) for each in measures])
        print(group, *(f"{area:.3f}" for area in areas[-1]), sep=" | ")
    print("mean", *(f"{area:.3f}" for area in np.mean(areas, axis=0)), sep=" | ", flush=True)


def doc2vec(train: list[list[str]], test: list[list[str]], dim: int) -> list[np.ndarray]:
    """Distributed bag of words, which is the quicker of its two models."""
    tagged = [TaggedDocument(tokens, [at]) for at, tokens in enumerate(train)]
    model = Doc2Vec(tagged, dm=0, vector_size=dim, min_count=5, sample=1e-4, epochs=20, workers=1)
    return [normalize(model.dv.vectors), normalize([model.infer_vector(tokens) for tokens in test])]


def main() -> None:
    arguments = docopt(__doc__)
    log.setLevel(logging.ERROR)
    folder = Path(arguments["<folder>"])
    (train, known), (test, truth) = (read(folder / f"20news-bydate-{part}") for part in ("train", "test"))
    ours = hw.DocumentVectorizer()

    def transformed(vectorizer: Any) -> list[Any]:
        return [vectorizer.fit_transform(train), vectorizer.transform(test)]

    def tokens(texts: list[str]) -> list[list[str]]:
        return list(map(ours.vectors_.tokenize, texts))

    ways = {
        "DocumentVectorizer": lambda: transformed(ours),
        "TF-IDF": lambda: transformed(TfidfVectorizer(sublinear_tf=True)),
        "Doc2Vec": lambda: doc2vec(tokens(train), tokens(test), ours.vectors_.dim),
    }
    few = np.concatenate(
        [np.random.default_rng(1).permutation(np.flatnonzero(known == each))[:10] for each in np.unique(known)]
    )
    print("features | how many | accuracy | with 10 labelled posts a group | CPU seconds")
    for name in list(ways)[: 2 if arguments["--no-doc2vec"] else 3]:
        began = time.process_time()
        learnt, unseen = ways[name]()
        seconds = time.process_time() - began
        scores = [LinearSVC().fit(learnt[rows], known[rows]).score(unseen, truth) for rows in (slice(None), few)]
        print(
            name, f"{learnt.shape[1]:,}", *(f"{each:.1%}" for each in scores), f"{seconds:.0f}", sep=" | ", flush=True
        )
    dictionaries(ours.vectors_, test, truth)


if __name__ == "__main__":
    main()
