"""A sweep's results as a report: what to use, the papers' tables, and how far the figures can be trusted."""

from pathlib import Path

from hyperwords import __version__
from hyperwords.analysis.figures.canvas import require_extra
from hyperwords.experiments.report import advice, claims, effects, levy, problems, song, trust
from hyperwords.experiments.report.scoreboard import Scoreboard
from hyperwords.experiments.report.wording import counted
from hyperwords.experiments.results import PLAN, Results, read_results
from hyperwords.formats.artefact import SIDECAR, Origin, PathLike, beside, writing
from hyperwords.progress import log, progress
from hyperwords.rendering.elements import Code, Page, Section
from hyperwords.rendering.folders import without_folders
from hyperwords.rendering.html import to_html
from hyperwords.rendering.markdown import to_markdown

_STEM = "report"
_SECTIONS = {
    "What to use": advice.elements,
    "What is missing": problems.elements,
    "What each setting does": effects.elements,
    "Levy, Goldberg and Dagan's claims": claims.elements,
    "Levy, Goldberg and Dagan's tables": levy.elements,
    "Song, Shi, Li and Zhang's tables": song.elements,
    "How far to trust the figures": trust.elements,
}


def report(folder: PathLike) -> tuple[Path, Path]:
    """Write report.html and report.md into a sweep's folder, finished or not, and return their paths."""
    require_extra("matplotlib", "the report")
    results, stem = read_results(folder), Path(folder, _STEM)
    if shortfall := problems.shortfall(results):
        log.warning("%s", shortfall)
    with writing(stem, Origin("report", "report", inputs=[Path(folder, PLAN + SIDECAR)])) as draft:
        composed = compose(results)
        files = {".html": to_html(composed), ".md": to_markdown(composed, _STEM)}
        for suffix, text in (files | {f".{plot.name}.svg": plot.svg for plot in composed.plots()}).items():
            draft.path(suffix).write_bytes(text.encode(errors="replace"))  # A path may be any bytes.
    return beside(stem, ".html"), beside(stem, ".md")


def compose(results: Results) -> Page:
    """The sections for which these results have anything to say."""
    board, sections = Scoreboard(results), []
    with progress("report", len(_SECTIONS), "sections") as advance:
        for title, elements in _SECTIONS.items():
            if content := list(elements(board)):
                sections.append(Section(title, content))
            advance(1)
    named, runs = len({run.name for run in results.runs}), len(results.runs)
    size = counted(named, "configuration") + f" in {counted(runs, 'run')}" * (runs > named)
    lead = ["The grid ", Code(results.grid), " on ", Code(results.corpus)]
    for where in dict.fromkeys(filter(None, (run.configuration.settings.flags(["where"]) for run in results.runs))):
        lead += [" with ", Code(where)]
    lead.append(f", {results.tokens:,} tokens: {size}.")
    page = Page(f"Word vectors from {Path(results.corpus).name}", lead, sections, f"hyperwords {__version__}")
    return without_folders(board.paths)(page)
