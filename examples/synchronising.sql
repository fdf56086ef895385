-- Sending another server only the rows that it lacks. The receiver sends a filter of what it has,
-- about a byte for each row, and the sender answers with the rows that are not in it.
--
-- A false positive here is a row not sent. With the same filter it would be missed for ever, so
-- each round salts the keys anew, and misses other rows: 1 in 100, then 1 in 10,000, and so on.
-- Two schemas stand for the two servers; between real ones, the filter travels as text or bytea.
--
-- This finds missing ids, not changed or deleted rows. Past 120 million rows, give bloom_agg a
-- capacity or synchronise a range of ids at a time.

CREATE SCHEMA sender;
CREATE SCHEMA receiver;
CREATE TABLE sender.documents AS SELECT md5(i::text)::uuid AS id, 'body ' || i AS body FROM generate_series(1, 50000) i;
CREATE TABLE receiver.documents AS SELECT * FROM sender.documents WHERE body < 'body 4';

CREATE FUNCTION receiver.summary(salt bigint) RETURNS bloom LANGUAGE sql STABLE AS $$
    SELECT bloom_agg(ROW(salt, id)) FROM receiver.documents
$$;

CREATE FUNCTION sender.missing_from(summary bloom, salt bigint) RETURNS SETOF sender.documents LANGUAGE sql STABLE AS $$
    SELECT * FROM sender.documents WHERE NOT ROW(salt, id) <@ summary
$$;

CREATE TABLE rounds (salt bigint GENERATED ALWAYS AS IDENTITY, sent bigint);

-- Stop when a few rounds in a row send nothing: each cuts the chance of a missed row a hundredfold.
-- If the sender keeps gaining rows no round is quiet, so leave out those newer than a fixed time.
DO $$
DECLARE
    round bigint;
    summary bloom;
    count bigint;
    quiet int := 0;
BEGIN
    WHILE quiet < 3 LOOP
        INSERT INTO rounds DEFAULT VALUES RETURNING salt INTO round;
        summary := receiver.summary(round);
        INSERT INTO receiver.documents SELECT * FROM sender.missing_from(summary, round);
        GET DIAGNOSTICS count = ROW_COUNT;
        UPDATE rounds SET sent = count WHERE salt = round;
        quiet := CASE count WHEN 0 THEN quiet + 1 ELSE 0 END;
    END LOOP;
END $$;

SELECT * FROM rounds ORDER BY salt;
