-- What the planner splits an aggregate into for Citus, which splits the ones that are named bit_or.

CREATE TYPE bitbloom_partial;

CREATE FUNCTION bitbloom_partial_in(cstring) RETURNS bitbloom_partial
	AS 'byteain' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_in(cstring) IS 'text input';

CREATE FUNCTION bitbloom_partial_out(bitbloom_partial) RETURNS cstring
	AS 'byteaout' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_out(bitbloom_partial) IS 'text output';

CREATE FUNCTION bitbloom_partial_recv(internal) RETURNS bitbloom_partial
	AS 'bytearecv' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_recv(internal) IS 'binary input';

CREATE FUNCTION bitbloom_partial_send(bitbloom_partial) RETURNS bytea
	AS 'byteasend' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_send(bitbloom_partial) IS 'binary output';

CREATE TYPE bitbloom_partial (
	INPUT = bitbloom_partial_in, OUTPUT = bitbloom_partial_out, RECEIVE = bitbloom_partial_recv,
	SEND = bitbloom_partial_send, STORAGE = external
);
COMMENT ON TYPE bitbloom_partial IS 'the state of an aggregate on its way from a shard; not for storing';

CREATE FUNCTION bitbloom_partial_final(internal) RETURNS bitbloom_partial
	AS 'MODULE_PATHNAME', 'bb_sql_partial_final'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_final(internal) IS 'aggregate support: the saved state';

CREATE FUNCTION bitbloom_partial_step(internal, "any", VARIADIC "any") RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_partial_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_step(internal, "any", "any") IS 'aggregate support: adds a row';

-- With a combine function, Citus would split these two in its own way.
CREATE AGGREGATE bit_or("any", VARIADIC "any") (
	SFUNC = bitbloom_partial_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitbloom_partial_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE bit_or("any", "any") IS 'for Citus: a shard''s part of the aggregate that the last argument names';

CREATE FUNCTION bitbloom_partial_merge(internal, bitbloom_partial) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_partial_merge'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_merge(internal, bitbloom_partial) IS 'aggregate support: adds a part';

CREATE AGGREGATE bit_or(bitbloom_partial) (
	SFUNC = bitbloom_partial_merge, STYPE = internal, SSPACE = 2048, FINALFUNC = bitbloom_partial_final,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE bit_or(bitbloom_partial) IS 'for Citus: merges the parts of an aggregate';

CREATE FUNCTION bitbloom_partial_merge(internal, bitbloom_partial, anyelement, regprocedure) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_partial_merge'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_partial_merge(internal, bitbloom_partial, anyelement, regprocedure) IS
	'aggregate support: adds a part';

CREATE FUNCTION bitbloom_merge_final(internal, bitbloom_partial, anyelement, regprocedure) RETURNS anyelement
	AS 'MODULE_PATHNAME', 'bb_sql_merge_final'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_merge_final(internal, bitbloom_partial, anyelement, regprocedure) IS
	'aggregate support: the result, or null for no parts';

CREATE AGGREGATE bitbloom_merge(bitbloom_partial, anyelement, regprocedure) (
	SFUNC = bitbloom_partial_merge, STYPE = internal, SSPACE = 2048, FINALFUNC = bitbloom_merge_final,
	FINALFUNC_EXTRA, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitbloom_merge(bitbloom_partial, anyelement, regprocedure) IS
	'what the planner fuses bitbloom_finish of bit_or into';

CREATE FUNCTION bitbloom_finish_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_finish_support'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_finish_support(internal) IS
	'planner support: joins an aggregate whose parts are on one server';

CREATE FUNCTION bitbloom_finish(anyelement, regprocedure, VARIADIC "any") RETURNS anyelement
	AS 'MODULE_PATHNAME', 'bb_sql_finish'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_finish_support;
COMMENT ON FUNCTION bitbloom_finish(anyelement, regprocedure, "any") IS
	'for Citus: the result of an aggregate, from its merged parts';
