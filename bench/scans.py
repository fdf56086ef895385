"""Membership tests written the obvious way, against the best way to write each by hand."""

from footprint import peak_memory
from harness import Query, Session, figure, measure, print_result, print_timing_heading
from sets import Peer, random_below, series

ROWS = 2_000_000
NO_SCAN = {"bitbloom.enable_scan": "off"}


def stored(name: str) -> str:
    return f"(SELECT b FROM named_sets WHERE name = '{name}')"


FEW = f"id <@ {stored('few')}"
FEW_AS_ARRAY = f"id = ANY ({stored('few')}::integer[])"
FILTER = "(SELECT f FROM big_filter)"


def prepare(session: Session) -> None:
    if session.has_table("sales"):
        return
    session.run(
        "SELECT setseed(0.3);"
        f"CREATE TABLE sales AS SELECT i::integer AS id, (i * 1000 / {ROWS})::integer AS day,"
        f"  {random_below(1e6)}::integer AS spend, {random_below(1000)}::integer AS shop,"
        f"  {random_below(10000)}::integer AS item, {random_below(100000)}::integer AS buyer"
        f"  FROM generate_series(1::bigint, {ROWS}) i;"
        "ALTER TABLE sales ADD PRIMARY KEY (id);"
        "CREATE INDEX ON sales (day); CREATE INDEX ON sales (spend);"
        "CREATE TABLE split_sales (LIKE sales) PARTITION BY RANGE (id)"
    )
    for n in range(100):
        session.run(
            f"CREATE TABLE split_sales_{n} PARTITION OF split_sales"
            f"  FOR VALUES FROM ({n * ROWS // 100 + 1}) TO ({(n + 1) * ROWS // 100 + 1})"
        )
    for name, rows in [("shops", 1000), ("items", 10000), ("buyers", 100000)]:
        session.run(
            f"CREATE TABLE {name} AS SELECT (i - 1)::integer AS id, i % 10 AS class FROM {series(rows)};"
            f"ALTER TABLE {name} ADD PRIMARY KEY (id); VACUUM (FREEZE, ANALYZE) {name}"
        )
    session.run(
        "INSERT INTO split_sales TABLE sales; CREATE INDEX ON split_sales (id);"
        "CREATE TABLE named_sets (name text, b bitmap);"
        f"INSERT INTO named_sets VALUES ('few', bitmap_sample('1..{ROWS}', 5)), ('all_days', '0..1000'),"
        f"  ('A', bitmap_sample('1..{ROWS}', {ROWS // 2}, 1)), ('B', bitmap_sample('1..{ROWS}', {ROWS // 2}, 2)),"
        "  ('big', bitmap_sample('1..100000000', 20000000));"
        f"CREATE TABLE big_filter AS SELECT bloom_agg(i * 10) AS f FROM {series(10e6)};"
        f"CREATE TABLE short_list AS SELECT i::integer AS id FROM {series(2000)};"
        "CREATE TABLE wide_sales AS SELECT i::integer AS id, (hashint4(i::integer) & 2047) AS day,"
        f"  repeat('x', 68) AS rest FROM {series(6e6)};"
        "VACUUM (FREEZE, ANALYZE) sales, split_sales, named_sets, big_filter, short_list, wide_sales"
    )
    session.run(
        "CREATE FUNCTION bare_loop(regclass, integer, bytea) RETURNS bigint AS 'bare_loop' LANGUAGE C"
    )


def star() -> tuple[str, str]:
    keys = {"shops": "shop", "items": "item", "buyers": "buyer"}
    plain = (
        "SELECT sum(spend) FROM sales "
        + " ".join(f"JOIN {name} ON {name}.id = {key}" for name, key in keys.items())
        + " WHERE "
        + " AND ".join(f"{name}.class < 5" for name in keys)
    )
    tests = (
        f" AND {key} <@ (SELECT bitmap_agg(id) FROM {name} WHERE class < 5)"
        for name, key in keys.items()
    )
    return plain + "".join(tests), plain


def contests() -> list[tuple[str, str, Query]]:
    total = "SELECT sum(spend) FROM sales WHERE"
    page = "SELECT id FROM sales WHERE {} ORDER BY {} LIMIT 50"
    latest = "SELECT max(id) FROM sales WHERE {}"
    all_days = f"day <@ {stored('all_days')}"
    split = f"SELECT count(*) FROM split_sales WHERE id <@ {FILTER}"
    rescans = (
        f"SELECT sum((SELECT count(*) FROM short_list WHERE id <@ {FILTER} AND id > n))"
        " FROM generate_series(1, 100) n"
    )
    pruned, unpruned = star()
    return [
        ("A star, pruned by half of each of three dimensions", pruned, Query("unpruned", unpruned)),
        (
            "`id <= 20000 AND id <@ (A & B)`",
            f"{total} id <= 20000 AND id <@ ({stored('A')} & {stored('B')})",
            Query(
                "two tests", f"{total} id <= 20000 AND id <@ {stored('A')} AND id <@ {stored('B')}"
            ),
        ),
        (
            "`day <@ all_days AND id <@ few`",
            f"{total} {all_days} AND {FEW}",
            Query("swapped", f"{total} {FEW} AND {all_days}"),
        ),
        (
            "`id <@ few ORDER BY id LIMIT 50`",
            page.format(FEW, "id"),
            Query("`= ANY`", page.format(FEW_AS_ARRAY, "id")),
        ),
        ("`max(id)` of `few`", latest.format(FEW), Query("`= ANY`", latest.format(FEW_AS_ARRAY))),
        (
            "`id <@ few ORDER BY spend LIMIT 50`",
            page.format(FEW, "spend"),
            Query("`= ANY`", page.format(FEW_AS_ARRAY, "spend")),
        ),
        ("A 12 MB filter over 100 partitions", split, Query("scan off", split, settings=NO_SCAN)),
        ("A 12 MB filter on 100 rescans", rescans, Query("scan off", rescans, settings=NO_SCAN)),
        (
            "Count of 1.5% of a table of 6M rows and 600 MB",
            "SELECT count(*) FROM wide_sales WHERE day <@ '{100..129}'::bitmap",
            Query(
                "a bare loop in C",
                "SELECT bare_loop('wide_sales', 4, bitmap_export('{100..129,4000}', 'bitset'))",
            ),
        ),
    ]


def run(session: Session, peers: list[Peer], only: str) -> None:
    prepare(session)
    print_timing_heading("Membership tests, written the obvious way")
    for work, ours, rival in contests():
        print_result(measure(session, work, Query("", ours), [rival]))

    united = f"SELECT count(*) FROM split_sales WHERE id <@ ({stored('big')} | {stored('few')})"
    print(
        f"\n`id <@ (big | small)` over 100 indexed partitions takes {figure(peak_memory(united)[1])} MB."
    )
