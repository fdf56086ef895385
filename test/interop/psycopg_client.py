"""Use the three types through psycopg 3, with parameters as text and as binary."""

import uuid
from decimal import Decimal

import psycopg
from psycopg.types.range import Range

IDS = [-(2**63), -3, 7, 70_000, 2**40]
KEY_SETS = [
    [5, 70_000, 2**40],
    [Decimal("1.50"), Decimal(2)],
    [0.25, -1e300],
    ["ann", "zoë"],
    [b"\x00\xff", b""],
    [uuid.UUID(int=1), uuid.UUID(int=2)],
]
VALUES = {
    "bitmap": "SELECT bitmap_agg(i * 3) FROM generate_series(1, 50000) i",
    "bloom": "SELECT bloom_agg(i) FROM generate_series(1, 5000) i",
    "countmin": "SELECT countmin_agg(i) FROM generate_series(1, 5000) i",
}


def run(connection: psycopg.Connection, mode: str, placeholder: str) -> None:
    def one(query: str, *parameters: object, binary: bool = mode == "binary"):
        query = query.replace("?", placeholder)
        return connection.execute(query, parameters, binary=binary).fetchone()[0]

    def check(name: str, got: object, wanted: object) -> None:
        outcome = "ok" if got == wanted else "not ok"
        print(f"{outcome} psycopg, {mode}: {name}")

    check("a list of ids", one("SELECT ?::bitmap::bigint[]", IDS[::-1]), IDS)
    text = one("SELECT ?::bitmap", IDS, binary=False)
    held = [one("SELECT ?::bitmap @> ?", text, member) for member in [*IDS, 8]]
    check("ids of every width", held, [True] * len(IDS) + [False])
    check("adding None", one("SELECT bitmap_add(?::bitmap, ?)::bigint[]", text, None), IDS)
    cut = one("SELECT (?::bitmap & ?::int8range)::bigint[]", text, Range(0, None))
    check("a range", cut, IDS[2:])

    for keys in KEY_SETS:
        name = type(keys[0]).__name__
        bloom = one("SELECT bloom_add(bloom_empty(10, 1e-9), ?)::bytea", keys[0])
        held = [one("SELECT ?::bloom @> ?", bloom, key) for key in keys]
        check(f"bloom keys of {name}", held, [True] + [False] * (len(keys) - 1))
        sketch = one("SELECT countmin_add(countmin_empty(), ?, ?)::bytea", keys[0], 4)
        counts = [one("SELECT countmin_estimate(?::countmin, ?)", sketch, key) for key in keys]
        check(f"countmin keys of {name}", counts, [4] + [0] * (len(keys) - 1))

    for name, query in VALUES.items():
        stored = one(f"SELECT ({query})::bytea")
        check(f"a whole {name}", one(f"SELECT ?::{name}::bytea", one(query)), stored)


with psycopg.connect(autocommit=True) as database:
    run(database, "text", "%t")
    run(database, "binary", "%b")
