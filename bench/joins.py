"""Pruning joins and applying a stored audience, against plain PostgreSQL."""

from harness import Query, Session, measure, print_result, print_timing_heading
from sets import Peer, random_below, series

KEYS = {"bigint": "{}", "text": "'user-' || {}", "uuid": "md5({}::text)::uuid"}
USERS = 3_000_000
NO_SCAN = {"bitbloom.enable_scan": "off"}


def prepare(session: Session) -> None:
    """2M dimension rows with ids in 0..1e8, so that 2% of 10M random fact rows match."""
    if session.has_table("users"):
        return
    session.run(
        "SELECT setseed(0.2);"
        f"CREATE TABLE dim_bigint AS SELECT (i - 1) * 50 + {random_below(50)} AS id, i % 7 AS class"
        f"  FROM {series(2e6)} ORDER BY random();"
        f"CREATE TABLE fact_bigint AS SELECT {random_below(1e8)} AS uid, i % 1000 AS amount FROM {series(10e6)}"
    )
    for name, key in KEYS.items():
        if name != "bigint":
            session.run(
                f"CREATE TABLE dim_{name} AS SELECT {key.format('id')} AS id, class FROM dim_bigint;"
                f"CREATE TABLE fact_{name} AS SELECT {key.format('uid')} AS uid, amount FROM fact_bigint"
            )
        session.run(f"VACUUM (FREEZE, ANALYZE) dim_{name}, fact_{name}")
    session.run(
        f"CREATE TABLE users AS SELECT i::bigint AS id, i % 90 AS age, md5(i::text) AS name FROM {series(USERS)};"
        "ALTER TABLE users ADD PRIMARY KEY (id);"
        "CREATE TABLE picks AS SELECT size, b, b::bigint[] AS ids"
        f"  FROM unnest(ARRAY[10, 1000, 10000, 30000, 100000, 1000000, {USERS}]) size,"
        f"  bitmap_sample('1..{USERS}', size) b;"
        "VACUUM (FREEZE, ANALYZE) users, picks"
    )


def run(session: Session, peers: list[Peer], only: str) -> None:
    prepare(session)
    print_timing_heading("Joins")
    semi_join = "SELECT sum(amount) FROM fact_bigint WHERE uid {} (SELECT {} FROM dim_bigint)"
    print_result(
        measure(
            session,
            "`uid <@ (SELECT bitmap_agg(id) FROM dim)`",
            Query("", semi_join.format("<@", "bitmap_agg(id)")),
            [Query("IN", semi_join.format("IN", "id"))],
        )
    )
    for name, scan in [*((name, True) for name in KEYS), ("bigint", False)]:
        settings = {} if scan else NO_SCAN
        join = f"SELECT sum(amount * class) FROM fact_{name} JOIN dim_{name} ON uid = id"
        pruned = f"{join} AND uid <@ (SELECT bloom_agg(id) FROM dim_{name})"
        work = f"Join pruned by `bloom_agg`, {name} keys" + (
            ", membership scan off" if settings else ""
        )
        print_result(
            measure(
                session, work, Query("", pruned, settings=settings), [Query("plain join", join)]
            )
        )

    for size in session.run("SELECT size FROM picks ORDER BY size").split():
        for selected in ["sum(age)", "count(*)"]:
            start = f"SELECT {selected} FROM users WHERE id"
            by_set = f"{start} <@ (SELECT b FROM picks WHERE size = {size})"
            by_array = f"{start} = ANY ((SELECT ids FROM picks WHERE size = {size})::bigint[])"
            rivals = [
                Query(
                    "forced index scan",
                    by_array,
                    settings={"enable_seqscan": "off", "enable_bitmapscan": "off"},
                ),
                Query(
                    "forced bitmap scan",
                    by_array,
                    settings={"enable_seqscan": "off", "enable_indexscan": "off"},
                ),
                Query(
                    "a semi-join", f"{start} IN (SELECT unnest(ids) FROM picks WHERE size = {size})"
                ),
            ]
            work = f"`{selected}` of 3M users in a stored audience of {int(size):,}"
            print_result(measure(session, work, Query("", by_set), rivals))
