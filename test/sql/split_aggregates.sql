-- The parts that an aggregate is split into for Citus, driven by hand on one server.
\set VERBOSITY sqlstate
CREATE TEMPORARY TABLE facts AS
SELECT i % 4 AS shard, i * 7 % 9000 AS id, 'tag' || i % 3 AS tag, int8range(i, i + 3)::bitmap AS ids,
	bloom_add(bloom_empty(1e4), i % 2) AS filter
FROM generate_series(1, 12000) i;

-- The planner fuses the first of these, and coalesce keeps it from the second.
CREATE FUNCTION pg_temp.agrees(aggregate regprocedure, arguments text, constants text, condition text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	same boolean;
BEGIN
	EXECUTE format('SELECT (bitbloom_finish(NULL::%1$s, %2$L, bit_or(part::text::bitbloom_partial)%3$s),
			bitbloom_finish(NULL::%1$s, %2$L, coalesce(bit_or(part), bit_or(part))%3$s))::text
			= (SELECT ROW(%4$s(%5$s), %4$s(%5$s))::text FROM facts WHERE %6$s)
		FROM (SELECT bit_or(%5$s, %2$L::regprocedure) AS part FROM facts WHERE %6$s GROUP BY shard) parts',
		(SELECT prorettype::regtype FROM pg_proc WHERE oid = aggregate), aggregate, constants,
		split_part(aggregate::text, '(', 1), arguments || constants, condition) INTO same;
	RETURN same;
END $$;

SELECT aggregate, pg_temp.agrees(aggregate::regprocedure, arguments, constants, 'true') AS all_rows,
	pg_temp.agrees(aggregate::regprocedure, arguments, constants, 'id < 20') AS few,
	pg_temp.agrees(aggregate::regprocedure, arguments, constants, 'false') AS none
FROM (VALUES ('bitmap_agg(integer)', 'id', ''), ('bitmap_and_agg(bitmap)', 'ids', ''),
	('bitmap_xor_cardinality_agg(bitmap)', 'ids', ''), ('bitmap_at_least_agg(bitmap,bigint)', 'ids', ', 3::bigint'),
	('bitmap_segment_agg(text,bitmap,text,boolean)', 'tag, ids', ', text ''tag1 - tag2'', true'),
	('bloom_agg(anycompatible)', 'ROW(id, tag)', ''), ('bloom_agg(anycompatible,float8)', 'id', ', 9000::float8'),
	('bloom_or_agg(bloom)', 'filter', ''), ('bloom_and_agg(bloom)', 'filter', ''),
	('countmin_agg(anycompatible)', 'id', ''), ('bsi_agg(bigint,integer)', 'id::bigint, shard', '')
) calls (aggregate, arguments, constants);

-- On one server, the planner joins the parts again.
EXPLAIN (VERBOSE, COSTS OFF)
SELECT bitbloom_finish(NULL::bitmap, 'bitmap_agg(integer)', bit_or(i, 'bitmap_agg(integer)'::regprocedure))
FROM generate_series(1, 3) i;

-- Anyone can write these calls, so they are checked.
SELECT bit_or(1, 2);
SELECT bit_or(1, 'sum(integer)'::regprocedure);
SELECT bit_or(1, 'bitmap_or_agg(bitmap)'::regprocedure);
SELECT bit_or(1, 2, 'bitmap_agg(integer)'::regprocedure);
SELECT bit_or(1, name::regprocedure) FROM unnest('{bitmap_agg(integer),bloom_agg(anycompatible)}'::text[]) name;
SELECT bitbloom_finish(NULL::text, 'bitmap_agg(integer)', NULL::bitbloom_partial);
SELECT bitbloom_finish(NULL::bitmap, 'bitmap_agg(integer)', 1);
SELECT bitbloom_finish(NULL::bloom, 'bloom_agg(anycompatible,float8)', NULL::bitbloom_partial, 1);
SELECT bitbloom_finish(NULL::bloom, 'bloom_agg(anycompatible)', bit_or(1, 'bitmap_agg(integer)'::regprocedure));
SELECT bitbloom_merge(part, 1, 'bitmap_agg(integer)') FROM (SELECT bit_or(1, 'bitmap_agg(integer)'::regprocedure) AS part) parts;
SELECT bit_or(part) FROM (VALUES ('no name'::bitbloom_partial)) parts (part);
SELECT bit_or(part) FROM (VALUES ('sum\000'::bitbloom_partial)) parts (part);

-- No state is taken that is cut short, or whose value has lost its checksum.
CREATE FUNCTION pg_temp.outcome(part bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	PERFORM bit_or(part::text::bitbloom_partial);
	RETURN 'taken';
EXCEPTION WHEN OTHERS THEN
	RETURN SQLSTATE;
END $$;
SELECT DISTINCT pg_temp.outcome(part) AS whole, pg_temp.outcome(substr(part, 1, length(part) - 1)) AS short,
	pg_temp.outcome(set_byte(part, length(part) / 2, get_byte(part, length(part) / 2) # 1)) AS changed
FROM (SELECT unnest(ARRAY[bit_or(hashint4(id), 'bitmap_agg(integer)'::regprocedure),
	bit_or(id, 1e3::float8, 'bloom_agg(anycompatible,float8)'::regprocedure), bit_or(filter, 'bloom_or_agg(bloom)'::regprocedure),
	bit_or(filter, 'bloom_and_agg(bloom)'::regprocedure), bit_or(id, 'countmin_agg(anycompatible)'::regprocedure),
	bit_or(id::bigint, id, 'bsi_agg(bigint,integer)'::regprocedure)])::text::bytea AS part FROM facts) parts;
