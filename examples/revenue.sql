-- Revenue by segment: totals, thresholds and top spenders, without reading the orders again.

CREATE TABLE orders AS
SELECT i % 40000 AS user_id, 1 + i % 3 AS month, round(abs(hashint4(i)) % 20000 / 100.0 - 10, 2) AS amount  -- some are refunds
FROM generate_series(1, 100000) i;
CREATE TABLE audiences AS
SELECT tag, bitmap_agg(user_id) AS members
FROM orders, (VALUES ('vip', 20), ('mobile', 2), ('churned', 9)) tags (tag, one_in)
WHERE hashtext(tag || user_id) % one_in = 0 GROUP BY tag;

-- One map for each month. A user's orders are added up.
CREATE TABLE monthly AS SELECT month, bsi_agg(user_id, amount) AS spend FROM orders GROUP BY month;
CREATE TABLE quarter AS SELECT bsi_sum_agg(spend) AS spend FROM monthly;

CREATE VIEW revenue_by_tag AS
SELECT tag, bsi_sum(spend & members) AS total, bsi_percentile(spend & members, 0.5) AS median
FROM audiences, quarter;

TABLE revenue_by_tag;

-- A number and tags in one segment: mobile users who have not churned, and spent over 300.
CREATE VIEW segment AS
SELECT bitmap_segment_agg(tag, members, 'mobile AND NOT churned') & (SELECT bsi_where(spend, '(300,)') FROM quarter) AS members
FROM audiences;

SELECT bitmap_cardinality(members) FROM segment;

CREATE VIEW top_spenders AS
SELECT id, value FROM quarter, segment, unnest(spend & bsi_top(spend & members, 10)) ORDER BY value DESC;

TABLE top_spenders;

-- Who spent less in the third month than in the second, or nothing in it.
CREATE VIEW slipping AS
SELECT bsi_where(later.spend - earlier.spend, '(,0)') AS members
FROM monthly earlier, monthly later WHERE (earlier.month, later.month) = (2, 3);

SELECT bitmap_cardinality(members) FROM slipping;
