#!/usr/bin/env bash
# Run the tests on Windows' Python, under Wine. It needs x86-64 Linux, wine (Debian's wine and wine64) and micromamba.
#
# Usage: scripts/test_on_wine.sh FOLDER [arguments of pytest]
#
# FOLDER keeps that Python, its packages and its compiled kernels for the next run.
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: $0 FOLDER [arguments of pytest]" >&2 && exit 2; }
for program in wine micromamba; do
    command -v $program >/dev/null || { echo "$0: error: $program is not on the path; install it" >&2 && exit 1; }
done
mkdir -p "$1"
folder=$(realpath "$1")
shift
cd "$(dirname -- "$(realpath -- "$0")")/.."

[ -f "$folder/python/python.exe" ] ||
    micromamba create --yes --quiet --prefix "$folder/python" --platform win-64 --channel conda-forge python=3.11

if ! cmp -s setup.cfg "$folder/setup.cfg"; then
    # uv can choose wheels for another system; pip would follow this one's markers.
    python3 -m venv "$folder/uv"
    "$folder/uv/bin/pip" install --quiet --disable-pip-version-check uv
    "$folder/uv/bin/uv" pip install --quiet --python-platform windows --python-version 3.11 --python "$folder/uv" \
        --target "$folder/python/Lib/site-packages" --requirements setup.cfg \
        --extra "$(scripts/extras.sh cuda cuda12 cuda-test pos lint)"
    rm -r "$folder"/python/Lib/site-packages/polars*  # Its library does not load under Wine.
    cp setup.cfg "$folder/setup.cfg"
fi
echo "Z:$PWD" >"$folder/python/Lib/site-packages/hyperwords.pth"

export WINEPREFIX=$folder/wine WINEDEBUG=-all WINEPATH="Z:$folder/python;Z:$folder/python/Library/bin"
# numpy needs Microsoft's own C library, which comes with this Python. Wine needs no .NET, browser or debugger.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winedbg.exe='
export NUMBA_CACHE_DIR=Z:$folder/kernels PYTHONPYCACHEPREFIX=Z:$folder/bytecode
unset PYTHONPATH

# Under Wine, Python needs its standard streams to be pipes or a terminal.
# Dask waits for ever for a clock as coarse as Windows', and Wine's is finer.
: | wine "$folder/python/python.exe" -m pytest --ignore tests/experiments/test_cluster.py "$@" 2>&1 | cat
