"""A bridge: these are in hyperwords.model now."""

from hyperwords.model.sources import Source, sources_at, starting_point

__all__ = ["Source", "sources_at", "starting_point"]
