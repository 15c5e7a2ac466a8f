#!/bin/sh
exec "$EPSNET_PYTHON" .ci/checks/graphs.py
