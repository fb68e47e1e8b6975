#!/usr/bin/env bash
# Times fanjoin and its peers in one run. See --help, and docs/speed.md.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh bench
PATH=$PATH:$(scripts/tools.sh minio=conda:minio-server) || true
scripts/build.sh -DFANJOIN_TESTS=ON >&2
exec python3 bench/bench.py "$@"
