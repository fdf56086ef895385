"""Generated queries, with the membership scan against without it. "shapes:5-9" picks their seeds."""

import statistics

from harness import Query, Session, figure, geometric_mean, measure, print_heading, print_row
from sets import Peer

ROWS = 1_000_000
SEEDS = "1-300"

# A query may take this many times as long as without the scan, and this many ms more.
ALLOWED_RATIO = 1.25
ALLOWED_MS = 0.2


def prepare(session: Session) -> None:
    session.run("CREATE SCHEMA IF NOT EXISTS shapes; SET search_path = shapes, public")
    if not session.has_table("facts"):
        session.run(f"\\set rows {ROWS}\n\\i test/sql/include/shapes.sql\nSELECT")


def run(session: Session, peers: list[Peer], only: str) -> None:
    prepare(session)
    first, last = map(int, (only or SEEDS).split("-"))
    slow: list[str] = []
    print_heading(
        "Generated queries: time with the scan off over time with it on",
        *["Workers", "Queries", "Geometric mean", "Median", "Least", "Past the allowance"],
    )
    for workers in ["0", "2"]:
        on = {"max_parallel_workers_per_gather": workers}
        off = {**on, "bitbloom.enable_scan": "off"}
        ratios = []
        before = len(slow)
        for seed in range(first, last + 1):
            ours, plain = (
                session.run(f"SELECT {side} FROM shape({seed})") for side in ["ours", "plain"]
            )
            sides = Query("", ours, settings=on), [Query("", ours, answer=plain, settings=off)]
            result = measure(session, "", *sides)
            if result.ms > ALLOWED_RATIO * result.rival_ms + ALLOWED_MS:
                result = measure(session, "", *sides)  # once more, in case it was noise
            if result.ms > ALLOWED_RATIO * result.rival_ms + ALLOWED_MS:
                times = f"{figure(result.ms)} ms against {figure(result.rival_ms)}"
                slow.append(f"- Seed {seed}, {workers} workers, {times}: `{ours[:400]}`")
            ratios.append(result.ratio)
        summary = map(figure, [geometric_mean(ratios), statistics.median(ratios), min(ratios)])
        print_row(workers, str(len(ratios)), *summary, str(len(slow) - before))
    print("", *slow, sep="\n")
