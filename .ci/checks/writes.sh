#!/bin/sh
# A full disk, a closed pipe, an interrupt and a kill each leave the earlier file whole.
exec "$EPSNET_PYTHON" -B .ci/checks/abuse/writes.py
