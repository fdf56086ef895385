-- Every object of the extension has a comment, except those that the server makes beside another.
SELECT count(*) > 100 AS found_objects,
	array_agg(pg_describe_object(classid, objid, 0)) FILTER (WHERE description IS NULL) AS uncommented
FROM pg_depend LEFT JOIN pg_description ON (classoid, objoid) = (classid, objid)
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bitbloom')
	AND classid <> 'pg_opfamily'::regclass
	AND (classid, objid) NOT IN (SELECT 'pg_type'::regclass, unnest(ARRAY[typarray, CASE WHEN typrelid > 0 THEN oid ELSE 0 END]) FROM pg_type);

-- No cast is implicit, and every function but those of tracking can run in a parallel worker.
SELECT pg_describe_object(classid, objid, 0) AS offender FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bitbloom')
	AND (classid, objid) IN (SELECT tableoid, oid FROM pg_cast WHERE castcontext = 'i'
		UNION ALL SELECT tableoid, oid FROM pg_proc WHERE proparallel <> 's' AND proname !~ '^audience');
