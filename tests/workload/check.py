#!/usr/bin/env python3
"""Checks in-network files against the clean CSVs that generate.py wrote. It shares no code with the product.

A fact is one provider of one network with one price of one billing code. Each plan's files must hold exactly the
facts of plans ⋈ providers ⋈ rates, each once. Facts are compared as a sum of hashes, so order and grouping are free.
"""

import argparse
import csv
import gzip
import hashlib
import json
import os
import random
import sys
import zlib
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Plan = tuple[str, ...]

PLAN = ("plan_id_type", "plan_id", "plan_name", "issuer_name", "plan_sponsor_name", "plan_market_type")
CODE = (
    "negotiation_arrangement",
    "billing_code_type",
    "billing_code_type_version",
    "billing_code",
    "name",
    "description",
)
PRICE = ("negotiated_type", "expiration_date", "billing_class", "setting")
PRICE_LISTS = ("service_code", "billing_code_modifier")
SCHEMAS = Path(os.environ.get("CMS_SCHEMAS", "."))


def require(holds: object, problem: str) -> None:
    if not holds:
        sys.exit(f"FAIL: {problem}")


def digest(*values: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(values).encode(), digest_size=8).digest(), "big")


def fields(record: Json, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(record.get(name, "") for name in names)


def price_digest(code: Json, price: Json, lists: list[list[str]]) -> int:
    rate = Decimal(price["negotiated_rate"]).normalize()
    return digest(fields(code, CODE), fields(price, PRICE), rate, [sorted(items) for items in lists])


def read_csv(path: Path) -> list[Json]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def expected_facts(inputs: Path) -> dict[Plan, int]:
    prices: dict[str, set[int]] = defaultdict(set)
    for row in read_csv(inputs / "rates.csv"):
        lists = [row[name].split("|") if row[name] else [] for name in PRICE_LISTS]
        prices[row["fee_schedule_id"]].add(price_digest(row, row, lists))
    groups: dict[tuple[str, str], set[int]] = defaultdict(set)
    for row in read_csv(inputs / "providers.csv"):
        provider = digest(row["network_name"], row["tin_type"], row["tin_value"], row["business_name"], int(row["npi"]))
        groups[row["network_id"], row["fee_schedule_id"]].add(provider)
    schedules = {schedule: sum(digests) for schedule, digests in prices.items() if schedule}
    networks: dict[str, int] = defaultdict(int)
    for (network, schedule), providers in groups.items():
        networks[network] += sum(providers) * schedules.get(schedule, 0)
    plans: dict[Plan, set[str]] = defaultdict(set)
    for row in read_csv(inputs / "plans.csv"):
        plans[fields(row, PLAN)].add(row["network_id"])
    return {plan: sum(networks[network] for network in joined if network) for plan, joined in plans.items()}


def load(path: Path, schema: str | None) -> Json:
    data = path.read_bytes()
    if path.suffix == ".gz":
        stream = zlib.decompressobj(wbits=31)
        data = stream.decompress(data)
        require(stream.eof and not stream.unused_data, f"{path.name} is not exactly one whole gzip member")
    if schema:
        import jsonschema

        rules = json.loads((SCHEMAS / f"{schema}.schema.json").read_text())
        validator = jsonschema.Draft7Validator(rules, format_checker=jsonschema.FormatChecker(["date"]))
        for error in validator.iter_errors(json.loads(data)):
            require(False, f"{path.name} breaks the CMS schema at {error.json_path}: {error.message[:200]}")
    document: Json = json.loads(data, parse_float=Decimal)
    return document


def written_facts(path: Path, validate: bool) -> int:
    document = load(path, "in-network-rates" if validate else None)
    require(list(document)[-1] == "in_network", f"{path.name}: in_network must come last, for streaming readers")
    groups: dict[int, int] = {}
    for reference in document["provider_references"]:
        require(reference["provider_group_id"] not in groups, f"{path.name} defines a provider group twice")
        groups[reference["provider_group_id"]] = sum(
            digest(network, *fields(group["tin"], ("type", "value", "business_name")), npi)
            for network in reference["network_name"]
            for group in reference["provider_groups"]
            for npi in group["npi"]
        )
    facts, used = 0, set()
    for item in document["in_network"]:
        for rate in item["negotiated_rates"]:
            used.update(rate["provider_references"])
            prices = rate["negotiated_prices"]
            facts += sum(groups.get(group, 0) for group in rate["provider_references"]) * sum(
                price_digest(item, price, [price.get(name, []) for name in PRICE_LISTS]) for price in prices
            )
    require(used == set(groups), f"{path.name} has undefined or unused provider groups: {list(used ^ set(groups))[:5]}")
    return facts


def files_of_plans(output: Path, validate: bool) -> dict[Plan, list[Path]]:
    """Follows the index where there is one; otherwise each file names its own plan ahead of its provider groups."""
    paths = {path.name: path for path in output.glob("*.json*") if path.name[0] not in "._"}
    found: dict[Plan, list[Path]] = defaultdict(list)
    indexes = [path for name, path in paths.items() if "_index.json" in name]
    for index in indexes:
        for structure in load(index, "table-of-contents" if validate else None)["reporting_structure"]:
            names = [file["location"].rsplit("/", 1)[-1] for file in structure.get("in_network_files", [])]
            require(set(names) <= set(paths), f"the index lists missing files: {sorted(set(names) - set(paths))[:3]}")
            for plan in structure["reporting_plans"]:
                found[fields(plan, PLAN)] += [paths[name] for name in names]
    for path in [] if indexes else paths.values():
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            head, marker, _ = file.read(1 << 16).partition(b'"provider_references"')
        require(marker, f"{path.name}: provider_references must follow the plan's own fields")
        found[fields(json.loads(head + b'"":0}'), PLAN)].append(path)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--sample", type=int, help="read the files of this many plans, drawn at random (default: all)")
    parser.add_argument("--schema", action="store_true", help="also validate with jsonschema (slow: small files only)")
    args = parser.parse_args()
    expected, files = expected_facts(args.inputs), files_of_plans(args.output, args.schema)
    require(set(files) == set(expected), f"plans missing or unknown: {sorted(set(files) ^ set(expected))[:3]}")
    plans = random.sample(sorted(expected), min(args.sample or len(expected), len(expected)))
    written = {path: written_facts(path, args.schema) for path in {path for plan in plans for path in files[plan]}}
    for plan in plans:
        require(sum(written[path] for path in files[plan]) == expected[plan], f"wrong facts for plan {plan}")
    print(f"ok: {len(plans)} of {len(expected)} plans read, {len(written)} files, facts match")


if __name__ == "__main__":
    main()
