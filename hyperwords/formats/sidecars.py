"""Moved to artefact.py."""

from hyperwords.formats.artefact import damaged_sidecar

__all__ = ["damaged_sidecar"]
