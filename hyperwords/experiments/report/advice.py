"""The answer, in plain words: what to use, what it can be expected to score, and how clear its lead is."""

import shlex
from collections import Counter
from collections.abc import Iterator
from math import comb
from statistics import median

from hyperwords.experiments.configuration import READING, Configuration
from hyperwords.experiments.report import wording as say
from hyperwords.experiments.report.problems import shortfall
from hyperwords.experiments.report.scoreboard import (
    Candidate,
    Contender,
    Entry,
    Scoreboard,
    best_of,
    by_method,
    by_rule,
    cross_validate,
    grouped,
    score_of,
)
from hyperwords.experiments.report.verdicts import ADVICE_RATE, Lead, clear_winner, compare
from hyperwords.rendering.elements import Code, Command, Element, Inline, Notice, Paragraph, Strong, Table
from hyperwords.rendering.folders import without_folders
from hyperwords.settings import preset

_LEADERS = 10
_RATE = ADVICE_RATE / 4  # For each of: the winner, the defaults, the methods, and the kinds of test set.


def elements(board: Scoreboard) -> Iterator[Element]:
    if warning := shortfall(board.results):
        yield Notice([Strong("This sweep is incomplete:"), f" {warning}. The advice rests on the rest."])
    for candidates in board.by_size.values():
        if tuned := cross_validate(candidates, board.deciding):
            yield from _advice(board, candidates, tuned)
            return
    yield Paragraph(
        "Nothing can be recommended: no configuration has scores on similarity or analogy sets "
        "that are large enough to split in two."
    )


def _advice(board: Scoreboard, candidates: list[Candidate], tuned: Contender) -> Iterator[Element]:
    winner, names = tuned.best, say.varying(each.configuration for each in candidates)
    field = sorted(filter(None, (best_of([each], board.deciding) for each in candidates)), key=score_of, reverse=True)
    is_clear = clear_winner(field, _RATE) is not None and field[0].entries[0].candidate is winner.candidate
    method, *settings = say.label(winner.candidate.configuration, names)
    opening = f"Use {method}" if is_clear or len(field) == 1 else f"The best guess is {method}"
    rule = f", and {say.RULES[winner.rule]} for analogies" if winner.rule else ""
    yield Paragraph([Strong(opening), " with" * any(settings), *settings, f"{rule}. This builds it:"])
    yield _command(board, winner.candidate, names)
    yield Paragraph(_grounds(board, tuned, field, is_clear))
    planned = Counter(run.name for run in board.results.runs)
    if unmeasured := [each for each in candidates if planned[each.runs[0].name] == 1 and each.is_random]:
        yield _one_seed(unmeasured)
    if len(field) > 1:
        yield from _defaults(board, candidates, tuned)
    yield from _methods(board, candidates, winner.candidate.method, names)
    yield from _specialists(board, candidates, tuned, names)
    yield _leaders(board, [each.entries[0] for each in field[:_LEADERS]], names)


def _command(board: Scoreboard, candidate: Candidate, names: list[str]) -> Command:
    """It spells out each setting that the advice names, even one that its preset would give."""
    *words, corpus, out = shlex.split(board.results.command(candidate.runs[0]))
    for name in names:
        typed = shlex.split(say.flags(candidate.configuration, [name]))
        words += typed if typed and typed[0] not in words else []
    words = without_folders(board.paths)([*words, corpus, out])
    return Command(shlex.join(words))


def _grounds(board: Scoreboard, tuned: Contender, field: list[Contender], is_clear: bool) -> str:
    held_out, tasks = say.score(score_of(tuned)), [column.task for column in board.deciding]
    if len(field) == 1:
        text = f"It is the only configuration with scores on {say.listed(tasks)}. Its mean score is {held_out}."
    else:
        text = (
            f"Expect a mean score of about {held_out} on {say.listed(tasks)}, where the median of the {len(field):,} "
            f"configurations has {say.score(median(map(score_of, field)))}. "
            "This one has the highest mean on all the items. The expected score comes from choosing on half of each "
            "set and scoring on the other half, both ways round. "
        )
        votes = sum(entry.candidate is tuned.best.candidate for entry in tuned.entries)
        text += ("Neither half alone chose it. ", "The halves chose differently. ", "Both halves chose it. ")[votes]
        text += "It is clearly ahead of every other." if is_clear else "Another configuration may well be as good."
    if (tokens := tuned.best.candidate.runs[0].tokens) != board.results.tokens:
        text += f" The scores are from a sample of {tokens:,} tokens; the command reads the whole corpus."
    if left_out := [task for task in board.results.tasks if task not in tasks]:
        text += f" Too few scores or items to count: {say.listed(left_out)}."
    return text


def _one_seed(unmeasured: list[Candidate]) -> Notice:
    methods = list(by_method(unmeasured))
    edits = ", ".join(f"{method}.seeds = [1, 2, 3]" for method in methods)
    problem = (
        f"For {say.counted(len(unmeasured), 'configuration')} of {say.listed([*map(say.method_name, methods)])}, "
        "the score depends on the seed, and only one seed was run. No lead that rests on one seed is called clear. "
    )
    return Notice([problem, "To settle it, run the same sweep again with ", Code(f"--set '{edits}'"), "."])


def _defaults(board: Scoreboard, candidates: list[Candidate], tuned: Contender) -> Iterator[Element]:
    """One sentence for each method that was also run with no flags."""
    defaults = [*filter(None, (cross_validate([each], board.deciding) for each in candidates if _is_default(each)))]
    if not defaults:
        yield Paragraph("No scored configuration has the default settings, so tuning cannot be set against them.")
    for default in defaults:
        candidate, lead = default.entries[0].candidate, compare(tuned, default, _RATE / len(defaults))
        these = f"the defaults of {say.method_name(candidate.method)}"
        if candidate is tuned.best.candidate:
            yield Paragraph(f"Tuning found nothing better than {these}.")
            continue
        close = "did not clearly beat" if lead.value > 0 else "did not beat"
        verdict = say.verdict(lead, "beat", "lost to", close, "needs more seeds to be set against")
        opening = (Strong if lead.is_clear else str)(f"Tuning {verdict} {these}.")
        scores = f"{say.score(score_of(tuned))} against {say.score(score_of(default))} with no flags"
        yield Paragraph([opening, f" Held out, it scores {scores}, a lead of {say.lead_in_words(lead)}."])


def _is_default(candidate: Candidate) -> bool:
    """How the text is read, and whether a run can be repeated to the byte, are no tuning."""
    own = candidate.configuration
    recommended = preset("recommended", own.method, **own.settings.select((*READING, "deterministic")))
    return own == Configuration(own.method, recommended, own.sample)


def _methods(board: Scoreboard, candidates: list[Candidate], leader: str, names: list[str]) -> Iterator[Element]:
    methods = by_method(candidates)
    contenders = {method: tuned for method, own in methods.items() if (tuned := cross_validate(own, board.deciding))}
    if len(contenders) < 2:
        return
    error_rate = _RATE / comb(len(contenders), 2)  # Any of them could have led.
    order = sorted(contenders, key=lambda method: (-score_of(contenders[method]), method != leader))
    leads = {
        method: compare(contenders[leader], contenders[method], error_rate) for method in order if method != leader
    }
    name = say.method_name(leader)
    verdicts = grouped(leads, lambda method: _standing(leads[method]))
    yield Paragraph(
        " ".join(f"{name} {verdict} {say.listed([*map(say.method_name, own)])}." for verdict, own in verdicts.items())
    )
    if order[0] != leader:
        yield Paragraph(
            f"{say.method_name(order[0])} comes first in the next table, which scores each method on items that did "
            f"not choose its settings. The advice is {name} because it has the highest score on all the items."
        )
    rows: list[list[Inline]] = []
    for method in order:
        best, tried = contenders[method].best, f"{len(methods[method]):,}"
        settings = say.flags(best.candidate.configuration, names), say.rule_aside(best)
        held_out = say.score(score_of(contenders[method]))
        rows.append([say.method_name(method), settings, tried, held_out, say.lead_cell(leads.get(method))])
    caption = f"The mean score on held-out halves. {say.LEADS}"
    heading = ["Method", "Settings", "Tried", "Held out", f"{name}'s lead"]
    yield Table(heading, rows, "<<>>>", title="Each method, tuned", caption=caption)


def _standing(lead: Lead) -> str:
    unsettled = "needs more seeds to be set against"
    return say.verdict(lead, "is clearly ahead of", "is, held out, behind", "cannot be told apart from", unsettled)


def _specialists(
    board: Scoreboard, candidates: list[Candidate], tuned: Contender, names: list[str]
) -> Iterator[Element]:
    """What to use for one kind of test set, where tuning for it alone clearly gains."""
    kinds = board.by_kind(board.deciding)
    for kind, columns in kinds.items() if len(kinds) > 1 else ():
        special = cross_validate(candidates, columns)
        if not special or (best := special.best).candidate is tuned.best.candidate:
            continue
        entries = [entry._replace(columns=by_rule(columns, entry.rule or "")) for entry in tuned.entries]
        lead = compare(special, tuned._replace(entries=entries), _RATE / len(kinds))
        if lead.is_clear and lead.value > 0:
            choice = [
                *say.label(best.candidate.configuration, names),
                f" and {say.RULES[best.rule]}" if best.rule else "",
            ]
            gain = f". Held out, that gains {say.lead_in_words(lead)} on these sets."
            yield Paragraph([Strong(f"For {say.KINDS[kind]} alone"), ", use ", *choice, gain])
            yield _command(board, best.candidate, names)


def _leaders(board: Scoreboard, leaders: list[Entry], names: list[str]) -> Table:
    rows: list[list[Inline]] = []
    for entry in leaders:
        scores = entry.score, *(entry.candidate.score([column]) for column in entry.columns)
        rows.append(
            [[*say.label(entry.candidate.configuration, names), say.rule_aside(entry)], *map(say.score, scores)]
        )
    caption = "Scored on the items that ranked them, which flatters them. results.tsv has every configuration."
    header = ["Configuration", "Mean", *map(say.column_name, board.deciding)]
    return say.table("The highest mean scores", caption, header, rows)
