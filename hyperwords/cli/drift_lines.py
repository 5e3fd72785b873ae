"""The three forms in which `drift` prints its result."""

from collections.abc import Iterator

from hyperwords.analysis.drift import Drift, Use, WordDrift
from hyperwords.cli.tables import json_line, table

_NUMBERS = ("distance", "by chance", "score", "count", "from first")


def plain_lines(drift: Drift) -> Iterator[str]:
    return (f"{word.word}\t{word.distance:z.6f}" for word in drift.words)


def json_lines(drift: Drift) -> Iterator[str]:
    for_all = {"measure": drift.measure.name, "compared": drift.compared, "control": drift.control}
    return (json_line(vars(word) | for_all) for word in drift.words)


def table_lines(drift: Drift) -> Iterator[str]:
    """A row for each word in each period. Columns that would say nothing are left out."""
    rows = [
        (_word_cells(word) if use is word.periods[0] else {}) | _period_cells(use, len(word.periods) > 2)
        for word in drift.words
        for use in word.periods
    ]
    heading = list(rows[0])
    sides = "".join(">" if name in _NUMBERS else "<" for name in heading)
    yield from table([heading, *([row.get(name, "") for name in heading] for row in rows)], sides)
    yield ""
    if control := drift.control:
        yield (
            f"* {control.flagged:,} of {drift.compared:,} words score above {control.threshold:z.1f}, "
            f"the highest in {control.shuffles} shuffle{'s' * (control.shuffles > 1)} of the lines."
        )
        percent = f"{100 * control.error_rate:.3g}%"
        yield f"  If the periods differed only by chance, {percent} of runs would show any * at all."
    else:
        yield f"{drift.compared:,} words were compared, with no control: rare ones seem to change even by chance."


def _word_cells(word: WordDrift) -> dict[str, str]:
    cells = {"word": word.word, "distance": f"{word.distance:z.3f}"}
    if word.score is not None:
        cells |= {"by chance": f"{word.expected:z.3f}", "score": f"{word.score:z.1f} {'*' if word.flagged else ' '}"}
    return cells


def _period_cells(use: Use, with_distance: bool) -> dict[str, str]:
    cells = {"period": use.period}
    if use.frequency is not None:
        cells["count"] = f"{use.frequency:,}"
    if with_distance:
        cells["from first"] = f"{use.from_first:z.2f}"
    return cells | {"neighbours": " ".join(use.neighbours)}
