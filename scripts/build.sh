#!/usr/bin/env bash
# Makes build/fanjoin. Arguments go to CMake, and FANJOIN_BUILD names another folder to build in.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh build
cmake -S . -B "${FANJOIN_BUILD:-build}" -G Ninja --log-level=WARNING "$@"
cmake --build "${FANJOIN_BUILD:-build}" --parallel "$(nproc)"
