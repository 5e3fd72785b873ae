"""Whether spelling is taken for meaning: rename words to look like others, and see if they become neighbours."""

from collections import Counter
from collections.abc import Sequence, Set
from pathlib import Path
from random import Random
from string import ascii_lowercase

import numpy as np

from hyperwords.vectors.word_vectors import WordVectors

KINDS = ("letter", "ending")
_PAIRS = 200  # Of each kind
_RAREST, _COMMONEST = 50, 2_000
_NEAREST = 10

Planted = dict[str, list[tuple[str, str]]]  # For each kind: words, and their look-alikes


def plant(text: Path, endings: Sequence[str], spared: Set[str]) -> Planted:
    """Rename words throughout a clean text, as if `ridge` were `acorn`, or `corner`. The `spared` keep their names."""
    lines = [line.split() for line in text.read_text("utf-8").splitlines()]
    counts, random = Counter(token for line in lines for token in line), Random(1)
    words = sorted(word for word, count in counts.items() if _RAREST <= count <= _COMMONEST and word.isalpha())
    random.shuffle(words)
    renamed = [word for word in words if word not in spared][: min(len(KINDS) * _PAIRS, len(words) // 3)]
    models = iter(word for word in words if len(word) > 3 and word not in renamed)
    planted, names, taken = Planted({kind: [] for kind in KINDS}), dict[str, str](), {*counts, *spared}
    for at, word in enumerate(renamed):
        kind = KINDS[at % len(KINDS)]
        for model in models:
            name = random.choice(ascii_lowercase) + model if kind == "letter" else model + random.choice(endings)
            if name not in taken:
                taken.add(name)
                names[word] = name
                planted[kind].append((model, name))
                break
    text.write_text("".join(" ".join(names.get(token, token) for token in line) + "\n" for line in lines), "utf-8")
    return planted


def found_near(vectors: WordVectors, planted: Planted) -> dict[str, np.ndarray]:
    """For each pair, whether the look-alike is among the word's ten nearest."""
    return {
        kind: np.array([name in dict(vectors.most_similar(word, topn=_NEAREST)) for word, name in pairs], bool)
        for kind, pairs in planted.items()
    }
