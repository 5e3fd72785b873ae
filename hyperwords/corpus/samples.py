"""Corpora made of the lines or documents of others: a sample, several joined, or the same lines shuffled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.documents import Documents
from hyperwords.corpus.encoded import TokenIds, ranked_ids, read_runs, spans_of, take_runs
from hyperwords.corpus.index import Contents
from hyperwords.corpus.interning import TokenTable
from hyperwords.corpus.metadata import Metadata
from hyperwords.corpus.phrases import phrases_of
from hyperwords.corpus.printed import JoinedText
from hyperwords.corpus.tokens import TokenList
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.draws import draw, stream_key
from hyperwords.native.jit import kernel
from hyperwords.progress import log, progress
from hyperwords.settings import Runtime, Settings

_FEWEST_RUNS = 2**15  # That are shuffled, if there are so many lines
_LONGEST_RUN = 2**9  # Tokens. A trainer's piece then holds a dozen runs or more.


def sample_lines(corpus: Corpus, tokens: int, seed: int, runtime: Runtime) -> Corpus:
    """Lines drawn without replacement until they hold this many tokens, in their order in the corpus.

    For one seed, a smaller sample is a part of a larger one. A corpus that is no larger is its own sample.
    """
    if tokens >= len(corpus.ids):
        return corpus
    lines = corpus.documents.lines()
    draws = np.empty(len(lines), np.int64)
    _draw_for_each(stream_key("sample", seed), draws)
    order = np.argsort(draws)
    chosen = order[: np.searchsorted(np.cumsum(lines.lengths()[order]), tokens) + 1]
    sample = take_pieces(corpus, lines.bounds, np.sort(chosen), runtime)
    if (size := len(sample.ids)) > 2 * tokens:
        log.warning("whole lines make this sample %d tokens, not %d; break the text into shorter lines", size, tokens)
    return sample


def take_pieces(corpus: Corpus, bounds: np.ndarray, pieces: np.ndarray, runtime: Runtime) -> Corpus:
    """The bare text of some runs of whole lines, where run `i` is the tokens from `bounds[i]` up to `bounds[i + 1]`."""
    source = replace(corpus.encoded, name=f"a sample of {corpus.name}", printed=None)
    return _bare(take_runs(source, bounds, pieces, runtime), corpus, runtime)


def shuffled(corpus: Corpus, seed: int, runtime: Runtime) -> Corpus:
    """The same lines, with short runs of them in a random order. It keeps the words' ids and the digest.

    A trainer already takes pieces of a few thousand tokens in a new order each epoch. This mixes what is in a piece.
    """
    size, lines = len(corpus.ids), corpus.documents.lines().bounds
    run = min(-(-size // _FEWEST_RUNS), _LONGEST_RUN)
    cuts = np.unique(lines[np.searchsorted(lines, np.append(np.arange(0, size, run), size))])
    order = np.random.default_rng(int(stream_key("shuffle", seed))).permutation(len(cuts) - 1)
    ids = ArrayFile.scratch(runtime.tmp, np.uint32)
    with progress("shuffling", size, "tokens") as advance:
        for values in read_runs(corpus.ids, cuts[order], np.diff(cuts)[order], runtime):
            ids.append(values)
            advance(len(values))
    return _bare(replace(corpus.encoded, ids=ids, printed=None), corpus, runtime)


def join_corpora(corpora: Sequence[Corpus], runtime: Runtime) -> Corpus:
    """The corpus whose text is that of these, one after another."""
    joined = _joined_ids(corpora, runtime)
    starts = np.cumsum([0, *(len(corpus.ids) for corpus in corpora[:-1])]).tolist()
    parts = [corpus.encoded.printed for corpus in corpora if corpus.encoded.printed]
    joined = replace(joined, printed=JoinedText(starts, parts) if len(parts) == len(corpora) else None)
    metadata = Metadata()
    for length, columns in (batch for corpus in corpora for batch in corpus.documents.metadata.batches()):
        metadata.append(length, columns, runtime.tmp)
    bounds = np.cumsum(np.concatenate([[0], *(corpus.documents.lengths() for corpus in corpora)]))
    unit = "line" if all(corpus.documents.name == "line" for corpus in corpora) else "document"
    documents = Documents(joined.ids, runtime, bounds, metadata, unit)
    return Corpus(Contents(joined, documents, corpora[0].preparation), None, runtime)


def read_together(sources: Sequence[CorpusSource], settings: Settings, runtime: Runtime) -> list[Corpus]:
    """Read texts that belong together. `--phrases auto` looks at them as one, so that each has the same phrases."""
    if settings.phrases != "auto" or len(sources) == 1:
        return [Corpus(source, settings, runtime) for source in sources]
    corpora = [Corpus(source, replace(settings, phrases=None), runtime) for source in sources]
    found = phrases_of(_joined_ids(corpora, runtime), runtime).values()
    return [Corpus(corpus, phrases=tuple(each.phrase for each in found) or None) for corpus in corpora]


def _joined_ids(corpora: Sequence[Corpus], runtime: Runtime) -> TokenIds:
    table, ids = TokenTable(), ArrayFile.scratch(runtime.tmp, np.uint32)
    numbers = [table.add(TokenList.of(corpus.words).tokens) for corpus in corpora]
    counts = np.zeros(len(table), np.int64)
    for corpus, its_numbers in zip(corpora, numbers, strict=True):
        counts[its_numbers] += corpus.counts
    order = table.words.most_frequent_first(counts)
    rows, stretches = np.argsort(order).astype(np.int32), []
    for corpus, its_rows in zip(corpora, (rows[each] for each in numbers), strict=True):
        for span in spans_of(corpus.ids):
            stretches.append((range(ids.append(corpus.ids.read(span.start, span.stop)), len(ids)), its_rows))
    name = " + ".join(corpus.name for corpus in corpora)
    return ranked_ids(name, table.words.take(order), counts[order], ids, stretches, runtime)


def _bare(encoded: TokenIds, source: Corpus, runtime: Runtime) -> Corpus:
    return Corpus(Contents(encoded, Documents(encoded.ids, runtime), source.preparation), None, runtime)


@kernel
def _draw_for_each(key: np.uint64, draws: np.ndarray) -> None:
    for index in range(len(draws)):
        high, low = draw(key, index)
        draws[index] = high << 31 | low >> 1
