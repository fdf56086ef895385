-- Fusing is right when the operands come from another level of the query.
CREATE TEMPORARY TABLE sets (a bitmap, b bitmap, c bitmap);
INSERT INTO sets VALUES ('{1..10}', '{5..20}', '{7}'), ('{1..10}', '{5..30}', '{8,9}');

-- A grouped expression that arrives from a subquery is still NULL in the sets that leave it out.
SELECT bitmap_cardinality(shared - c) FROM (SELECT a & b AS shared, c FROM sets) pairs
GROUP BY GROUPING SETS ((shared, c), (c)) ORDER BY 1;

-- An aggregate of the outer query, counted in a subquery and beside its own value.
SELECT (SELECT bitmap_cardinality(bitmap_or_agg(b))), bitmap_or_agg(b) FROM sets;

DROP TABLE sets;
