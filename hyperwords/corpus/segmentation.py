"""Refuse text in a script that has no spaces between its words, unless they were put in."""

import re

import numpy as np

from hyperwords.corpus.tokens import TokenList
from hyperwords.errors import InputError

_SAMPLE = 2000
_FEWEST_CHARACTERS = 300
# The languages, their letters, a mean length of run that only clauses reach, and programs that cut them into words
_SCRIPTS = [
    (
        "Chinese or Japanese",
        "\u3005\u3041-\u30ff\u3400-\u9fff",
        4,
        "jieba for Chinese or MeCab for Japanese",
    ),
    ("Thai", "\u0e01-\u0e5b", 15, "PyThaiNLP"),
    ("Lao or Khmer", "\u0e81-\u0edf\u1780-\u17ff", 15, "ICU's word breaker"),
]


def check_segmented(name: str, words: TokenList, counts: np.ndarray) -> None:
    """Each clause would be one word. A text that only quotes such a language now and then is let through."""
    total = int(counts.sum())
    places = np.linspace(0, total, min(total, _SAMPLE), endpoint=False)
    sample = " ".join(words.take(np.searchsorted(np.cumsum(counts), places, "right")))
    for languages, letters, longest, segmenters in () if sample.isascii() else _SCRIPTS:
        runs = np.array([len(run) for run in re.findall(f"[{letters}]+", sample)], np.int64)
        if runs.sum() >= max(_FEWEST_CHARACTERS, len(sample) / 5) and np.average(runs, weights=runs) > longest:
            problem = f"this {languages} text has no spaces between its words, so each clause would be one word"
            raise InputError(name, f"{problem}; run a segmenter on it first, such as {segmenters}")
