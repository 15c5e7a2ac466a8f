#!/bin/sh
exec "$EPSNET_PYTHON" .ci/checks/imports.py
