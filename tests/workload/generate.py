#!/usr/bin/env python3
"""Writes a synthetic payer's plans.csv, providers.csv and rates.csv. Every name and number is made up."""

import argparse
import csv
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

Row = tuple[str, ...]


@dataclass(frozen=True)
class Size:
    codes: int
    schedules: int
    networks: int
    provider_rows: int
    plans: int


SIZES = {
    "tiny": Size(codes=40, schedules=8, networks=5, provider_rows=150, plans=12),
    "small": Size(codes=1_500, schedules=60, networks=20, provider_rows=40_000, plans=100),
    "full": Size(codes=12_000, schedules=300, networks=60, provider_rows=1_100_000, plans=200),
    "tenfold": Size(codes=23_500, schedules=1_500, networks=200, provider_rows=11_000_000, plans=40),
}

ACTIONS = [
    "Repair",
    "Excision",
    "Imaging",
    "Biopsy",
    "Injection",
    "Evaluation",
    "Therapy",
    "Removal",
    "Screening",
    "Graft",
    "Assay",
    "Drainage",
]
SITES = [
    "knee",
    "hip",
    "spine",
    "shoulder",
    "liver",
    "kidney",
    "retina",
    "skin",
    "thyroid",
    "colon",
    "wrist",
    "heart",
    "lung",
    "sinus",
    "ankle",
]
DETAILS = [
    "with contrast",
    "open",
    "bilateral",
    "first hour",
    'over 2" deep',
    "each additional",
    "under 5 µg",
    "complex",
]
SURNAMES = [
    "Alder",
    "Birch",
    "Cedar",
    "Peña",
    "O'Dell",
    "Hazel",
    "Larch",
    "Maple",
    "Rowan",
    "Müller",
    "Aspen",
    "Willow",
    "Linden",
    "Laurel",
    "Olive",
]
PRACTICES = ["Medical Group", "Clinic, LLC", "Family Care", "Surgical & Spine", "Hospital", "Imaging PC"]
EIN_PREFIXES = [*range(1, 7), *range(10, 17), *range(20, 28), *range(30, 49), *range(50, 69)]
PLACES_OF_SERVICE = ["11", "02|10|11", "19|21|22", "11|19|21|22|23|24", "CSTM-00"]


def make_npi(rng: random.Random) -> str:
    """Ten digits that pass the NPI check: Luhn over the prefix 80840."""
    body = str(rng.randrange(100_000_000, 200_000_000))
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in body[::2])
    return body + str(-(24 + doubled + sum(map(int, body[1::2]))) % 10)


def make_codes(rng: random.Random, count: int) -> list[Row]:
    institutional = min(count // 8, 400)
    hcpcs = count // 5
    keys = [("RC", f"{n:04}") for n in rng.sample(range(100, 1000), institutional)]
    keys += [("MS-DRG", f"{n:03}") for n in rng.sample(range(1, 1000), institutional)]
    keys += [("HCPCS", f"{'AEGJLQ'[n // 10_000]}{n % 10_000:04}") for n in rng.sample(range(60_000), hcpcs)]
    keys += [("CPT", f"{n:05}") for n in rng.sample(range(100, 100_000), count - len(keys))]
    codes: list[Row] = []
    for kind, code in keys:
        name = f"{rng.choice(ACTIONS)} of {rng.choice(SITES)}"
        codes.append(("ffs", kind, "2027", code, name, f"{name}, {', '.join(rng.sample(DETAILS, 2))}"))
    return codes


def rate_rows(rng: random.Random, size: Size) -> Iterator[Row]:
    """A few schedules price every code; most are small carve-outs."""
    codes = make_codes(rng, size.codes)
    base = {code: rng.lognormvariate(5.3, 1.2) + 1 for code in codes}
    for schedule in range(size.schedules):
        share = min(1.0, size.schedules / 35 / (schedule + 1))
        factor, places = rng.uniform(0.8, 2.6), rng.choice(PLACES_OF_SERVICE)
        expires = rng.choice(["9999-12-31", "9999-12-31", "2027-06-30", "2027-12-31"])
        method = rng.choice(["negotiated", "negotiated", "fee schedule", "derived"])
        for code in rng.sample(codes, max(3, int(share * len(codes)))):
            head, amount = (f"FS{schedule:04}", *code), base[code] * factor * rng.uniform(0.97, 1.03)
            if code[1] in ("RC", "MS-DRG"):
                kind = "per diem" if code[1] == "RC" else method
                yield (*head, kind, f"{amount * 20:.2f}", expires, "institutional", "inpatient", "", "")
                continue
            for modifier, part in [("", 1.0), ("26", 0.35), ("TC", 0.65)][: 3 if code[3][-1] in "07" else 1]:
                yield (*head, method, f"{amount * part:.2f}", expires, "professional", "outpatient", places, modifier)


def provider_rows(rng: random.Random, size: Size) -> Iterator[Row]:
    """Each practice joins a few networks, on one fee schedule in each. Network sizes are skewed."""
    networks = range(size.networks)
    weights = [1 / (network + 1) ** 0.8 for network in networks]
    offered = [rng.sample(range(size.schedules), max(2, int(size.schedules * 0.45 * w**0.5))) for w in weights]
    written = practice = 0
    while written < size.provider_rows:
        npis = [make_npi(rng) for _ in range(min(int(rng.paretovariate(0.9)), 400, size.provider_rows // 30))]
        tin = ("ein", f"{rng.choice(EIN_PREFIXES):02}{practice:07}")
        name = f"{rng.choice(SURNAMES)} {rng.choice(SURNAMES)} {rng.choice(PRACTICES)}"
        if len(npis) == 1 and rng.random() < 0.2:
            tin, name = ("npi", npis[0]), ""
        for network in sorted({practice % size.networks, *rng.choices(networks, weights, k=2)}):
            head = (f"N{network:03}", f"Choice Network {network}", f"FS{rng.choice(offered[network]):04}")
            for npi in npis:
                yield (*head, *tin, name, npi)
            written += len(npis)
        practice += 1


def plan_rows(rng: random.Random, size: Size, plans: int, products: int) -> Iterator[Row]:
    """One row for each plan and network. Plan names repeat across sponsors, as they do in practice."""

    def draw() -> list[int]:
        return rng.sample(range(size.networks), rng.randint(2, 4))

    catalogue = [draw() for _ in range(products)]
    weights = [1 / (rank + 1) for rank in range(products)]
    for plan in range(plans):
        name = f"{rng.choice(['Gold', 'Silver', 'Bronze'])} {rng.choice(['PPO', 'HMO', 'EPO/HSA'])}"
        if plan % 4:
            head = (f"{plan + 10_000_000:09}", "ein", name, "Example Health", f"{rng.choice(SURNAMES)} Co.", "group")
        else:
            head = (f"{plan // 1000 + 10_000}CO{plan % 1000:03}", "hios", name, "Example Health", "", "individual")
        for network in rng.choices(catalogue, weights)[0] if catalogue else draw():
            yield (*head, f"N{network:03}")


def write(path: Path, header: str, rows: Iterable[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header.split())
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", choices=SIZES, default="tiny")
    parser.add_argument("--plans", type=int, help="how many plans (default: the size's own)")
    parser.add_argument(
        "--products", type=int, default=0, help="plans share this many network sets (0: each draws its own)"
    )
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    size = SIZES[args.size]
    args.folder.mkdir(parents=True, exist_ok=True)
    write(
        args.folder / "plans.csv",
        "plan_id plan_id_type plan_name issuer_name plan_sponsor_name plan_market_type network_id",
        plan_rows(random.Random(args.seed), size, args.plans or size.plans, args.products),
    )
    write(
        args.folder / "providers.csv",
        "network_id network_name fee_schedule_id tin_type tin_value business_name npi",
        provider_rows(random.Random(args.seed), size),
    )
    write(
        args.folder / "rates.csv",
        "fee_schedule_id negotiation_arrangement billing_code_type billing_code_type_version billing_code name "
        "description negotiated_type negotiated_rate expiration_date billing_class setting service_code "
        "billing_code_modifier",
        rate_rows(random.Random(args.seed), size),
    )


if __name__ == "__main__":
    main()
