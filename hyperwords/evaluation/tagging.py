"""Part-of-speech tagging as a test of embeddings (Song et al. 2018, section 3.3): the data, and the scores."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hyperwords.errors import InputError
from hyperwords.evaluation.measures import accuracy
from hyperwords.evaluation.significance import bootstrap_interval
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.tagged import TAG_COLUMNS, Sentence, read_tagged
from hyperwords.options import Choice
from hyperwords.settings import Settings

MAX_TAGS = 1_000  # A CRF's work grows with the square of their number.
TAGS = Choice(*TAG_COLUMNS)


@dataclass(frozen=True)
class TaggingTask:
    name: str
    parts: dict[str, list[Sentence]]  # train, dev and test

    def words(self, part: str) -> list[str]:
        return [word for sentence in self.parts[part] for word in sentence.words]

    def tags(self, part: str) -> list[str]:
        return [tag for sentence in self.parts[part] for tag in sentence.tags]

    @cached_property
    def tag_set(self) -> list[str]:
        """The tags that a tagger can learn. Any other is always wrong."""
        return sorted(set(self.tags("train")))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.parts).encode()).hexdigest()[:12]


@dataclass(frozen=True, eq=False)
class TaggingResult:
    """Each mask has one entry for each token of a part, dev or test."""

    task: str
    signature: str
    right: dict[str, np.ndarray]
    unseen: dict[str, np.ndarray]  # The tokens whose word is not in the training file.
    covered: np.ndarray  # The test tokens that have a vector.
    epoch: int  # The one that did best on dev, and is scored.

    @property
    def accuracy(self) -> dict[str, float]:
        """dev and test, then dev_unseen and test_unseen where the part has such words."""
        scores = {part: float(right.mean()) for part, right in self.right.items()}
        unseen = {part: self.right[part][mask] for part, mask in self.unseen.items() if mask.any()}
        return scores | {f"{part}_unseen": float(right.mean()) for part, right in unseen.items()}

    def coverage(self) -> str:
        return f"{self.covered.sum():,} of {len(self.covered):,} tokens covered ({self.covered.mean():.1%})"

    def summary(self, seed: int = 1) -> dict[str, Any]:
        """The accuracies, the test's interval, coverage and signature, ready for JSON."""
        interval = bootstrap_interval(accuracy(self.right["test"]), np.ones_like(self.covered), seed)
        scores = {"task": self.task, **dict.fromkeys(("dev", "test", "dev_unseen", "test_unseen")), **self.accuracy}
        counts = {"unseen": self.unseen["test"].sum(), "covered": self.covered.sum(), "total": len(self.covered)}
        rest = {"test_interval": list(interval), "epoch": self.epoch, "signature": self.signature}
        return scores | {name: int(count) for name, count in counts.items()} | rest


def load_tagging_task(files: Sequence[PathLike], tags: str = "xpos", settings: Settings | None = None) -> TaggingTask:
    """Read the train, dev and test files, and refuse any that could not be scored together."""
    paths = dict(zip(("train", "dev", "test"), files, strict=True))
    tags, encoding = TAGS.read("--tags", tags), (settings or Settings()).encoding
    task = TaggingTask(str(paths["test"]), {part: read_tagged(path, tags, encoding) for part, path in paths.items()})
    if len(task.tag_set) > MAX_TAGS:
        problem = f"{len(task.tag_set):,} different tags, where {MAX_TAGS:,} is the most"
        raise InputError(paths["train"], f"{problem}; put the word before its tag, or use --tags upos")
    for part in ("dev", "test"):
        if np.isin(task.tags(part), task.tag_set).mean() < 0.5:
            raise InputError(paths[part], f"most of its tags are not in {paths['train']}; use files of one tag set")
    return task
