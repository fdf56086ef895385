-- An A/B test with a holdout. A user's arm depends on the id and the salt alone, so it stays the same
-- as others join and leave the segment, and nothing has to be stored.

CREATE TABLE segment AS SELECT bitmap_agg(i) AS members FROM generate_series(1, 100000) i WHERE hashint4(i) > 0;
CREATE TABLE purchases AS
SELECT i AS user_id, abs(hashint4(-i)) % 90 + 10 AS amount FROM generate_series(1, 100000, 7) i;

-- Every experiment uses the same salt for the holdout, which thus sees none of them, and its own for its arms.
CREATE VIEW arms AS
SELECT arm.*
FROM segment, bitmap_bucket(members, 0.05, 1, 'holdout 2027') eligible, LATERAL (VALUES
    ('holdout', members - eligible),
    ('control', bitmap_bucket(eligible, 0, 0.5, 'new checkout')),
    ('treatment', bitmap_bucket(eligible, 0.5, 1, 'new checkout'))) arm (name, members);

CREATE VIEW results AS
SELECT name, bitmap_cardinality(members) AS users, bitmap_cardinality(bsi_ids(spend & members)) AS buyers,
       round(bsi_sum(spend & members) / bitmap_cardinality(members), 2) AS revenue_per_user
FROM arms, (SELECT bsi_agg(user_id, amount) AS spend FROM purchases) totals;

TABLE results;

-- How its treatment (1) overlaps those of two other experiments.
CREATE VIEW overlap AS
SELECT sources, bitmap_cardinality(region.members) AS users
FROM segment, arms, bitmap_regions(ARRAY[
    arms.members, bitmap_bucket(segment.members, 0, 0.2, 'banner'), bitmap_bucket(segment.members, 0, 0.1, 'email')]) region
WHERE name = 'treatment'
ORDER BY sources;

TABLE overlap;
