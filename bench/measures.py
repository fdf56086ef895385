"""bsi, splits and regions, against the same question put to the table."""

import re
from collections.abc import Iterator

from harness import (
    Query,
    Result,
    Session,
    figure,
    measure,
    print_heading,
    print_result,
    print_row,
    print_timing_heading,
)
from sets import Peer, random_below, random_set, series

# Each table's rows and ids. Values have 19 bits, and the segment is 30% of the ids.
TABLES = {
    "dense": (10e6, "i::bigint"),
    "sparse": (2e6, f"i::bigint * 50 + {random_below(50)}"),
    "scattered": (2e6, "hashint8extended(i, 1)"),
}
TITLES = {"dense": "10M dense ids", "sparse": "2M ids, 2% dense", "scattered": "2M 64-bit ids"}


def prepare(session: Session) -> None:
    if session.has_table("venn"):
        return
    session.run(
        "SELECT setseed(0.2); CREATE TABLE maps (name text, v bsi, segment bitmap, few bitmap)"
    )
    for name, (rows, ids) in TABLES.items():
        session.run(
            f"CREATE TABLE spend_{name} AS SELECT {ids} AS id, {random_below(2**19)}::int AS value,"
            f"  random() < 0.3 AS chosen FROM {series(rows)};"
            f"ALTER TABLE spend_{name} ADD PRIMARY KEY (id);"
            f"INSERT INTO maps SELECT '{name}', bsi_agg(id, value),"
            "  bitmap_agg(id) FILTER (WHERE chosen), bitmap_sample(bitmap_agg(id), 100)"
            f"  FROM spend_{name}"
        )
    session.run(
        "CREATE TABLE spend_shuffled AS SELECT id, value FROM spend_dense ORDER BY random();"
        f"CREATE TABLE spend_events AS SELECT {random_below(1e6)}::bigint AS id,"
        "  (value / 100.0)::numeric(9, 2) AS value FROM spend_dense;"
        "CREATE TABLE baskets AS SELECT bsi_agg(id, value) AS v, array_agg(value) AS list"
        "  FROM spend_sparse GROUP BY id / 400;"
        "CREATE TABLE venn (shape text, n int, b bitmap)"
    )
    for n in range(50):
        session.run(
            f"INSERT INTO venn SELECT 'overlapping', {n}, {random_set(2e5, 2e6)};"
            f"INSERT INTO venn SELECT 'sparse', {n}, {random_set(1e5, 1e7)}"
        )
    session.run("VACUUM (FREEZE, ANALYZE)")


def questions(session: Session, name: str) -> Iterator[Result]:
    def compare(work: str, ours: str, *theirs: str) -> Result:
        rivals = [Query("the table", sql.format(f"spend_{name}")) for sql in theirs]
        query = Query("", f"SELECT {ours} FROM maps WHERE name = '{name}'")
        return measure(session, f"{TITLES[name]}: {work}", query, rivals)

    def member(column: str) -> str:
        return f"id <@ (SELECT {column} FROM maps WHERE name = '{name}')"

    tests = ["chosen", member("segment")]
    top = "SELECT bitmap_agg(id) FROM (SELECT id FROM {{}} WHERE {} ORDER BY value DESC, id LIMIT 100) t"
    yield compare(
        "sum within 30%",
        "bsi_sum(v & segment)",
        *(f"SELECT sum(value) FROM {{}} WHERE {test}" for test in tests),
    )
    yield compare("top 100 within 30%", "bsi_top(v & segment, 100)", *map(top.format, tests))
    yield compare(
        "count of a range",
        "bitmap_cardinality(bsi_where(v, '[100001,300001)'))",
        "SELECT count(*) FROM {} WHERE value >= 100001 AND value < 300001",
    )
    yield compare(
        "ids of a range",
        "bitmap_hash(bsi_where(v, '[100001,300001)'))",
        "SELECT bitmap_hash(bitmap_agg(id)) FROM {} WHERE value >= 100001 AND value < 300001",
    )
    yield compare(
        "median within 30%",
        "bsi_percentile(v & segment, 0.5)",
        "SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY value) FROM {} WHERE chosen",
    )
    yield compare(
        "sum within 100 ids",
        "bsi_sum(v & few)",
        f"SELECT sum(value) FROM {{}} WHERE {member('few')}",
    )
    yield compare(
        "one id's value",
        "bsi_get(v, bitmap_nth(few, 50))",
        f"SELECT value FROM {{}} WHERE id = (SELECT bitmap_nth(few, 50) FROM maps WHERE name = '{name}')",
    )
    yield compare(
        "`v + (v & segment)`, summed",
        "bsi_sum(v + (v & segment))",
        "SELECT sum(value + CASE WHEN chosen THEN value ELSE 0 END) FROM {}",
    )


def building(session: Session) -> Iterator[Result]:
    for work, table in [
        ("10M ids in order", "dense"),
        ("10M shuffled ids", "shuffled"),
        ("10M `numeric` values for 1M ids", "events"),
        ("2M 64-bit ids", "scattered"),
    ]:
        ours = Query("", f"SELECT bsi_sum(bsi_agg(id, value)) FROM spend_{table}")
        rival = Query("`sum`", f"SELECT sum(value) FROM spend_{table}")
        yield measure(session, f"`bsi_agg` of {work}", ours, [rival])


def tiny_maps(session: Session) -> Iterator[Result]:
    for work, ours, theirs in [
        ("`bsi_sum`", "bsi_sum(v)", "(SELECT sum(x) FROM unnest(list) x)"),
        ("`bsi_max`", "bsi_max(v)", "(SELECT max(x) FROM unnest(list) x)"),
        (
            "count of a range",
            "bitmap_cardinality(bsi_where(v, '(100001,)'))",
            "(SELECT count(*) FROM unnest(list) x WHERE x > 100001)",
        ),
    ]:
        yield measure(
            session,
            f"250,000 maps of 8 ids: {work}",
            Query("", f"SELECT sum({ours}) FROM baskets"),
            [Query("arrays", f"SELECT sum({theirs}) FROM baskets")],
        )


def splits(session: Session) -> Iterator[Result]:
    # The two hash differently, so they are compared on the share that they keep.
    share = "SELECT round(bitmap_cardinality({}) * 100.0 / bitmap_cardinality(segment)) FROM maps WHERE name = 'dense'"
    by_rows = "(SELECT bitmap_agg(id) FROM {} WHERE hashint8extended(id, 7) & 1023 < 102)"
    for label, rows in [
        ("`unnest` in `FROM`", "unnest(segment) id"),
        ("`unnest` in a select list", "(SELECT unnest(segment) id) u"),
    ]:
        yield measure(
            session,
            "`bitmap_bucket`, a tenth of 3M ids",
            Query("", share.format("bitmap_bucket(segment, 0, 0.1, 'trial')")),
            [Query(label, share.format(by_rows.format(rows)))],
        )
    summary = "SELECT count(*), sum(bitmap_cardinality(members) * sources[1]) FROM "
    for shape, work in [("sparse", "1% dense"), ("overlapping", "10% dense")]:
        ours = f"bitmap_regions(ARRAY(SELECT b FROM venn WHERE shape = '{shape}' ORDER BY n))"
        theirs = (
            "(SELECT sources, bitmap_agg(id) AS members FROM (SELECT id, array_agg(n + 1) AS sources"
            f" FROM (SELECT n, unnest(b) id FROM (SELECT * FROM venn WHERE shape = '{shape}' ORDER BY n) v"
            " ORDER BY id, n) u GROUP BY id) g GROUP BY sources) r"
        )
        count = int(session.run(f"SELECT count(*) FROM {ours}"))
        yield measure(
            session,
            f"`bitmap_regions` of 50 sets, {work}: {count:,} regions",
            Query("", summary + ours),
            [Query("`unnest`", summary + theirs)],
        )


def run(session: Session, peers: list[Peer], only: str) -> None:
    prepare(session)
    parts = {name: questions(session, name) for name in TABLES}
    parts |= {"building": building(session), "tiny": tiny_maps(session), "splits": splits(session)}
    print_timing_heading("Numbers and splits")
    for name, results in parts.items():
        if re.search(only, name):
            for result in results:
                print_result(result)
    print_heading("Size of a bsi of 19-bit values", "Ids", "Bits an id")
    for name, (rows, _) in TABLES.items():
        size = session.run(f"SELECT pg_column_size(v) FROM maps WHERE name = '{name}'")
        print_row(TITLES[name], figure(8 * int(size) / rows))
