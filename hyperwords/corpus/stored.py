"""A bridge."""

from hyperwords.corpus.corpus import Corpus


def save_encoded(corpus, path, **notes):
    corpus.save(path, **notes)


def load_encoded(path, runtime=None):
    return Corpus(path, None, runtime)
