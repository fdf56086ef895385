-- Tag audiences built by hand: count, compare, page and join without reading the tags again.
-- To have them follow a table, or for keys that are not integers, use audience_track.

CREATE TABLE users AS SELECT i::bigint AS id, 18 + i % 60 AS age FROM generate_series(1, 100000) i;
ALTER TABLE users ADD PRIMARY KEY (id);
CREATE TABLE user_tags AS
SELECT id AS user_id, tag
FROM users, (VALUES ('vip', 20), ('New York', 7), ('active', 2), ('churned', 9)) tags (tag, one_in)
WHERE hashtext(tag || id) % one_in = 0;
ANALYZE users;

-- One row for each tag.
CREATE TABLE audiences AS SELECT tag, bitmap_agg(user_id) AS members FROM user_tags GROUP BY tag;
ALTER TABLE audiences ADD PRIMARY KEY (tag);

-- A segment. The formula is plain text, so an application can pass it as a parameter.
CREATE VIEW segment AS
SELECT bitmap_segment_agg(tag, members, '(vip | "New York") & active - churned') AS members
FROM audiences;

SELECT bitmap_cardinality(members) FROM segment;

-- The tags that overlap it most.
CREATE VIEW overlapping_tags AS
SELECT tag, bitmap_cardinality(members & (SELECT members FROM segment)) AS shared
FROM audiences
ORDER BY shared DESC;

TABLE overlapping_tags;

-- Its third page of ten, joined back to the users. The page is small, so the primary key is used.
CREATE VIEW third_page AS
SELECT * FROM users WHERE id <@ (SELECT bitmap_slice(members, 20, 10) FROM segment) ORDER BY id;

TABLE third_page;

-- All of it, joined back. The same test now scans the table instead, if that is faster.
SELECT avg(age) FROM users WHERE id <@ (SELECT members FROM segment);
