#!/usr/bin/env bash
# Runs every shell block of the guides, in order, in an empty folder.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sed -n '/^```sh$/,/^```$/{/^```/!p}' docs/guides.md docs/device-guide.md >"$scratch/guides.sh"
grep -q '^epsnet ' "$scratch/guides.sh"

epsnet() { "$EPSNET" "$@"; }
python() { "$EPSNET_PYTHON" "$@"; }
cd "$scratch"
source guides.sh
