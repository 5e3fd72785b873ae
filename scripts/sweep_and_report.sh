#!/usr/bin/env bash
# Run a sweep, then write its report. A failed configuration is in the report, and so is no reason to stop.
#
# Usage: scripts/sweep_and_report.sh GRID CORPUS DIR [flags of sweep]
#
# The keys of several --set flags are joined, so that a user's add to those of the script that calls this one.
set -euo pipefail
[ $# -ge 3 ] || { echo "usage: $0 GRID CORPUS DIR [flags of sweep]" >&2 && exit 2; }
hyperwords=$(dirname -- "$(realpath -- "$0")")/hyperwords.sh

dir=$3 keys='' words=()
while [ $# -gt 0 ]; do
    case $1 in
    --set) keys+=${keys:+, }${2:?--set takes a value} && shift ;;
    --set=*) keys+=${keys:+, }${1#--set=} ;;
    *) words+=("$1") ;;
    esac
    shift
done

started=$(mktemp)
trap 'rm -f "$started"' EXIT
status=0
"$hyperwords" sweep "${words[@]}" ${keys:+--set "$keys"} || status=$?
[ "$dir/results.tsv" -nt "$started" ] || exit "$status"
"$hyperwords" report "$dir"
