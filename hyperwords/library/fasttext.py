"""A bridge."""

from hyperwords.representations.fasttext import FastText

__all__ = ["FastText"]
