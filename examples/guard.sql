-- A guard against look-ups of absent keys. The filter is built here and loaded by the application
-- (guard/Guard.java), which then answers most misses without asking the cache or the database.
--
-- The application's copy calls a key absent if it was inserted after the copy was loaded. Reload as
-- often as that delay allows, and bypass the guard where a new key must be found at once.

CREATE TABLE products (sku text PRIMARY KEY);
INSERT INTO products SELECT 'SKU-' || i FROM generate_series(1, 20000) i;

-- The one published filter, and the keys that have been added since it was built.
CREATE TABLE guard (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), skus bloom NOT NULL);
CREATE TABLE guard_additions (sku text NOT NULL);

CREATE FUNCTION note_additions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO guard_additions SELECT sku FROM added;
    ELSE
        INSERT INTO guard_additions SELECT sku FROM added EXCEPT SELECT sku FROM replaced;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER inserted AFTER INSERT ON products REFERENCING NEW TABLE AS added EXECUTE FUNCTION note_additions();
CREATE TRIGGER updated AFTER UPDATE ON products REFERENCING OLD TABLE AS replaced NEW TABLE AS added
    EXECUTE FUNCTION note_additions();

-- One statement has one snapshot: it clears just those additions that the new filter holds, and
-- readers see the old pair or the new one. So there is no gap. 'classic' is Guava's own kind.
-- The union with an empty filter gives the result a shape even when there are no products.
CREATE PROCEDURE rebuild_guard() LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock('guard'::regclass::bigint);
    WITH cleared AS (DELETE FROM guard_additions),
         capacity AS (SELECT count(*) * 1.5 + 1000 FROM products)
    INSERT INTO guard (skus)
    SELECT bloom_empty((TABLE capacity), 0.01, 'classic') | bloom_agg(sku, (TABLE capacity), 0.01, 'classic')
    FROM products
    ON CONFLICT (only_row) DO UPDATE SET skus = excluded.skus;
$$;

CALL rebuild_guard();

CREATE VIEW current_guard AS
SELECT bloom_add_all(skus, ARRAY(SELECT sku FROM guard_additions)) AS skus FROM guard;

-- What the application loads, as often as it needs to learn of new keys.
CREATE VIEW guard_for_guava AS SELECT bloom_to_guava(skus, 'string') AS bytes FROM current_guard;

-- Rebuild well before it is full: a classic filter never grows, so past its capacity its rate rises.
CREATE VIEW guard_health AS
SELECT estimated_keys, capacity, estimated_fpp, estimated_keys > 0.8 * capacity AS needs_rebuild
FROM current_guard, bloom_info(skus);

INSERT INTO products SELECT 'NEW-' || i FROM generate_series(1, 8000) i;
TABLE guard_health;
CALL rebuild_guard();
INSERT INTO products VALUES ('NEWEST');
TABLE guard_health;
