#!/usr/bin/env bash
# Print the extras of setup.cfg as pip takes them, but for those named: `scripts/extras.sh cuda pos`.
set -euo pipefail
sed -n '/^\[options.extras_require\]/,/^\[/ s/^\([a-z0-9-]*\) =.*/\1/p' "$(dirname -- "$0")/../setup.cfg" |
    grep -vxF "$(printf '%s\n' "$@")" | paste -s -d , -
