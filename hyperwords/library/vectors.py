"""A bridge: these are in hyperwords.vectors.word_vectors now."""

from hyperwords.vectors.word_vectors import KeyedVectors, WordVectors, load

__all__ = ["KeyedVectors", "WordVectors", "load"]
