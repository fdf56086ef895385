"""Aggregates that Citus splits, against the same ones with every row sent to the coordinator."""

from harness import Query, Session, measure, print_result, print_timing_heading

# The aggregate, its arguments' types, and the C functions of its step and its result.
AGGREGATES = [
    ("bitmap_agg", "bigint", "bitmap_agg_step8", "bitmap_fold_final"),
    ("bloom_agg", "anycompatible", "bloom_agg_step", "bloom_agg_final"),
    ("bloom_agg", "anycompatible, float8", "bloom_agg_step", "bloom_agg_final"),
    ("countmin_agg", "anycompatible", "countmin_agg_step", "countmin_agg_final"),
    ("bsi_agg", "bigint, integer", "bsi_agg_step4", "bsi_final"),
]
WORKS = [
    ("bitmap_agg(id)", ""),
    ("bitmap_agg(id)", "GROUP BY id % 100"),
    ("bloom_agg(id, 2e6)", ""),
    ("bloom_agg(id)", ""),
    ("countmin_agg(id)", ""),
    ("bsi_agg(id, spend)", ""),
]


def main() -> None:
    session = Session()
    session.run(
        "CREATE TABLE events (n bigint, id bigint, spend integer);"
        "SELECT create_distributed_table('events', 'n', shard_count => 8);"
        "INSERT INTO events SELECT i, random() * 1e7, random() * 1e4 FROM generate_series(1, 2e6) i;"
        "VACUUM ANALYZE events"
    )
    # Twins that the planner does not know for ours, and so leaves whole.
    for name, types, step, final in AGGREGATES:
        session.run(
            f"CREATE FUNCTION whole_{step}(internal, {types}) RETURNS internal"
            f" AS 'bitbloom', 'bb_sql_{step}' LANGUAGE C;"
            f"CREATE AGGREGATE whole_{name}({types})"
            f" (SFUNC = whole_{step}, STYPE = internal, FINALFUNC = {final})"
        )
    print_timing_heading("Citus: 2M rows in 8 shards on two workers")
    for call, grouping in WORKS:
        split, whole = (
            Query(
                "all rows sent",
                f"SELECT pg_column_size({prefix}{call}) FROM events {grouping}",
                f"SELECT md5({prefix}{call}::bytea) FROM events {grouping} ORDER BY 1",
            )
            for prefix in ["", "whole_"]
        )
        print_result(measure(session, f"`{call}` {grouping}".strip(), split, [whole]))
    session.close()


if __name__ == "__main__":
    main()
