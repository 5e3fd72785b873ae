#!/usr/bin/env bash
# Usage: scripts/pairs2counts.sh [PAIRS] > COUNTS
exec "$(dirname -- "$(realpath -- "$0")")/hyperwords.sh" pairs2counts "${@:--}"
