#!/usr/bin/env bash
# With GOAMD64=v3 the compiler fuses x*y+z, as it always does on arm64. No bound may depend on that.
set -euo pipefail

if [ "$(go env GOARCH)" != amd64 ] || ! grep -qw avx2 /proc/cpuinfo 2>/dev/null; then
	echo "skipped: this needs Linux on an amd64 processor with AVX2"
	exit 0
fi
export GOAMD64=v3
go test ./internal/num/interval ./internal/num/taylor ./internal/num/arith ./internal/sigma ./internal/check/...
go test ./internal/build -run 'NoFalseProof|RunBounds'
