-- The membership scan on partitioned tables.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE events (id integer, kind integer) PARTITION BY RANGE (id);
CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10000);
CREATE TABLE events_2 (kind integer, id integer);
ALTER TABLE events ATTACH PARTITION events_2 FOR VALUES FROM (10000) TO (20000);
CREATE TABLE events_3 PARTITION OF events FOR VALUES FROM (20000) TO (30000) PARTITION BY RANGE (id);
CREATE TABLE events_3a PARTITION OF events_3 FOR VALUES FROM (20000) TO (25000);
CREATE TABLE events_3b PARTITION OF events_3 FOR VALUES FROM (25000) TO (30000);
CREATE TABLE events_rest PARTITION OF events DEFAULT;
INSERT INTO events SELECT id, id % 3 FROM generate_series(-2000, 32000) id;
INSERT INTO events VALUES (NULL, 0);
CREATE INDEX ON events (id);
ANALYZE events;

CREATE FUNCTION tables_read(statement text) RETURNS text LANGUAGE sql AS $$
	SELECT string_agg(DISTINCT node ->> 'Relation Name', ' ') FROM plan_nodes(statement) node
	WHERE node ? 'Membership' AND (node -> 'Actual Loops')::numeric > 0
$$;

SELECT members, result.*, tables_read(query)
FROM unnest('{"{5,9999}","{9999,10000}","{25000..29999}","{-1}","{5,24000}","{}",NULL,
		"{5000000000}"}'::bitmap[]) WITH ORDINALITY sets (members, place),
	unnest(ARRAY['%L::bitmap', '(SELECT %L::bitmap)']) WITH ORDINALITY forms (form, variant),
	format('SELECT * FROM events WHERE id <@ ' || form, members) query,
	compare(query, format('SELECT * FROM events WHERE id = ANY (%L::bigint[])', members::bigint[])) result
ORDER BY place, variant;

SET plan_cache_mode = force_generic_plan;
PREPARE members (bitmap) AS SELECT count(*) FROM events WHERE id <@ $1;
SELECT tables_read($$EXECUTE members('{1}')$$), tables_read($$EXECUTE members('{21000}')$$);
RESET plan_cache_mode;

-- Pruning is done anew for each outer row, and not for a negated test, a mixed OR or another column.
CREATE TABLE sets (b bitmap);
INSERT INTO sets VALUES ('{1,2}'), ('{26000..26010}'), (NULL), ('{3}');
ANALYZE sets;
SELECT result.*, tables_read(query) FROM (VALUES
	($$SELECT b, (SELECT sum(id) FROM events WHERE id <@ b) FROM sets$$),
	($$SELECT b, id FROM sets JOIN events ON id <@ b$$),
	($$SELECT * FROM events WHERE NOT id <@ (SELECT '{1}'::bitmap)$$),
	($$SELECT * FROM events WHERE id <@ (SELECT '{1}'::bitmap) OR kind = 2$$),
	($$SELECT * FROM events WHERE kind <@ (SELECT '{1}'::bitmap)$$)) queries (query),
	compare(query) result;

-- Rows that move to another partition are changed once.
SELECT tables_read($$UPDATE events SET id = id + 2, kind = 9 WHERE id <@ '{9998..10001}'::bitmap$$);
SELECT tableoid::regclass, id FROM events WHERE kind = 9 ORDER BY id;

CREATE TABLE listed (id smallint) PARTITION BY LIST (id);
CREATE TABLE listed_low PARTITION OF listed FOR VALUES IN (1, 2, NULL);
CREATE TABLE listed_high PARTITION OF listed FOR VALUES IN (8, 9);
CREATE TABLE hashed (id bigint) PARTITION BY HASH (id);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO listed VALUES (1), (2), (NULL), (8), (9);
INSERT INTO hashed SELECT generate_series(1, 100);
SELECT result.*, tables_read(query) FROM unnest('{listed,hashed}'::text[]) source,
	format($$SELECT * FROM %s WHERE id <@ (SELECT '{8,9,70000}'::bitmap)$$, source) query,
	compare(query) result;

-- With any mix of levels, no more partitions are read than for a list of constants. But at run
-- time the server keeps an inner default partition for members that lie outside its parent.
CREATE TABLE mixed (id bigint, kind integer) PARTITION BY RANGE (id);
CREATE TABLE mixed_low PARTITION OF mixed FOR VALUES FROM (MINVALUE) TO (20) PARTITION BY HASH (id);
CREATE TABLE mixed_low_0 PARTITION OF mixed_low FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE mixed_low_1 PARTITION OF mixed_low FOR VALUES WITH (MODULUS 4, REMAINDER 1);
CREATE TABLE mixed_low_3 PARTITION OF mixed_low FOR VALUES WITH (MODULUS 4, REMAINDER 3) PARTITION BY HASH (id);
CREATE TABLE mixed_low_3a PARTITION OF mixed_low_3 FOR VALUES WITH (MODULUS 3, REMAINDER 0);
CREATE TABLE mixed_low_3b PARTITION OF mixed_low_3 FOR VALUES WITH (MODULUS 3, REMAINDER 1);
CREATE TABLE mixed_low_3c PARTITION OF mixed_low_3 FOR VALUES WITH (MODULUS 3, REMAINDER 2);
CREATE TABLE mixed_high PARTITION OF mixed FOR VALUES FROM (30) TO (50) PARTITION BY LIST (id);
CREATE TABLE mixed_high_a PARTITION OF mixed_high FOR VALUES IN (30, 33, 49);
CREATE TABLE mixed_high_b PARTITION OF mixed_high FOR VALUES IN (31, 32, 40);
CREATE TABLE mixed_high_rest PARTITION OF mixed_high DEFAULT;
CREATE TABLE mixed_rest PARTITION OF mixed DEFAULT;
INSERT INTO mixed SELECT id, id % 2 FROM generate_series(0, 59) id;
CREATE TABLE draws AS SELECT bitmap_sample('{0..59}', 1 + seed % 5, seed) AS b FROM generate_series(1, 60) seed;
SELECT bool_and(rows = bitmap_cardinality(b)) AS all_found,
	bool_and(string_to_array(tables_read(query), ' ') <@ ARRAY(SELECT 'mixed_high_rest' UNION SELECT node ->> 'Relation Name'
		FROM plan_nodes(format('SELECT * FROM mixed WHERE id = ANY (%L)', b::bigint[])) node)) AS no_more_read
FROM draws, format('SELECT * FROM mixed WHERE id <@ (SELECT %L::bitmap)', b) query, compare(query);

-- Keys of several columns, an OR of tests, and a UNION ALL.
CREATE TABLE paired (LIKE mixed) PARTITION BY RANGE (id, kind);
CREATE TABLE paired_1 PARTITION OF paired FOR VALUES FROM (0, 0) TO (20, 1);
CREATE TABLE paired_2 PARTITION OF paired FOR VALUES FROM (20, 1) TO (41, 1);
CREATE TABLE paired_3 PARTITION OF paired FOR VALUES FROM (41, 1) TO (MAXVALUE, MAXVALUE);
CREATE TABLE spread (LIKE mixed) PARTITION BY HASH (kind, id);
CREATE TABLE spread_0 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE spread_1 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO paired TABLE mixed;
INSERT INTO spread TABLE mixed;
CREATE VIEW united AS TABLE paired UNION ALL TABLE mixed;
SELECT source, sum(rows) AS rows FROM unnest('{paired,spread,united}'::text[]) source, draws,
	compare(format($$SELECT * FROM %s WHERE kind = 1 AND (id <@ %L::bitmap OR id <@ '{20,41}'::bitmap)$$, source, b),
		format($$SELECT * FROM %s WHERE kind = 1 AND id = ANY (%L::bigint[] || '{20,41}')$$, source, b::bigint[]))
GROUP BY 1 ORDER BY 1;
SELECT tables_read($$SELECT * FROM united WHERE id <@ '{25}'::bitmap OR id <@ '{33}'::bitmap$$);

-- Under a partitionwise join, each partition takes its set from the matching one.
CREATE TABLE rules (tenant integer, b bitmap) PARTITION BY LIST (tenant);
CREATE TABLE rules_0 PARTITION OF rules FOR VALUES IN (0);
CREATE TABLE rules_1 PARTITION OF rules FOR VALUES IN (1);
CREATE TABLE accounts (id integer, tenant integer) PARTITION BY LIST (tenant);
CREATE TABLE accounts_0 PARTITION OF accounts FOR VALUES IN (0);
CREATE TABLE accounts_1 PARTITION OF accounts FOR VALUES IN (1);
INSERT INTO rules VALUES (0, '{1..10}'), (1, '{101..120}');
INSERT INTO accounts SELECT id, id % 2 FROM generate_series(1, 20000) id;
CREATE INDEX ON accounts (id);
ANALYZE rules, accounts;
SET enable_partitionwise_join = on;
SET enable_partitionwise_aggregate = on;
EXPLAIN (COSTS OFF) SELECT id FROM rules JOIN accounts USING (tenant) WHERE id <@ b;
SELECT * FROM compare($$SELECT id FROM rules JOIN accounts USING (tenant) WHERE id <@ b$$);
SELECT * FROM compare($$SELECT rules.tenant, count(id) FROM rules LEFT JOIN accounts
	ON accounts.tenant = rules.tenant AND id <@ b AND id <@ (SELECT '{5..110}'::bitmap) GROUP BY 1$$);

DROP SCHEMA scratch CASCADE;
