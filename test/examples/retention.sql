SELECT same('actives', 'SELECT * FROM actives WHERE extract(day FROM day) = 10', $$
    SELECT last, count(DISTINCT user_id) FILTER (WHERE day = last),
           count(DISTINCT user_id) FILTER (WHERE day > last - 7), count(DISTINCT user_id)
    FROM (VALUES (date '2026-01-10'), ('2026-02-10')) ends (last) JOIN events ON day BETWEEN last - 29 AND last
    GROUP BY last $$);
SELECT same('retention', 'SELECT * FROM retention WHERE retained > 0', $$
    SELECT cohort, (week - cohort) / 7, count(DISTINCT user_id)
    FROM (SELECT user_id, date_trunc('week', day)::date AS week,
                 date_trunc('week', min(day) OVER (PARTITION BY user_id))::date AS cohort FROM events) e
    GROUP BY 1, 2 $$);
CREATE VIEW week AS SELECT * FROM events WHERE day BETWEEN '2026-02-02' AND '2026-02-08';
SELECT same('funnel', 'TABLE funnel', $$
    SELECT count(*), count(*) FILTER (WHERE 'cart' = ANY (done)), count(*) FILTER (WHERE done @> '{cart,buy}')
    FROM (SELECT array_agg(action) AS done FROM week GROUP BY user_id) u WHERE 'visit' = ANY (done) $$);
SELECT same('regulars', 'SELECT unnest(users) FROM regulars',
            'SELECT user_id FROM week GROUP BY 1 HAVING count(DISTINCT day) >= 5');
SELECT same('streaks', 'TABLE streaks', $$
    SELECT user_id, max(days) FROM (
        SELECT user_id, count(DISTINCT day) AS days
        FROM (SELECT *, day - dense_rank() OVER (PARTITION BY user_id ORDER BY day)::int AS island FROM events) e
        GROUP BY user_id, island) islands
    GROUP BY user_id $$);
