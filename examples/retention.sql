-- Active users, retention, a funnel and streaks, from one small table of daily sets.

CREATE TABLE events AS
SELECT date '2026-01-01' + abs(hashint4(i)) % 60 AS day,
       abs(hashint4(i + 1000000)) % 5000 AS user_id,
       (ARRAY['visit', 'visit', 'visit', 'visit', 'cart', 'cart', 'buy'])[1 + i % 7] AS action
FROM generate_series(1, 100000) i;

-- Append each day's rows as it ends. Nothing below reads the events again.
CREATE TABLE daily AS SELECT day, action, bitmap_agg(user_id) AS users FROM events GROUP BY 1, 2;
CREATE VIEW daily_actives AS SELECT day, bitmap_or_agg(users) AS users FROM daily GROUP BY day;

-- Daily, weekly and monthly actives, over the 1, 7 and 30 days up to each day.
CREATE VIEW actives AS
SELECT day,
       bitmap_cardinality(users) AS daily,
       bitmap_cardinality(bitmap_or_agg(users) OVER (ORDER BY day RANGE '6 days' PRECEDING)) AS weekly,
       bitmap_cardinality(bitmap_or_agg(users) OVER (ORDER BY day RANGE '29 days' PRECEDING)) AS monthly
FROM daily_actives;

SELECT * FROM actives ORDER BY day DESC LIMIT 3;

-- A retention matrix: of the users first seen in a week, how many were active in each later one.
CREATE VIEW retention AS
WITH weeks AS (
    SELECT date_trunc('week', day)::date AS week, bitmap_or_agg(users) AS users FROM daily GROUP BY 1
), cohorts AS (
    SELECT week, users - bitmap_or_agg(users) OVER (ORDER BY week ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS users
    FROM weeks
)
SELECT cohorts.week AS cohort, (weeks.week - cohorts.week) / 7 AS weeks_later,
       bitmap_cardinality(cohorts.users & weeks.users) AS retained
FROM cohorts JOIN weeks ON weeks.week >= cohorts.week;

SELECT cohort, array_agg(retained ORDER BY weeks_later) FROM retention GROUP BY cohort ORDER BY cohort;

-- A funnel within one week. Sets do not know in which order the steps were taken. A quiet week may
-- have no row for a step, which missing_ok allows.
CREATE VIEW funnel AS
SELECT bitmap_cardinality(bitmap_segment_agg(action, users, 'visit', true)) AS visited,
       bitmap_cardinality(bitmap_segment_agg(action, users, 'visit & cart', true)) AS filled_a_cart,
       bitmap_cardinality(bitmap_segment_agg(action, users, 'visit & cart & buy', true)) AS bought
FROM daily
WHERE day BETWEEN '2026-02-02' AND '2026-02-08';

TABLE funnel;

-- Who signed in on at least five of those seven days.
CREATE VIEW regulars AS
SELECT bitmap_at_least_agg(users, 5) AS users FROM daily_actives WHERE day BETWEEN '2026-02-02' AND '2026-02-08';

SELECT bitmap_cardinality(users) FROM regulars;

-- Streaks. Turn the sets around, to each user's days; a streak is then a run.
CREATE VIEW streaks AS
WITH calendars AS (
    SELECT user_id, bitmap_agg(day - date '2000-01-01') AS days FROM daily, unnest(users) user_id GROUP BY 1
)
SELECT user_id, max(upper(run) - lower(run)) AS longest
FROM calendars, unnest(days::int8multirange) run
GROUP BY user_id;

SELECT * FROM streaks ORDER BY longest DESC, user_id LIMIT 3;
