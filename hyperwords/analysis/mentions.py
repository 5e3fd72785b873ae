"""The mentions of a word, a phrase or a pattern in a corpus, and the vectors of their contexts.

Mentions come in small batches, in the order of the text, so memory does not grow with the corpus or with their number.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

import numpy as np
from scipy.sparse import csr_matrix

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import ID_MASK, spans_of
from hyperwords.errors import InputError, UsageError
from hyperwords.progress import log, progress

_BATCH = 2**12  # Mentions
_CONTEXT_WORDS_AT_ONCE = 2**18
_READ_AT_ONCE = 2**18  # Tokens
_HELD_AT_ONCE = 2**17  # Mentions. More than these are sought again each time that they are wanted.
_STAR = "qzxq"  # Stands for * while a pattern is cleaned, since cleaning keeps letters.

Arcs = dict[tuple[int, int], np.ndarray]  # For a phrase's words from i up to j, the ids of the tokens that hold them


@dataclass(frozen=True, eq=False)
class Mentions:
    """Mention `i` is the tokens from `starts[i]` up to `stops[i]`."""

    starts: np.ndarray
    stops: np.ndarray
    documents: np.ndarray
    ids: np.ndarray  # Of each one's first token

    @classmethod
    def joined(cls, batches: Iterable["Mentions"]) -> "Mentions":
        columns = zip(np.empty((4, 0), np.int64), *(vars(batch).values() for batch in batches), strict=True)
        return cls(*map(np.concatenate, columns))

    @classmethod
    def first(cls, batches: Iterable["Mentions"], order: Callable[["Mentions"], np.ndarray], top: int) -> "Mentions":
        """The first `top` in an order that gives ties to the earlier. Few more than those are held at once."""
        held, count = list[Mentions](), 0
        for batch in batches:
            held.append(batch)
            if (count := count + len(batch)) > 2 * top + _HELD_AT_ONCE:
                found = cls.joined(held)
                held, count = [found.take(np.sort(order(found)[:top]))], top
        found = cls.joined(held)
        return found.take(order(found)[:top])

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, which: np.ndarray | slice) -> "Mentions":
        return Mentions(self.starts[which], self.stops[which], self.documents[which], self.ids[which])

    def batches(self, size: int = _BATCH) -> Iterator["Mentions"]:
        return (self.take(slice(at, at + size)) for at in range(0, len(self), size))


class Query:
    """Words, phrases and patterns that count as one. Each is spelt as the corpus's own text was.

    A phrase is found whether or not its words were joined, and a word is found inside the joined phrases that hold it.
    In a pattern, `*` stands for any run of characters within a word.

    Attributes:
        terms: As they are spelt in the corpus, less those that it lacks.
        ids: The tokens that can be part of a mention.
    """

    def __init__(self, corpus: Corpus, terms: Sequence[str], lexicon: "_Lexicon | None" = None) -> None:
        if not terms:
            raise UsageError("no word is given; name one")
        self.corpus, lexicon = corpus, lexicon or _Lexicon(corpus)
        spellings = {term: lexicon.spell(term) for term in terms}
        arcs = {words: lexicon.arcs(words) for words in spellings.values()}
        found = {words: each for words, each in arcs.items() if self._occurs(len(words), each)}
        missing = ", ".join(repr(term) for term, words in spellings.items() if words not in found)
        if not found:
            close = get_close_matches(" ".join(spellings[terms[0]]), islice(corpus.words, 100_000))
            remedy = f"did you mean {', '.join(close)}?" if close else "try another word"
            remedy = "if these are several words, put commas between them" if " " in terms[0] else remedy
            raise InputError(corpus.name, f"{missing} is not in this corpus; {remedy}")
        if missing:
            log.warning("not in this corpus, and left out: %s", missing)
        self.terms = [" ".join(words) for words in found]
        self.ids = np.unique(np.concatenate([ids for each in found.values() for ids in each.values()]))
        self._phrases = [(len(words), each) for words, each in found.items() if len(words) > 1]
        if single := [each[0, 1] for words, each in found.items() if len(words) == 1]:
            self._phrases.append((1, {(0, 1): np.concatenate(single)}))
        self._held: Mentions | None = None

    @classmethod
    def each(cls, corpus: Corpus, terms: Sequence[str]) -> list["Query"]:
        """One for each of the terms that the corpus has."""
        lexicon = _Lexicon(corpus)
        return [cls(corpus, [term], lexicon) for term in cls(corpus, terms, lexicon).terms]

    def mentions(self) -> Iterator[Mentions]:
        """No mention runs from one document into the next, and one that lies inside another does not count."""
        if self._held is not None:
            yield from self._held.batches()
            return
        held, count = list[Mentions](), 0
        with progress("finding mentions", len(self.corpus.ids), "tokens") as advance:
            for span, found in zip(spans_of(self.corpus.ids), self._scan(self._phrases), strict=True):
                if (count := count + len(found)) <= _HELD_AT_ONCE:
                    held.append(found)
                yield from found.batches()
                advance(len(span))
        self._held = Mentions.joined(held) if count <= _HELD_AT_ONCE else None

    def _occurs(self, length: int, arcs: Arcs) -> bool:
        """Where no one token holds a phrase, only the text can say whether its words ever come together."""
        return (0, length) in arcs or (bool(arcs) and any(map(len, self._scan([(length, arcs)]))))

    def _scan(self, phrases: Sequence[tuple[int, Arcs]]) -> Iterator[Mentions]:
        """The mentions that start in each span."""
        file, reach = self.corpus.ids, max(length for length, _ in phrases) - 1
        begins = np.zeros(len(self.corpus.counts), bool)
        for _, arcs in phrases:
            for (first, _last), ids in arcs.items():
                begins[ids] |= first == 0
        for span in spans_of(file):
            offset = max(span.start - reach, 0)
            ids = file.read(offset, min(span.stop + reach, len(file))) & ID_MASK
            starts = np.flatnonzero(begins.take(ids))
            documents = self.corpus.documents.at(offset + starts)
            limits = np.minimum(self.corpus.documents.bounds[documents + 1] - offset, len(ids))
            stops = np.max([_stops(ids, starts, limits, *phrase) for phrase in phrases], axis=0)
            outermost = stops > np.maximum.accumulate(np.append(0, stops))[:-1]
            found = Mentions(offset + starts, offset + stops, documents, ids[starts].astype(np.int64))
            yield found.take(outermost & (found.starts >= span.start) & (found.starts < span.stop))


def _stops(ids: np.ndarray, starts: np.ndarray, limits: np.ndarray, length: int, arcs: Arcs) -> np.ndarray:
    """Where the phrase that begins at each start ends, or 0 if it is not there."""
    places = np.zeros((length + 1, len(starts)), np.int64)  # Row i has the place after the phrase's first i words.
    for (first, last), holders in sorted(arcs.items()):
        at = places[first] if first else starts
        live = np.flatnonzero((at < limits) & ((at > 0) | (first == 0)))
        live = live[np.isin(ids[at[live]], holders)]
        places[last, live] = at[live] + 1
    return places[length]


class _Lexicon:
    """A corpus's tokens, and the words inside those that are joined phrases."""

    def __init__(self, corpus: Corpus) -> None:
        self._preparation = corpus.preparation
        self._tokens, self._text = corpus.words, b"\n" + corpus.words.text.tobytes()
        self._ids: dict[str, int | None] = {}
        self._inside: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for at, token in enumerate(corpus.words) if corpus.preparation.joined else ():
            if "_" in token and all(parts := token.split("_")):
                for part in set(parts):
                    self._inside[part].append((at, parts))

    def __contains__(self, token: object) -> bool:
        return self._id(str(token)) is not None

    def spell(self, term: str) -> tuple[str, ...]:
        if term not in self:
            term = self._preparation.spell([term.replace("*", _STAR)], self, " ")[0].replace(_STAR, "*")
        whole = not self._inside and (term in self or is_pattern(term))  # Its _ joins nothing, as in "head_nn".
        return tuple((term if whole else term.replace("_", " ")).split())

    def arcs(self, words: Sequence[str]) -> Arcs:
        """A joined token may stick out at either end of the phrase, as human_nature does in "of human"."""
        choices = [self._choices(word) for word in words]
        found: dict[tuple[int, int], set[int]] = defaultdict(set)
        for at, choice in enumerate(choices):
            found[at, at + 1] |= {each for each in map(self._id, choice) if each is not None}
            for token, parts in (holder for word in choice for holder in self._inside.get(word, ())):
                for shift in range(at - len(parts) + 1, at + 1):
                    first, last = max(shift, 0), min(shift + len(parts), len(words))
                    if all(parts[each - shift] in choices[each] for each in range(first, last)):
                        found[first, last].add(token)
        return {arc: np.array(sorted(ids)) for arc, ids in found.items() if ids} if all(choices) else {}

    def _id(self, token: str) -> int | None:
        """A search of the tokens' bytes, since a dict of a library's words takes a second to make."""
        if token not in self._ids:
            place = self._text.find(f"\n{token}\n".encode(errors="surrogatepass"))
            at = int(np.searchsorted(self._tokens.offsets, place))
            self._ids[token] = at if place >= 0 and at < len(self._tokens) and self._tokens[at] == token else None
        return self._ids[token]

    def _choices(self, word: str) -> set[str]:
        if word in self or word in self._inside:
            return {word}
        if not is_pattern(word):
            return set()
        matching = set(expand(word, self._tokens))
        self._ids |= {token: at for at, token in enumerate(self._tokens) if token in matching}
        matching.update(expand(word, self._inside))
        return {each for each in matching if "_" not in each} if self._inside else matching


def is_pattern(text: str) -> bool:
    return "*" in text


def expand(pattern: str, words: Iterable[str]) -> list[str]:
    """Those of the words that a pattern such as `crim*` stands for, in their own order."""
    first, *middle, last = map(re.escape, pattern.split("*")) if is_pattern(pattern) else (re.escape(pattern), None)
    # Each piece between two stars takes its first place for good, so that many stars cannot make the search slow.
    between = "".join(f"(?=(.*?{piece}))\\{at + 1}" for at, piece in enumerate(middle))
    return list(filter(re.compile(first if last is None else f"{first}{between}.*{last}").fullmatch, words))


def sampled_mentions(corpus: Corpus, chances: np.ndarray, seed: int = 1, every: int = 1) -> Iterator[Mentions]:
    """Each token as a mention, with the chance that its id has. With `every`, only one span in so many is read."""
    wanted = chances > 0
    with progress("finding mentions", len(corpus.ids), "tokens") as advance:
        for span in islice(spans_of(corpus.ids), 0, None, every):
            ids = corpus.ids.read(span.start, span.stop) & ID_MASK
            drawn = np.flatnonzero(wanted.take(ids))
            drawn = drawn[draws_at(span.start + drawn, seed) < chances.take(ids[drawn])]
            starts = span.start + drawn
            yield from Mentions(starts, starts + 1, corpus.documents.at(starts), ids[drawn].astype(np.int64)).batches()
            advance(min(every * len(span), len(corpus.ids) - span.start))


def draws_at(places: np.ndarray, seed: int) -> np.ndarray:
    """A random number from 0 to 1 for each place, which is the same whatever else is drawn (SplitMix64)."""
    state = (places.astype(np.uint64) + np.uint64(seed % 2**24 << 40)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> np.uint64(shift)) * np.uint64(factor)
    return (state >> np.uint64(11)) / 2.0**53


class Contexts:
    """The vectors of the `win` tokens on each side of a mention. A context ends where its document does.

    `rows` has the row of `vectors` for each of the corpus's ids, or -1 for one that is to be passed over.
    """

    def __init__(self, corpus: Corpus, rows: np.ndarray, vectors: np.ndarray, win: int) -> None:
        self.corpus, self.rows, self.vectors, self.win = corpus, rows, vectors, win

    def means(self, mentions: Mentions) -> tuple[Mentions, np.ndarray]:
        """The mentions that have a known word near them, and the plain mean of those words' vectors for each."""
        sums, counts = [np.empty((0, self.vectors.shape[1]), np.float32)], [np.empty(0, np.int64)]
        for batch in mentions.batches(max(1, _CONTEXT_WORDS_AT_ONCE // (2 * self.win))):
            ids = ids_around(self.corpus, batch, self.win)
            rows = np.where(ids >= 0, self.rows[ids], -1)
            counts.append((rows >= 0).sum(axis=1))
            cells = np.ones(counts[-1].sum(), np.float32), rows[rows >= 0], np.append(0, np.cumsum(counts[-1]))
            sums.append(csr_matrix(cells, (len(batch), len(self.vectors))) @ self.vectors)
        known = np.concatenate(counts).astype(np.float32)
        return mentions.take(known > 0), np.concatenate(sums)[known > 0] / known[known > 0, None]


def ids_around(corpus: Corpus, mentions: Mentions, win: int) -> np.ndarray:
    """For each mention, the `win` tokens before it and the `win` after, with -1 beyond the ends of its document."""
    bounds = corpus.documents.bounds
    places = np.hstack([mentions.starts[:, None] + np.arange(-win, 0), mentions.stops[:, None] + np.arange(win)])
    inside = (places >= bounds[mentions.documents, None]) & (places < bounds[mentions.documents + 1, None])
    ids, blocks = np.empty(places.shape, np.int64), mentions.starts // _READ_AT_ONCE
    order = np.argsort(blocks, kind="stable")
    for near in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1) if len(order) else ():
        start, stop = max(places[near, 0].min(), 0), min(places[near, -1].max() + 1, len(corpus.ids))
        ids[near] = corpus.ids.read(start, stop).take(places[near] - start, mode="clip") & ID_MASK
    return np.where(inside, ids, -1)


def sum_by(groups: np.ndarray, values: np.ndarray, count: int | None = None) -> np.ndarray:
    """Add up the rows of `values` in each of `count` groups, which are numbered from 0."""
    shape = (int(groups.max(initial=-1)) + 1 if count is None else count, len(groups))
    return csr_matrix((np.ones(len(groups), values.dtype), (groups, np.arange(len(groups)))), shape) @ values
