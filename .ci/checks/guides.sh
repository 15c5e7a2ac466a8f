#!/usr/bin/env bash
# Runs every shell block and every Python block of the guides, in order, in an empty folder.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sed -n -e '/^```sh$/,/^```$/{/^```/!p}' -e '/^```python$/,/^```$/{s/^```python$/python - <<"EOF"/; s/^```$/EOF/; p}' \
	docs/guides.md docs/devices.md docs/device-guide.md >"$scratch/guides.sh"
grep -q '^import epsnet' "$scratch/guides.sh"
grep -q '^epsnet ' "$scratch/guides.sh"

epsnet() { "$EPSNET" "$@"; }
python() { "$EPSNET_PYTHON" "$@"; }
export PYTHONPATH=$PWD/python/src
cd "$scratch"
source guides.sh
