"""Turn plain text into word vectors, score them, and find out which design choices matter."""

__version__ = "1.0.0"
