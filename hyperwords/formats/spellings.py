"""Moved to word_list.py."""

from hyperwords.formats.word_list import Replacement, read_replacements
from hyperwords.formats.word_list import read_words as read_phrases

__all__ = ["Replacement", "read_phrases", "read_replacements"]
