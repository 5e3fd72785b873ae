"""A bridge."""

from hyperwords.rendering.elements import Paragraph, Strong, Table, pieces

Tabular = Table
__all__ = ["Paragraph", "Strong", "Tabular", "pieces"]
