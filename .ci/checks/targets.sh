#!/usr/bin/env bash
# Every benchmark formula is proved within its cap on neurons.
set -euo pipefail
go run ./bench targets
