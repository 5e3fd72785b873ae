"""Start from earlier vectors, joined by token: those of --init or --extend, or those of blend's SVD."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hyperwords.errors import InputError
from hyperwords.factorization.joining import centred, mean_direction
from hyperwords.formats.arrays import row_blocks
from hyperwords.formats.checkpoint import SUFFIX, Parameters, read_parameters
from hyperwords.formats.clashes import replaceable
from hyperwords.formats.vocabulary import most_frequent_first
from hyperwords.model.fitted import Factorization, Weights
from hyperwords.model.sources import starting_point
from hyperwords.model.vocabulary import index_of
from hyperwords.native.threads import ordered_map
from hyperwords.progress import log
from hyperwords.settings import Runtime, Settings

_SKETCH_LENGTH = 0.7


def earlier_weights(settings: Settings, runtime: Runtime) -> Weights | None:
    """What --init or --extend names. An SVD's two sides share its singular values, so that w·c is its PMI."""
    if not (path := settings.init or settings.extend):
        return None
    with replaceable():
        earlier = _of_checkpoint(path) if path.suffix == SUFFIX else starting_point(path).open(runtime)
    if isinstance(earlier, Factorization):
        tables = {"words": earlier.vectors(0.5), "contexts": earlier.vectors(0.5, contexts=True)}
        earlier = Weights(tables=tables, provenance=earlier.provenance, **earlier.labels())
    assert isinstance(earlier, Weights)
    if (dim := earlier.tables["words"].shape[1]) != settings.dim:
        raise InputError(path, f"these vectors have {dim} dimensions, not {settings.dim}; give --dim {dim}")
    if not all(np.isfinite(values).all() for values in earlier.tables.values()):
        raise InputError(path, "a value is NaN or infinite; start from other vectors")
    return earlier


def start_from_svd(tables: Sequence[Parameters], svd: Factorization, threads: int) -> None:
    """Add the SVD's directions to the words and the contexts, so faintly that training can soon overrule them."""

    def start(contexts: bool) -> None:
        table, vectors = tables[contexts], svd.vectors(0.5, contexts=contexts)
        centre, places = mean_direction(vectors), index_of(table.tokens)
        rows = np.array([places[token] for token in (svd.contexts if contexts else svd.words)])
        for block in row_blocks(vectors):
            own, rows = np.split(rows, [len(block)])
            table.values[own, : vectors.shape[1]] += _SKETCH_LENGTH * centred(block, centre)

    list(ordered_map(start, (False, True), threads))


def starting_file(path: Path) -> Path:
    """The file that holds the vectors to start from."""
    return path if path.suffix == SUFFIX else starting_point(path).files()[0]


def _of_checkpoint(path: Path) -> Weights:
    words, contexts, *_ = parameters = read_parameters(path)
    tables = {each.name: each.values for each in parameters}
    return Weights(name=str(path), words=words.tokens, contexts=contexts.tokens, tables=tables)


def warm_start(tables: Sequence[Parameters], earlier: Weights, keeps_all: bool) -> None:
    """Overwrite the rows whose tokens the earlier model has. A file of vectors has words alone."""
    found = {table.name: copy_rows(earlier, table) for table in tables}
    if not found["words"]:
        raise InputError(earlier.name, "these vectors share no word with the training data; check language and case")
    for name, tokens, _ in tables:
        if name in earlier.tables:
            log.info("%s: %s of %s start from %s", name, f"{found[name]:,}", f"{len(tokens):,}", earlier.name)
    if (dropped := len(earlier.words) - found["words"]) and not keeps_all:
        lost = f"{dropped:,} of the {len(earlier.words):,} words of {earlier.name}"
        log.warning("--init drops %s, which are rare or absent in this text; --extend keeps them", lost)


def extended(trained: Weights, earlier: Weights) -> Weights:
    """Add the words that only the earlier model has, unchanged. A word's count is then that in both texts."""
    counts = dict.fromkeys([*trained.words, *earlier.words], 0)
    for each in (trained, earlier):
        for word, count in zip(each.words, () if each.frequencies is None else each.frequencies.tolist(), strict=False):
            counts[word] += count
    words, frequencies = list(counts), np.array(list(counts.values()))
    order = most_frequent_first(words, frequencies)
    words = contexts = [words[row] for row in order]
    if list(trained.contexts) != list(trained.words):  # Another method's contexts, such as word_-1, are of no use.
        alike = not set(trained.contexts).isdisjoint(earlier.contexts)
        contexts = list(dict.fromkeys([*trained.contexts, *(earlier.contexts if alike else ())]))
    whole = replace(trained, words=words, contexts=contexts, frequencies=frequencies[order], tables={})
    for name, values in trained.tables.items():
        tokens = whole.tokens_of(name)
        whole.tables[name] = np.zeros((len(tokens), *values.shape[1:]), np.float32)
        for source in (earlier, trained):
            copy_rows(source, Parameters(name, tokens, whole.tables[name]))
    return whole


def copy_rows(source: Weights, table: Parameters) -> int:
    """Fill the rows whose tokens the source's table of the same name has. Return how many there were."""
    if table.name not in source.tables:
        return 0
    places = {token: row for row, token in reversed(list(enumerate(source.tokens_of(table.name))))}
    rows = np.array([places.get(token, -1) for token in table.tokens])
    table.values[rows >= 0] = source.tables[table.name][rows[rows >= 0]]
    return int(np.count_nonzero(rows >= 0))
