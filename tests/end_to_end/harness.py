"""Ways to run the binary and to look at what it wrote."""

import csv
import gzip
import hashlib
import itertools
import json
import os
import re
import socket
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FANJOIN_BUILD", ROOT / "build")).resolve()
BINARY = BUILD / "fanjoin"
SCHEMAS = os.environ.get("CMS_SCHEMAS")
needs_schemas = pytest.mark.skipif(not SCHEMAS, reason="CMS_SCHEMAS does not name the folder of CMS's schemas")


def fanjoin(*arguments, status=0, **options):
    """Runs the binary to its end. `status=None` accepts any."""
    done = subprocess.run(
        [BINARY, *map(str, arguments)], capture_output=True, text=True, timeout=300, check=False, **options
    )
    assert status in (None, done.returncode), done.stderr
    return done


def recipe(name, inputs):
    settings = ["reporting_entity_name=Example Health", "reporting_entity_type=issuer", "last_updated_on=2027-01-01"]
    if name == "cms-by-network":
        settings.append("base_url=https://example.com/mrf/")
    return [name, "--in", inputs, *itertools.chain.from_iterable(("--set", setting) for setting in settings)]


def check_facts(inputs, out, *options):
    subprocess.run([sys.executable, ROOT / "tests/workload/check.py", inputs, out, *options], check=True)


def digests(out, manifest=True):
    """A hash of each file that a user would publish."""
    return {
        path.name: hashlib.blake2b(path.read_bytes()).hexdigest()
        for path in out.glob("*")
        if path.is_file() and (manifest or path.name != "_manifest.json")
    }


def identities(out):
    """Differs for each file that has been written again."""
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in out.iterdir() if path.is_file()}


def temporaries(out):
    return list((out / "_fanjoin/sessions").iterdir())


def load(path):
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data, parse_float=Decimal)


def validate(out):
    import jsonschema

    kinds = {"in-network-rates": "in-network-rates", "allowed-amounts": "allowed-amounts", "index": "table-of-contents"}
    for path in out.glob("2*.json*"):
        kind = next(schema for ending, schema in kinds.items() if f"_{ending}" in path.name)
        schema = json.loads(Path(SCHEMAS, f"{kind}.schema.json").read_text())
        jsonschema.Draft7Validator(schema, format_checker=jsonschema.FormatChecker(["date"])).validate(load(path))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


def free_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Processes:
    """Starts processes in the background, each with a log, and ends those that are left."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def spawn(self, *command, **options):
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=file, **options)
        process.log = log.read_text
        self.started.append(process)
        return process

    def start(self, *arguments, prefix=(), **options):
        return self.spawn(*prefix, BINARY, *arguments, **options)

    def coordinator(self, *arguments, listen="127.0.0.1:0", **options):
        process = self.start("coordinator", *arguments, "--listen", listen, **options)
        process.address = wait_until(lambda: re.search(r"--coordinator (\S+)\s", process.log()))[1]
        return process

    def worker(self, address, *arguments, **options):
        return self.start("worker", "--coordinator", address, "--threads", 1, *arguments, **options)

    def end_all(self):
        for process in self.started:
            process.kill()
            process.wait()


def finishes(process, status=0):
    assert process.wait(timeout=200) == status, process.log()
    return True


class Filing:
    """The recipes' sample inputs, to be changed and run."""

    def __init__(self, folder):
        self.inputs, self.folder = folder / "inputs", folder
        self.numbers = itertools.count()
        fanjoin("init", "cms-by-network", self.inputs)

    def path(self, table):
        return self.inputs / f"{table}.csv"

    def rows(self, table):
        with self.path(table).open(newline="") as file:
            return list(csv.DictReader(file))

    def write(self, table, rows, **dialect):
        with self.path(table).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), **{"lineterminator": "\n", **dialect})
            writer.writeheader()
            writer.writerows(rows)

    def change(self, table, row, **cells):
        rows = self.rows(table)
        rows[row].update(cells)
        self.write(table, rows)

    def add(self, table, like, **cells):
        rows = self.rows(table)
        self.write(table, [*rows, {**rows[like], **cells}])

    def rewrite(self, table, edit):
        self.path(table).write_bytes(edit(self.path(table).read_bytes()))

    def job(self, name="cms-by-network"):
        return recipe(name, self.inputs)

    def run(self, *options, name="cms-by-network", status=0):
        self.out = self.folder / f"out-{next(self.numbers)}"
        self.last = fanjoin("run", *self.job(name), "--out", self.out, *options, status=status)
        return self.out

    def published(self, *options):
        return digests(self.run(*options), manifest=False)

    def refusal(self, *options):
        assert not self.run(*options, status=2).exists()
        return self.last.stderr

    def document(self, pattern):
        (path,) = self.out.glob(pattern)
        return load(path)

    def everything_written(self):
        files = [path for path in self.out.rglob("*") if path.is_file()]
        return b"".join(gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files)
