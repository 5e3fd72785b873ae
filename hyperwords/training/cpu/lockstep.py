"""--deterministic: all cores work, and no result depends on which is ahead.

A fixed number of tracks each take their own piece of the data, in short rounds. A row that only one track touches in
a round is updated in place. A row that several touch is copied for each, and their changes are merged in track order.
Threads take the tasks of a round's three phases from one counter, so any number of them gives the same bytes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.atomics import fetch_add, give_way, peek
from hyperwords.native.jit import inline, kernel
from hyperwords.native.simd import LANES, load
from hyperwords.native.threads import ordered_map
from hyperwords.training.cpu.copies import damping
from hyperwords.training.cpu.walk import Network, Scratch, inputs_of, scratch_for, walk
from hyperwords.training.steps import Steps

TRACKS = 16
_ROUND_OUTPUTS = 3072  # Output rows that a track reads in a round. More would be quicker, but staler.

_ANNOUNCE, _TRAIN, _MERGE, _PHASES = range(4)
_CLAIMED, _FINISHED = 0, 16  # Counters, on cache lines of their own.


class Ledger(NamedTuple):
    """Who touches which rows of one table in this round."""

    tally: np.ndarray  # int64 for each row: a bit for each track that touches it, and above them the sum of touches
    homes: np.ndarray  # int32, tracks x rows: a track's touches of the row, and later the row that it works on
    touched: np.ndarray  # int32, tracks x capacity: each track's rows. Its copies lie past the table's own rows.
    lengths: np.ndarray


def round_steps(outputs: int) -> int:
    return max(1, _ROUND_OUTPUTS // outputs)


def ledger_for(rows: int, touches: int) -> Ledger:
    """For a table of which a track makes at most this many touches in a round. It needs `touched.size` spare rows."""
    touched = np.zeros((TRACKS, min(rows, touches)), np.int32)
    return Ledger(np.zeros(rows, np.int64), np.zeros((TRACKS, rows), np.int32), touched, np.zeros(TRACKS, np.int64))


def walk_together(
    network: Network,
    ledgers: tuple[Ledger, Ledger],
    tracks: Sequence[Steps],
    rates: tuple[float, float],
    terms: float,
    threads: int,
) -> float:
    """Take all the steps of up to TRACKS plans, which hold this many logistic terms, and return their loss."""
    counts = np.zeros(TRACKS, np.int64)
    counts[: len(tracks)] = [len(steps.outputs) for steps in tracks]
    stacked = Steps(*ordered_map(_stack, zip(*tracks, strict=True), threads))
    rounds = -(-int(counts.max()) // round_steps(stacked.outputs.shape[2]))
    flat_outputs = stacked.outputs.reshape(TRACKS, -1)
    counters, losses = np.zeros(2 * _FINISHED, np.int64), np.zeros(TRACKS)
    # One touch of a row stands for many terms, and trains it as much as all of them.
    touches = [sum(len(steps.inputs) for steps in tracks), sum(steps.outputs.size for steps in tracks)]
    doses = rates[0] * terms / np.maximum(touches, 1)

    def work(scratch: Scratch) -> None:
        _take_tasks(network, ledgers, stacked, flat_outputs, counts, rounds, rates, doses, scratch, counters, losses)

    threads = min(threads, TRACKS)
    list(ordered_map(work, [scratch_for(network) for _ in range(threads)], threads))
    return float(losses.sum())


def _stack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    stacked = np.empty((TRACKS, max(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
    for line, array in zip(stacked, arrays, strict=False):
        line[: len(array)] = array
    return stacked


@kernel
def _take_tasks(
    network: Network,
    ledgers: tuple[Ledger, Ledger],
    stacked: Steps,
    flat_outputs: np.ndarray,
    counts: np.ndarray,
    rounds: int,
    rates: tuple[float, float],
    doses: np.ndarray,
    scratch: Scratch,
    counters: np.ndarray,
    losses: np.ndarray,
) -> None:
    tables = ((network.inputs, network.stride), (network.outputs, network.output_stride))
    while True:
        task = fetch_add(counters, _CLAIMED, 1)
        if task >= rounds * _PHASES * TRACKS:
            return
        turn, phase, track = task // (_PHASES * TRACKS), task // TRACKS % _PHASES, task % TRACKS
        while peek(counters, _FINISHED) < task - track:
            give_way()

        count = counts[track]
        first, last = count * turn // rounds, count * (turn + 1) // rounds
        if first < last:
            steps = Steps(
                stacked.outputs[track][:count],
                stacked.starts[track],
                stacked.signs[track],
                stacked.pools[track],
                stacked.inputs[track],
                stacked.slots[track],
            )
            inputs = steps.inputs[inputs_of(steps, first, last)]
            outputs = flat_outputs[track][first * steps.outputs.shape[1] : last * steps.outputs.shape[1]]
            for side in range(2):
                rows, (table, stride) = outputs if side else inputs, tables[side]
                if phase == _ANNOUNCE:
                    _announce(ledgers[side], track, rows)
                elif phase == _TRAIN:
                    _move_in(ledgers[side], track, rows, table, stride)
                else:
                    _merge(ledgers[side], track, table, stride, doses[side])
            if phase == _TRAIN:
                losses[track] += walk(network, steps, first, last, rates, scratch)
        fetch_add(counters, _FINISHED, 1)


@inline
def _announce(ledger: Ledger, track: int, rows: np.ndarray) -> None:
    touches, touched, length = ledger.homes[track], ledger.touched[track], 0
    for i in range(len(rows)):
        if not touches[rows[i]]:
            touched[length] = rows[i]
            length += 1
        touches[rows[i]] += 1
    for i in range(length):
        fetch_add(ledger.tally, touched[i], (np.int64(touches[touched[i]]) << TRACKS) + (1 << track))
    ledger.lengths[track] = length


@inline
def _move_in(ledger: Ledger, track: int, rows: np.ndarray, table: np.ndarray, stride: int) -> None:
    """Copy the rows that other tracks touch too, and point `rows` at the copies."""
    homes, touched = ledger.homes[track], ledger.touched[track]
    spare = len(ledger.tally) + track * len(touched)
    for i in range(ledger.lengths[track]):
        row = homes[touched[i]] = touched[i]
        if ledger.tally[row] % (1 << TRACKS) != 1 << track:
            for d in range(0, stride, LANES):
                simd.store(table, spare * stride + d, load(table, row * stride + d))
            homes[row] = spare
            spare += 1
    for i in range(len(rows)):
        rows[i] = homes[rows[i]]


@inline
def _merge(ledger: Ledger, track: int, table: np.ndarray, stride: int, dose: float) -> None:
    """Merge and clear the rows that this track is the clerk of. Those that another has cleared look untouched."""
    for i in range(ledger.lengths[track]):
        row = ledger.touched[track, i]
        tally = ledger.tally[row]
        tracks, touches = tally % (1 << TRACKS), tally >> TRACKS
        if not tracks or _clerk(row, tracks) != track:
            continue
        ledger.tally[row] = 0
        if tracks == 1 << track:
            ledger.homes[track, row] = 0
            continue
        sharers = 0
        for other in range(TRACKS):
            sharers += tracks >> other & 1
        scale = damping(sharers, touches * dose)
        kept = 1 - scale * sharers
        for other in range(TRACKS):
            if tracks >> other & 1:
                copy = ledger.homes[other, row] * stride
                ledger.homes[other, row] = 0
                for d in range(0, stride, LANES):
                    at = row * stride + d
                    simd.store(table, at, simd.fma(load(table, copy + d), scale, load(table, at) * kept))
                kept = 1.0


@inline
def _clerk(row: int, tracks: int) -> int:
    """One of the tracks that touch a row, chosen so that the frequent rows are spread over all of them."""
    track = row % TRACKS
    while not tracks >> track & 1:
        track = (track + 1) % TRACKS
    return track
