CREATE TABLE spent AS SELECT user_id AS id, sum(amount) AS value FROM orders GROUP BY user_id;

SELECT same('by tag', 'TABLE revenue_by_tag',
            'SELECT tag, sum(value), percentile_disc(0.5) WITHIN GROUP (ORDER BY value)
             FROM audiences, unnest(members) id JOIN spent USING (id) GROUP BY tag');
SELECT same('top', 'TABLE top_spenders',
            $$SELECT * FROM spent WHERE value > 300 AND hashtext('mobile' || id) % 2 = 0 AND hashtext('churned' || id) % 9 <> 0
              ORDER BY value DESC, id LIMIT 10$$);
SELECT same('slipping', 'SELECT unnest(members) FROM slipping',
            'SELECT user_id FROM orders WHERE month > 1 GROUP BY 1 HAVING sum(CASE month WHEN 3 THEN amount ELSE -amount END) < 0');
