#!/usr/bin/env bash
# The experiments of Song, Shi, Li & Zhang 2018. Run it again to go on after a kill.
#
# Usage: [ARK=FOLDER] [EWT=FOLDER] scripts/song2018.sh CORPUS DIR [flags of sweep]
#
# Their Table 5 needs the [pos] extra and tagged text:
#   ARK   holds oct27.train, oct27.dev and oct27.test, the tweets of Owoputi et al. 2013
#   EWT   holds en_ewt-ud-{train,dev,test}.conllu, compressed or not. It stands in for their WSJ, with one seed.
#
# Their Figure 1 is a timing, and comes last. On a busy machine add --no-timing, and run it again without that later.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 CORPUS DIR [flags of sweep]" >&2 && exit 2; }
experiment=$(dirname -- "$(realpath -- "$0")")/sweep_and_report.sh
corpus=$1 dir=$2
shift 2

# Print the train, dev and test files whose names start with $1, as TOML keys.
files() {
    local part paths path separator=''
    for part in train dev test; do
        paths=("$1$part"*)
        path=${paths[0]//\\/\\\\}
        printf '%s%s = "%s"' "$separator" "$part" "${path//\"/\\\"}"
        separator=', '
    done
}

tagging=${ARK:+"ark = {$(files "$ARK/oct27.")}"}
tagging+=${EWT:+"${ARK:+, }ewt = {$(files "$EWT/en_ewt-ud-"), seeds = 1}"}

"$experiment" song2018 "$corpus" "$dir" --drop --set "tagging = {$tagging}" "$@"
