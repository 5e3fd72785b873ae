"""The words of --vocab and --stop, spelt as the corpus has them."""

from hyperwords.corpus.corpus import Corpus
from hyperwords.formats.word_list import Words, read_words, word_files
from hyperwords.progress import log

_EXAMPLES = 3


def listed_words(words: Words, corpus: Corpus) -> set[str]:
    """Those that occur. A warning counts the others."""
    typed, known = sorted(set(read_words(words))), set(corpus.words)
    tokens = corpus.preparation.spell(typed, known)
    if absent := [word for word, token in zip(typed, tokens, strict=True) if token not in known]:
        counted, examples = f"{len(absent):,} of its {len(typed):,} words", ", ".join(map(repr, absent[:_EXAMPLES]))
        name = next(iter(word_files(words)), "the list")
        log.warning("%s: %s never occur in %s, such as %s", name, counted, corpus.name, examples)
    return known.intersection(tokens)
