-- Tracked audiences.

CREATE FUNCTION audience_track(source regclass, key name, tags name[] DEFAULT '{}', measures name[] DEFAULT '{}')
	RETURNS void
	AS 'MODULE_PATHNAME', 'bb_sql_audience_track'
	LANGUAGE C;
COMMENT ON FUNCTION audience_track(regclass, name, name[], name[]) IS
	'builds the sets of a table or view, and keeps them exact';

CREATE FUNCTION audience_rebuild(source regclass) RETURNS void
	AS 'MODULE_PATHNAME', 'bb_sql_audience_rebuild'
	LANGUAGE C STRICT;
COMMENT ON FUNCTION audience_rebuild(regclass) IS 'builds the sets again';

CREATE FUNCTION audience_untrack(source regclass) RETURNS void
	AS 'MODULE_PATHNAME', 'bb_sql_audience_untrack'
	LANGUAGE C STRICT;
COMMENT ON FUNCTION audience_untrack(regclass) IS 'removes everything that tracking made';

CREATE FUNCTION audience_merge(source regclass) RETURNS void
	AS 'MODULE_PATHNAME', 'bb_sql_audience_merge'
	LANGUAGE C STRICT;
COMMENT ON FUNCTION audience_merge(regclass) IS 'folds pending changes in now';

CREATE FUNCTION audience(source regclass) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_audience'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION audience(regclass) IS 'the ids of all keys';

CREATE FUNCTION audience(source regclass, formula text, missing_ok boolean DEFAULT false)
	RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_audience'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000 SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION audience(regclass, text, boolean) IS
	'the ids of the keys that the formula holds';

CREATE FUNCTION audience_cardinality(regclass) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_audience_cardinality'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION audience_cardinality(regclass) IS
	'what the planner fuses the count of audience into';

CREATE FUNCTION audience_cardinality(regclass, text, boolean) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_audience_cardinality'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION audience_cardinality(regclass, text, boolean) IS
	'what the planner fuses the count of audience into';

CREATE FUNCTION audience_facets(source regclass, within bitmap, top integer DEFAULT NULL)
	RETURNS TABLE (tag name, value text, count bigint)
	AS 'MODULE_PATHNAME', 'bb_sql_audience_facets'
	LANGUAGE C STABLE PARALLEL RESTRICTED COST 10000 ROWS 100;
COMMENT ON FUNCTION audience_facets(regclass, bitmap, integer) IS
	'how many of these keys have each value of each tag';

CREATE FUNCTION audience_values(source regclass, measure name) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_audience_values'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION audience_values(regclass, name) IS 'each key''s total of the measure';

CREATE FUNCTION audience_keys(source regclass, ids bitmap) RETURNS SETOF text
	AS 'MODULE_PATHNAME', 'bb_sql_audience_keys'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION audience_keys(regclass, bitmap) IS 'the source''s keys that have these ids';

CREATE FUNCTION audience_ids(source regclass, keys anycompatiblearray) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_audience_ids'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION audience_ids(regclass, anycompatiblearray) IS
	'the ids of those keys that the source has';

CREATE FUNCTION audience_check(source regclass) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_audience_check'
	LANGUAGE C STABLE STRICT PARALLEL RESTRICTED COST 10000;
COMMENT ON FUNCTION audience_check(regclass) IS 'whether the sets equal a recount';

CREATE FUNCTION audience_list_sources() RETURNS TABLE (
	source regclass, key name, tags name[], measures name[], size bigint, pending bigint, problem text
)
	AS 'MODULE_PATHNAME', 'bb_sql_audience_list_sources'
	LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 10;
COMMENT ON FUNCTION audience_list_sources() IS 'the rows of audience_sources';

CREATE VIEW audience_sources AS SELECT * FROM audience_list_sources();
GRANT SELECT ON audience_sources TO PUBLIC;
COMMENT ON VIEW audience_sources IS 'the tracked sources that the user may read';

CREATE FUNCTION audience_definition(sets regclass, changes regclass, dictionary regclass)
	RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_audience_definition'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION audience_definition(regclass, regclass, regclass) IS
	'tracking support: marks a view as a definition, and names its tables';

CREATE FUNCTION audience_trigger() RETURNS trigger
	AS 'MODULE_PATHNAME', 'bb_sql_audience_trigger'
	LANGUAGE C;
COMMENT ON FUNCTION audience_trigger() IS 'tracking support: counts a table''s changes';

CREATE FUNCTION audience_guard() RETURNS trigger
	AS 'MODULE_PATHNAME', 'bb_sql_audience_guard'
	LANGUAGE C;
COMMENT ON FUNCTION audience_guard() IS 'tracking support: guards the tables that hold the sets';

CREATE FUNCTION audience_event() RETURNS event_trigger
	AS 'MODULE_PATHNAME', 'bb_sql_audience_event'
	LANGUAGE C;
COMMENT ON FUNCTION audience_event() IS 'tracking support: follows DDL';

CREATE EVENT TRIGGER bitbloom_before_ddl ON ddl_command_start EXECUTE FUNCTION audience_event();
ALTER EVENT TRIGGER bitbloom_before_ddl ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER bitbloom_before_ddl IS
	'readies tracked sources for DDL';

CREATE EVENT TRIGGER bitbloom_after_ddl ON ddl_command_end EXECUTE FUNCTION audience_event();
ALTER EVENT TRIGGER bitbloom_after_ddl ENABLE ALWAYS;
COMMENT ON EVENT TRIGGER bitbloom_after_ddl IS
	'keeps tracked sources exact after DDL, or marks them as out of date';
