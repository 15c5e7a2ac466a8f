#!/usr/bin/env bash
# Lints all Python in the repository, checks the package's types, and runs its tests.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$EPSNET_PYTHON" -m ruff check --no-cache .
"$EPSNET_PYTHON" -m ruff format --no-cache --check python
cd python
"$EPSNET_PYTHON" -m mypy --cache-dir "$scratch"
"$EPSNET_PYTHON" -m pytest --quiet
