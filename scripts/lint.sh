#!/usr/bin/env bash
# Runs the formatters, linters and type checker. With --fix, it only reformats.
# ruff comes from conda-forge, through micromamba, unless it is on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh lint
PATH=$PATH:$PWD/build-tools/bin
command -v ruff >/dev/null || micromamba create -y -q -p "$PWD/build-tools" -c conda-forge ruff

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

if [[ ${1:-} == --fix ]]; then
  files '*.cc' '*.h' '*.proto' | xargs -0 clang-format-16 -i
  ruff check -q --fix-only
  exec ruff format -q
fi

files '*.cc' '*.h' '*.proto' | xargs -0 clang-format-16 --dry-run -Werror
ruff format -q --check
ruff check -q
files '*.py' ':!tests/end_to_end' | xargs -0 /usr/bin/mypy
files '*.sh' .ci/run | xargs -0 shellcheck
scripts/build.sh -DFANJOIN_TESTS=ON
files '*.cc' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-16 -p build --quiet 2>&1 |
  { grep -v ' warnings\? generated\.$' || true; }
echo "lint: clean"
