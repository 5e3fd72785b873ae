"""A plugin that writes the skipped tests to skipped.txt, so that `pytest @skipped.txt` runs them once they can run."""

from pathlib import Path


def pytest_terminal_summary(terminalreporter):
    skipped = sorted({report.nodeid for report in terminalreporter.stats.get("skipped", ())})
    Path("skipped.txt").write_text("".join(f"{test}\n" for test in skipped), encoding="utf-8")
