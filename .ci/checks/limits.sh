#!/bin/sh
# Past each limit the command refuses under a 2 GiB cap. With --within, it runs just inside each instead, which takes minutes.
exec "$EPSNET_PYTHON" -B .ci/checks/abuse/limits.py "$@"
