#!/usr/bin/env bash
# The experiments of Levy, Goldberg & Dagan 2015. Run it again to go on after a kill.
#
# Usage: scripts/levy2015.sh CORPUS DIR [flags of sweep]
#
# DIR/grid        their Tables 2 to 8
# DIR/more-data   their section 5.2: the whole grid on a seventh of the corpus, against 16 SGNS settings on all of it
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 CORPUS DIR [flags of sweep]" >&2 && exit 2; }
experiment=$(dirname -- "$(realpath -- "$0")")/sweep_and_report.sh
corpus=$1 dir=$2
shift 2

more_data='sample = 0.142857, also = {methods = "sgns", sample = 0, win = 10, dyn = true, neg = [1, 5]}'

"$experiment" levy2015 "$corpus" "$dir/grid" --drop "$@"
"$experiment" levy2015 "$corpus" "$dir/more-data" --drop --set "$more_data" "$@"
