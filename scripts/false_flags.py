"""Measure how often `drift` flags what is only chance, what it finds, and how often the intervals of shares hold.

Usage:
    false_flags.py chance [--deals N] [--where CONDITION] [--speaker NAME] [--restrict N] <vectors> <corpus>
    false_flags.py planted [--deals N] <corpus>
    false_flags.py intervals [--deals N] [--speaker NAME] <corpus>

chance deals real documents into groups at random, in designs that are meant to mislead, so every flag is false.
planted deals them into halves, and in one half 40 words take over the mentions of another word that is as frequent.
intervals draws units at random, and counts the intervals of `concordance` and `senses` that hold the whole's share.
docs/drift.md and docs/mentions.md have the results for the addresses, which `hyperwords testsets --demo` writes.

Options:
    --deals N          How many for each design [default: 10].
    --where CONDITION  Take only some of the documents, for speed.
    --speaker NAME     The column of speakers or authors [default: president].
    --restrict N       Compare only so many words, for speed.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from docopt import docopt
from scipy.stats import binomtest

import hyperwords as hw
from hyperwords.analysis import drift
from hyperwords.analysis.mentions import sampled_mentions
from hyperwords.analysis.shares import shares_by_group
from hyperwords.corpus.encoded import ID_MASK

PLANTED = 40


def rate(name: str, times: int, of: int) -> str:
    low, high = binomtest(int(times), of).proportion_ci()
    return f"{name}: {times} of {of}, or {times / of:.1%} ({low:.1%} to {high:.1%})"


def ids_of(corpus: hw.Corpus) -> list[np.ndarray]:
    return np.split(corpus.ids.read(0, len(corpus.ids)) & ID_MASK, corpus.documents.bounds[1:-1])


def designs(corpus: hw.Corpus, speaker: str, random: np.random.Generator) -> dict[str, Callable[[], list[hw.Corpus]]]:
    speakers, count = corpus.documents.metadata.categories(speaker)[1], len(corpus.documents)
    words = np.array(list(corpus.words), object)
    texts = [words[ids].tolist() for ids in ids_of(corpus)]

    def dealt(cuts: int | list[int]) -> list[np.ndarray]:
        return list(map(np.sort, np.array_split(random.permutation(count), cuts)))

    def by_speaker() -> list[hw.Corpus]:
        chosen = np.isin(speakers, random.permutation(np.unique(speakers))[::2])
        return [corpus.take(chosen), corpus.take(~chosen)]

    def in_turn() -> list[hw.Corpus]:
        order = np.argsort(random.permutation(speakers.max() + 1)[speakers], kind="stable")
        return [corpus.take(np.sort(rows)) for rows in np.array_split(order, 12)]

    def tenth(text: list[str]) -> list[str]:
        """It may go round the end, or greetings and farewells would be rarer than they are in whole speeches."""
        return (text + text)[random.integers(len(text)) :][: len(text) // 10]

    def with_excerpts() -> list[hw.Corpus]:
        whole, cut = ([texts[row] for row in rows] for rows in dealt(2))
        return [hw.Corpus([{"text": " ".join(text)} for text in each]) for each in (whole, map(tenth, cut))]

    def as_lines() -> list[hw.Corpus]:
        halves = ([texts[row] for row in rows] for rows in dealt(2))
        return [hw.Corpus([text[at : at + 50] for text in half for at in range(0, len(text), 50)]) for half in halves]

    return {
        "two halves": lambda: list(map(corpus.take, dealt(2))),
        f"the label belongs to the {speaker}": by_speaker,
        f"twelve periods, through which each {speaker} follows another": in_turn,
        "every document is there twice": lambda: [corpus.take(np.tile(rows, 2)) for rows in dealt(2)],
        "five documents against the rest": lambda: list(map(corpus.take, dealt([5]))),
        "eight periods": lambda: list(map(corpus.take, dealt(8))),
        "one half keeps only a tenth of each document": with_excerpts,
        "plain lines, with no sign of where a document ends": as_lines,
    }


def chance(vectors: hw.WordVectors, corpus: hw.Corpus, speaker: str, deals: int, **options: Any) -> Iterator[str]:
    for name, deal in designs(corpus, speaker, np.random.default_rng(0)).items():
        found = [drift(deal(), vectors=vectors, top=1, seed=seed, **options) for seed in range(deals)]
        flags = [each.control.flagged for each in found if each.control]
        compared = np.mean([each.compared for each in found])
        yield f"{rate(name, np.count_nonzero(flags), len(flags))}; at most {max(flags)} of about {compared:.0f} words"


def planted(corpus: hw.Corpus, deals: int) -> Iterator[str]:
    documents, words, true, false = ids_of(corpus), np.array(list(corpus.words), object), 0, 0
    middling = np.flatnonzero((corpus.counts >= 60) & (corpus.counts <= 600))
    for seed in range(deals):
        random, renamed = np.random.default_rng(seed), words.copy()
        takers, givers = random.permutation(middling[: len(middling) // 2 * 2].reshape(-1, 2))[:PLANTED].T
        renamed[givers] = words[takers]
        halves = zip((words, renamed), np.array_split(random.permutation(len(documents)), 2), strict=True)
        periods = [hw.Corpus([names[documents[row]].tolist() for row in rows]) for names, rows in halves]
        found = drift(periods, unit="document", top=2 * PLANTED, seed=seed)
        right = sum(bool(each.flagged) for each in found.words if each.word in words[takers])
        true, false = true + right, false + found.control.flagged - right
        yield f"deal {seed + 1}: {right} of {PLANTED}, and {found.control.flagged - right} false"
    yield rate("planted words that were flagged", true, PLANTED * deals)
    yield rate("flags that were false", false, true + false)


def intervals(corpus: hw.Corpus, speaker: str, deals: int) -> Iterator[str]:
    """One word's share of the mentions of two stands in for a sense's share, as its truth is known."""
    random, documents = np.random.default_rng(0), corpus.documents
    ids = random.choice(np.flatnonzero(corpus.counts >= 60), 200, replace=False)
    counts, rows = np.zeros((len(ids), len(documents))), np.zeros(len(corpus.counts), int)
    rows[ids] = np.arange(len(ids))
    for batch in sampled_mentions(corpus, np.isin(np.arange(len(rows)), ids).astype(float)):
        np.add.at(counts, (rows[batch.ids], batch.documents), 1)
    speakers = np.unique(documents.metadata.categories(speaker)[1], return_inverse=True)[1]
    for kind, totals in (("frequency", [documents.lengths()] * len(ids)), ("share", counts + np.roll(counts, 1, 0))):
        for name, units in (("document", np.arange(len(documents))), (speaker, speakers)):
            for size in (3, 5, 10, 30):
                held, widths, groups = [], [], np.arange(deals).repeat(size)
                for hits, total in zip(counts, totals, strict=True):
                    hits, total, truth = np.bincount(units, hits), np.bincount(units, total), hits.sum() / total.sum()
                    drawn = random.choice(np.flatnonzero(total), len(groups))
                    shares = shares_by_group(hits[drawn], total[drawn], np.arange(len(groups)), groups, deals)
                    held += [each.interval.low <= truth <= each.interval.high for each in shares]
                    widths += [(each.interval.high - each.interval.low) / truth for each in shares]
                width = f"the median width is {np.median(widths):.1f} times the truth"
                yield f"{rate(f'{kind}, {size} of {name}', sum(held), len(held))}; {width}"


def main() -> None:
    arguments = docopt(__doc__)
    deals, speaker = int(arguments["--deals"]), arguments["--speaker"]
    corpus = hw.Corpus(arguments["<corpus>"], **{"where": arguments["--where"]} if arguments["--where"] else {})
    if arguments["chance"]:
        lines = chance(hw.load(arguments["<vectors>"]), corpus, speaker, deals, restrict=arguments["--restrict"])
    else:
        lines = planted(corpus, deals) if arguments["planted"] else intervals(corpus, speaker, deals)
    for line in lines:
        print(line, flush=True)


if __name__ == "__main__":
    main()
