"""One point of a grid: a method, and a value for each setting that can change its vectors."""

from dataclasses import dataclass, replace
from functools import cache

from hyperwords import settings
from hyperwords.methods.records import METHODS
from hyperwords.settings import OPTIONS, READING, Settings

# These and READING have one value for a whole sweep, which reads its corpus once and scores everything alike.
SCORING = tuple(name for name in settings.SCORING if name != "oov")

RANDOM = "random"  # The method of a tagger's baseline.

# A setting that does nothing while another is off.
_ONLY_WITH = {"sub_formula": "sub", "sub_weight": "sub", "del_sub": "sub", "unit_parts": "w_plus_c"}


@cache
def settings_of(method: str) -> tuple[str, ...]:
    """The settings that a grid can vary for a method."""
    if method == RANDOM:
        return ("dim", "seed")
    return tuple(name for name in METHODS[method].settings if name not in READING)


@dataclass(frozen=True)
class Configuration:
    """Settings that cannot change this method's vectors are put back to their defaults, so that twins are equal.

    Attributes:
        sample: The part of the corpus: 0 for all of it, a share below 1, or a number of tokens.
        timed: Whether it is trained for its speed, and not for its scores.
    """

    method: str
    settings: Settings
    sample: float = 0
    timed: bool = False

    def __post_init__(self) -> None:
        kept = self.settings.select((*filter(self.depends_on, settings_of(self.method)), *READING))
        if "neg" in kept:
            kept["neg"] = self.settings.k
        object.__setattr__(self, "settings", Settings(**kept))

    def depends_on(self, name: str) -> bool:
        """Whether this setting has any effect here: eig has none on SGNS, nor del_sub without sub."""
        switched_off = name in _ONLY_WITH and getattr(self.settings, _ONLY_WITH[name]) == 0
        return name in settings_of(self.method) and not switched_off

    def without_seed(self) -> "Configuration":
        """What the runs of one configuration with several seeds have in common."""
        return replace(self, settings=replace(self.settings, seed=OPTIONS["seed"].default))
