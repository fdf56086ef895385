-- Half of the changes are to a few users, so that clients collide.
\set user_id case when random(0, 1) = 0 then random(1, 20) else random(1, 200000) end
\set tag random(0, 2)
WITH gone AS (DELETE FROM user_tags WHERE tag = 'tag' || :tag AND user_id = :user_id RETURNING 1)
INSERT INTO user_tags SELECT 'tag' || :tag, :user_id WHERE NOT EXISTS (TABLE gone) ON CONFLICT DO NOTHING;
