"""--replace and --phrases: what is done to a corpus's tokens once they are read and cleaned."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hyperwords.corpus.encoded import TokenIds
from hyperwords.corpus.phrases import joining, phrases_of
from hyperwords.corpus.preparation import Preparation
from hyperwords.corpus.rewriting import TokenRun, rewrite
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.word_list import Replacement, read_replacements, read_words
from hyperwords.limits import MAX_PHRASE_WORDS
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings

_EXAMPLES = 3
_TOO_LONG = f"an entry has more than {MAX_PHRASE_WORDS} words; put each on a line of its own, or check the file's name"


class Respelling:
    """Reads the lists when it is made, so that a fault in one is found before a long text is read."""

    def __init__(self, settings: Settings, preparation: Preparation) -> None:
        """`preparation` is what is done to the text before this. The lists are spelt by it."""
        table = _replacements(settings.replace, preparation) if settings.replace else {}
        self._replacements = {tuple(old.split(" ")): tuple(new.split(" ")) for old, new in table.items()}
        self._preparation = preparation.then(Preparation(replaced=bool(table), replacements=table))
        self._finds_phrases = settings.phrases == "auto"
        self._phrases = (
            _phrases(settings.phrases, self._preparation) if settings.phrases and not self._finds_phrases else []
        )

    def apply(self, corpus: TokenIds, runtime: Runtime) -> tuple[TokenIds, Preparation]:
        """Replacements come first, so that a phrase is found in all its spellings."""
        if self._replacements:
            corpus, uses = rewrite(corpus, self._replacements, runtime)
            shown = [f"{' '.join(old)} -> {' '.join(new)}" for old, new in self._replacements.items()]
            _report("--replace", shown, uses)
        phrases = list(phrases_of(corpus, runtime)) if self._finds_phrases else self._phrases
        if phrases:
            corpus, uses = rewrite(corpus, joining(phrases), runtime)
            _report("--phrases", list(map("_".join, phrases)), uses)
        elif self._finds_phrases:
            log.warning("--phrases auto found no phrase in %s", corpus.name)
        joined = Preparation(joined=bool(phrases), phrases=tuple(map(" ".join, phrases)))
        return corpus, self._preparation.then(joined)


def still_to_do(settings: Settings, done: Preparation, name: str) -> Settings:
    """The replacements and phrases of the settings that a corpus has not had. It cannot have others than it had."""
    if done.replacements and settings.replace and _replacements(settings.replace, done) != done.replacements:
        raise UsageError(f"{name} was read with other replacements; drop --replace, or read its text again")
    listed = None if settings.phrases == "auto" else settings.phrases
    if done.phrases and listed and set(map(" ".join, _phrases(listed, done))) != set(done.phrases):
        raise UsageError(f"{name} was read with other phrases joined; drop --phrases, or read its text again")
    return Settings(
        replace=None if done.replaced else settings.replace, phrases=None if done.joined else settings.phrases
    )


def _replacements(given: Path | Sequence[Sequence[str]], preparation: Preparation) -> dict[str, str]:
    name = given if isinstance(given, Path) else "replace"
    rows = read_replacements(given) if isinstance(given, Path) else [Replacement(old, new) for old, new in given]
    olds, news = preparation.cleaned([row.old for row in rows]), preparation.cleaned([row.new for row in rows])
    table: dict[str, str] = {}
    for row, old, new in zip(rows, olds, news, strict=True):
        if not (old and new):
            problem = f"cleaning leaves nothing of {row.new if old else row.old!r}, and replacing comes after it"
            raise InputError(name, f"{problem}; remove this replacement", row.line)
        if max(old.count(" "), new.count(" ")) >= MAX_PHRASE_WORDS:
            raise InputError(name, _TOO_LONG, row.line)
        if old != new and table.setdefault(old, new) != new:
            raise InputError(name, f"{old!r} is replaced by {table[old]!r} and by {new!r}; keep one", row.line)
    return table


def _phrases(given: Path | Sequence[str], preparation: Preparation) -> list[TokenRun]:
    name, listed = given if isinstance(given, Path) else "phrases", read_words(given)
    texts = preparation.spell([each if " " in each else each.replace("_", " ") for each in listed], joiner=" ")
    if any(text.count(" ") >= MAX_PHRASE_WORDS for text in texts):
        raise InputError(name, _TOO_LONG)
    single = [each for each, text in zip(listed, texts, strict=True) if " " not in text]
    if len(single) == len(listed):
        raise InputError(name, "there are no phrases; put two or more words on each line, with spaces or _ between")
    if single:
        log.warning(
            "%s: a phrase has two words or more, so %d are passed over, such as %r", name, len(single), single[0]
        )
    return [tuple(text.split(" ")) for text in dict.fromkeys(texts) if " " in text]


def _report(flag: str, rules: Sequence[str], uses: np.ndarray) -> None:
    used = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    if not len(used):
        log.warning("%s changed nothing, as none of its %s entries is in the text", flag, f"{len(rules):,}")
        return
    commonest = ", ".join(f"{rules[at]} ({uses[at]:,})" for at in used[:_EXAMPLES])
    log.info("%s: %s", flag, f"{len(used):,} of {len(rules):,} used, in {uses.sum():,} places; most often {commonest}")
