"""Tracked audiences: against pgfaceting, hand-built sets, and a table that is not tracked."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator

from harness import Query, Result, Session, measure, print_result, print_timing_heading, quote
from sets import Peer, random_below, series

ROWS = int(float(os.environ.get("BITBLOOM_ROWS", "10e6")))

# Five tags with 335 values in all. 61% of the rows have the plan "free".
TAGS = {
    "plan": "CASE WHEN random() < 0.61 THEN 'free' WHEN random() < 0.7 THEN 'pro' ELSE 'team' END",
    "country": "'c' || floor(power(random(), 3) * 200)",
    "age": f"(18 + {random_below(60)})::int",
    "month": f"date '2021-01-01' + 30 * {random_below(64)}::int",
    "device": f"'d' || {random_below(8)}",
}
COLUMNS = ", ".join(f"{value} AS {name}" for name, value in TAGS.items())
TRACK = f"SELECT audience_track('people', 'id', '{{{','.join(TAGS)}}}')"
FACET = "SELECT faceting.add_faceting_to_table('faceted', key => 'id', facets => ARRAY[{}])".format(
    ", ".join(f"faceting.plain_facet('{name}')" for name in TAGS)
)

SEGMENT = "plan:free AND (country:c0 OR country:c1) AND device:d1 AND NOT age:30"
COUNT = f"SELECT bitmap_cardinality(audience('people', '{SEGMENT}'))"
FACETS = (
    "SELECT count(*), sum(count) FROM audience_facets('people', audience('people', 'plan:free'))"
    " WHERE tag <> 'plan'"
)
THEIR_FACETS = (
    "SELECT count(*), sum(cardinality) FROM faceting.count_results('faceted'::regclass,"
    " filters => ARRAY[ROW('plan', 'free')]::faceting.facet_filter[])"
)
CACHED = {"bitbloom.cache_size": "32MB"}

SINGLE_WRITES = {
    "insert": f"INSERT INTO {{}} SELECT nextval('new_ids'), {COLUMNS}, 0",
    "update": f"\\set id random(1, {ROWS})\n"
    f"UPDATE {{}} SET plan = {TAGS['plan']}, country = {TAGS['country']} WHERE id = :id",
}


def timed(session: Session, sql: str) -> float:
    """With the commit, which is when changes are merged."""
    started = time.perf_counter()
    session.run(sql)
    return (time.perf_counter() - started) * 1000


def prepare(session: Session, has_peer: bool) -> None:
    session.run(
        "DROP TABLE IF EXISTS people, untracked, by_hand, arrivals; DROP SEQUENCE IF EXISTS new_ids;"
        f"SELECT setseed(0.3); CREATE SEQUENCE new_ids START {2 * ROWS};"
        f"CREATE TABLE people AS SELECT i AS id, {COLUMNS}, 0 AS visits FROM {series(ROWS)};"
        f"CREATE TABLE arrivals AS SELECT i AS id, {COLUMNS}, 0 AS visits FROM {series(1e5)};"
        "CREATE TABLE untracked AS TABLE people;"
        "ALTER TABLE people ADD PRIMARY KEY (id); ALTER TABLE untracked ADD PRIMARY KEY (id)"
    )
    if has_peer:
        session.run(
            "CREATE EXTENSION IF NOT EXISTS pgfaceting CASCADE;"
            "SELECT faceting.drop_faceting(table_id::regclass) FROM faceting.faceted_table;"
            "DROP TABLE IF EXISTS faceted; CREATE TABLE faceted AS TABLE people"
        )
    session.run("VACUUM (FREEZE, ANALYZE)")


def on_new_connections(queries: list[str]) -> list[float]:
    times: list[list[float]] = [[] for _ in queries]
    for _ in range(7):
        for runs, query in zip(times, queries):
            script = f"SET jit = off;\nSET max_parallel_workers_per_gather = 0;\n\\timing\n{query};"
            output = subprocess.check_output(["psql", "-XAtq"], input=script, text=True)
            runs.append(float(re.findall(r"Time: ([\d.]+)", output)[0]))
    return [statistics.median(runs) for runs in times]


def building(session: Session, has_peer: bool) -> Iterator[Result]:
    ours = statistics.median(timed(session, TRACK) for _ in range(3))
    if not has_peer:
        yield Result("`audience_track`", ours)
        return
    yield Result("`audience_track`", ours, "pgfaceting", timed(session, FACET))
    session.run("VACUUM ANALYZE faceted_facets")
    for label, settings in [(", **cached**", CACHED), ("", {})]:
        yield measure(
            session,
            f"Facet counts within 61% of the rows{label}",
            Query("", FACETS, settings=settings),
            [Query("pgfaceting", THEIR_FACETS)],
        )
    first, theirs = on_new_connections([FACETS, THEIR_FACETS])
    yield Result("The same on a new connection", first, "pgfaceting", theirs)


def against_hand_built(session: Session) -> Iterator[Result]:
    sets = " UNION ALL ".join(
        f"SELECT '{name}:' || {name} AS tag, bitmap_agg(id) AS ids FROM people GROUP BY {name}"
        for name in TAGS
    )
    session.run(f"CREATE TABLE by_hand AS {sets}; CREATE INDEX ON by_hand (tag); ANALYZE by_hand")
    rival = (
        f"SELECT bitmap_cardinality(bitmap_segment_agg(tag, ids, '{SEGMENT}')) FROM by_hand"
        f" WHERE tag = ANY (bitmap_formula_tags('{SEGMENT}'))"
    )
    for label, settings in [(", **cached**", CACHED), ("", {})]:
        yield measure(
            session,
            f"Count of a five-term segment{label}",
            Query("", COUNT, settings=settings),
            [Query("hand-built sets", rival, settings=settings)],
        )


def pgbench(script: str, transactions: int) -> float:
    command = ["pgbench", "-n", "-M", "prepared", "-t", str(transactions), "-f", "-"]
    environment = os.environ | {"PGOPTIONS": "-c synchronous_commit=off"}
    output = subprocess.check_output(command, input=script, text=True, env=environment)
    return 1000 / float(re.findall(r"tps = ([\d.]+)", output)[0])


def single_writes() -> Iterator[Result]:
    for name, script in SINGLE_WRITES.items():
        rounds = [
            [pgbench(script.format(table), 10000) for table in ["people", "untracked"]]
            for _ in range(5)
        ]
        ours, theirs = map(statistics.mean, zip(*rounds))
        yield Result(f"A single-row {name} under pgbench", ours, "not tracked", theirs)


def unmerged_reads(session: Session) -> Iterator[Result]:
    """A second connection keeps a snapshot from before the merge, so the two can take turns."""
    earlier = Session()
    earlier.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
    session.run("SELECT audience_merge('people')")
    for work, query in [("the segment's count", COUNT), ("the facet counts", FACETS)]:
        if earlier.run(query) != session.run(query):
            raise SystemExit(f"The answers differ for {work}")
        for label, size in [(", **cached**", "32MB"), ("", "0")]:
            stopwatch = f"SET bitbloom.cache_size = '{size}'; SELECT stopwatch({quote(query)})"
            rounds = [
                [float(each.run(stopwatch)) for each in [earlier, session]] for _ in range(21)
            ]
            before, after = map(statistics.median, zip(*rounds))
            yield Result(f"After those 100,000 commits, {work}{label}", before, "merged", after)
    earlier.close()


def bulk_writes(session: Session) -> Iterator[Result]:
    def compare(work: str, sql: str, rounds: int) -> Result:
        times = [
            [timed(session, sql.format(table=table, n=n)) for table in ["people", "untracked"]]
            for n in range(rounds)
        ]
        ours, theirs = map(statistics.mean, zip(*times))
        return Result(work, ours, "not tracked", theirs)

    rows = f"{', '.join(TAGS)}, visits FROM arrivals"
    yield compare(
        "Insert of 100,000 rows",
        f"INSERT INTO {{table}} SELECT id + {ROWS} + {{n}} * 100000, {rows}",
        9,
    )
    yield compare(
        "Insert of 1,000 rows",
        f"INSERT INTO {{table}} SELECT id + {3 * ROWS} + {{n}} * 1000, {rows} LIMIT 1000",
        60,
    )
    span = "id BETWEEN {n} * 100000 + 1 AND {n} * 100000 + 100000"
    yield compare(
        "Update of a tag in 100,000 rows", f"UPDATE {{table}} SET age = age # 1 WHERE {span}", 6
    )
    span = span.replace("{n}", "({n} + 6)")
    yield compare(
        "Update of an untracked column in 100,000 rows",
        f"UPDATE {{table}} SET visits = visits + 1 WHERE {span}",
        9,
    )


def run(session: Session, peers: list[Peer], only: str) -> None:
    has_peer = bool(peers) and bool(
        session.run("SELECT 1 FROM pg_available_extensions WHERE name = 'pgfaceting'")
    )
    has_peer = has_peer and only != "alone"
    if not has_peer:
        print("\npgfaceting's figures are skipped.")
    prepare(session, has_peer)
    print_timing_heading("Tracked audiences")
    for results in [
        building(session, has_peer),
        against_hand_built(session),
        single_writes(),
        unmerged_reads(session),
        bulk_writes(session),
    ]:
        for result in results:
            print_result(result)
    if session.run("SELECT audience_check('people')") != "t":
        raise SystemExit("The sets differ from a recount")
