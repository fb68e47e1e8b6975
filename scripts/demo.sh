#!/usr/bin/env bash
# Installs what is missing, builds, and turns sample CSVs into a payer's filing under out/demo.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
[[ -e out/demo/inputs ]] || build/fanjoin init cms-by-network out/demo/inputs >/dev/null
set -x
build/fanjoin run cms-by-network --in out/demo/inputs --out out/demo/filing --replace \
  --set reporting_entity_name='Example Health' --set reporting_entity_type='health insurance issuer' \
  --set last_updated_on=2027-01-01 --set base_url=https://example.com/2027-01
build/fanjoin verify out/demo/filing
ls out/demo/filing
