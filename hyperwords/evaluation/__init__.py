"""Test sets, and the scores of a representation on them."""
