"""Turn text into word vectors, score them, and find out which design choices matter.

import hyperwords as hw

vectors = hw.fit("my.txt")
vectors.most_similar("liberty")
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.0.0"
# DocumentVectorizer is left out, so that `import *` and `help` work without scikit-learn.
__all__ = ["Corpus", "FastText", "KeyedVectors", "Word2Vec", "WordVectors", "find_phrases", "fit", "load"]

# Imported on first use, so that `hyperwords --help` stays quick.
_HOMES = {
    "Corpus": "corpus.corpus",
    "DocumentVectorizer": "analysis.vectorizer",
    "FastText": "representations.fasttext",
    "KeyedVectors": "vectors.word_vectors",
    "Word2Vec": "representations.word2vec",
    "WordVectors": "vectors.word_vectors",
    "find_phrases": "analysis.phrases",
    "fit": "methods.fit",
    "load": "vectors.word_vectors",
}
_GENSIMS = {
    *("LineSentence", "PathLineSentences", "Text8Corpus", "BrownCorpus", "Phrases", "Phraser", "FrozenPhrases"),
    *("CallbackAny2Vec", "Doc2Vec", "TaggedDocument", "Dictionary", "LdaModel", "LsiModel", "TfidfModel"),
    *("load_facebook_model", "load_facebook_vectors"),
}

if TYPE_CHECKING:
    from hyperwords.analysis.phrases import find_phrases
    from hyperwords.analysis.vectorizer import DocumentVectorizer as DocumentVectorizer
    from hyperwords.corpus.corpus import Corpus
    from hyperwords.methods.fit import fit
    from hyperwords.representations.fasttext import FastText
    from hyperwords.representations.word2vec import Word2Vec
    from hyperwords.vectors.word_vectors import KeyedVectors, WordVectors, load
else:  # A type checker that saw this would allow any name.

    def __getattr__(name: str) -> object:
        if name in _GENSIMS:  # `from hyperwords import X` would swallow the text of an AttributeError.
            other_way = ", or open the .bin file with hyperwords.load" * name.startswith("load_")
            raise ImportError(f"{name} stays gensim's; import it from gensim{other_way}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
