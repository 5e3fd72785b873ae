"""How a text became tokens. A corpus and a model each hold this record, and spell what the user types by it."""

import json
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from hyperwords.errors import InputError
from hyperwords.formats.artefact import SIDECAR, Draft, PathLike, Sidecar, beside, reading
from hyperwords.limits import MAX_PHRASE_WORDS, MAX_TOKEN_BYTES
from hyperwords.progress import log
from hyperwords.settings import OPTIONS, Settings

REPLACEMENTS = ".replacements"
PHRASES = ".phrases"
# What older sidecars say of the text, among the settings of the method
OLDER_KEYS = (
    *("encoding", "format", "text", "metadata", "where", "tokens", "clean", "ascii", "keep_case", "lines", "rules"),
    *("replace", "replacements", "phrases", "phrase_list", "prepared"),
)

_SOURCE = ("encoding", "format", "text", "where")
_CLEANING = ("ascii", "keep_case", "lines")
_PLAIN = re.compile(r"[A-Za-z0-9]+(?:[ -][A-Za-z0-9]+)*")  # No rule changes more than the case of these.
_UNWRITABLE = re.compile("[\0\r\n\ud800-\udfff]")
_TOKEN = re.compile(r"\S+", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """The text was read, then cleaned, then its spellings were replaced, and then its phrases were joined.

    `Preparation()` stands for tokens of which nothing is known, such as those of other people's vectors.
    """

    encoding: str = "utf-8"
    format: str | None = None
    text: str | None = None
    metadata: str | None = None  # The table's name, without its folder
    where: str | None = None
    token_lists: bool = False  # Whether it came from Python as tokens, which may be any strings

    clean: bool | None = None  # None where a single stage was given tokens, and cannot know
    ascii: bool = False
    keep_case: bool = False
    lines: str = "keep"

    # What is made to be shared says that these two were done, and does not hold their lists.
    replaced: bool = False
    joined: bool = False
    replacements: Mapping[str, str] = field(default_factory=dict, repr=False)  # Both sides are cleaned.
    phrases: tuple[str, ...] = field(default=(), repr=False)  # Cleaned and replaced, with spaces between their words

    @classmethod
    def of(cls, settings: Settings, clean: bool | None) -> Self:
        """The reading and the cleaning that the settings ask for. `Respelling` adds the replacements and phrases."""
        values = {name: getattr(settings, name) for name in (*_SOURCE, *(_CLEANING if clean else ()))}
        return cls(**values, metadata=settings.metadata.name if settings.metadata else None, clean=clean)

    def then(self, later: "Preparation") -> "Preparation":
        """That of a text which was written out with this one, and read again with `later`."""
        both = replace(self, replaced=self.replaced or later.replaced, joined=self.joined or later.joined)
        if later.clean:
            both = replace(both, ascii=self.ascii or later.ascii, keep_case=self.keep_case and later.keep_case)
        chained = {old: later._replace_in(new) for old, new in self.replacements.items()}
        return replace(both, replacements={**later.replacements, **chained}, phrases=self.phrases + later.phrases)

    def knowing(self, words: Iterable[str]) -> "Preparation":
        """The same, with the phrases of a vocabulary if it had phrases and their list was not kept."""
        if self.phrases or not self.joined:
            return self
        parts = (word.split("_") for word in words if "_" in word)
        return replace(self, phrases=tuple(" ".join(run) for run in parts if all(run) and len(run) <= MAX_PHRASE_WORDS))

    @property
    def unwraps(self) -> bool:
        """Whether the lines of wrapped prose are joined before it is cleaned."""
        return bool(self.clean) and self.lines == "auto" and not self.ascii

    @cached_property
    def pseudonyms(self) -> frozenset[str]:
        """The replacements that hide a word, as person1 does, and are not just another spelling of it."""
        return frozenset(new for old, new in self.replacements.items() if not _is_respelling(old, new))

    # Tokens

    def tokenize(self, text: str) -> list[str]:
        """The tokens that this text would have in the corpus."""
        if self.clean:
            from hyperwords.corpus.clean import clean_text  # It brings in numba, which most queries do without.

            text = clean_text(text, self._cleaning)
        lines = (" ".join(_TOKEN.findall(line)) for line in re.split("[\r\n]", text))
        return [token for line in lines for token in _TOKEN.findall(self._join_in(self._replace_in(line)))]

    def spell(self, words: Sequence[str], known: Container[str] = (), joiner: str = "_") -> list[str]:
        """Each typed word or phrase as one token, which is empty if cleaning leaves nothing.

        A word that is `known` stays as it is. Where cleaning gives a token that is not known, the word is tried uncut,
        as an older model may hold it, and then without its elided article, as in l'europe.
        """
        if not (self.clean or self.replaced or self.joined):
            return list(words)
        unknown = [word for word in words if word not in known]
        spellings = {}
        for word, text in zip(unknown, self.cleaned(unknown), strict=True):
            token = self._replace_in(text).replace(" ", joiner)
            if token not in known and self.clean:
                uncut = unicodedata.normalize("NFC", word if self.keep_case else word.lower()).replace("’", "'")
                others = [uncut, text.partition(" ")[2]] if "'" in uncut and " " not in uncut else [uncut]
                token = next((each for each in others if each in known), token)
            spellings[word] = token
        return [spellings.get(word, word) for word in words]

    def cleaned(self, texts: Sequence[str]) -> list[str]:
        """Each short text as the cleaning alone leaves it, with one space between its tokens."""
        if not self.clean:
            return [" ".join(_TOKEN.findall(text)) for text in texts]
        done = {text: text if self.keep_case else text.lower() for text in texts if _PLAIN.fullmatch(text)}
        if others := [text for text in texts if text not in done and len(text) <= MAX_TOKEN_BYTES // 16]:
            from hyperwords.corpus.clean import clean_text

            lines = "".join(_UNWRITABLE.sub(" ", text) + "\n" for text in others)
            done |= zip(others, clean_text(lines, replace(self._cleaning, lines="keep")).split("\n"), strict=False)
        return [done.get(text, text) for text in texts]

    @cached_property
    def _cleaning(self) -> Settings:
        return Settings(ascii=self.ascii, keep_case=self.keep_case, lines=self.lines)

    @cached_property
    def _joinings(self) -> dict[str, str]:
        return {phrase: phrase.replace(" ", "_") for phrase in self.phrases}

    @cached_property
    def _longest(self) -> int:
        return 1 + max((old.count(" ") for old in (*self.replacements, *self.phrases)), default=0)

    def _replace_in(self, line: str) -> str:
        return _rewritten(line, self.replacements, self._longest) if self.replacements else line

    def _join_in(self, line: str) -> str:
        return _rewritten(line, self._joinings, self._longest) if self.phrases else line

    # Reading another text alike, and comparing two

    def spelling_settings(self, files: Sequence[PathLike] = ()) -> dict[str, Any]:
        """The settings that spell another text's words in this way, less what clean_corpus has done to its files."""
        done = prepared_by_clean_corpus(files) or Preparation()
        settings: dict[str, Any] = {"ascii": self.ascii, "keep_case": self.keep_case} if self.clean else {}
        if self.replaced and not (self.replacements or done.replaced):
            log.warning("the model's text had spellings replaced, but the table is not beside it, so this text has not")
        if done.replacements or not done.replaced:
            settings["replace"] = {old: new for old, new in self.replacements.items() if old not in done.replacements}
        if done.phrases or not done.joined:
            settings["phrases"] = sorted(set(self.phrases).difference(done.phrases))
        return {name: value for name, value in settings.items() if value or name in _CLEANING}

    def reading_settings(self, files: Sequence[PathLike] = ()) -> dict[str, Any]:
        """The settings that give the same tokens again, from the text as it was written or from clean_corpus's."""
        settings = self.spelling_settings(files)
        if done := prepared_by_clean_corpus(files):
            return settings | {"clean": (done.ascii, done.keep_case) != (self.ascii, self.keep_case)}
        names = (*_SOURCE, "clean", *(["lines"] if self.clean else []))
        return settings | {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def differences(self, other: "Preparation") -> list[str]:
        """The settings for which a word is known to be spelt in one way here, and in another there."""
        if Preparation() in (self, other):
            return []
        differs = {
            "ascii": self.clean and other.clean and self.ascii != other.ascii,
            "keep_case": self.clean and other.clean and self.keep_case != other.keep_case,
            "replace": self.replaced != other.replaced or _both_differ(self.replacements, other.replacements),
            "phrases": self.joined != other.joined or _both_differ(set(self.phrases), set(other.phrases)),
        }
        return [name for name, is_so in differs.items() if is_so]

    # Sidecars

    def record(self) -> dict[str, Any]:
        """What any sidecar may say, under `preparation`. It has no replacement, no phrase and no folder."""
        return {name: getattr(self, name) for name in _RECORDED}

    def save(self, draft: Draft) -> None:
        """Keep all of it with a model. The lists get files of their own, which the model can do without."""
        draft.notes["preparation"] = self.record()
        if self.replacements:
            _write_list(draft.path(REPLACEMENTS), dict(self.replacements))
            path = beside(draft.stem, REPLACEMENTS)
            log.info("%s holds the replacements; if they hide names, share the other files without it", path)
        if self.phrases:
            _write_list(draft.path(PHRASES), self.phrases)

    @classmethod
    def read(cls, stem: PathLike, sidecar: Sidecar, words: Sequence[str] = ()) -> "Preparation":
        """That of an artefact of any release, whose vocabulary is `words`."""
        try:
            if "preparation" not in sidecar:
                return _upgraded(sidecar, words).knowing(words)
            lists = {
                suffix: json.loads(beside(stem, suffix).read_bytes())
                for suffix in (REPLACEMENTS, PHRASES)
                if suffix in sidecar.get("files", ()) and beside(stem, suffix).exists()
            }
            return cls.from_record(sidecar["preparation"], lists.get(REPLACEMENTS), lists.get(PHRASES)).knowing(words)
        except (TypeError, ValueError, AttributeError, RecursionError):
            problem = f"this sidecar, or the {REPLACEMENTS} or {PHRASES} file beside it, is damaged"
            raise InputError(beside(stem, SIDECAR), f"{problem}; mend its JSON, or run its stage again") from None

    @classmethod
    def from_record(
        cls, record: Mapping[str, Any], replacements: Mapping[str, str] | None = None, phrases: Any = None
    ) -> Self:
        """The inverse of `record`, with the lists if they were kept. Damaged values raise TypeError."""
        values = {name: record[name] for name in _RECORDED if record.get(name) is not None}
        replacements, phrases = replacements or {}, phrases or ()
        if (
            not all(isinstance(value, _RECORDED[name]) for name, value in values.items())
            or not isinstance(phrases, list | tuple)
            or not all(isinstance(text, str) for text in (*replacements.values(), *phrases))
        ):
            raise TypeError
        return cls(**values, replacements=replacements, phrases=tuple(phrases))

    @classmethod
    def from_history(cls, history: Mapping[str, Any]) -> "Preparation":
        """From the `history` of an older sidecar, in which clean_corpus's own is under `prepared`."""
        record = dict(history) | {
            "metadata": history.get("metadata") and re.split(r"[/\\]", history["metadata"])[-1],
            "token_lists": history.get("tokens"),
            "replaced": bool(history.get("replacements")),
            "joined": bool(history.get("phrases")),
        }
        own = cls.from_record(record, history.get("replacements"), history.get("phrase_list"))
        whole = cls.from_history(history["prepared"]).then(own) if "prepared" in history else own
        typed = [each if " " in each else each.replace("_", " ") for each in whole.phrases]
        return replace(whole, phrases=tuple(each for each in whole.spell(typed, joiner=" ") if " " in each))


_RECORDED = {
    **dict.fromkeys((*_SOURCE, "metadata", "lines"), str),
    **dict.fromkeys(("token_lists", "clean", "ascii", "keep_case", "replaced", "joined"), bool),
}


def prepared_by_clean_corpus(files: Sequence[PathLike]) -> Preparation | None:
    """What clean_corpus did to these files, if it wrote them all, and all alike."""
    shared = None
    for path in files:
        with reading(path) as sidecar:
            if sidecar.get("stage") != "clean_corpus":
                return None
            found = replace(Preparation.read(path, sidecar), clean=True)
        if shared and found != shared:
            return None
        shared = found
    return shared


def check_comparable(preparations: Mapping[str, Preparation]) -> None:
    """Refuse to compare models, given by their names, if some have phrases and some do not.

    A phrase takes its occurrences away from its words, so `united` would seem to have changed its meaning.
    """
    known = {name: each for name, each in preparations.items() if each != Preparation()}
    joined, apart = ([name for name, each in known.items() if each.joined == state] for state in (True, False))
    if joined and apart:
        problem = f"this has phrases joined, and {apart[0]} has none, so their words are not the same words"
        raise InputError(joined[0], f"{problem}; build both with the same phrases, or both with none")
    for (first, ours), (second, theirs) in pairwise(known.items()):
        warn_if_spelled_otherwise(first, ours, second, theirs)


def warn_if_spelled_otherwise(first: str, ours: Preparation, second: str, theirs: Preparation) -> None:
    if names := ours.differences(theirs):
        problem = f"{first} and {second} differ in {', '.join(OPTIONS[name].flag for name in names)}"
        log.warning("%s, so a word may be spelt in two ways; read both texts alike", problem)


def _upgraded(sidecar: Sidecar, words: Sequence[str]) -> Preparation:
    # The other stages' --format and --encoding are not those of a corpus.
    settings = {} if sidecar.get("stage") in ("export", "text2numpy") else sidecar.get("settings", {})
    history = settings | sidecar.get("history", {})
    if sidecar and words and "history" not in sidecar:  # It has no record of the cleaning, but its words show it.
        history.setdefault("clean", (text := "".join(words)) == text.lower())
    if sidecar.get("stage") == "clean_corpus":
        history["clean"] = True
    return Preparation.from_history(history)


def _rewritten(line: str, table: Mapping[str, str], longest: int) -> str:
    """As `rewrite` does it to a corpus: from the left, and the longest first."""
    tokens, done, at = line.split(" "), [], 0
    while at < len(tokens):
        stop = next((to for to in range(at + longest, at, -1) if " ".join(tokens[at:to]) in table), at + 1)
        old, at = " ".join(tokens[at:stop]), stop
        done.append(table.get(old, old))
    return " ".join(done)


def _both_differ(first: object, second: object) -> bool:
    return bool(first and second and first != second)


def _write_list(path: Path, entries: object) -> None:
    path.write_text(json.dumps(entries, indent=0), "ascii")


def _is_respelling(old: str, new: str) -> bool:
    """Half of the letters are kept, in their order, and no number is added."""
    is_numbered = any(map(str.isdigit, new)) and not any(map(str.isdigit, old))
    return not is_numbered and SequenceMatcher(None, old.casefold(), new.casefold()).ratio() >= 0.5
