"""Replace runs of tokens by others, on the ids. It is how spellings are replaced, and how phrases are joined."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.encoded import ID_MASK, LINE_START, TokenIds, counted_ids
from hyperwords.corpus.interning import TokenTable
from hyperwords.corpus.printed import MovedText
from hyperwords.corpus.tokens import TokenList
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.jit import inline, kernel
from hyperwords.progress import progress
from hyperwords.settings import Runtime

TokenRun = tuple[str, ...]

_TOKENS_AT_ONCE = 2**18


class _Trie(NamedTuple):
    """A node is a run of tokens that starts some rule's old words. The run of the one token `i` is node `i`."""

    first_edge: np.ndarray  # The edges of node `n` are those from `first_edge[n]` up to `first_edge[n + 1]`.
    labels: np.ndarray  # The token of each edge, rising within a node
    targets: np.ndarray  # The node that each edge leads to
    rule_at: np.ndarray  # The rule whose old words end at each node, or -1
    first_new: np.ndarray  # Where each rule's new words start in `new_ids`
    new_ids: np.ndarray


def rewrite(corpus: TokenIds, rules: Mapping[TokenRun, TokenRun], runtime: Runtime) -> tuple[TokenIds, np.ndarray]:
    """The corpus with new words for old ones, and how often each rule was used.

    Each line is read once, from the left, and the longest old words that match are taken. Neither side may be empty.
    """
    table = TokenTable()
    table.add(TokenList.of(corpus.words).tokens)
    old, new = _numbered(rules.keys(), table), _numbered(rules.values(), table)
    trie, reach, growth = _trie(old, new, len(table)), max(map(len, old), default=1), max(map(len, new), default=1)
    ids, counts = ArrayFile.scratch(runtime.tmp, np.uint32), np.zeros(len(table), np.int64)
    uses, out = np.zeros(len(rules), np.int64), np.empty(_TOKENS_AT_ONCE * growth, np.uint32)
    moves, moved = np.empty((_TOKENS_AT_ONCE, 4), np.int64), ArrayFile.scratch(runtime.tmp, np.int64)
    moved.append(np.zeros(4, np.int64))
    done, total = 0, len(corpus.ids)
    with progress("replacing words", total, "tokens") as advance:
        while done < total:  # On one thread, since a match decides where the next may start.
            piece = corpus.ids.read(done, min(done + _TOKENS_AT_ONCE + reach, total))
            read, written, made = _rewrite(piece, min(_TOKENS_AT_ONCE, len(piece)), trie, out, counts, uses, moves)
            if corpus.printed:
                moved.append((moves[:made] + np.repeat([len(ids), done], 2)).ravel())
            ids.append(out[:written])
            done += read
            advance(read)
    if not uses.any():
        return corpus, uses
    printed = corpus.printed and MovedText(moved.map().reshape(-1, 4), corpus.printed)
    return replace(counted_ids(corpus.name, table.words, counts, ids, runtime), printed=printed), uses


def _numbered(runs: Iterable[TokenRun], table: TokenTable) -> list[list[int]]:
    runs = list(runs)
    numbers = iter(table.add(TokenList.of([word for run in runs for word in run]).tokens).tolist())
    return [list(islice(numbers, len(run))) for run in runs]


def _trie(old: list[list[int]], new: list[list[int]], words: int) -> _Trie:
    edges: dict[tuple[int, int], int] = {}
    ends = []
    for node, *rest in old:
        for token in rest:
            node = edges.setdefault((node, token), words + len(edges))
        ends.append(node)
    nodes, labels, targets = np.array(sorted((*edge, to) for edge, to in edges.items()), np.int64).reshape(-1, 3).T
    rule_at = np.full(words + len(edges), -1, np.int32)
    rule_at[ends] = np.arange(len(ends))
    first_edge = np.searchsorted(nodes, np.arange(len(rule_at) + 1))
    first_new, new_ids = np.cumsum([0, *map(len, new)]), [token for run in new for token in run]
    return _Trie(*(np.array(each, np.int32) for each in (first_edge, labels, targets, rule_at, first_new, new_ids)))


@inline
def _follow(trie: _Trie, node: int, token: int) -> int:
    """The node after this token, or -1. A token that starts a line is the label of no edge."""
    edge, edges = trie.first_edge[node], trie.first_edge[node + 1] - trie.first_edge[node]
    if not edges:
        return -1
    while edges > 1:  # A binary search with no branch, as none could be predicted
        half = edges >> 1
        edge += half * (trie.labels[edge + half] <= token)
        edges -= half
    return trie.targets[edge] if trie.labels[edge] == token else -1


@inline
def _longest_match(trie: _Trie, ids: np.ndarray, at: int) -> tuple[int, int]:
    """The rule that matches the most tokens from here, or -1, and the place after them."""
    node, rule, stop = ids[at] & ID_MASK, -1, at + 1
    while node >= 0:
        at += 1
        if trie.rule_at[node] >= 0:
            rule, stop = trie.rule_at[node], at
        node = _follow(trie, node, ids[at]) if at < len(ids) else -1
    return rule, stop


@kernel
def _rewrite(
    ids: np.ndarray, starts: int, trie: _Trie, out: np.ndarray, counts: np.ndarray, uses: np.ndarray, moves: np.ndarray
) -> tuple[int, int, int]:
    """Try the rules at the first `starts` tokens. Return how many were read and written, and the number of `moves`."""
    at = length = made = 0
    while at < starts:
        rule, stop = _longest_match(trie, ids, at)
        if rule < 0:
            out[length] = ids[at]
            length += 1
        else:
            line_start, first = ids[at] & LINE_START, length
            for place in range(trie.first_new[rule], trie.first_new[rule + 1]):
                out[length] = trie.new_ids[place] | line_start
                length, line_start = length + 1, 0
            uses[rule] += 1
            moves[made, 0], moves[made, 1], moves[made, 2], moves[made, 3] = first, length, at, stop
            made += 1
        at = stop
    for index in range(length):
        counts[out[index] & ID_MASK] += 1
    return at, length, made
