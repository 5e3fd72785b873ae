#!/usr/bin/env bash
# Usage: scripts/clean_corpus.sh [options] [CORPUS] > CLEAN. Add --ascii to drop other scripts, as the original does.
exec "$(dirname -- "$(realpath -- "$0")")/hyperwords.sh" clean_corpus "${@:--}"
