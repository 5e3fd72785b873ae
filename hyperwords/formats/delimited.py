"""Moved to table.py."""

from hyperwords.formats.table import NotATable
from hyperwords.formats.table import read_csv as read_delimited

__all__ = ["NotATable", "read_delimited"]
