"""Structured skip-gram (Ling et al. 2015). A context has one vector for each offset r, and a pair maximises

    log σ(w·c[r]) + Σ log σ(-w·n[r])

at its own offset alone.
"""

from hyperwords.corpus.windows import Pairs, Windows
from hyperwords.training.model import Reads, WindowModel


class Ssg(WindowModel):
    name = "ssg"
    lone_pairs = True
    refuses = {"pos": "it already has a vector for each context and offset"}

    def __init__(self, windows: Windows) -> None:
        super().__init__(windows)
        self.slot_names = [f"_{offset}" for offset in windows.offsets]

    def reads(self, pairs: Pairs) -> Reads:
        return Reads(inputs=pairs.word, targets=pairs.context, slots=self.windows.slots(pairs.offset))
