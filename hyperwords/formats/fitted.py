"""A bridge: these are in hyperwords.model now."""

from typing import Any

from hyperwords.formats.artefact import PathLike, Sidecar
from hyperwords.model.fitted import Factorization, FastTextModel, Fitted, Weights, WordContextMatrix
from hyperwords.model.provenance import provenance_beside

__all__ = ["Factorization", "FastTextModel", "Fitted", "Weights", "WordContextMatrix"]
SPELLING = "words.spelling"


def history_of(sidecar: Sidecar) -> dict[str, Any]:
    parts = (
        sidecar.get("settings"),
        {"method": sidecar.get("stage")} if "losses" in sidecar else {},
        sidecar.get("history", {"rules": 1} if sidecar else {}),
    )
    return {name: value for part in parts if isinstance(part, dict) for name, value in part.items()}


def history_beside(stem: PathLike) -> dict[str, Any]:
    return provenance_beside(stem).history()
