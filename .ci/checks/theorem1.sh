#!/bin/sh
# Theorem 1: every activation proves its targets, and the widths grow as the theorem says.
set -eu
go run ./bench holder
for case in '1 1' '1 2' '1 3' '2 2' '2 3'; do
	set -- $case
	"$EPSNET" study approximation --dim "$1" --alpha "$2" --method holder --json | "$EPSNET_PYTHON" -c '
import json, math, sys
study = json.load(sys.stdin)
print(study["title"], [(s["activation"], s["width_exponent"]) for s in study["summary"]])
assert len(study["summary"]) == 2
assert all(abs(s["width_exponent"] / s["predicted"] - 1) <= 0.15 for s in study["summary"])
assert all(r["evidence"] != "missed" and r["depth"] <= 3 * math.log(1 / r["eps"]) for r in study["data"])
'
done
