#!/usr/bin/env bash
# Link scripts/word2vecf at word2vecf/word2vecf in the working folder, where old scripts look. Nothing is built.
set -euo pipefail

link=word2vecf/word2vecf
if [ -e "$link" ] && [ ! -L "$link" ]; then
    echo "install_word2vecf.sh: error: $link is already there, and is not a link; move it away to use ours" >&2
    exit 1
fi
mkdir -p word2vecf
ln -sf "$(dirname -- "$(realpath -- "$0")")/word2vecf" "$link"
