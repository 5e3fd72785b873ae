"""Say what a sweep found: what to use, the papers' tables, and plots.

Usage:
    hyperwords report [options] <dir>

<dir> is the folder that `hyperwords sweep` wrote, finished or not. Writes <dir>/report.html,
which needs no other file, and the same in <dir>/report.md, and prints their paths.

Example:
    hyperwords report out
"""

from hyperwords.cli import Call, launch
from hyperwords.cli.console import print_lines

SETTINGS = ()


def main(call: Call) -> None:
    from hyperwords.experiments.report import report

    print_lines(map(str, report(call["<dir>"])))


if __name__ == "__main__":
    launch(__file__)
