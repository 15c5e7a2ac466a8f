#!/usr/bin/env bash
# HiGHS, CBC, GLPK, gcc, Go and PyTorch accept the exported files, and what they compute keeps the claim.
set -euo pipefail
for check in solver formulations direct loading scales source pytorch; do
	"$EPSNET_PYTHON" -B ".ci/checks/exports/check_$check.py"
done
