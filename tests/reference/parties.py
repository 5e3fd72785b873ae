"""Made-up vectors and speeches, in which it is known what each word and each party means."""

import csv
from pathlib import Path

import numpy as np

TOPICS = ("war", "peace", "trade", "the")
WORDS = [f"{topic}{number}" for topic in TOPICS for number in range(12)]


def matrix(dim=10):
    """A topic's words lie round one direction, and have all sorts of lengths."""
    random = np.random.default_rng(0)
    centres = np.repeat(np.eye(len(TOPICS), dim), 12, axis=0)
    return ((centres + random.normal(0, 0.2, centres.shape)) * random.uniform(0.5, 2, (len(WORDS), 1))).astype("f4")


def some(topic, count=5, start=0):
    return [f"{topic}{number}" for number in range(start, start + count)]


def speeches(count=60):
    """Hawks say `power` among words of war, and doves among words of peace. Both say `budget` among those of trade."""
    random, rows = np.random.default_rng(1), []
    for at in range(count):
        party, lines = ("dove", "hawk")[at % 2], []
        for word, topic in (("power", "war" if party == "hawk" else "peace"), ("budget", "trade")):
            for _ in range(random.integers(1, 4)):
                tokens = random.choice([*some(topic, 12), *some("the", 12), "unknown"], 14).tolist()
                lines.append(" ".join([*tokens[:7], word, *tokens[7:]]))
        about = {"party": party, "year": 1900 + at, "speaker": f"s{at % 12}", "house": "abc"[random.integers(3)]}
        rows.append(about | {"text": "\n".join(lines)})
    return rows


def write_vectors(path, words=WORDS, values=None):
    rows = zip(words, (matrix() if values is None else values).tolist(), strict=True)
    Path(path).write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows), "utf-8")
    return path


def write_speeches(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_sheet(path, separator=","):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def svg_texts(path):
    from xml.etree import ElementTree

    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def write_columns(path, columns):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path
