#!/usr/bin/env bash
# The committed kernels are what their generator writes, and the plain Go twins serve where there are none.
set -euo pipefail

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
go vet -C internal/num/kernel/gen .
go run -C internal/num/kernel/gen . "$fresh"
for file in "$fresh"/*; do
	if ! cmp "$file" "internal/num/kernel/${file##*/}"; then
		echo "the kernels are stale: run go generate ./internal/num/kernel" >&2
		exit 1
	fi
done

# The generator hands out these when a formula needs more than 16, but they exist only with AVX-512.
if grep -nE '\b[XY](1[6-9]|[23][0-9])\b' internal/num/kernel/*.s; then
	echo "a kernel needs too many registers: lower its inFlight" >&2
	exit 1
fi

# The AVX-512 set is tested in translation, so that a processor with only AVX2 can run it.
if grep -qw avx2 /proc/cpuinfo; then
	kernel=$PWD/internal/num/kernel
	"${EPSNET_PYTHON:-python3}" .ci/checks/avx512.py <"$kernel/avx512_amd64.s" >"$fresh/halved.s"
	sed 's/HasAVX512F/HasAVX2/' "$kernel/cpu_amd64.go" >"$fresh/cpu.go"
	echo "{\"Replace\": {\"$kernel/avx512_amd64.s\": \"$fresh/halved.s\", \"$kernel/cpu_amd64.go\": \"$fresh/cpu.go\"}}" >"$fresh/overlay.json"
	# The translation serves one thread only, so the test that starts several runs on the real sets alone.
	GOMAXPROCS=1 go test -count=1 -overlay "$fresh/overlay.json" -skip OnAnyNumberOfCores -v ./internal/num/kernel >"$fresh/log" ||
		{ cat "$fresh/log"; exit 1; }
	grep -q 'PASS: TestAffine/avx512' "$fresh/log"
	GOMAXPROCS=1 go test -count=1 -overlay "$fresh/overlay.json" -run 'Batches|Eval' ./internal/sigma ./network
fi

GOARCH=arm64 go build ./...
GOARCH=arm64 go vet ./internal/num/kernel ./internal/sigma ./network
EPSNET_KERNELS=go go test -count=1 ./...
