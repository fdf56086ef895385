"""usage: python3 bench/chart.py < TABLES > CHART.svg

Draw the distribution of the ratios in the table of every operation, from the Markdown that the
benchmark prints.
"""

import bisect
import re
import statistics
import sys

# Each bar counts the ratios from one edge up to the next. The first and the last are open.
EDGES = [0.7, 0.95, 1.25, 1.5, 2, 3, 5, 10, 30, 100]
LEFT, BAR, TOP, TALLEST = 20, 68, 56, 190
WIDTH, BASE = 2 * LEFT + BAR * (len(EDGES) + 1), TOP + TALLEST


def read_ratios(markdown: str) -> list[float]:
    table = markdown.split("### Every operation: pg_roaringbitmap's")[1].split("###")[0]
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines() if line[:2] == "| "]
    return [float(cell.replace(",", "")) for row in rows[1:-1] for cell in row[2:] if cell.strip()]


def text(x: float, y: float, content: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{content}</text>'


def main() -> None:
    ratios = read_ratios(sys.stdin.read())
    bars = [bisect.bisect(EDGES, ratio) for ratio in ratios]
    counts = [bars.count(bar) for bar in range(len(EDGES) + 1)]
    title = (
        f"Times faster than pg_roaringbitmap, over {len(ratios)} pairings of an operation and a kind"
        f" of set. The median is {statistics.median(ratios):.2f}x."
    )
    shapes = [text(LEFT, 22, title, "start")]
    for bar, count in enumerate(counts):
        x, height = LEFT + BAR * bar, round(TALLEST * count / max(counts))
        colour = "#336791" if bar > EDGES.index(0.95) else "#b5482f"
        shapes.append(f'<path d="M{x + 2} {BASE}v-{height}h{BAR - 4}v{height}" fill="{colour}"/>')
        shapes.append(text(x + BAR / 2, BASE - height - 5, str(count)))
        if bar > 0:
            shapes.append(text(x, BASE + 17, f"{EDGES[bar - 1]}x"))
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{BASE + 28}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        *shapes,
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main()
