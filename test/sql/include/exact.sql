-- Whether a source's sets agree with plain SQL. It has the tags kind and labels, and the measure amount.
CREATE FUNCTION exact(source regclass) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
	same boolean;
BEGIN
	EXECUTE format($query$
		WITH live AS (SELECT id::text AS key, kind, labels, amount FROM %1$s WHERE id IS NOT NULL),
		keys AS (SELECT key, bool_or(kind = 1) AS one, bool_or(kind > 1) AS more, bool_or('a' = ANY (labels)) AS a, sum(amount) AS total
			FROM live GROUP BY key),
		facets AS (SELECT 'kind' AS tag, kind::text AS value, count(DISTINCT key) FROM live JOIN keys USING (key)
				WHERE kind IS NOT NULL AND more GROUP BY kind
			UNION ALL SELECT 'labels', label, count(DISTINCT key) FROM live JOIN keys USING (key), unnest(labels) label
				WHERE label IS NOT NULL AND more GROUP BY label)
		SELECT bool_and(ARRAY(SELECT audience_keys($1, audience($1, formula, true)) ORDER BY 1)
				= ARRAY(SELECT key FROM keys WHERE (ARRAY[one, one IS NOT TRUE, more AND a IS NOT TRUE, total > 10.5])[n] ORDER BY 1))
			AND ARRAY(SELECT (tag::text COLLATE "default", value, count) FROM audience_facets($1, audience($1, 'kind > 1')) ORDER BY 1)
				= ARRAY(SELECT (tag, value, count) FROM facets ORDER BY 1)
			AND ARRAY(SELECT value FROM unnest(audience_values($1, 'amount')) ORDER BY 1)
				= ARRAY(SELECT total::numeric FROM keys WHERE total IS NOT NULL ORDER BY 1)
		FROM unnest(ARRAY['kind:1', 'NOT kind:1', 'kind > 1 AND NOT labels:a', 'amount > 10.5']) WITH ORDINALITY formulas (formula, n)
		$query$, source) INTO same USING source;
	RETURN same AND audience_check(source);
END $$;

-- Seeded rows for such a source.
CREATE FUNCTION rows_between(first integer, last integer, OUT id bigint, OUT kind integer, OUT labels text[], OUT amount numeric)
RETURNS SETOF record LANGUAGE sql IMMUTABLE AS $$
	SELECT i, nullif(hashint4(i) & 3, 0), (ARRAY['a', 'b', 'a', 'c'])[hashint4(-i) & 3:3 + i % 2],
		CASE WHEN i % 10 > 0 THEN hashint4(i + 1) % 2000 * 0.01 END
	FROM generate_series(first, last) i
$$;
