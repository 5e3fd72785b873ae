"""Say what a sweep found: what to use, the papers' tables, and plots.

Usage:
    hyperwords report [options] <dir>

<dir> is the folder that `hyperwords sweep` wrote, finished or not. Writes <dir>/report.html,
which needs no other file, and the same in <dir>/report.md, and prints their paths.

Example:
    hyperwords report out
"""

from hyperwords.cli import Call, launch

SETTINGS = ()


def main(call: Call) -> None:
    from hyperwords.experiments.report import report

    paths = report(call["<dir>"])
    with call.printing() as print_line:
        for path in paths:
            print_line(str(path))


if __name__ == "__main__":
    launch(__file__)
