#!/bin/sh
exec "$EPSNET_PYTHON" .ci/checks/short_formats.py
