#!/bin/bash
# Each activation's ONNX graph loads in onnxruntime and meets the error that run_bound assumes.
set -euo pipefail
go run .ci/checks/activations/main.go | "$EPSNET_PYTHON" .ci/checks/activations/check.py "$@"
