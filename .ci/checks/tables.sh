#!/usr/bin/env bash
# The untuned estimator reaches its goals on four public tables.
set -euo pipefail
for goal in yacht:0.52 energy:0.25 power:3.5 banknote:0.005; do
	stem=$EPSNET_SHARED/data/tables/${goal%:*}
	"$EPSNET" fit "$stem.train.csv" --target y --test "$stem.test.csv" --json | "$EPSNET_PYTHON" -c '
import json, sys
name, goal = sys.argv[1].split(":")
error = json.load(sys.stdin)["test"]["error"]
print(f"{name}: test error {error:.3g}, goal {goal}")
sys.exit(not error <= float(goal))' "$goal"
done
