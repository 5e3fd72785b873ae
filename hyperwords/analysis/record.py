"""What an analysis was asked, and of which vectors, corpora and lists: all that is needed to repeat it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hyperwords.formats.artefact import PathLike
from hyperwords.rendering.elements import Command, Element


@dataclass
class Record:
    analysis: str = "analysis"
    command: list[str] = field(default_factory=list)  # The words of the command line, if there was one
    arguments: dict[str, Any] = field(default_factory=dict)  # With the defaults filled in
    vectors: list[Any] = field(default_factory=list)
    corpora: list[Any] = field(default_factory=list)
    word_lists: dict[str, list[str]] = field(default_factory=dict)  # Those that were read from files
    files: list[PathLike] = field(default_factory=list)  # What it read, which no output may replace

    def methods(self) -> str:
        return ""

    def works(self) -> list[str]:
        return []

    def elements(self) -> Iterator[Element]:
        yield Command(self.analysis)

    def sidecar(self) -> dict[str, Any]:
        return {}
