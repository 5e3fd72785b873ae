"""Tables 2 to 8 and section 5.2 of Levy, Goldberg & Dagan 2015, as far as a grid has their configurations."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from hyperwords.experiments.report import wording as say
from hyperwords.experiments.report.scoreboard import (
    Candidate,
    Column,
    Contender,
    Scoreboard,
    best_of,
    by_method,
    cross_validate,
    grouped,
    score_of,
)
from hyperwords.experiments.report.verdicts import SECTION_RATE
from hyperwords.rendering.elements import Aside, Code, Element, Inline, Paragraph, Table
from hyperwords.settings import OPTIONS

_RATE = SECTION_RATE / 6  # For each of the tables that mark a winner.
_VANILLA = {"win": 2, "dyn": False, "weight": "none", "sub": 0, "neg": 1, "cds": 1, "w_plus_c": False, "eig": 0}
_WORD2VEC = _VANILLA | {"dyn": True, "sub": 1e-5, "del_sub": True, "neg": 5, "cds": 0.75}
_CONTRASTS = {"dyn": "--dyn", "sub": "--sub above 0", "neg": "--neg above 1", "cds": "--cds not 1", "w_plus_c": "--w+c"}


def elements(board: Scoreboard) -> Iterator[Element]:
    if not board.columns:
        return
    tables = {
        "2": _scenario(board, "Table 2. The vanilla settings", _VANILLA),
        "3": _scenario(board, "Table 3. word2vec's settings", _WORD2VEC),
        "4": _oracle(board),
        "5": _cross_validated(board),
        "6": _eigenvalues(board),
        "7": _winning_values(board),
        "8": _added_value(board),
    }
    if any(tables.values()):
        absent = [number for number, table in tables.items() if not table]
        yield Paragraph(
            f"From {board.main[0].runs[0].tokens:,} tokens; the paper had 1.5 billion. Similarity is Spearman's rho, "
            "and analogies are the share that 3CosAdd (add) or 3CosMul (mul) gets right. Seeds are averaged. "
            f"{say.WINNERS} Tables 7 and 8 take each configuration by its better rule, and test nothing."
            + f" This sweep has no results for Table{'s' * (len(absent) > 1)} {say.listed(absent)}."
            * bool(absent)
        )
        yield from filter(None, (*tables.values(), _more_data(board)))


def _scenario(board: Scoreboard, title: str, values: Mapping[str, Any]) -> Table | None:
    matching = _matching(board.main, values)
    names = say.varying(each.configuration for each in matching)
    cells = say.winners_in_bold([[best_of([each], [column]) for column in board.columns] for each in matching], _RATE)
    rows = [[say.label(each.configuration, names), *own] for each, own in zip(matching, cells, strict=True)]
    caption = Code(" ".join(word for name, value in values.items() for word in OPTIONS[name].words(value)))
    return say.table(title, caption, ["Method", *map(say.column_name, board.columns)], rows) if rows else None


def _oracle(board: Scoreboard) -> Table | None:
    windows = _by_window(board.main)
    window = 2 if 2 in windows else min(windows)
    if not _has_choice(windows[window]):
        return None
    caption = ["For each method and task at ", Code(f"--win {window}"), ". It is chosen on the test data itself."]
    header = ["Method", "Tried", *map(say.column_name, board.columns)]
    rows = _method_rows(board, windows[window], best_of, _RATE)
    return say.table("Table 4. The best configuration", caption, header, rows)


def _cross_validated(board: Scoreboard) -> Table | None:
    if not _has_choice(board.main):
        return None
    rows = _tuned_rows(board, _by_window(board.main))
    caption = "Each score is tuned on half of the task and taken on the other half, both ways round, and averaged."
    header = ["win", "Method", "Tried", *map(say.column_name, board.columns)]
    return say.table("Table 5. Tuned by cross-validation", caption, header, rows, labels=2)


def _more_data(board: Scoreboard) -> Table | None:
    if len(board.by_size) < 2:
        return None
    rows = _tuned_rows(board, board.by_size)
    caption = "Cross-validated as in Table 5, over all the configurations of each size of corpus."
    header = ["Tokens", "Method", "Tried", *map(say.column_name, board.columns)]
    return say.table("Section 5.2. More tuning or more data", caption, header, rows, labels=2)


def _eigenvalues(board: Scoreboard) -> Table | None:
    columns = board.by_kind(board.columns).get("similarity")
    otherwise = {name: value for name, value in _VANILLA.items() if name not in ("win", "eig")}
    candidates = _matching(by_method(board.main).get("svd", []), otherwise)
    powers = say.values_of("eig", (each.configuration for each in candidates))
    if not columns or len(powers) < 2:
        return None
    names = [name for name in say.varying(each.configuration for each in candidates) if name != "eig"]
    groups = grouped(candidates, lambda each: say.flags(each.configuration, ["win", *names]))
    by_power = [
        [best_of((each for each in own if each.value("eig") == power), columns) for own in groups.values()]
        for power in powers
    ]
    rows = list(zip(groups, *say.winners_in_bold(by_power, _RATE), strict=True))
    header = ["Settings", *(f"eig {say.value_name('eig', power)}" for power in powers)]
    return say.table("Table 6. SVD by eig", "The mean score on word similarity, otherwise vanilla.", header, rows)


def _winning_values(board: Scoreboard) -> Table | None:
    configurations = [each.configuration for each in board.main]
    values = {name: say.values_of(name, configurations) for name in say.varying(configurations)}
    rows = []
    for method, own in by_method(board.main).items():
        winners = [best.best.candidate for column in board.headline if (best := best_of(own, [column]))]
        cells = dict.fromkeys(values, say.NONE)
        for name in say.varying(each.configuration for each in own):
            wins = Counter(best.value(name) for best in winners if best.configuration.depends_on(name))
            tried = say.values_of(name, (each.configuration for each in own))
            cells[name] = " : ".join(str(wins[value]) if value in tried else say.NONE for value in values[name])
        if len(own) > 1:
            rows.append([say.method_name(method), *cells.values()])
    header: list[Inline] = [
        [OPTIONS[name].flag.removeprefix("--"), Aside(" : ".join(say.value_name(name, value) for value in own))]
        for name, own in values.items()
    ]
    caption = (
        f"In how many of {say.counted(len(board.headline), 'task')} a method's best configuration has each value. "
        "A tie goes to the earlier in the grid."
    )
    return say.table("Table 7. The values that win", caption, ["Method", *header], rows) if rows else None


def _added_value(board: Scoreboard) -> Table | None:
    rows = []
    for name, setting in _CONTRASTS.items():
        for method, own in by_method(each for each in board.main if each.configuration.depends_on(name)).items():
            with_it = [each for each in own if each.value(name) != _VANILLA[name]]
            without = [each for each in own if each.value(name) == _VANILLA[name]]
            if with_it and without:
                gains = (_best(with_it, column) - _best(without, column) for column in board.headline)
                rows.append([setting, say.method_name(method), *map(say.change, gains)])
    caption = "The best score with a setting, less the best score without it."
    header = ["Setting", "Method", *map(say.column_name, board.headline)]
    return say.table("Table 8. What a setting adds", caption, header, rows, labels=2) if rows else None


def _tuned_rows(board: Scoreboard, groups: Mapping[int, list[Candidate]]) -> list[list[str]]:
    """The methods of one group are rivals."""
    error_rate = _RATE / len(groups)
    return [
        [f"{key:,}", *row]
        for key, own in groups.items()
        for row in _method_rows(board, own, cross_validate, error_rate)
    ]


def _method_rows(
    board: Scoreboard,
    candidates: Iterable[Candidate],
    choose: Callable[[list[Candidate], list[Column]], Contender | None],
    error_rate: float,
) -> list[list[str]]:
    methods = by_method(candidates)
    cells = say.winners_in_bold(
        [[choose(own, [column]) for column in board.columns] for own in methods.values()], error_rate
    )
    return [
        [say.method_name(method), f"{len(own):,}", *row]
        for (method, own), row in zip(methods.items(), cells, strict=True)
    ]


def _best(candidates: list[Candidate], column: Column) -> float:
    return score_of(best_of(candidates, [column]))


def _matching(candidates: Iterable[Candidate], values: Mapping[str, Any]) -> list[Candidate]:
    return [
        each
        for each in candidates
        if all(each.value(name) == values[name] for name in filter(each.configuration.depends_on, values))
    ]


def _by_window(candidates: Iterable[Candidate]) -> dict[int, list[Candidate]]:
    return dict(sorted(grouped(candidates, lambda each: each.value("win")).items()))


def _has_choice(candidates: Sequence[Candidate]) -> bool:
    return len(by_method(candidates)) < len(candidates)
