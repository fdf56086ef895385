-- One of the choices, by the seed and by what is being chosen.
CREATE FUNCTION draw(seed integer, what text, choices anyarray) RETURNS anyelement
LANGUAGE sql IMMUTABLE AS $$
	SELECT choices[(hashtextextended(what, seed) >> 8 & 16777215)::integer % cardinality(choices) + 1]
$$;
