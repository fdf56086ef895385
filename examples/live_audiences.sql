-- Keeping audiences current under concurrent inserts and deletes.
--
-- Updating a value rewrites all of it: one id added to a 4 MB set costs 4 MB of WAL, and blocks
-- other writers of that tag. So writers only append to a table of changes, readers fold those in,
-- and a merge moves them into sets that are split by id range.
--
-- Each (tag, user) is unique, so its inserts and deletes alternate, and every change just toggles
-- the id. Toggles can be applied in any order, with exclusive or.
--
-- So no change may bypass the triggers. They do not fire for logical replication, or for writes made
-- straight to a partition. For a table that has rows already, create the triggers and fill
-- audience_parts in one READ COMMITTED transaction, in that order.

CREATE TABLE user_tags (tag text, user_id bigint, PRIMARY KEY (tag, user_id));

-- A part covers 65,536 ids, and so is at most 8 kB.
CREATE TABLE audience_parts (tag text, part bigint, members bitmap NOT NULL, PRIMARY KEY (tag, part));
CREATE TABLE audience_changes (tag text NOT NULL, part bigint NOT NULL, members bitmap NOT NULL);
CREATE INDEX ON audience_changes (tag, part);

-- A statement appends one row for each part that it touches, however many users it changes.
CREATE FUNCTION record_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM pg_advisory_xact_lock('audience_parts'::regclass::bigint);  -- wait for a merge
        TRUNCATE audience_parts, audience_changes;
    ELSE
        INSERT INTO audience_changes
        SELECT tag, user_id >> 16, bitmap_agg(user_id) FROM changed GROUP BY 1, 2;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER inserted AFTER INSERT ON user_tags REFERENCING NEW TABLE AS changed EXECUTE FUNCTION record_changes();
CREATE TRIGGER deleted AFTER DELETE ON user_tags REFERENCING OLD TABLE AS changed EXECUTE FUNCTION record_changes();
CREATE TRIGGER updated_from AFTER UPDATE ON user_tags REFERENCING OLD TABLE AS changed EXECUTE FUNCTION record_changes();
CREATE TRIGGER updated_to AFTER UPDATE ON user_tags REFERENCING NEW TABLE AS changed EXECUTE FUNCTION record_changes();
CREATE TRIGGER truncated AFTER TRUNCATE ON user_tags EXECUTE FUNCTION record_changes();

-- Exact in every snapshot. A condition on the tag reaches both indexes.
CREATE VIEW audiences AS
SELECT tag, bitmap_xor_agg(members) AS members
FROM (TABLE audience_parts UNION ALL TABLE audience_changes) pieces
GROUP BY tag;

-- Call this every minute or so. It rewrites a part only once enough changes share the cost. The
-- move is one statement, so no reader sees a change twice or not at all.
CREATE PROCEDURE merge_changes(enough integer DEFAULT 32) LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock('audience_parts'::regclass::bigint);
    WITH taken AS (
        DELETE FROM audience_changes
        WHERE (tag, part) IN (SELECT tag, part FROM audience_changes GROUP BY 1, 2
                              HAVING sum(bitmap_cardinality(members)) >= enough)
        RETURNING *
    )
    INSERT INTO audience_parts SELECT tag, part, bitmap_xor_agg(members) FROM taken GROUP BY 1, 2
    ON CONFLICT (tag, part) DO UPDATE SET members = audience_parts.members # excluded.members;
$$;

INSERT INTO user_tags SELECT 'tag' || i % 3, i FROM generate_series(1, 200000) i WHERE hashint4(i) > 0;
CALL merge_changes();
DELETE FROM user_tags WHERE user_id < 100;
UPDATE user_tags SET tag = 'tag0' WHERE user_id BETWEEN 100 AND 200;

SELECT tag, bitmap_cardinality(members) FROM audiences ORDER BY tag;
