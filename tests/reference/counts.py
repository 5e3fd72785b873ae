"""Counts in exact fractions."""

from collections import Counter
from fractions import Fraction


def add_up(weighted_pairs):
    """The cells, and the totals of words and of contexts, as lists in the order in which we write them."""
    cells, words, contexts = Counter(), Counter(), Counter()
    for word, context, weight in weighted_pairs:
        cells[word, context] += weight
        words[word] += weight
        contexts[context] += weight

    def place(totals, token):
        return -totals[token], token.encode()

    return (
        sorted((+cells).items(), key=lambda cell: (place(words, cell[0][0]), place(contexts, cell[0][1]))),
        sorted((+words).items(), key=lambda item: place(words, item[0])),
        sorted((+contexts).items(), key=lambda item: place(contexts, item[0])),
    )


def pairs_in(text):
    rows = [line.split(" ") for line in text.split("\n")[:-1]]
    return [(word, context, Fraction(weight[0]) if weight else 1) for word, context, *weight in rows]


def cells_in(text):
    rows = [line.split(" ") for line in text.split("\n")[:-1]]
    return [((word, context), Fraction(count)) for count, word, context in rows]


def cells_of(counts):
    """The same list from `Counts`."""
    rows = counts.matrix.rows(0, len(counts.words))
    return [
        ((word, counts.contexts[rows.indices[cell]]), rows.data[cell].item())
        for row, word in enumerate(counts.words)
        for cell in range(rows.indptr[row], rows.indptr[row + 1])
    ]
