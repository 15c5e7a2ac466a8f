#!/bin/sh
exec "$EPSNET_PYTHON" .ci/checks/onnx_exports.py
