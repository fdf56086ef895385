"""Every operation on bitmaps, over sets of every size and shape, beside pg_roaringbitmap."""

import re
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import sets
from harness import (
    Query,
    Result,
    Session,
    figure,
    geometric_mean,
    measure,
    print_heading,
    print_row,
)
from sets import Peer, random_below, series

# Rows, and ids in each set.
SIZES = {"tiny": (20_000, 8), "medium": (40, 20_000), "large": (1, 10_000_000)}

# The i-th of a set's n ids. The sets of one row share its number r, so that they overlap.
SHAPES = {
    "sparse": random_below(1e9),
    "dense": "r * 1000 + floor(random() * 4 * {n})::bigint",
    "clustered": f"abs(hashint8(floor(random() * ({{n}} / 200 + 1))::bigint + r)) % 1000000000 + {random_below(2000)}",
    "ordered": "r * 1000 + side * {n} / 3 + i + i / (900 + side)",
    "64-bit": "hashint8extended(r + floor(random() * least({n}, 1e5))::bigint, 0) / 4 + 2305843009213693952"
    " + floor(random() * greatest({n} / 100, 1))::bigint",
}


@dataclass
class Operation:
    """Expressions over a row. It has sets a and b, and a's copy; a's middle member id, and an absent
    one; a range over a's middle half, from lo to hi; and a stretch of 100,000 ids from id."""

    name: str
    ours: str
    theirs: str = ""
    gives: str = "set"  # or "value", "rows", "set aggregate", "value aggregate"
    source: str = ""  # the suffix of another table to read


# What a query costs with a function that does next to nothing: this one reads a length.
FLOOR = Operation("nothing", "pg_column_size(a)", gives="value")
GOAL = 2.2

OPERATIONS = [
    FLOOR,
    *(
        operation
        for symbol, name in [("&", "and"), ("|", "or"), ("#", "xor"), ("-", "andnot")]
        for operation in [
            Operation(f"`a {symbol} b`", f"a {symbol} b", f"a {symbol} b"),
            Operation(
                f"count of `a {symbol} b`",
                f"bitmap_cardinality(a {symbol} b)",
                f"rb_{name}_cardinality(a, b)",
                "value",
            ),
        ]
    ),
    Operation("`a & range`", "a & middle", "rb_range(a, lo, hi)"),
    Operation(
        "count of `a & range`",
        "bitmap_cardinality(a & middle)",
        "rb_range_cardinality(a, lo, hi)",
        "value",
    ),
    Operation("`a - range`", "a - middle", "rb_clear(a, lo, hi)"),
    Operation("`a | range`", "a | stretch", "rb_fill(a, id, id + 100000)"),
    Operation("`a # range`", "a # stretch", "rb_flip(a, id, id + 100000)"),
    Operation("add an id", "a | absent", "a | absent"),
    Operation("remove an id", "a - id", "a - id"),
    Operation("`a @> id`", "a @> id", "a @> id", "value"),
    Operation("`a @> b`, false", "a @> b", "a @> b", "value"),
    Operation("`a @> b`, true", "a @> copy", "a @> copy", "value"),
    Operation("`a && b`", "a && b", "a && b", "value"),
    Operation("`a = b`, false", "a = b", "a = b", "value"),
    Operation("`a = b`, true", "a = copy", "a = copy", "value"),
    Operation("cardinality", "bitmap_cardinality(a)", "rb_cardinality(a)", "value"),
    Operation("min", "bitmap_min(a)", "rb_min(a)", "value"),
    Operation("max", "bitmap_max(a)", "rb_max(a)", "value"),
    Operation("rank", "bitmap_rank(a, id)", "rb_rank(a, id)", "value"),
    Operation("nth", "bitmap_nth(a, half + 1)", gives="value"),
    Operation("slice of 50", "bitmap_slice(a, half, 50)", "rb_select(a, 50, half)"),
    Operation("shift", "bitmap_shift(a, 12345)", "rb_shiftright(a, 12345)"),
    Operation("Jaccard", "bitmap_jaccard(a, b)", "rb_jaccard_dist(a, b)", "value"),
    Operation("to an array", "a::{id}[]", "rb_to_array(a)", "value"),
    Operation("from an array", "ids::bitmap", "rb_build(ids)", source="_arrays"),
    Operation("from `bytea`", "a::bytea::bitmap", "a::bytea::{type}"),
    Operation("`unnest`", "unnest(a)", "rb_iterate(a)", "rows"),
    Operation(
        "`bitmap_agg`", "bitmap_agg(id)", "rb_build_agg(id)", "set aggregate", "_ids GROUP BY r"
    ),
    *(
        operation
        for fold in ["or", "and", "xor"]
        for operation in [
            Operation(
                f"`bitmap_{fold}_agg`",
                f"bitmap_{fold}_agg(a)",
                f"rb_{fold}_agg(a)",
                "set aggregate",
                "_both",
            ),
            Operation(
                f"count of `bitmap_{fold}_agg`",
                f"bitmap_cardinality(bitmap_{fold}_agg(a))",
                f"rb_{fold}_cardinality_agg(a)",
                "value aggregate",
                "_both",
            ),
        ]
    ),
    Operation("next", "bitmap_next(a, id + 1)", gives="value"),
    Operation("prev", "bitmap_prev(a, id - 1)", gives="value"),
    Operation("split in 10", "bitmap_split(a, half / 5 + 1)", gives="rows"),
    Operation("sample of 50", "bitmap_sample(a, 50)"),
    Operation("`a < b`", "a < b", gives="value"),
    Operation("hash", "bitmap_hash(a)", gives="value"),
    Operation("to a multirange", "a::int8multirange", gives="value"),
    Operation(
        "export and import, `roaring64`",
        "bitmap_import(bitmap_export(a, 'roaring64'), 'roaring64')",
    ),
    Operation(
        "`bitmap_at_least_agg`", "bitmap_at_least_agg(a, 2)", gives="set aggregate", source="_both"
    ),
    Operation(
        "`bitmap_segment_agg`",
        "bitmap_segment_agg(tag, a, 'a & b')",
        gives="set aggregate",
        source="_both",
    ),
]


@dataclass
class Table:
    label: str
    name: str
    peers: list[Peer]
    id_type: str


def create(session: Session, table: Table, pairs: str, shuffled: bool) -> None:
    """Make the table and those derived from it, from a query for (r, a, b)."""
    name = table.name
    if session.has_table(name):
        return
    session.run(
        f"SELECT setseed(0.3); CREATE TABLE {name} AS SELECT r, half, id, lo, hi,"
        f" bitmap_min(int8range(id, id + 100000)::bitmap - a)::{table.id_type} AS absent,"
        " int8range(lo, hi) AS middle, int8range(id, id + 100000) AS stretch, a, b, copy FROM ("
        f" SELECT r, half, bitmap_nth(a, half + 1)::{table.id_type} AS id, bitmap_nth(a, half / 2 + 1) AS lo,"
        "   bitmap_nth(a, half + half / 2 + 1) + 1 AS hi, a, b, a | '{}' AS copy"
        f" FROM ({pairs} OFFSET 0) pairs, LATERAL (SELECT bitmap_cardinality(a) / 2 AS half) halves) s;"
        f"CREATE TABLE {name}_both AS SELECT 'a' AS tag, a FROM {name} UNION ALL SELECT 'b', b FROM {name};"
        f"CREATE TABLE {name}_ids AS SELECT r, id::{table.id_type} FROM (SELECT r, unnest(a) AS id FROM {name}) ids"
        f" ORDER BY {'random()' if shuffled else 'r, id'};"
        f"CREATE TABLE {name}_arrays (ids {table.id_type}[]);"
        f"ALTER TABLE {name}_arrays ALTER ids SET STORAGE external;"
        f"INSERT INTO {name}_arrays SELECT array_agg(id) FROM {name}_ids GROUP BY r;"
        f"VACUUM (FREEZE, ANALYZE) {name}_ids, {name}_arrays"
    )
    sets.create_twins(
        session, table.peers, name, "r, half, id::{id}, lo, hi, absent::{id}", ["a", "b", "copy"]
    )
    sets.create_twins(session, table.peers, f"{name}_both", "tag", ["a"])


def tables(session: Session, peers: list[Peer], wanted: str) -> Iterator[Table]:
    for size, (rows, count) in SIZES.items():
        for shape, id_of in SHAPES.items():
            wide = shape == "64-bit"
            table = Table(
                f"{size} {shape}",
                f"{size}_{shape.replace('-', '')}",
                peers[wide:],
                "bigint" if wide else "integer",
            )
            if re.search(wanted, table.label):
                one, other = (
                    f"(SELECT bitmap_agg({id_of.format(n=count).replace('side', side)} + 0 * i) FROM {series(count)} WHERE r > 0)"
                    for side in "01"
                )
                create(
                    session,
                    table,
                    f"SELECT r, {one} AS a, {other} AS b FROM generate_series(1, {rows}) r",
                    shape != "ordered",
                )
                yield table
    for name in sets.REAL:
        real = sets.load_real(session, name) if re.search(wanted, name) else None
        if real is not None:
            table = Table(name, f"pairs_{real}", peers, "integer")
            create(
                session,
                table,
                f"SELECT x.n AS r, x.b AS a, y.b FROM {real} x JOIN {real} y ON y.n = (x.n + 1) % 200",
                False,
            )
            yield table


def query_for(operation: Operation, table: Table, peer: Peer | None) -> Query:
    """Results are counted when timed, and hashed to be compared."""
    expression = (
        peer.translate(operation.theirs) if peer else operation.ours.replace("{id}", table.id_type)
    )
    shared = operation.source.startswith(("_ids", "_arrays"))
    source = table.name + operation.source + (f"_{peer.prefix}" if peer and not shared else "")
    if peer and operation.source == "_arrays":
        expression = expression.replace("(ids)", f"(ids::{peer.id_type}[])")
    results = f"(SELECT {expression} AS result FROM {source} OFFSET 0) results"
    if operation.gives.startswith("set"):
        digest = f"bitmap_hash({peer.to_bitmap('result') if peer else 'result'})"
    else:
        digest = (
            "hash_array(result::bigint[])"
            if "array" in operation.name
            else "hashtext(result::text)"
        )
    timed = (
        f"count({expression}) FROM {source}"
        if operation.gives in ("set", "value")
        else f"count(result) FROM {results}"
    )
    return Query(
        peer.type if peer else "", f"SELECT {timed}", f"SELECT sum({digest}) FROM {results}"
    )


def copy_queries(
    session: Session, table: Table, peer: Peer | None, form: str
) -> tuple[Query, Query]:
    suffix = f"_{peer.prefix}" if peer else ""
    file = f"'{session.run('SHOW data_directory')}/copied{suffix}' (FORMAT {form})"
    session.run(
        f"CREATE TEMP TABLE IF NOT EXISTS copied{suffix} (a {peer.type if peer else 'bitmap'})"
    )
    out = f"COPY {table.name}{suffix} (a) TO {file}"
    back = f"COPY copied{suffix} FROM {file}"
    empty = f"TRUNCATE copied{suffix}"
    digest = f"{empty}; {back}; SELECT sum(bitmap_hash({peer.to_bitmap('a') if peer else 'a'})) FROM copied{suffix}"
    label = peer.type if peer else ""
    return Query(label, out, digest), Query(label, back, digest, before=empty)


def results_for(session: Session, table: Table, wanted: str) -> Iterator[Result]:
    print(f"Timing {table.label} ...", file=sys.stderr)
    for operation in OPERATIONS:
        if operation is FLOOR or re.search(wanted, operation.name):
            rivals = [query_for(operation, table, peer) for peer in table.peers if operation.theirs]
            yield measure(session, operation.name, query_for(operation, table, None), rivals)
    for form in ["text", "binary"]:
        if re.search(wanted, f"COPY {form}"):
            copies = [copy_queries(session, table, peer, form) for peer in [None, *table.peers]]
            for direction, queries in zip(["out", "in"], zip(*copies)):
                yield measure(session, f"COPY {form}, {direction}", queries[0], queries[1:])


def print_summary(columns: dict[str, list[Result]]) -> None:
    """A ratio cannot pass the peer's time over the floor, which each column starts with."""
    cells = [
        (label, result, result.rival_ms / column[0].ms)
        for label, column in columns.items()
        for result in column
        if result.rival
    ]
    groups = {
        "All": cells,
        "Real data sets": [cell for cell in cells if cell[0] in sets.REAL],
        f"Where the floor rules out {GOAL}": [cell for cell in cells if cell[2] < GOAL],
        "The others": [cell for cell in cells if cell[2] >= GOAL],
        **{
            f"{size.capitalize()} sets": [cell for cell in cells if cell[0].startswith(size)]
            for size in SIZES
        },
    }
    print_heading(
        "Every operation: summary", "Ratios", "Count", "Median", "Geometric mean", "Below 0.95"
    )
    for title, group in groups.items():
        ratios = [result.ratio for _, result, _ in group]
        if ratios:
            averages = [statistics.median(ratios), geometric_mean(ratios)]
            print_row(
                title,
                str(len(ratios)),
                *map(figure, averages),
                str(sum(ratio < 0.95 for ratio in ratios)),
            )


def run(session: Session, peers: list[Peer], only: str) -> None:
    """`only` is a pattern for the tables, and after a slash one for the operations."""
    wanted_tables, _, wanted_operations = only.partition("/")
    columns = {
        table.label: list(results_for(session, table, wanted_operations))
        for table in tables(session, peers, wanted_tables)
    }
    rows = list(zip(*columns.values()))
    compared = [row for row in rows if row[0].rival]
    if compared:
        print_heading(
            "Every operation: pg_roaringbitmap's time over bitbloom's",
            "Operation",
            "Mean",
            *columns,
        )
        for row in compared:
            ratios = [result.ratio for result in row]
            print_row(row[0].work, *map(figure, [geometric_mean(ratios), *ratios]))
        means = [geometric_mean(result.ratio for result in column) for column in columns.values()]
        print_row("**Geometric mean**", *map(figure, [geometric_mean(means), *means]))
        print_summary(columns)
    print_heading("Every operation: bitbloom's time for the whole table, ms", "Operation", *columns)
    for row in rows:
        print_row(row[0].work, *(figure(result.ms) for result in row))
