#!/bin/bash
# Each activation, seeded random pwl ones among them, meets the error that run_bound assumes: in onnxruntime, in C,
# and in each of PyTorch's sets of CPU kernels that this processor can run. The argument sets the number of points.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
go run .ci/checks/activations/main.go "$folder" >"$folder/entries.json"

count=${1:-20000}
status=0
check() { "$EPSNET_PYTHON" .ci/checks/activations/check.py "$folder/entries.json" "$count" "$@" || status=1; }
check onnxruntime c pytorch
ATEN_CPU_CAPABILITY=default ONEDNN_MAX_CPU_ISA=SSE41 check pytorch
if grep -qw avx512f /proc/cpuinfo; then
	ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2 check pytorch
fi
exit $status
