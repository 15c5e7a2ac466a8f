#!/bin/sh
# Every enclosure contains the tightest result in the IEEE 1788 test vectors.
set -eu
EPSNET_IEEE1788=$(realpath "${EPSNET_SHARED:-../shared}/data/ieee1788.tsv") \
	go test -count=1 -tags ieee1788 -run '^TestIEEE1788$' -v ./internal/num/interval
