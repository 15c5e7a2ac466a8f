#!/usr/bin/env bash
# The untuned estimator reaches its goals on four public tables.
set -euo pipefail

# reaches STEM GOAL
reaches() {
	"$EPSNET" fit "$1.train.csv" --target y --test "$1.test.csv" --json | "$EPSNET_PYTHON" -c '
import json, sys
name, goal = sys.argv[1:]
error = json.load(sys.stdin)["test"]["error"]
print(f"{name}: test error {error:.3g}, goal {goal}")
sys.exit(not error <= float(goal))' "${1##*/}" "$2"
}
for goal in yacht:0.52 energy:0.25 power:3.5 banknote:0.005; do
	reaches "$EPSNET_SHARED/data/tables/${goal%:*}" "${goal#*:}"
done

# With six classes, it is no worse than LightGBM in the same run.
stem=$EPSNET_SHARED/data/tables/glass
"$EPSNET" fit "$stem.train.csv" --target y --task classification --test "$stem.test.csv" --json | "$EPSNET_PYTHON" -c '
import json, sys
import lightgbm, numpy
train, test = (numpy.loadtxt(f"{sys.argv[1]}.{part}.csv", delimiter=",", skiprows=1) for part in ["train", "test"])
peer = lightgbm.LGBMClassifier(n_jobs=1, random_state=0, verbose=-1).fit(train[:, :-1], train[:, -1])
theirs = numpy.mean(peer.predict(test[:, :-1]) != test[:, -1])
ours = json.load(sys.stdin)["test"]["error"]
print(f"glass: test error {ours:.3g}, LightGBM {theirs:.3g}")
sys.exit(not ours <= theirs)' "$stem"

# On this noisy table, one member of each candidate ranks them wrongly at the default seed, which gives 0.73.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$EPSNET_PYTHON" bench/peers/tables.py grades "$scratch"
reaches "$scratch/grades" 0.69
