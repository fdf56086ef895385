-- The update from 1.0. What follows this part is made from the install script, by sql/update.awk.

\echo Use "ALTER EXTENSION bitbloom UPDATE" to load this file. \quit

-- ALTER TYPE cannot set this.
UPDATE pg_catalog.pg_type SET typispreferred = true WHERE oid OPERATOR(pg_catalog.=) 'bitmap'::pg_catalog.regtype;

