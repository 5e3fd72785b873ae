from hyperwords.settings import PRESETS, preset

__all__ = ["PRESETS", "preset"]
