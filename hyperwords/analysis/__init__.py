"""The questions that people train vectors to ask: why, which is better, how surely, what changed, and what words mean.

Each is a function that takes vectors or a corpus, and its command's flags as keywords, and returns a `Result`.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

__all__ = ["Result", "align", "axis", "compare", "concordance", "describe", "documents", "drift", "explain"]
__all__ += ["senses", "stability", "usage", "weat", "wordmap"]


def __getattr__(name: str) -> Any:
    """A bridge, while the modules move."""
    root = Path(__file__).parent
    for start in (f"@analysis\ndef {name}(", f"\ndef {name}(", f"\nclass {name}(") if name in __all__ else ():
        for file in root.rglob("*.py"):
            if start in file.read_text("utf-8"):
                module = ".".join(file.relative_to(root).with_suffix("").parts)
                return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
