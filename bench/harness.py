"""Timing queries side by side on the server that the PG* variables name."""

import math
import statistics
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

END = "-- end of output --"

# Each query is repeated until it has run for this long, within these counts.
ENOUGH_MS = 200.0
FEWEST_RUNS = 3
SLOW_MS = 250.0  # past this the first round counts too, since warming up is a small part of it
MOST_RUNS = 41

# Where the best rival takes this long, and many times what we do, one round settles it.
SETTLED_MS = 1000.0
SETTLED_RATIO = 10

# A rival that is this much slower than the best one in the first round is not run again.
HOPELESS = 2.5

# The server does the timing, so the client and the socket add nothing to short queries.
STOPWATCH = """
CREATE OR REPLACE FUNCTION public.stopwatch(command text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz := clock_timestamp();
BEGIN
    EXECUTE command;
    RETURN extract(epoch FROM clock_timestamp() - started) * 1000;
END $$
"""

SETTINGS = {
    "max_parallel_workers_per_gather": "0",
    "jit": "off",
    "work_mem": "64MB",
    "bitbloom.cache_size": "0",
    "client_min_messages": "warning",
}


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Session:
    """One connection, through psql."""

    def __init__(self) -> None:
        self.psql = subprocess.Popen(
            ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.run("LOAD 'bitbloom'")
        self.configure(SETTINGS)
        self.run(STOPWATCH)

    def run(self, sql: str) -> str:
        assert self.psql.stdin and self.psql.stdout
        self.psql.stdin.write(f"{sql};\n\\echo {END}\n")
        self.psql.stdin.flush()
        lines: list[str] = []
        for line in self.psql.stdout:
            if line.rstrip() == END:
                return "".join(lines).strip()
            lines.append(line)
        raise SystemExit(f"This failed: {sql[:500]}")

    def configure(self, settings: dict[str, str]) -> None:
        for name, value in settings.items():
            self.run(f"SET {name} = {quote(value)}")

    def has_table(self, name: str) -> bool:
        return self.run(f"SELECT to_regclass({quote(name)}) IS NOT NULL") == "t"

    def close(self) -> None:
        self.psql.communicate()


@dataclass
class Query:
    """What is timed, and what gives the answer to compare if that is another query."""

    label: str
    sql: str
    answer: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    before: str | None = None  # run before each timing, and not timed


@dataclass
class Result:
    work: str
    ms: float
    rival: str = ""
    rival_ms: float = math.nan

    @property
    def ratio(self) -> float:
        return self.rival_ms / self.ms


def under_settings(session: Session, query: Query, sql: str) -> str:
    session.configure(query.settings)
    if query.before:
        session.run(query.before)
    output = session.run(sql)
    for name in query.settings:
        session.run(
            f"SET {name} = {quote(SETTINGS[name])}" if name in SETTINGS else f"RESET {name}"
        )
    return output


def measure(session: Session, work: str, ours: Query, rivals: Sequence[Query] = ()) -> Result:
    """Run the queries in turn, again and again; give our median and the best rival's."""
    queries = [ours, *rivals]
    commands = []
    session.run("DEALLOCATE ALL")
    for number, query in enumerate(queries):
        if query.sql.startswith("COPY"):
            commands.append(query.sql)
        else:
            session.run(f"PREPARE query_{number} AS {query.sql}")  # planned at its first run
            commands.append(f"EXECUTE query_{number}")

    def time_once(number: int) -> float:
        return float(
            under_settings(
                session, queries[number], f"SELECT public.stopwatch({quote(commands[number])})"
            )
        )

    def answer(number: int) -> str:
        query = queries[number]
        return under_settings(session, query, query.answer or query.sql)

    warm_up = [time_once(number) for number in range(len(queries))]
    best = min(warm_up[1:], default=0.0)
    running = [n for n in range(len(queries)) if n == 0 or warm_up[n] <= max(HOPELESS * best, 5)]

    times: dict[int, list[float]] = {number: [] for number in running}
    if max(warm_up[number] for number in running) > SLOW_MS:
        times = {number: [warm_up[number]] for number in running}
    fewest = 1 if best > max(SETTLED_MS, SETTLED_RATIO * warm_up[0]) else FEWEST_RUNS
    while len(times[0]) < fewest or (
        len(times[0]) < MOST_RUNS and sum(sum(runs) for runs in times.values()) < ENOUGH_MS
    ):
        for number in running:
            times[number].append(time_once(number))
    medians = {number: statistics.median(runs) for number, runs in times.items()}
    if not rivals:
        return Result(work, medians[0])
    fastest = min(running[1:], key=medians.__getitem__)
    if answer(0) != answer(fastest):
        raise SystemExit(f"The answers differ for {work}: {answer(0)[:80]}, {answer(fastest)[:80]}")
    return Result(work, medians[0], queries[fastest].label, medians[fastest])


def figure(number: float) -> str:
    """Three significant digits, with no exponent."""
    if math.isnan(number):
        return ""
    return f"{number:,.{max(0, 2 - math.floor(math.log10(number))) if number > 0 else 0}f}"


def geometric_mean(numbers: Iterable[float]) -> float:
    known = [number for number in numbers if not math.isnan(number)]
    return statistics.geometric_mean(known) if known else math.nan


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))


def print_timing_heading(title: str) -> None:
    print_heading(title, "Work", "bitbloom, ms", "Peer, ms", "Ratio", "Peer")


def print_result(result: Result) -> None:
    print_row(result.work, *map(figure, [result.ms, result.rival_ms, result.ratio]), result.rival)
