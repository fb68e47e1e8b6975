#!/usr/bin/env python3
"""Times fanjoin beside a peer or a baseline on each shape of job, with their runs interleaved."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from shapes import SHAPES, Contender, Setting
from workloads import ROOT, Workloads


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int
    stored_bytes: int
    output: str


def run_once(contender: Contender, out: Path) -> Timing:
    """Times whole processes, from an empty OUT and a disk with nothing left to write."""
    shutil.rmtree(out, ignore_errors=True)
    if contender.prepare:
        subprocess.run(["bash", "-ec", contender.prepare], check=True, capture_output=True)
    os.sync()
    started = time.monotonic()
    command = ["bash", "-ec", contender.command]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - started
    if status != 0:
        raise SystemExit(f"{contender.name} failed:\n{output}")
    if contender.writing_only:
        seconds = float(re.findall(r"([\d.]+) s writing", output)[0])
    stored = sum(path.stat().st_size for path in out.rglob("*") if path.is_file() and "_fanjoin" not in path.parts)
    return Timing(seconds, usage.ru_maxrss * 1024, stored, output)


def compare(shape: str, contenders: list[Contender], out: Path, runs: int) -> None:
    """The first contender is the product. A ratio is how many times longer than it another takes."""
    timings: list[list[Timing]] = [[] for _ in contenders]
    turns = list(zip(contenders, timings, strict=True))
    for run in range(runs):
        # Deleting one run's files slows the next, so nobody always follows the same contender.
        for contender, results in reversed(turns) if run % 2 else turns:
            results.append(run_once(contender, out))
    ours = statistics.median(timing.seconds for timing in timings[0])
    for contender, results in zip(contenders, timings, strict=True):
        seconds = statistics.median(timing.seconds for timing in results)
        stored, peak = results[0].stored_bytes, max(timing.peak_bytes for timing in results)
        name = results[-1].output.strip() if contender.speaks_for_itself else contender.name
        sizes = f"{stored / 1e6:,.1f} MB | {peak / 1e6:,.0f} MB"
        print(f"| {shape} | {name} | {seconds:.3g} s | {seconds / ours:.2f} | {sizes} |", flush=True)
    shutil.rmtree(out, ignore_errors=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "shapes", nargs="*", metavar="SHAPE", help=f"all, or any of: {', '.join(SHAPES)} (default: by-plan)"
    )
    parser.add_argument("--runs", type=int, default=1, help="report the median of so many")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=ROOT / "out/bench", help="for the inputs and outputs")
    parser.add_argument("--against", type=Path, help="another build of fanjoin, to time in place of the peers")
    args = parser.parse_args()
    names = list(SHAPES) if args.shapes == ["all"] else args.shapes or ["by-plan"]
    if unknown := set(names) - set(SHAPES):
        parser.error(f"unknown shapes: {', '.join(unknown)}")
    workloads, out = Workloads(args.folder.resolve(), args.seed), args.folder.resolve() / "out"
    print("| shape | program | time | ratio | stored | peak memory |\n| --- | --- | --- | --- | --- | --- |")
    for name in names:
        contenders = SHAPES[name](Setting(ROOT / "build/fanjoin", workloads, out))
        if args.against:
            other = SHAPES[name](Setting(args.against.resolve(), workloads, out))[0]
            contenders = [contenders[0], other._replace(name="the other build")]
        compare(name, contenders, out, args.runs)


if __name__ == "__main__":
    main()
