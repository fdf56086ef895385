"""Queries as they are, with runtime filters on against off.

BITBLOOM_WAREHOUSE may name a folder that has ssb/*.tbl from ssb-dbgen, and tpch/*.tbl with
tpch/1.sql to 22.sql from tpch-kit's dbgen and "qgen -d". "runtime:ssb/3" picks suites and queries.
"""

import os
import re
import statistics
import subprocess
from pathlib import Path

import warehouse_queries
from harness import (
    Query,
    Session,
    figure,
    geometric_mean,
    measure,
    print_heading,
    print_row,
    under_settings,
)
from sets import Peer

FOLDER = Path(os.environ["BITBLOOM_WAREHOUSE"]) if "BITBLOOM_WAREHOUSE" in os.environ else None
SETTING = "bitbloom.runtime_filters"
POINT_JOIN = """\\set id random(1, 100000)
SELECT abalance, tbalance, bbalance FROM pgbench_accounts a
JOIN pgbench_branches USING (bid) JOIN pgbench_tellers USING (bid) WHERE aid = :id AND tid = 1"""


def has_files(suite: str) -> bool:
    return FOLDER is not None and (FOLDER / suite).is_dir()


def prepare(session: Session, suite: str) -> None:
    session.run(f"CREATE SCHEMA IF NOT EXISTS {suite}; SET search_path = {suite}")
    if session.has_table("part"):
        return
    session.run(f"\\i bench/warehouse/{suite}.sql\nSELECT")
    tables = session.run(f"SELECT tablename FROM pg_tables WHERE schemaname = '{suite}'").split()
    if not has_files(suite):
        session.run(f"\\i bench/warehouse/{suite}_rows.sql\nSELECT")
    for table in tables if has_files(suite) else []:
        # A line may end with a separator.
        with open(f"{FOLDER}/{suite}/{table}.tbl") as lines:
            subprocess.run(
                f"sed 's/|$//' | psql -Xqc \"COPY {suite}.{table} FROM STDIN (DELIMITER '|')\"",
                shell=True,
                stdin=lines,
                check=True,
            )
    session.run(f"VACUUM (FREEZE, ANALYZE) {', '.join(tables)}")


def compare(session: Session, title: str, queries: dict[str, str], workers: int) -> None:
    session.run("LOAD 'bitbloom'")
    print_heading(f"{title}, {workers} workers", "Query", "Filters", "On, ms", "Off, ms", "Ratio")
    common = {"max_parallel_workers_per_gather": str(workers), "random_page_cost": "1.1"}
    ratios = []
    for name, sql in queries.items():
        digest = f"SELECT count(*), sum(hashtextextended(result::text, 0)) FROM ({sql}) result"
        on, off = (Query("", sql, digest, {**common, SETTING: state}) for state in ["on", "off"])
        result = measure(session, name, on, [off])
        plan = under_settings(session, on, f"EXPLAIN {sql}")
        print_row(
            name,
            str(plan.count("Runtime Filter")),
            *map(figure, [result.ms, result.rival_ms, result.ratio]),
        )
        ratios.append(result.ratio)
    print_row("Geometric mean", "", "", "", figure(geometric_mean(ratios)))
    print_row("Median", "", "", "", figure(statistics.median(ratios)))


def transactions(state: str, script: str) -> float:
    output = subprocess.run(
        ["pgbench", "-n", "-t", "10000", *(["-f", "-"] if script else ["-S"])],
        input=script,
        env={
            **os.environ,
            "PGOPTIONS": f"-c session_preload_libraries=bitbloom -c {SETTING}={state}",
        },
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    return float(re.findall(r"tps = ([\d.]+)", output)[0])


def short_queries() -> None:
    subprocess.run(["pgbench", "-iq", "-s", "10"], capture_output=True, check=True)
    print_heading(
        "Short queries, planning included", "Work", "On, a second", "Off, a second", "Ratio"
    )
    for work, script in [("pgbench select-only", ""), ("A point join of three tables", POINT_JOIN)]:
        pairs = [[transactions(state, script) for state in ["on", "off"]] for _ in range(15)]
        ratio = statistics.median(on / off for on, off in pairs)
        print_row(work, *(figure(statistics.median(side)) for side in zip(*pairs)), figure(ratio))


def run(session: Session, peers: list[Peer], only: str) -> None:
    wanted, _, pattern = only.partition("/")
    suites = {
        "ssb": (
            "Star Schema Benchmark" if has_files("ssb") else "A generated star schema",
            warehouse_queries.star_schema(),
        )
    }
    if FOLDER is not None and has_files("tpch"):
        suites["tpch"] = ("TPC-H", warehouse_queries.tpch(FOLDER / "tpch"))
    for suite, (title, queries) in suites.items():
        if wanted in ["", suite]:
            prepare(session, suite)
            picked = {name: sql for name, sql in queries.items() if re.match(pattern, name)}
            for workers in [0, 2] if suite == "ssb" else [0]:
                compare(session, title, picked, workers)
    if wanted in ["", "short"]:
        short_queries()
