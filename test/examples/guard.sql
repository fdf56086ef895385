SELECT same('holds every key', 'SELECT sku FROM products WHERE sku <@ (SELECT skus FROM current_guard)', 'TABLE products');
SELECT same('stops absent keys',
            $$SELECT count(*) < 100 FROM generate_series(1, 10000) i WHERE ('NO-' || i) <@ (SELECT skus FROM current_guard)$$,
            'SELECT true');
SELECT same('is healthy after a rebuild', 'SELECT needs_rebuild FROM guard_health', 'SELECT false');
BEGIN;
INSERT INTO products SELECT 'MORE-' || i FROM generate_series(1, 9000) i;
SELECT same('asks for a rebuild', 'SELECT needs_rebuild FROM guard_health', 'SELECT true');
ROLLBACK;
