"""The words of --vocab and --stop, spelt as the corpus has them."""

from pathlib import Path

from hyperwords.corpus.corpus import Corpus
from hyperwords.formats.word_list import read_words
from hyperwords.progress import log

_EXAMPLES = 3


def listed_words(path: Path, corpus: Corpus) -> set[str]:
    """Those that occur. A notice counts the others."""
    typed = sorted(set(read_words(path)))
    tokens = corpus.preparation.spell(typed, set(typed).intersection(corpus.words))
    known = set(tokens).intersection(corpus.words)
    if absent := [word for word, token in zip(typed, tokens, strict=True) if token not in known]:
        counted, examples = f"{len(absent):,} of its {len(typed):,} words", ", ".join(map(repr, absent[:_EXAMPLES]))
        log.info("%s: %s never occur in %s, such as %s", path, counted, corpus.name, examples)
    return known
