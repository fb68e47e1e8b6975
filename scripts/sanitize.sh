#!/usr/bin/env bash
# Runs the unit tests under sanitizers: `address,undefined` (the default) or `thread`.
set -euo pipefail
cd "$(dirname "$0")/.."

sanitizers=${1:-address,undefined}
export FANJOIN_BUILD=build-${sanitizers%%,*}
scripts/install.sh test
scripts/build.sh -DFANJOIN_TESTS=ON -DCMAKE_BUILD_TYPE=None "-DFANJOIN_SANITIZE=$sanitizers"
# Debian's libraries are not instrumented, so TSan cannot see their locks.
export TSAN_OPTIONS='ignore_noninstrumented_modules=1 halt_on_error=1'
"$FANJOIN_BUILD/unit_tests" --gtest_brief=1
