#!/usr/bin/env bash
# usage: tools.sh PROGRAM=PACKAGE...
# Installs from conda-forge each program that Debian lacks and the PATH does not have, and prints
# the folder to add to the PATH.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/fanjoin-tools
echo "$prefix/bin"
missing=()
for tool in "$@"; do
  PATH=$PATH:$prefix/bin command -v "${tool%%=*}" >/dev/null || missing+=("${tool#*=}")
done
((${#missing[@]} > 0)) || exit 0

if ! command -v micromamba >/dev/null; then
  echo "Install micromamba, or put these on the PATH: ${missing[*]}" >&2
  exit 1
fi
if [[ -d $prefix/conda-meta ]]; then verb=install; else verb=create; fi
micromamba "$verb" -y -q -p "$prefix" -c conda-forge "${missing[@]}" >&2
