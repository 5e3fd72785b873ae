"""Lets `python hyperwords/STAGE.py` run from a checkout, installed or not.

Python then has this folder first on its path, so `import hyperwords` finds this file, which hands over to the package.
"""

import importlib
import sys
from pathlib import Path

if __name__ == "hyperwords":
    package = Path(__file__).resolve().parent
    sys.path[:] = [str(package.parent) if Path(entry).resolve() == package else entry for entry in sys.path]
    del sys.modules[__name__]
    importlib.import_module(__name__)
