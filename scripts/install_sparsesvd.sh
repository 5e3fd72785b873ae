#!/usr/bin/env bash
# Build sparsesvd, the original's SVD solver, into a Python environment that has hyperwords. It needs a C compiler.
#
# Usage: scripts/install_sparsesvd.sh [PYTHON]
set -euo pipefail

python=${1:-python3}
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT

"$python" -m pip install --quiet cython
"$python" -m pip install --quiet --target "$tools" --no-warn-conflicts "setuptools>=70.1"

# Its setup.py dates from 2013. It needs two modules that no longer work, and it does not name its own. The remedies
# stay in a temporary folder, so the environment keeps the setuptools that it has.
cat >"$tools/sitecustomize.py" <<'END'
import sys
from types import SimpleNamespace

import numpy

sys.modules["ez_setup"] = SimpleNamespace(use_setuptools=lambda: None)
sys.modules["numpy.distutils.misc_util"] = SimpleNamespace(get_numpy_include_dirs=lambda: [numpy.get_include()])
END
printf '[options]\npackages =\n' >"$tools/setup.cfg"

# It is compiled against this environment's numpy, so a wheel cached for another will not do.
PYTHONPATH=$tools DIST_EXTRA_CONFIG=$tools/setup.cfg "$python" -m pip wheel --quiet --wheel-dir "$tools/built" \
    --use-pep517 --no-build-isolation --no-deps --no-cache-dir sparsesvd==0.2.2
"$python" -m pip install --quiet --no-deps --force-reinstall "$tools"/built/sparsesvd-*.whl
"$python" -c "import sparsesvd, sys; print('sparsesvd is installed for', sys.executable)"
