"""Moved to disk.py."""

from hyperwords.formats.disk import LEASE_SECONDS, locked

__all__ = ["LEASE_SECONDS", "locked"]
