from hyperwords.keywords import GENSIM_NAMES
from hyperwords.methods.fit import fit

__all__ = ["GENSIM_NAMES", "fit"]
