-- A guard against look-ups of absent keys. The filter is built here and loaded by the application
-- (guard/Guard.java), which then answers most misses without asking the cache or the database.

CREATE TABLE products (sku text PRIMARY KEY);
INSERT INTO products SELECT 'SKU-' || i FROM generate_series(1, 20000) i;

-- The one published filter, and the keys that have been added since it was built.
CREATE TABLE guard (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), skus bloom NOT NULL);
CREATE TABLE guard_additions (sku text NOT NULL);

CREATE FUNCTION note_additions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO guard_additions SELECT sku FROM added;
    RETURN NULL;
END $$;

CREATE TRIGGER inserted AFTER INSERT ON products REFERENCING NEW TABLE AS added EXECUTE FUNCTION note_additions();
CREATE TRIGGER updated AFTER UPDATE ON products REFERENCING NEW TABLE AS added EXECUTE FUNCTION note_additions();

-- One statement has one snapshot: it clears just those additions that the new filter holds, and
-- readers see the old pair or the new one. So there is no gap. 'classic' is Guava's own kind.
CREATE PROCEDURE rebuild_guard() LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock('guard'::regclass::bigint);
    WITH cleared AS (DELETE FROM guard_additions)
    INSERT INTO guard (skus)
    SELECT bloom_add_all(bloom_empty(count(*) * 1.5 + 1000, 0.01, 'classic'), array_agg(sku)) FROM products
    ON CONFLICT (only_row) DO UPDATE SET skus = excluded.skus;
$$;

CALL rebuild_guard();

CREATE VIEW current_guard AS
SELECT bloom_add_all(skus, ARRAY(SELECT sku FROM guard_additions)) AS skus FROM guard;

-- What the application loads, as often as it needs to learn of new keys.
CREATE VIEW guard_for_guava AS SELECT bloom_to_guava(skus, 'string') AS bytes FROM current_guard;

-- Rebuild well before it is full: past its capacity a filter grows a layer, which Guava cannot load.
CREATE VIEW guard_health AS
SELECT estimated_keys, capacity, estimated_fpp, estimated_keys > 0.8 * capacity AS needs_rebuild
FROM current_guard, bloom_info(skus);

INSERT INTO products SELECT 'NEW-' || i FROM generate_series(1, 8000) i;
TABLE guard_health;
CALL rebuild_guard();
INSERT INTO products VALUES ('NEWEST');
TABLE guard_health;
