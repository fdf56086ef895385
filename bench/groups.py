"""Filters with few keys: the memory of many groups, their size on disk, and probes of them."""

import json

from footprint import MB, peak_memory
from harness import Query, Session, figure, measure, print_heading, print_result, print_row
from harness import print_timing_heading
from sets import Peer, series

PROBES = 2_000_000


def prepare(session: Session) -> None:
    if session.has_table("group_probes"):
        return
    session.run(f"CREATE TABLE group_rows AS SELECT i % 2000 AS g, i AS key FROM {series(3e6)}")
    session.run(
        f"CREATE TABLE group_days AS SELECT i % 365 AS day, bloom_agg(i, 3650000) AS f"
        f" FROM {series(3.65e6)} GROUP BY 1"
    )
    session.run(f"CREATE TABLE group_probes AS SELECT -i AS key FROM {series(PROBES)}")
    session.run("VACUUM ANALYZE group_rows, group_days, group_probes")


def space(session: Session) -> None:
    print_heading("Many small groups", "Measure", "Result")
    for aggregate, groups, work_mem in [
        ("bloom_agg(key, 3e6)", 2000, "1GB"),
        ("countmin_agg(key)", 2000, "1GB"),
        ("bloom_agg(key, 3e6)", 20, "4MB"),
    ]:
        plan, memory = peak_memory(
            f"SET work_mem = '{work_mem}'; SET enable_sort = off; EXPLAIN (ANALYZE, FORMAT JSON)"
            f" SELECT pg_column_size({aggregate}) FROM group_rows GROUP BY g % {groups}"
        )
        batches = json.loads(plan)[0]["Plan"]["HashAgg Batches"]
        print_row(
            f"`{aggregate}` of 3M rows in {groups:,} groups, `work_mem` {work_mem}",
            f"{figure(memory)} MB of memory, {'without' if batches == 1 else 'after'} spilling",
        )
    stored = int(session.run("SELECT pg_total_relation_size('group_days')")) / MB
    union = measure(session, "", Query("", "SELECT bloom_or_agg(f) IS NULL FROM group_days")).ms
    size, planned, rate = session.run(
        "SELECT pg_column_size(u), (bloom_plan(3650000)).bytes + 4,"
        " (SELECT avg((key <@ u)::int) FROM group_probes) FROM (SELECT bloom_or_agg(f) u FROM group_days) year"
    ).split("|")
    print_row("365 filters of 10,000 keys, capacity 3.65M", f"{figure(stored)} MB on disk")
    print_row(
        "Their union",
        f"{figure(union)} ms; {figure(int(size) / int(planned))} times the planned size, rate {figure(float(rate))}",
    )


def probes(session: Session, only: str) -> None:
    print_timing_heading(f"{PROBES:,} probes of a list")
    session.run("CREATE TEMPORARY TABLE pair (listed boolean, f bloom)")
    for kind in only.split("|") if only else ["blocked", "classic", "counting", "cuckoo"]:
        for capacity, keys in [(1e4, 500), (1e6, 100), (1e6, 1e4), (1e6, 7e4), (1e7, 7e5)]:
            session.run("TRUNCATE pair")
            for listed, count in [(True, keys), (False, capacity)]:
                session.run(
                    f"INSERT INTO pair SELECT {listed}, bloom_agg(i, {capacity}, 0.01, '{kind}')"
                    f" FROM {series(count)}"
                )
            for way, sql in [
                (
                    "in the scan",
                    "count(*) FROM group_probes WHERE key <@ (SELECT f FROM pair WHERE {})",
                ),
                ("stored", "count(*) FILTER (WHERE f @> key) FROM pair, group_probes WHERE {}"),
            ]:
                listed_probe, full_probe = (
                    Query("the full table", "SELECT " + sql.format(which), "SELECT")
                    for which in ["listed", "NOT listed"]
                )
                work = f"{kind}, {keys:,.0f} keys of {capacity:,.0f}, {way}"
                print_result(measure(session, work, listed_probe, [full_probe]))


def run(session: Session, peers: list[Peer], only: str) -> None:
    prepare(session)
    space(session)
    probes(session, only)
