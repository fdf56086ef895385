-- Division by zero stops pgbench if, in one snapshot, the audience differs from the table.
SELECT 1 / (members = (SELECT bitmap_agg(user_id) FROM user_tags WHERE tag = 'tag1'))::int
FROM audiences WHERE tag = 'tag1';
