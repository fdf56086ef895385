"""The sets that the benchmarks use, and their twins in pg_roaringbitmap's two types."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path

from harness import Query, Session

DATA = os.environ.get("BITBLOOM_DATA")
REAL = ["census1881", "wikileaks-noquotes", "uscensus2000"]


@dataclass(frozen=True)
class Peer:
    """One of pg_roaringbitmap's types."""

    type: str
    prefix: str
    format: str
    id_type: str

    def translate(self, sql: str) -> str:
        """In a peer's SQL, rb_ stands for its prefix, and table@@ for its twin of a table."""
        sql = sql.replace("rb_", f"{self.prefix}_").replace("{id}", self.id_type)
        return sql.replace("{type}", self.type).replace("@@", f"_{self.prefix}")

    def to_bitmap(self, value: str) -> str:
        return f"bitmap_import(({value})::bytea, '{self.format}')"

    def from_bitmap(self, value: str) -> str:
        return f"{self.prefix}_runoptimize(bitmap_export({value}, '{self.format}')::{self.type})"


NARROW = Peer("roaringbitmap", "rb", "roaring_int32", "integer")
WIDE = Peer("roaringbitmap64", "rb64", "roaring64", "bigint")


def installed_peers(session: Session) -> list[Peer]:
    if (
        session.run("SELECT count(*) FROM pg_available_extensions WHERE name = 'roaringbitmap'")
        == "0"
    ):
        return []
    session.run("CREATE EXTENSION IF NOT EXISTS roaringbitmap")
    return [NARROW, WIDE]


def peer_queries(peers: list[Peer], *forms: str) -> list[Query]:
    """Each way to write a query, in each type."""
    return [Query(peer.type, peer.translate(form)) for peer in peers for form in forms]


def create_twins(
    session: Session, peers: list[Peer], table: str, plain: str, sets: list[str]
) -> None:
    """Copy a table for each peer: the plain columns as they are, and the sets run-optimised."""
    for peer in peers:
        columns = ", ".join(f"{peer.from_bitmap(name)} AS {name}" for name in sets)
        session.run(
            f"CREATE TABLE {table}_{peer.prefix} AS SELECT {peer.translate(plain)}, {columns} FROM {table}"
        )
    for name in [table, *(f"{table}_{peer.prefix}" for peer in peers)]:
        session.run(f"VACUUM (FREEZE, ANALYZE) {name}")


def series(count: float) -> str:
    """Rows numbered i. In the select list, generate_series streams them."""
    return f"(SELECT generate_series(1, {int(count)}) AS i) series"


def random_below(limit: float) -> str:
    return f"floor(random() * {limit})::bigint"


def random_set(count: float, limit: float) -> str:
    return f"(SELECT bitmap_agg({random_below(limit)}) FROM {series(count)})"


def load_real(session: Session, name: str) -> str | None:
    """A table (n, b) of a public data set's 200 sets; None without BITBLOOM_DATA."""
    table = "real_" + name.replace("-", "_")
    if not DATA:
        return None
    if not session.has_table(table):
        session.run(f"CREATE TABLE {table} (n int, b bitmap)")
        with zipfile.ZipFile(Path(DATA) / f"{name}.zip") as files:
            for number, member in enumerate(sorted(files.namelist())):
                session.run(
                    f"INSERT INTO {table} VALUES ({number}, '{files.read(member).decode()}')"
                )
    return table
