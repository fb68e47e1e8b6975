"""What the CMS recipes write."""

import datetime
import json
import os
import random
import subprocess

import pytest
from harness import BINARY, fanjoin, load, needs_schemas, recipe, validate


@needs_schemas
@pytest.mark.parametrize("name", ["cms-by-network", "cms-by-plan", "cms-allowed-amounts"])
def test_the_samples_fit_the_schemas(name, filing):
    validate(filing.run(name=name))
    assert len(list(filing.out.glob("2*"))) >= 3


@needs_schemas
def test_randomly_changed_cells_are_refused_or_give_valid_output(filing):
    tables = {table: filing.rows(table) for table in ("plans", "providers", "rates", "bundles", "claims")}
    odd = ["", " ", "0", "-1", "00", "1e3", "CSTM-00", "CSTM-ALL", "both", "npi", "ein", "|", '"', "\0", "é", "9" * 11]
    accepted = 0
    for seed in range(300):
        rng = random.Random(seed)
        changed = {table: [dict(row) for row in rows] for table, rows in tables.items()}
        for _ in range(rng.randint(1, 2)):
            rows = changed[rng.choice(list(changed))]
            column = rng.choice(list(rows[0]))
            old = rng.choice(rows)[column]
            cell = rng.choice([rng.choice(odd), old, old[1:], old.upper(), old + rng.choice(odd)])
            for row in rows if rng.random() < 0.3 else [rng.choice(rows)]:
                row[column] = cell
        for table, rows in changed.items():
            filing.write(table, rows)
        options = ["--skip-bad-rows"] if seed % 2 else []
        out = filing.run(*options, name=rng.choice(["cms-by-network", "cms-by-plan"]), status=None)
        assert filing.last.returncode == (0 if out.exists() else 2), f"seed {seed}: {filing.last.stderr}"
        accepted += out.exists()
        validate(out)
    assert 100 < accepted < 280


def test_bundles_capitation_and_other_kinds_of_rate(filing):
    filing.run()
    items = {item["billing_code"]: item for item in filing.document("*METRO*")["in_network"]}
    assert [code["billing_code"] for code in items["27447"]["bundled_codes"]] == ["01402", "97110"]
    assert [code["billing_code"] for code in items["PCP"]["covered_services"]] == ["99213"]
    assert "covered_services" not in items["27447"] and "bundled_codes" not in items["99213"]
    assert items["139"]["severity_of_illness"] == "2"
    kinds = {
        code: item["negotiated_rates"][0]["negotiated_prices"][0]["negotiated_type"] for code, item in items.items()
    }
    assert (kinds["0450"], kinds["001"]) == ("percentage", "per diem")
    assert all(list(item)[-1] == "negotiated_rates" for item in items.values())


def test_each_part_has_just_the_groups_that_it_uses_and_the_index_lists_all(filing):
    out = filing.run("--max-file-size", "1200")
    parts = sorted(out.glob("*METRO*"))
    assert len(parts) > 2
    for part in map(load, parts):
        rates = [rate for item in part["in_network"] for rate in item["negotiated_rates"]]
        used = {group for rate in rates for group in rate["provider_references"]}
        assert {group["provider_group_id"] for group in part["provider_references"]} == used
    silver = filing.document("*index*")["reporting_structure"][1]
    assert [file["location"].rsplit("/", 1)[1] for file in silver["in_network_files"]] == [p.name for p in parts]
    assert "is too small" in filing.refusal("--max-file-size", "300")


def reports_gold(filing, *options):
    filing.run(*options, name="cms-allowed-amounts")
    assert filing.document("*Bronze*")["out_of_network"] == []
    return bool(filing.document("*Gold*")["out_of_network"])


@pytest.mark.parametrize(
    "cells",
    [
        {"claim_id": "C9002"},
        {"npi": "1234567893"},
        {"tin_value": "111111111"},
        {"billing_code": "90834"},
        {"plan_name": "Silver HMO"},
    ],
    ids=str,
)
def test_nineteen_distinct_claims_are_too_few(cells, filing):
    assert reports_gold(filing)
    filing.change("claims", 0, **cells)
    assert not reports_gold(filing)
    assert reports_gold(filing, "--set", "min_claims=11")


def test_a_skipped_claim_does_not_count(filing):
    filing.change("claims", 0, billed_charge="-1")
    assert not reports_gold(filing, "--skip-bad-rows")


@pytest.mark.parametrize(("days_before", "counts"), [(181, False), (180, True), (91, True), (90, False)])
def test_the_window_is_the_90_days_that_begin_180_days_before(days_before, counts, filing):
    filing.change("claims", 0, service_date=datetime.date(2027, 1, 1) - datetime.timedelta(days_before))
    assert reports_gold(filing) == counts
    assert reports_gold(filing, "--set", "window_start=7 months", "--set", "window_length=6 months")


def test_no_claim_id_or_service_date_is_written(filing):
    filing.add("claims", 0, claim_id="C9999", service_date="2026-08-32")
    filing.run("--skip-bad-rows")
    assert b"C90" not in filing.everything_written() and b"2026-08" not in filing.everything_written()


def test_without_claims_the_index_points_to_no_allowed_amounts(filing):
    filing.path("claims").unlink()
    assert not list(filing.run().glob("*allowed*"))
    assert all("allowed_amount_file" not in entry for entry in filing.document("*index*")["reporting_structure"])


def test_plan_shows_the_tree_and_warns_of_very_many_tiny_files(workload, tmp_path):
    job = recipe("cms-by-plan", workload("tiny", "--plans", 10_000))
    shown = fanjoin("plan", *job, cwd=tmp_path).stdout
    assert "on providers.fee_schedule_id = rates.fee_schedule_id" in shown and "(no partner in providers)" in shown
    assert "x median" in shown and "very many and tiny" in shown
    assert not list(tmp_path.iterdir())


def test_plan_estimates_the_stored_bytes(long_job):
    job, reference = long_job
    estimate = json.loads(fanjoin("plan", *job, "--json").stdout)["estimated_stored_bytes"]
    assert estimate == pytest.approx(load(reference / "_manifest.json")["stored_bytes"], rel=0.2)


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_a_run_that_clearly_cannot_fit_stops_at_the_start(workload, tmp_path):
    script = 'mount -t tmpfs -o size=1m tmpfs "$0" && "$@"; echo "status $?"; ls -A "$0"'
    command = [BINARY, "run", *recipe("cms-by-plan", workload("small")), "--out", tmp_path]
    done = subprocess.run(
        ["unshare", "-m", "sh", "-c", script, tmp_path, *command], capture_output=True, text=True, check=True
    )
    assert done.stdout == "status 2\n"
    assert "the output needs about" in done.stderr and "1.05 MB free" in done.stderr
