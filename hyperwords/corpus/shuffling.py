"""A bridge."""

from hyperwords.corpus.samples import shuffled as shuffled
