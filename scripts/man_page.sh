#!/usr/bin/env bash
# usage: man_page.sh FANJOIN OUTPUT
# Makes the man page from the program's own help, so that the two cannot differ.
set -euo pipefail

fanjoin=$1
verbatim() { echo .nf && "$fanjoin" "$@" --help | sed 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/' && echo .fi; }
{
  echo ".TH FANJOIN 1 \"\" \"$("$fanjoin" --version)\""
  printf '%s\n' '.SH NAME' 'fanjoin \- join a few CSV files into many large nested JSON files' '.SH SYNOPSIS'
  verbatim
  for command in $("$fanjoin" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    echo ".SH ${command^^}"
    verbatim "$command"
  done
  printf '%s\n' '.SH SEE ALSO' 'The manual is in /usr/share/doc/fanjoin/docs.'
} | gzip -9n >"$2"
