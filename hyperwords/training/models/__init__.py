"""The models. In their equations, w is an input vector, c an output vector, and n the output vector of a negative."""

from hyperwords.training.model import WindowModel
from hyperwords.training.models.cbow import Cbow
from hyperwords.training.models.cwin import Cwin
from hyperwords.training.models.dsg import Dsg
from hyperwords.training.models.sgns import Sgns
from hyperwords.training.models.ssg import Ssg
from hyperwords.training.models.sssg import Sssg

MODELS: dict[str, type[WindowModel]] = {model.name: model for model in (Sgns, Dsg, Ssg, Sssg, Cbow, Cwin)}
