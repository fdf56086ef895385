CREATE TABLE plain AS
SELECT user_id AS id FROM user_tags GROUP BY user_id
HAVING bool_or(tag IN ('vip', 'New York')) AND bool_or(tag = 'active') AND NOT bool_or(tag = 'churned');

SELECT same('segment', 'SELECT unnest(members) FROM segment', 'TABLE plain');
SELECT same('overlap', 'SELECT * FROM overlapping_tags WHERE shared > 0',
            'SELECT tag, count(*) FROM user_tags JOIN plain ON id = user_id GROUP BY tag');
SELECT same('page', 'TABLE third_page', 'SELECT * FROM users JOIN plain USING (id) ORDER BY id OFFSET 20 LIMIT 10');
