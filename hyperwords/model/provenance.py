"""Where a value came from: the corpus, how its text was prepared, and the method with its settings."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, Protocol, Self

from hyperwords.corpus.preparation import OLDER_KEYS, Preparation
from hyperwords.formats.artefact import (
    SIDECAR,
    Draft,
    PathLike,
    Sidecar,
    beside,
    damaged_sidecar,
    load_sidecar,
    without_folders,
)

_RECORDED = {"method": str | None, "corpus": str | None, "settings": dict}


class Prepared(Protocol):
    """A corpus, as far as a provenance needs it."""

    @property
    def name(self) -> str: ...

    @property
    def preparation(self) -> Preparation: ...


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """`Provenance()` is that of vectors of which nothing is known. None names a folder, so any may be shared."""

    method: str | None = None  # Its last step, such as sgns
    settings: Mapping[str, Any] = field(default_factory=dict)  # Of the steps after reading, by their names in Settings
    corpus: str | None = None
    preparation: Preparation = field(default_factory=Preparation)

    @classmethod
    def of(cls, corpus: Prepared) -> Self:
        """That of a text on which no step has run."""
        name = os.fsencode(PurePath(corpus.name).name or corpus.name).decode(errors="replace")  # Whatever the locale
        return cls(corpus=name, preparation=corpus.preparation)

    def after(self, method: str | None, /, **settings: Any) -> Self:
        """That of the value which a further step makes with these settings."""
        return replace(self, method=method, settings={**self.settings, **without_folders(settings)})

    def record(self, draft: Draft) -> None:
        """Put it in the sidecar of a file that is made to be shared, without the replacements and the phrases."""
        # A step may have settled what was left open, such as --neg.
        given = draft.origin.settings
        settled = {name: self.settings.get(name) if value is None else value for name, value in given.items()}
        draft.notes |= {
            "settings": settled,
            "provenance": {"method": self.method, "corpus": self.corpus, "settings": dict(self.settings)},
            "preparation": self.preparation.record(),
        }

    def save(self, draft: Draft) -> None:
        """Keep all of it with a model, or with what a model is made from."""
        self.record(draft)
        self.preparation.save(draft)

    @classmethod
    def read(cls, stem: PathLike, sidecar: Sidecar, words: Sequence[str] = ()) -> Self:
        """That of an artefact of any release, whose vocabulary is `words`."""
        preparation = Preparation.read(stem, sidecar, words)
        record = sidecar["provenance"] if "provenance" in sidecar else _upgraded(sidecar)
        if not (isinstance(record, dict) and all(isinstance(record.get(key), kind) for key, kind in _RECORDED.items())):
            raise damaged_sidecar(beside(stem, SIDECAR))
        return cls(
            method=record.get("method"),
            settings=record["settings"],
            corpus=record.get("corpus"),
            preparation=preparation,
        )


def provenance_beside(stem: PathLike) -> Provenance:
    """That of an artefact. Nothing is known of a file that has no sidecar."""
    return Provenance.read(stem, load_sidecar(beside(stem, SIDECAR)) or {})


def _upgraded(sidecar: Sidecar) -> dict[str, Any]:
    """Older sidecars have one table, `history`, for all of this. The oldest have only their own stage's settings."""
    older = sidecar.get("settings", {}) | sidecar.get("history", {})
    method = older.get("method", sidecar.get("stage") if "losses" in sidecar else None)
    # `spelling` was the weight of n-grams in known words, which no longer take any.
    dropped = (*OLDER_KEYS, "method", "ranked", "representation", "spelling")
    return {"method": method, "settings": without_folders({name: older[name] for name in older if name not in dropped})}
