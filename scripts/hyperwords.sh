#!/usr/bin/env bash
# Run hyperwords from this checkout's .venv, or else from the path, or else from this checkout as it is.
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

if [ -x "$root/.venv/bin/hyperwords" ]; then
    exec "$root/.venv/bin/hyperwords" "$@"
elif command -v hyperwords >/dev/null; then
    exec hyperwords "$@"
else
    PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH} exec python3 -P -m hyperwords "$@"
fi
