"""Bytes stored, buffers read and memory used."""

import json
import re

import sets
from harness import Query, Session, figure, geometric_mean, measure, print_heading, print_row
from sets import Peer, random_set, series

MB = 1024 * 1024


def kilobytes(session: Session, name: str) -> int:
    status = session.run("SELECT pg_read_file('/proc/self/status')")
    return int(re.findall(rf"{name}:\s+(\d+)", status)[0])


def peak_memory(sql: str) -> tuple[str, float]:
    """The query's answer, and how far it raises a new backend's peak of private memory, in MB."""
    session = Session()

    def peak() -> int:
        return (
            kilobytes(session, "VmHWM")
            - kilobytes(session, "RssShmem")
            - kilobytes(session, "RssFile")
        )

    before = peak()
    answer = session.run(sql)
    growth = (peak() - before) / 1024
    session.close()
    return answer, growth


def stored_sizes(session: Session, peers: list[Peer]) -> None:
    print_heading("Stored bytes", "Sets", "bitbloom", "Run-optimised Roaring", "Ratio")
    ratios = []
    for name in sets.REAL:
        table = sets.load_real(session, name)
        if table is None or not peers:
            continue
        ours, theirs = (
            int(session.run(f"SELECT sum(octet_length({value}::bytea)) FROM {table}"))
            for value in ["b", peers[0].from_bitmap("b")]
        )
        ratios.append(ours / theirs)
        print_row(name, f"{ours:,}", f"{theirs:,}", figure(ratios[-1]))
    print_row("Geometric mean", "", "", figure(geometric_mean(ratios)))


def segments(session: Session) -> None:
    formula = "((t1 | t2) & t3 & t4) - t5"
    for users, label in [(100_000_000, "100M"), (1_000_000_000, "1 billion")]:
        table = f"segment_{users}"
        if not session.has_table(table):
            session.run(f"CREATE TABLE {table} (tag text, b bitmap)")
            for tag, share in enumerate([0.02, 0.05, 0.1, 0.2, 0.02], 1):
                session.run(
                    f"INSERT INTO {table} SELECT 't{tag}', bitmap_or_agg(bitmap_shift(b, start))"
                    f" FROM (SELECT {random_set(share * 1e7, 1e7)} AS b) tile,"
                    f" generate_series(0, {users - 1}, 10000000) start"
                )
        sql = f"SELECT bitmap_cardinality(bitmap_segment_agg(tag, b, '{formula}')) FROM {table}"
        stored = int(session.run(f"SELECT sum(pg_column_size(b)) FROM {table}")) / MB
        time = measure(session, "", Query("", sql)).ms
        print_row(
            f"Count of a 5-tag segment over {label} users",
            f"{figure(time)} ms for {figure(stored)} MB of sets, in {figure(peak_memory(sql)[1])} MB of memory",
        )


def run(session: Session, peers: list[Peer], only: str) -> None:
    stored_sizes(session, peers)
    print_heading("Space", "Measure", "Result")
    size = session.run(
        f"SELECT pg_column_size(bitmap_agg(hashint8extended(i, 0))) FROM {series(1e6)}"
    )
    print_row("1M random 64-bit ids", f"{figure(int(size) / 1e6)} bytes an id")
    print_row(
        "`{1..1000000}`", session.run("SELECT pg_column_size('{1..1000000}'::bitmap)") + " bytes"
    )

    for work, aggregate in [
        ("`bitmap_agg` of 100M ids in order", "bitmap_agg(i)"),
        ("`bitmap_agg` of 100M random ids in 0..1e8", f"bitmap_agg({sets.random_below(1e8)})"),
        ("`bloom_agg` of 100M keys, with that capacity", "bloom_agg(i, 1e8)"),
    ]:
        size, memory = peak_memory(f"SELECT pg_column_size({aggregate}) FROM {series(1e8)}")
        print_row(
            work, f"{figure(memory)} MB of memory for a result of {figure(int(size) / MB)} MB"
        )

    plan, memory = peak_memory(
        "SET work_mem = '4MB'; SET enable_sort = off; EXPLAIN (ANALYZE, FORMAT JSON)"
        f" SELECT bitmap_agg(i) FROM {series(2e6)} GROUP BY i % 1000000"
    )
    batches = json.loads(plan)[0]["Plan"]["HashAgg Batches"]
    print_row(
        "1M groups of two ids, `work_mem` 4MB",
        f"{figure(memory)} MB of memory, in {batches} batches",
    )

    if not session.has_table("large_filter"):
        session.run(
            f"CREATE TABLE large_filter AS SELECT bloom_agg(i, 1e8) AS f FROM {series(1e8)}"
        )
    for _ in range(2):  # the first run also fills the catalog caches
        plan = session.run(
            "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT f @> 12345 FROM large_filter"
        )
    node = json.loads(plan)[0]["Plan"]
    print_row(
        "One probe of a stored filter of 100M keys",
        f"{node['Shared Hit Blocks'] + node['Shared Read Blocks']} buffers",
    )
    segments(session)
