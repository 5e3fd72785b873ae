"""The command line: dispatch, flags to settings, exit codes and progress. Only this layer prints or exits."""

from hyperwords.cli.call import Call
from hyperwords.cli.dispatch import launch

__all__ = ["Call", "launch"]
