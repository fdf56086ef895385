"""The main jobs on sets: building them, intersecting stored ones, and probing them."""

import statistics
from collections.abc import Iterator

import sets
from harness import Query, Result, Session, measure, print_result, print_timing_heading, quote
from sets import Peer, peer_queries, random_below, random_set, series

UNIVERSE = 1e8
SIZES = {"a": 10e6, "b": 10e6, "c": 2e6, "d": 2e6, "tiny": 50}


def prepare(session: Session, peers: list[Peer]) -> None:
    if session.has_table("audiences"):
        return
    session.run("SELECT setseed(0.1)")
    session.run(
        f"CREATE TABLE ids AS SELECT {random_below(UNIVERSE)}::int AS id, i % 100 AS tag FROM {series(10e6)};"
        "CREATE TABLE few_ids AS SELECT id FROM ids LIMIT 1000;"
        "CREATE TABLE audiences (tag text, b bitmap);"
        "VACUUM (FREEZE, ANALYZE) ids, few_ids"
    )
    for tag, size in SIZES.items():
        session.run(f"INSERT INTO audiences SELECT '{tag}', {random_set(size, UNIVERSE)}")
    sets.create_twins(session, peers, "audiences", "tag", ["b"])


def stored(sql: str, table: str) -> str:
    """Replace each $tag with a subquery for that audience."""
    for tag in sorted(SIZES, key=len, reverse=True):
        sql = sql.replace(f"${tag}", f"(SELECT b FROM {table} WHERE tag = '{tag}')")
    return sql


def building(session: Session, peers: list[Peer]) -> Iterator[Result]:
    for work, grouping in [("of 10M ids", ""), ("of 10M ids in 100 groups", "GROUP BY tag")]:
        rows = f"FROM (SELECT {{}}(id) AS b FROM ids {grouping} OFFSET 0) s"
        ours = Query("", "SELECT sum(bitmap_cardinality(b)) " + rows.format("bitmap_agg"))
        rivals = peer_queries(peers, "SELECT sum(rb_cardinality(b)) " + rows.format("rb_build_agg"))
        plain = Query(
            "count(DISTINCT)",
            f"SELECT sum(n) FROM (SELECT count(DISTINCT id) n FROM ids {grouping}) s",
        )
        yield measure(session, f"`bitmap_agg` {work}", ours, rivals or [plain])


def on_stored_sets(session: Session, peers: list[Peer]) -> Iterator[Result]:
    def compare(work: str, ours: str, *theirs: str, cache: str = "0") -> Result:
        session.configure({"bitbloom.cache_size": cache})
        result = measure(
            session,
            work,
            Query("", stored(f"SELECT {ours}", "audiences")),
            peer_queries(peers, *(stored(f"SELECT {form}", "audiences@@") for form in theirs)),
        )
        session.configure({"bitbloom.cache_size": "0"})
        return result

    for sizes, left, right in [
        ("10M and 10M", "a", "b"),
        ("2M and 2M", "c", "d"),
        ("50 and 10M", "tiny", "a"),
    ]:
        yield compare(
            f"Count of `a & b`, {sizes} ids",
            f"bitmap_cardinality(${left} & ${right})",
            f"rb_and_cardinality(${left}, ${right})",
        )
    yield compare(
        "Count of `a & b`, 10M and 10M ids, **cached**",
        "bitmap_cardinality($a & $b)",
        "rb_and_cardinality($a, $b)",
        cache="32MB",
    )
    yield compare(
        "Count of `((a & b) | c) - d`, 2M to 10M ids",
        "bitmap_cardinality((($a & $b) | $c) - $d)",
        "rb_andnot_cardinality(($a & $b) | $c, $d)",
    )
    for fold in ["or", "and", "xor"]:
        rows = "(b) AS b FROM audiences{} WHERE tag <> 'tiny' OFFSET 0) s"
        yield compare(
            f"`bitmap_{fold}_agg` of those four",
            f"bitmap_cardinality(b) FROM (SELECT bitmap_{fold}_agg" + rows.format(""),
            f"rb_cardinality(b) FROM (SELECT rb_{fold}_agg" + rows.format("@@"),
        )
    yield compare("`b @> id`, 10M ids", "$a @> 51234567", "$a @> 51234567::{id}")
    yield compare(
        "`bitmap_cardinality(b)`, 10M ids", "bitmap_cardinality($a)", "rb_cardinality($a)"
    )
    yield compare(
        "A page of 50 from the middle of 10M ids",
        "bitmap_slice($a, 5000000, 50)::bigint[]",
        "rb_to_array(rb_select($a, 50, 5000000))",
    )
    yield compare(
        "1,000 rows `WHERE (SELECT b ...) @> id`, 10M ids",
        "count(*) FROM few_ids WHERE $a @> id",
        "count(*) FROM few_ids WHERE $a @> id::{id}",
    )
    yield compare(
        "The same as a join",
        "count(*) FROM few_ids JOIN audiences ON b @> id WHERE tag = 'a'",
        "count(*) FROM few_ids JOIN audiences@@ ON b @> id::{id} WHERE tag = 'a'",
    )


def on_real_sets(session: Session, peers: list[Peer]) -> Iterator[Result]:
    for name in sets.REAL:
        table = sets.load_real(session, name)
        if table is None:
            continue
        if not session.has_table(f"{table}_rb"):
            sets.create_twins(session, peers, table, "n", ["b"])
        pairs = f"FROM {table}{{0}} x JOIN {table}{{0}} y ON x.n < y.n"
        yield measure(
            session,
            f"{name}: count of `a & b` for all 19,900 pairs",
            Query("", "SELECT sum(bitmap_cardinality(x.b & y.b)) " + pairs.format("")),
            peer_queries(peers, "SELECT sum(rb_and_cardinality(x.b, y.b)) " + pairs.format("@@")),
        )
        yield measure(
            session,
            f"{name}: union of all 200",
            Query(
                "",
                f"SELECT bitmap_cardinality(b) FROM (SELECT bitmap_or_agg(b) b FROM {table} OFFSET 0) s",
            ),
            peer_queries(
                peers,
                f"SELECT rb_cardinality(b) FROM (SELECT rb_or_agg(b) b FROM {table}@@ OFFSET 0) s",
            ),
        )


def on_many_sets(session: Session, peers: list[Peer]) -> Iterator[Result]:
    """Dense sets whose union fills its chunks, as in a census; and the facets of a segment."""
    if not session.has_table("answers"):
        session.run(
            "CREATE TABLE answers AS SELECT n, bitmap_agg(i) AS b"
            f"  FROM generate_series(1, 100) n, {series(3e5)} WHERE random() < 0.25 GROUP BY n;"
            "CREATE TABLE facets AS SELECT tag * 3 + id % 3 AS n, bitmap_agg(id) AS b"
            "  FROM ids GROUP BY 1"
        )
        for table in ["answers", "facets"]:
            sets.create_twins(session, peers, table, "n", ["b"])
    yield measure(
        session,
        "Count of the union of 100 sets, each a quarter of 300,000 ids",
        Query("", "SELECT bitmap_cardinality(bitmap_or_agg(b)) FROM answers"),
        peer_queries(peers, "SELECT rb_or_cardinality_agg(b) FROM answers@@"),
    )
    counts = "SELECT sum(bitmap_cardinality(b & $a)) FROM facets"
    facets = Query("", stored(counts, "audiences"))
    theirs = stored("SELECT sum(rb_and_cardinality(b, $a)) FROM facets@@", "audiences@@")
    yield measure(
        session, "300 facet counts within a stored set", facets, peer_queries(peers, theirs)
    )

    runs = [first_runs(facets.sql) for _ in range(7)]
    first, second, *_, warm = (statistics.median(times) for times in zip(*runs))
    yield Result("The same on a new connection, with the cache on", first, "its tenth run", warm)
    yield Result("Its second run", second, "its tenth run", warm)

    # The server's own reading of the same bytes shows what it takes to map its buffers.
    reads = [
        first_runs("SELECT sum(get_byte(b::bytea, 0)) FROM facets_rb") for _ in range(7) if peers
    ]
    if reads:
        first, *_, warm = (statistics.median(times) for times in zip(*reads))
        yield Result("The server's first reading of those sets", first, "its tenth", warm)


def first_runs(sql: str) -> list[float]:
    session = Session()
    session.run("RESET bitbloom.cache_size")
    times = [float(session.run(f"SELECT stopwatch({quote(sql)})")) for _ in range(10)]
    session.close()
    return times


def against_plain_sql(session: Session) -> Iterator[Result]:
    if not session.has_table("tags"):
        session.run(
            f"CREATE TABLE tags AS SELECT 't' || i % 1000 AS tag, bitmap_agg({random_below(2e6)}) AS b"
            f"  FROM {series(30e6)} GROUP BY i % 1000;"
            f"CREATE TABLE arrays AS SELECT array_agg({random_below(1e5)}::int) AS a"
            f"  FROM {series(8e6)} GROUP BY i % 1000000;"
            "CREATE TABLE small_sets AS SELECT a::bitmap AS b FROM arrays;"
            "CREATE INDEX ON arrays USING gin (a); CREATE INDEX ON small_sets USING gin (b);"
            "VACUUM (FREEZE, ANALYZE) tags, arrays, small_sets"
        )
    formula = "((t1 | t200 | t400) & t600) - t800"
    operators = " ".join(
        f"(SELECT b FROM tags WHERE tag = '{word}')" if word.startswith("t") else word
        for word in formula.replace("(", "( ").replace(")", " )").split()
    )
    yield measure(
        session,
        "`bitmap_segment_agg` over 5 of 1,000 tags",
        Query("", f"SELECT bitmap_segment_agg(tag, b, '{formula}')::bytea FROM tags"),
        [Query("bitbloom's operators", f"SELECT ({operators})::bytea")],
    )
    lookups = "SELECT sum((SELECT count(*) FROM {})) FROM generate_series(1, 1000) i"
    yield measure(
        session,
        "1,000 GIN look-ups in 1M sets of 8 ids",
        Query("", lookups.format("small_sets WHERE b @> i")),
        [Query("GIN on integer[]", lookups.format("arrays WHERE a @> ARRAY[i]"))],
    )


def run(session: Session, peers: list[Peer], only: str) -> None:
    prepare(session, peers)
    print_timing_heading("Sets")
    for results in [
        building(session, peers),
        on_stored_sets(session, peers),
        on_real_sets(session, peers),
        on_many_sets(session, peers),
        against_plain_sql(session),
    ]:
        for result in results:
            print_result(result)
