"""Tracked audiences: against pgfaceting, hand-built sets, and a table that is not tracked."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from harness import Query, Result, Session, measure, print_result, print_timing_heading, quote
from sets import Peer, random_below, series

ROWS = int(float(os.environ.get("BITBLOOM_ROWS", "10e6")))


@dataclass
class Shape:
    """Five tags with 335 values in all. The first has the value "free" in 61% of the rows."""

    title: str
    tags: dict[str, str]
    segment: str
    changed: str  # the tag that an update sets, besides the first

    def columns(self) -> str:
        return ", ".join(f"{value} AS {name}" for name, value in self.tags.items())

    def count(self) -> str:
        return f"SELECT bitmap_cardinality(audience('people', '{self.segment}'))"


def month(days_later: str) -> str:
    """Rows arrive over 154 months, in order of id."""
    day = f"timestamp '2014-01-01' + (least(i, {ROWS}) * 4675.0 / {ROWS} + {days_later}) * interval '1 day'"
    return f"date_trunc('month', {day})::date"


PLAN = "CASE WHEN random() < 0.61 THEN 'free' ELSE 'p' || floor(power(random(), 3) * 11) END"
SHAPES = {
    # As in pgfaceting's README: two months that follow the id, and three skewed columns.
    "dated": Shape(
        "Tracked audiences: two tags follow the id",
        {
            "plan": PLAN,
            "created": month("0"),
            "finished": month("power(random(), 4) * 10"),
            "kind": "'k' || floor(power(random(), 3) * 8)",
            "size": "floor(power(random(), 2) * 7)::int",
        },
        "plan:free AND (kind:k0 OR kind:k1) AND size:1 AND NOT size:2",
        "kind",
    ),
    "random": Shape(
        "Tracked audiences: all tags at random",
        {
            "plan": PLAN,
            "country": "'c' || floor(power(random(), 3) * 200)",
            "age": f"(18 + {random_below(60)})::int",
            "month": f"date '2021-01-01' + 30 * {random_below(56)}::int",
            "size": f"{random_below(7)}::int",
        },
        "plan:free AND (country:c0 OR country:c1) AND size:1 AND NOT age:30",
        "country",
    ),
}

FACETS = (
    "SELECT count(*), sum(count) FROM audience_facets('people', audience('people', 'plan:free'))"
    " WHERE tag <> 'plan'"
)
THEIR_FACETS = (
    "SELECT count(*), sum(cardinality) FROM faceting.count_results('faceted'::regclass,"
    " filters => ARRAY[ROW('plan', 'free')]::faceting.facet_filter[])"
)
CACHES = {", **cached**": "32MB", "": "0"}


def timed(session: Session, sql: str) -> float:
    """With the commit, which is when changes are merged."""
    started = time.perf_counter()
    session.run(sql)
    return (time.perf_counter() - started) * 1000


def prepare(session: Session, shape: Shape, has_peer: bool) -> None:
    session.run(
        "DROP TABLE IF EXISTS people, untracked, by_hand, arrivals; DROP SEQUENCE IF EXISTS new_ids;"
        f"SELECT setseed(0.3); CREATE SEQUENCE new_ids START {2 * ROWS};"
        f"CREATE TABLE people AS SELECT i AS id, {shape.columns()}, 0 AS visits FROM {series(ROWS)};"
        f"CREATE TABLE arrivals AS SELECT i AS id, {shape.columns()}, 0 AS visits"
        f"  FROM generate_series({ROWS + 1}, {ROWS + 100000}) i;"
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


def building(session: Session, shape: Shape, has_peer: bool) -> Iterator[Result]:
    track = f"SELECT audience_track('people', 'id', '{{{','.join(shape.tags)}}}')"
    facets = ", ".join(f"faceting.plain_facet('{name}')" for name in shape.tags)
    facet = f"SELECT faceting.add_faceting_to_table('faceted', 'id', ARRAY[{facets}])"
    ours = statistics.median(timed(session, track) for _ in range(3))
    if not has_peer:
        yield Result("`audience_track`", ours)
        return
    yield Result("`audience_track`", ours, "pgfaceting", timed(session, facet))
    session.run("VACUUM ANALYZE faceted_facets")
    for label, size in CACHES.items():
        session.configure({"bitbloom.cache_size": size})
        yield measure(
            session,
            f"Facet counts within 61% of the rows{label}",
            Query("", FACETS),
            [Query("pgfaceting", THEIR_FACETS)],
        )
    first, theirs = on_new_connections([FACETS, THEIR_FACETS])
    yield Result("The same on a new connection", first, "pgfaceting", theirs)


def against_hand_built(session: Session, shape: Shape) -> Iterator[Result]:
    sets = " UNION ALL ".join(
        f"SELECT '{name}:' || {name} AS tag, bitmap_agg(id) AS ids FROM people GROUP BY {name}"
        for name in shape.tags
    )
    session.run(f"CREATE TABLE by_hand AS {sets}; CREATE INDEX ON by_hand (tag); ANALYZE by_hand")
    rival = (
        f"SELECT bitmap_cardinality(bitmap_segment_agg(tag, ids, '{shape.segment}')) FROM by_hand"
        f" WHERE tag = ANY (bitmap_formula_tags('{shape.segment}'))"
    )
    for label, size in CACHES.items():
        session.configure({"bitbloom.cache_size": size})
        yield measure(
            session,
            f"Count of a five-term segment{label}",
            Query("", shape.count()),
            [Query("hand-built sets", rival)],
        )


def pgbench(script: str, transactions: int) -> float:
    command = ["pgbench", "-n", "-M", "prepared", "-t", str(transactions), "-f", "-"]
    environment = os.environ | {"PGOPTIONS": "-c synchronous_commit=off"}
    output = subprocess.check_output(command, input=script, text=True, env=environment)
    return 1000 / float(re.findall(r"tps = ([\d.]+)", output)[0])


def single_writes(shape: Shape) -> Iterator[Result]:
    scripts = {
        "insert": f"INSERT INTO {{}} SELECT i, {shape.columns()}, 0 FROM nextval('new_ids') i;\n",
        "update": f"\\set id random(1, {ROWS})\nUPDATE {{}} SET plan = {PLAN},"
        f" {shape.changed} = {shape.tags[shape.changed]} WHERE id = :id;\n",
    }
    for name, script in scripts.items():
        rounds = [
            [pgbench(script.format(table), 10000) for table in ["people", "untracked"]]
            for _ in range(5)
        ]
        ours, theirs = (statistics.mean(side) for side in zip(*rounds))
        yield Result(f"A single-row {name} under pgbench", ours, "not tracked", theirs)


def unmerged_reads(session: Session, shape: Shape) -> Iterator[Result]:
    """A second connection keeps a snapshot from before the merge, so the two can take turns."""
    earlier = Session()
    earlier.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
    session.run("SELECT audience_merge('people')")
    for work, query in [("the segment's count", shape.count()), ("the facet counts", FACETS)]:
        if earlier.run(query) != session.run(query):
            raise SystemExit(f"The answers differ for {work}")
        for label, size in CACHES.items():
            stopwatch = f"SET bitbloom.cache_size = '{size}'; SELECT stopwatch({quote(query)})"
            rounds = [
                [float(each.run(stopwatch)) for each in [earlier, session]] for _ in range(21)
            ]
            before, after = (statistics.median(side) for side in zip(*rounds))
            yield Result(f"After those 100,000 commits, {work}{label}", before, "merged", after)
    earlier.close()


def bulk_writes(session: Session, shape: Shape) -> Iterator[Result]:
    def compare(work: str, sql: str, rounds: int) -> Result:
        times = [
            [timed(session, sql.format(table=table, n=n)) for table in ["people", "untracked"]]
            for n in range(rounds)
        ]
        ours, theirs = (statistics.mean(side) for side in zip(*times))
        return Result(work, ours, "not tracked", theirs)

    rows = f"{', '.join(shape.tags)}, visits FROM arrivals"
    yield compare(
        "Insert of 100,000 rows",
        f"INSERT INTO {{table}} SELECT id + {{n}} * 100000, {rows}",
        9,
    )
    yield compare(
        "Insert of 1,000 rows",
        f"INSERT INTO {{table}} SELECT id + {3 * ROWS} + {{n}} * 1000, {rows} LIMIT 1000",
        60,
    )
    span = "id BETWEEN {n} * 100000 + 1 AND {n} * 100000 + 100000"
    yield compare(
        "Update of a tag in 100,000 rows", f"UPDATE {{table}} SET size = size # 1 WHERE {span}", 6
    )
    span = span.replace("{n}", "({n} + 6)")
    yield compare(
        "Update of an untracked column in 100,000 rows",
        f"UPDATE {{table}} SET visits = visits + 1 WHERE {span}",
        9,
    )


def run(session: Session, peers: list[Peer], only: str) -> None:
    """The pattern picks shapes; with "alone" in it, pgfaceting is left out."""
    available = "SELECT 1 FROM pg_available_extensions WHERE name = 'pgfaceting'"
    has_peer = bool(peers) and bool(session.run(available)) and "alone" not in only
    if not has_peer:
        print("\npgfaceting's figures are skipped.")
    for name, shape in SHAPES.items():
        if not re.search(only, name):
            continue
        prepare(session, shape, has_peer)
        print_timing_heading(shape.title)
        for results in [
            building(session, shape, has_peer),
            against_hand_built(session, shape),
            single_writes(shape),
            unmerged_reads(session, shape),
            bulk_writes(session, shape),
        ]:
            for result in results:
                print_result(result)
        if session.run("SELECT audience_check('people')") != "t":
            raise SystemExit("The sets differ from a recount")
