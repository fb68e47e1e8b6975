#!/usr/bin/env python3
"""Draws the by-plan rows of the benchmark's table as bars. usage: chart.py <docs/speed.md >docs/speed.svg"""

import re
import sys
from html import escape

ROW, LEFT, SPAN = 30, 130, 400


def main() -> None:
    found = re.findall(r"^\| by-plan \| (.+?) \| ([\d.]+) s", sys.stdin.read(), re.M)
    rows = [(name, float(seconds)) for name, seconds in found]
    longest = max(seconds for _, seconds in rows)
    height = ROW * len(rows) + 10
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="{height}" font-family="sans-serif">')
    print('<rect width="100%" height="100%" fill="white"/>')
    for index, (name, seconds) in enumerate(rows):
        top, width = 8 + ROW * index, round(SPAN * seconds / longest)
        print(f'<text x="{LEFT - 8}" y="{top + 16}" font-size="14" text-anchor="end">{escape(name)}</text>')
        print(f'<rect x="{LEFT}" y="{top}" width="{width}" height="22" fill="{"#a9b2bf" if index else "#2b6cb0"}"/>')
        print(f'<text x="{LEFT + width + 6}" y="{top + 16}" font-size="14">{seconds:g} s</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
