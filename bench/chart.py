"""usage: python3 bench/chart.py < TABLES > CHART.svg

Draw the headline ratios from the Markdown that the benchmark prints.
"""

import html
import math
import re
import sys

# The rows to draw: how each starts in the tables, and its label in the chart.
ROWS = {
    "`bitmap_agg` of 10M ids |": "Build a set of 10M ids",
    "`bitmap_agg` of 10M ids in 100": "Build 100 sets with GROUP BY",
    "Count of `a & b`, 10M and 10M ids |": "Intersect two stored sets of 10M",
    "Count of `a & b`, 10M and 10M ids, **": "The same, repeated (cached)",
    "Count of `((a & b)": "Count a segment of four sets",
    "`b @> id`": "Test one id in a stored set",
    "`uid <@ (SELECT bitmap_agg": "Filter 10M rows by a bitmap",
    "Join pruned by `bloom_agg`, bigint keys |": "Join 10M by 2M rows, with a filter",
}
LEFT, DECADE, ROW_HEIGHT, WIDTH = 240, 170, 28, 820


def place(ratio: float) -> float:
    return round(LEFT + DECADE * math.log10(ratio), 1)


def text(x: float, y: float, content: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{html.escape(content)}</text>'


def main() -> None:
    lines = sys.stdin.read().splitlines()
    bottom = 34 + ROW_HEIGHT * len(ROWS)
    shapes = [text(LEFT, 20, "Times faster than the best alternative (log scale)", "start")]
    for tick in [1, 2, 5, 10, 20, 50, 100]:
        shapes.append(f'<path d="M{place(tick)} 30V{bottom}" stroke="#ddd"/>')
        shapes.append(text(place(tick), bottom + 16, f"{tick}x", "middle"))
    for number, (start, label) in enumerate(ROWS.items()):
        row = next(line for line in lines if line.startswith(f"| {start}"))
        ratio, peer = (cell.strip() for cell in re.split(r"(?<!\\)\|", row)[4:6])
        end, y = place(float(ratio.replace(",", ""))), 36 + ROW_HEIGHT * number
        peer = "pg_roaringbitmap" if peer.startswith("roaring") else "plain SQL"
        shapes.append(f'<path d="M{LEFT} {y + 9}H{end}" stroke="#336791" stroke-width="18"/>')
        shapes.append(text(LEFT - 8, y + 14, label, "end"))
        shapes.append(text(end + 6, y + 14, f"{ratio}x {peer}", "start"))
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 26}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        *shapes,
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main()
