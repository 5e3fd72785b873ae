"""Tables 3 to 5 and Figure 1 of Song, Shi, Li & Zhang 2018, as far as a grid has their trainers."""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev

import numpy as np

from hyperwords.experiments.configuration import Configuration, settings_of
from hyperwords.experiments.grid_keys import VARIABLE
from hyperwords.experiments.report import wording as say
from hyperwords.experiments.report.plots import Curve, line_plot
from hyperwords.experiments.report.scoreboard import Candidate, Scoreboard, best_of, by_method, grouped
from hyperwords.experiments.report.verdicts import SECTION_RATE, compare
from hyperwords.experiments.results import Results
from hyperwords.methods.records import METHODS
from hyperwords.rendering.elements import Aside, Element, Figure, Inline, Plot
from hyperwords.settings import preset

_TAGGING = {"dev": "dev", "test": "test", "test_unseen": "test, unseen words"}
_SEEDS = "Times 100, with the standard deviation over seeds where there are several."


def elements(board: Scoreboard) -> Iterator[Element]:
    for tokens, candidates in board.by_size.items():
        methods = by_method(each for each in candidates if METHODS[each.method].is_window_model and each.by_seed)
        if any(METHODS[method].sees_order for method in methods):
            trainers = [min(own, key=_distance_from_paper) for own in methods.values()]
            title = "Table 3. The whole corpus" if tokens == board.results.tokens else "Table 4. A sample"
            yield from _trainers(board, trainers, f"{title}, {tokens:,} tokens", SECTION_RATE / len(board.by_size))
    yield from _tagging(board.results)
    yield from _speed(board.results)


def _distance_from_paper(candidate: Candidate) -> int:
    paper = preset("song", candidate.method)
    return sum(candidate.value(name) != getattr(paper, name) for name in settings_of(candidate.method))


def _trainers(board: Scoreboard, trainers: list[Candidate], title: str, error_rate: float) -> Iterator[Element]:
    unlike = (name for name in VARIABLE if len(say.values_of(name, (each.configuration for each in trainers))) > 1)
    names, columns = {*board.results.varied, *unlike}, board.columns
    labels = {each: say.label(each.configuration, filter(names.__contains__, VARIABLE)) for each in trainers}
    contenders = {each: [best_of([each], [column]) for column in columns] for each in trainers}
    rows: list[list[Inline]] = []
    for each, scores in zip(
        trainers, say.winners_in_bold([*contenders.values()], error_rate / 2, _percent), strict=True
    ):
        spreads = (_spread(each.seed_scores(column)) for column in columns)
        rows.append([labels[each], *zip(scores, spreads, strict=True)])
    header = ["Method", *map(say.column_name, columns)]
    yield say.table(title, f"{_SEEDS} {say.WINNERS}", header, rows)

    if plain := next((each for each in trainers if each.method == "sgns"), None):
        others, rows = [each for each in trainers if each is not plain], []
        share = error_rate / 2 / (len(others) * len(columns))
        for each in others:
            pairs = zip(contenders[each], contenders[plain], strict=True)
            leads = (compare(own, base, share) if own and base else None for own, base in pairs)
            rows.append([labels[each], *map(say.lead_cell, leads)])
        caption = f"Each score less that of SGNS (SG), not times 100. {say.LEADS}"
        yield say.table(f"{title}: against SGNS", caption, header, rows)


def _tagging(results: Results) -> Iterator[Element]:
    runs = [run for run in (*results.runs, *results.baselines) if run.tagging]
    columns = [
        (data, metric) for data in dict.fromkeys(data for run in runs for data in run.tagging) for metric in _TAGGING
    ]
    names = say.varying(run.configuration for run in runs)
    rows: list[list[Inline]] = []
    for own in grouped(runs, lambda run: run.name).values():
        first = own[0]
        is_sample = first.tokens != results.tokens and first not in results.baselines
        label = [*say.label(first.configuration, names), Aside(f"({first.tokens:,} tokens)" * is_sample)]
        measured = [[run.tagging.get(data, {}).get(metric) for run in own] for data, metric in columns]
        scores = [[score for score in seeds if score is not None] for seeds in measured]
        rows.append([label, *([_percent(fmean(seeds)), _spread(seeds)] if seeds else say.NONE for seeds in scores)])
    if runs:
        header: list[Inline] = ["Method", *([data, Aside(_TAGGING[metric])] for data, metric in columns)]
        caption = f"The share of tokens tagged right. {_SEEDS} No lead is tested, so none is marked."
        yield say.table("Table 5. Part-of-speech tagging", caption, header, rows)


def _speed(results: Results) -> Iterator[Element]:
    timed = [(run.configuration, run.speed) for run in results.timed if run.speed]
    if not timed:
        return
    names = [name for name in say.varying(configuration for configuration, _ in timed) if name != "win"]
    windows = say.values_of("win", (configuration for configuration, _ in timed))

    def series(configuration: Configuration) -> tuple[str, str]:
        sample = f", sample {configuration.sample:,}" if configuration.sample else ""
        return "".join(say.label(configuration, names)) + sample, configuration.method

    curves, rows = [], []
    for (label, method), own in grouped(timed, lambda each: series(each[0])).items():
        by_window = sorted(grouped(own, lambda each: each[0].settings.win).items())
        speeds = {window: fmean(speed["words_per_second"] for _, speed in seeds) for window, seeds in by_window}
        curves.append(Curve(label, method, list(speeds), [speed / 1e6 for speed in speeds.values()]))
        rows.append([label, *(f"{speeds[window]:,.0f}" if window in speeds else say.NONE for window in windows)])
    machines = dict.fromkeys(f"{say.counted(speed['threads'], 'thread')} ({speed['device']})" for _, speed in timed)
    caption = (
        f"On {say.listed(list(machines))}. SSG trains only the vector of a pair's own offset, "
        "so it is faster here than in the paper."
    )
    svg = line_plot(
        curves, {window: str(window) for window in windows}, "Words on each side (--win)", "Millions of words a second"
    )
    yield Figure([Plot("speed", "Words a second against the window's size", svg)], "Figure 1. Training speed", caption)
    yield say.table("Words a second", "", ["Method", *(f"win {window}" for window in windows)], rows)


def _spread(seeds: Sequence[float]) -> Aside:
    return Aside(f"± {_percent(stdev(seeds))}" if len(seeds) > 1 else "")


def _percent(value: float) -> str:
    return f"{100 * value:z.2f}" if np.isfinite(value) else say.NONE
