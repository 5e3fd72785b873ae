#!/usr/bin/env bash
# Run the tests on the oldest release of each package that setup.cfg allows. Those have wheels for Python 3.11.
#
# Usage: [PYTHON=python3.11] scripts/test_on_oldest.sh FOLDER [arguments of pytest]
#
# FOLDER keeps the environment and its compiled kernels for the next run. torch and CUDA, of several GB, are left out.
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: $0 FOLDER [arguments of pytest]" >&2 && exit 2; }
mkdir -p "$1"
folder=$(realpath "$1")
shift
cd "$(dirname -- "$(realpath -- "$0")")/.."

if ! cmp -s setup.cfg "$folder/setup.cfg"; then
    sed -n 's/^ *\([A-Za-z0-9_-]*\)>=\([0-9.]*\)$/\1==\2/p' setup.cfg >"$folder/oldest.txt"
    "${PYTHON:-python3}" -m venv "$folder/venv"
    "$folder/venv/bin/python" -m pip install --quiet --disable-pip-version-check uv  # pip takes minutes to find a conflict.
    "$folder/venv/bin/uv" pip install --quiet --python "$folder/venv" --constraints "$folder/oldest.txt" \
        --editable ".[$(scripts/extras.sh cuda cuda12 cuda-test pos lint)]"
    cp setup.cfg "$folder/setup.cfg"
fi
NUMBA_CACHE_DIR=$folder/kernels exec "$folder/venv/bin/python" -m pytest "$@"
