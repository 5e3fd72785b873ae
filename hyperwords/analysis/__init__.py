"""The questions that people train vectors to ask: why, which is better, how surely, what changed, and what words mean.

Each is a function that takes vectors or a corpus, and its command's flags as keywords, and returns a `Result`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Result",
    "align",
    "axis",
    "compare",
    "concordance",
    "describe",
    "documents",
    "drift",
    "explain",
    "senses",
    "stability",
    "usage",
    "weat",
    "wordmap",
]

# Imported on first use, so that a command waits for its own analysis alone.
_HOMES = {
    "Result": "result",
    "align": "alignment",
    "axis": "axes",
    "compare": "comparison",
    "concordance": "hits",
    "describe": "description",
    "documents": "document_scores",
    "drift": "change",
    "explain": "explanation",
    "senses": "word_senses",
    "stability": "bootstrap",
    "usage": "word_usage",
    "weat": "association",
    "wordmap": "maps",
}

if TYPE_CHECKING:
    from hyperwords.analysis.alignment import align
    from hyperwords.analysis.association import weat
    from hyperwords.analysis.axes import axis
    from hyperwords.analysis.bootstrap import stability
    from hyperwords.analysis.change import drift
    from hyperwords.analysis.comparison import compare
    from hyperwords.analysis.description import describe
    from hyperwords.analysis.document_scores import documents
    from hyperwords.analysis.explanation import explain
    from hyperwords.analysis.hits import concordance
    from hyperwords.analysis.maps import wordmap
    from hyperwords.analysis.result import Result
    from hyperwords.analysis.word_senses import senses
    from hyperwords.analysis.word_usage import usage
else:  # A type checker that saw this would allow any name.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
