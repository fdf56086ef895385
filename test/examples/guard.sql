SELECT same('holds every key', 'SELECT sku FROM products WHERE sku <@ (SELECT skus FROM current_guard)', 'TABLE products');
SELECT same('stops absent keys',
            $$SELECT count(*) < 100 FROM generate_series(1, 10000) i WHERE ('NO-' || i) <@ (SELECT skus FROM current_guard)$$,
            'SELECT true');
SELECT same('is healthy after a rebuild', 'SELECT needs_rebuild FROM guard_health', 'SELECT false');
BEGIN;
INSERT INTO products SELECT 'MORE-' || i FROM generate_series(1, 9000) i;
SELECT same('asks for a rebuild', 'SELECT needs_rebuild FROM guard_health', 'SELECT true');
ROLLBACK;
BEGIN;
UPDATE products SET sku = CASE sku WHEN 'SKU-1' THEN 'RENAMED' ELSE sku END WHERE sku LIKE 'SKU-1_' OR sku = 'SKU-1';
SELECT same('an update notes only new keys', 'TABLE guard_additions', $$VALUES ('NEWEST'), ('RENAMED')$$);
TRUNCATE products;
CALL rebuild_guard();
INSERT INTO products VALUES ('FIRST');
SELECT same('starts from no products',
            $$SELECT bloom_from_guava(bytes, 'string') @> 'FIRST' FROM guard_for_guava$$, 'SELECT true');
ROLLBACK;
