-- Dropping rows before a join, and skipping partitions that cannot hold a key.

CREATE TABLE orders (tenant int, customer bigint, reference text, month int, amount int) PARTITION BY LIST (month);
CREATE TABLE orders_1 PARTITION OF orders FOR VALUES IN (1);
CREATE TABLE orders_2 PARTITION OF orders FOR VALUES IN (2);
CREATE TABLE orders_3 PARTITION OF orders FOR VALUES IN (3);
INSERT INTO orders SELECT i % 5, abs(hashint4(i)) % 50000, 'R-' || i, 1 + i % 3, i % 100 FROM generate_series(1, 150000) i;
CREATE TABLE flagged AS SELECT i % 5 AS tenant, i * 50::bigint AS customer, i % 3 AS reason FROM generate_series(1, 1000) i;
ANALYZE orders, flagged;

-- One integer column. A bitmap is exact, so it can stand in for IN (SELECT ...) altogether.
CREATE VIEW flagged_total AS
SELECT sum(amount) FROM orders WHERE customer <@ (SELECT bitmap_agg(customer) FROM flagged);

TABLE flagged_total;

-- One column of any type. A filter lets about 1% of the other rows through, so the join stays.
CREATE VIEW by_reason AS
SELECT reason, sum(amount)
FROM orders JOIN flagged USING (customer)
WHERE orders.customer <@ (SELECT bloom_agg(customer) FROM flagged)
GROUP BY reason;

TABLE by_reason;

-- Two columns: the key is a row. The filter goes on the left, because SQL reads "ROW(...) <@ (SELECT
-- ...)" as a comparison of two rows.
CREATE VIEW by_tenant AS
SELECT tenant, sum(amount)
FROM orders JOIN flagged USING (tenant, customer)
WHERE (SELECT bloom_agg(ROW(tenant, customer)) FROM flagged) @> ROW(orders.tenant, orders.customer)
GROUP BY tenant;

TABLE by_tenant;

-- Skipping partitions when the key is not what they are split by: one filter for each. Build it
-- when the partition stops changing, and set it back to NULL in any transaction that writes there.
-- A month with a NULL filter is always searched, and one with no row never, so add the row along
-- with the partition.
CREATE TABLE months (month int PRIMARY KEY, refs bloom);
INSERT INTO months SELECT month, bloom_agg(reference, NULL, 0.0001) FROM orders WHERE month < 3 GROUP BY month;
INSERT INTO months VALUES (3, NULL);

-- OFFSET 0 keeps the inner query apart, so that it runs once for each month that may hold the key.
CREATE FUNCTION find_order(wanted text) RETURNS SETOF orders LANGUAGE sql STABLE AS $$
    SELECT found.*
    FROM months, LATERAL (SELECT * FROM orders WHERE month = months.month AND reference = wanted OFFSET 0) found
    WHERE refs IS NULL OR refs @> wanted
$$;

SELECT * FROM find_order('R-3000');
