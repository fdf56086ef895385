-- Prints all that the catalogs say about the extension's objects, one fact to a line, with names in
-- place of OIDs. It names no object, and learns from the server which columns hold OIDs.
SET search_path = pg_catalog;

-- The extension, its members, and their parts, such as the entries of an operator class.
CREATE TEMPORARY TABLE objects AS
	WITH RECURSIVE found (classid, objid) AS (
		SELECT tableoid, oid FROM pg_extension WHERE extname = 'bitbloom'
		UNION SELECT part.classid, part.objid FROM found JOIN pg_depend part
			ON (refclassid, refobjid) = (found.classid, found.objid) AND deptype IN ('e', 'i', 'a')
			WHERE pg_describe_object(part.classid, part.objid, 0) NOT LIKE 'toast table%')
	SELECT *, pg_describe_object(classid, objid, 0) AS name FROM found;

-- The rows of a catalog that belong to an object. Parse trees, storage and statistics are left out.
CREATE FUNCTION pg_temp.entries(catalog regclass, key name, object oid) RETURNS SETOF jsonb
LANGUAGE plpgsql AS $$
DECLARE
	columns text := (
		SELECT string_agg(CASE WHEN pktable IS NULL THEN quote_ident(attname)
			ELSE format('ARRAY(SELECT pg_describe_object(%s, id, 0) FROM unnest(%s::oid[]) id) AS %I',
				pktable::oid, format(CASE WHEN is_array THEN '%I' ELSE 'ARRAY[%I]' END, attname), attname)
			END, ', ')
		FROM pg_attribute LEFT JOIN pg_get_catalog_foreign_keys()
			ON (fktable, fkcols, pkcols) = (catalog, ARRAY[attname::text], '{oid}')
		WHERE attrelid = catalog AND attnum > 0 AND atttypid <> 'pg_node_tree'::regtype
			AND attname !~ '^(oid|rel(filenode|toastrelid|pages|tuples|all.*|frozenxid|minmxid))$');
BEGIN
	RETURN QUERY EXECUTE format('SELECT to_jsonb(entry) FROM (SELECT %s FROM %s WHERE %I = $1) entry',
		columns, catalog, key) USING object;
END $$;

WITH places (classid, catalog, key) AS (
	SELECT DISTINCT classid::regclass, classid::regclass, 'oid'::name FROM objects
	UNION ALL VALUES ('pg_proc'::regclass, 'pg_aggregate'::regclass, 'aggfnoid'::name),
		('pg_type', 'pg_enum', 'enumtypid'), ('pg_type', 'pg_range', 'rngtypid'),
		('pg_class', 'pg_attribute', 'attrelid'), ('pg_class', 'pg_sequence', 'seqrelid')
), facts (name, fact) AS (
	SELECT name, concat(catalog, ' ', entry)
		FROM objects JOIN places USING (classid), pg_temp.entries(catalog, key, objid) entry
	UNION ALL SELECT name, 'definition ' || CASE classid::regclass::text
			WHEN 'pg_proc' THEN (SELECT concat(pg_get_function_arguments(oid), pg_get_function_sqlbody(oid))
				FROM pg_proc WHERE oid = objid)
			WHEN 'pg_class' THEN pg_get_indexdef(objid)
			WHEN 'pg_rewrite' THEN pg_get_ruledef(objid)
			WHEN 'pg_trigger' THEN pg_get_triggerdef(objid)
			WHEN 'pg_constraint' THEN pg_get_constraintdef(objid)
			WHEN 'pg_attrdef' THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE oid = objid)
			WHEN 'pg_policy' THEN (SELECT ROW(pg_get_expr(polqual, polrelid),
				pg_get_expr(polwithcheck, polrelid))::text FROM pg_policy WHERE oid = objid)
		END FROM objects
	UNION ALL SELECT name, concat_ws(' ', 'comment', objsubid, description)
		FROM objects JOIN pg_description ON (classoid, objoid) = (classid, objid)
	UNION ALL SELECT name, concat_ws(' ', 'initial privileges', objsubid, privtype, initprivs)
		FROM objects JOIN pg_init_privs ON (classoid, objoid) = (classid, objid)
	UNION ALL SELECT name, concat_ws(' ', 'dependency', objsubid, deptype,
			pg_describe_object(refclassid, refobjid, refobjsubid))
		FROM objects JOIN pg_depend USING (classid, objid)
	UNION ALL SELECT name, concat_ws(' ', 'shared dependency', objsubid, deptype,
			pg_describe_object(refclassid, refobjid, 0))
		FROM objects JOIN pg_shdepend USING (classid, objid)
		WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
)
SELECT name || ': ' || replace(fact, E'\n', ' ') COLLATE "C" FROM facts WHERE fact IS NOT NULL ORDER BY 1;
