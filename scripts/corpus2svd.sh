#!/usr/bin/env bash
# Usage: scripts/corpus2svd.sh [options] CORPUS DIR
exec "$(dirname -- "$(realpath -- "$0")")/hyperwords.sh" corpus2svd "$@"
