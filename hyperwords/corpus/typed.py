"""Spell a word that the user types as a corpus would: cleaned, replaced and joined as its text was."""

import re
from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import Any

from hyperwords.limits import MAX_PHRASE_WORDS, MAX_TOKEN_BYTES
from hyperwords.settings import RESPELLING, Settings

History = Mapping[str, Any]

_PLAIN = re.compile(r"[A-Za-z0-9]+(?:[ '_-][A-Za-z0-9]+)*")  # No rule changes more than the case of these.
_UNWRITABLE = re.compile("[\0\r\n\ud800-\udfff]")


def spelled(words: Sequence[str], history: History, joiner: str = "_") -> list[str]:
    """Each word or phrase as one token of the text that has this history. It is empty if cleaning leaves nothing."""
    if not _any(history, "clean", *RESPELLING):
        return list(words)
    for stage in stages_of(history):
        words = _cleaned_once(words, stage)
        if table := stage.get("replacements"):
            words = [_replaced(text, table) for text in words]
    return [text.replace(" ", joiner) for text in words]


def as_listed(words: Sequence[str], known: Container[str], history: History) -> list[str]:
    """The words of a list, each as it stands if it is `known`, and otherwise `spelled`."""
    if rules_of(history) == 1 and not _any(history, *RESPELLING):
        return list(words)  # Release 1.0 took lists so, and its checkpoints depend on the vocabulary that it chose.
    unknown = [word for word in words if word not in known]
    spellings = dict(zip(unknown, spelled(unknown, history), strict=True))
    return [spellings.get(word, word) for word in words]


def cleaned(texts: Sequence[str], history: History) -> list[str]:
    """Each text as the cleaning alone leaves it, with one space between its tokens."""
    for stage in stages_of(history):
        texts = _cleaned_once(texts, stage)
    return list(texts)


def stages_of(history: History) -> list[History]:
    """The histories of each time that the text was read, from the first. clean_corpus's comes before a stage's own."""
    return [*stages_of(history["prepared"]), history] if "prepared" in history else [history]


def has_phrases(history: History) -> bool:
    return _any(history, "phrases")


def rules_of(history: History) -> int | None:
    """The version of the rules that last cleaned the text, or None if none is known to have."""
    return next((stage["rules"] for stage in reversed(stages_of(history)) if stage.get("rules")), None)


def _any(history: History, *names: str) -> bool:
    return any(stage.get(name) for stage in stages_of(history) for name in names)


def _cleaned_once(texts: Sequence[str], stage: History) -> list[str]:
    if not stage.get("clean"):
        return [" ".join(re.findall(r"\S+", text, re.ASCII)) for text in texts]
    done = {text: text if stage.get("keep_case") else text.lower() for text in texts if _PLAIN.fullmatch(text)}
    if others := [text for text in texts if text not in done and len(text) <= MAX_TOKEN_BYTES // 16]:
        from hyperwords.corpus.clean import clean_text  # It brings in numba, which most queries do without.

        settings = _settings(bool(stage.get("ascii")), bool(stage.get("keep_case")))
        lines = "".join(_UNWRITABLE.sub(" ", text) + "\n" for text in others)
        done |= zip(others, clean_text(lines, settings).split("\n"), strict=False)
    return [done.get(text, text) for text in texts]


@cache
def _settings(ascii: bool, keep_case: bool) -> Settings:
    """Making them takes longer than cleaning a word."""
    return Settings(ascii=ascii, keep_case=keep_case)


def _replaced(text: str, table: Mapping[str, str]) -> str:
    """As `rewrite` does it: from the left, and the longest first."""
    tokens, done = text.split(" "), []
    while tokens:
        length = next((n for n in range(min(len(tokens), MAX_PHRASE_WORDS), 0, -1) if " ".join(tokens[:n]) in table), 1)
        old, tokens = " ".join(tokens[:length]), tokens[length:]
        done.append(table.get(old, old))
    return " ".join(done)
