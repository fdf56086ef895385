\set live 'SELECT tag, unnest(members) FROM audiences'
SELECT same('before a merge', :'live', 'TABLE user_tags');
CALL merge_changes(1);
SELECT same('after a merge', :'live', 'TABLE user_tags');
SELECT same('a merge leaves no changes', 'SELECT count(*) FROM audience_changes', 'SELECT 0');
TRUNCATE user_tags;
INSERT INTO user_tags VALUES ('new', -5);
SELECT same('after TRUNCATE', :'live', 'TABLE user_tags');
