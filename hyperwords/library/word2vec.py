"""A bridge."""

from hyperwords.representations.word2vec import Word2Vec

__all__ = ["Word2Vec"]
