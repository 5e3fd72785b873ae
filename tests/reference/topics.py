"""A made-up language whose words fall into topics, so that any method can tell which belong together."""

import itertools
import random

TOPICS = [[f"{topic}{letter}" for letter in "abcdef"] for topic in ("river", "market", "garden", "engine")]


def text(seed=0, lines=600):
    """Raw text, with capitals and full stops."""
    draw = random.Random(seed)
    return "".join(" ".join(draw.choices(draw.choice(TOPICS), k=8)).capitalize() + ".\n" for _ in range(lines))


def chatter(lines=100):
    """Lines that mix the topics. GloVe learns nothing from words that never meet."""
    draw = random.Random(0)
    return "".join(" ".join(draw.choices([*itertools.chain(*TOPICS)], k=8)) + "\n" for _ in range(lines))


def similarity_set():
    words = [word for topic in TOPICS for word in topic[:3]]
    return "".join(f"{x} {y} {int(x[:-1] == y[:-1])}\n" for x, y in itertools.combinations(words, 2))


def analogy_set():
    return "".join(f"{x[0]} {x[1]} {y[0]} {y[1]}\n" for x, y in itertools.permutations(TOPICS, 2))


def snapshot(folder):
    """The date of each file, hidden ones too."""
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}
