#!/usr/bin/env bash
# Tracked audiences under concurrent writers, readers and merges, and through a crash.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

readonly SCRIPTS=test/cluster/audiences EXACT="SELECT exact('things'), exact('grouped')"

# load OPTION...: run pgbench, and print its complaints.
load() {
	pgbench -n -c 4 --random-seed=1 "$@" 2>&1 | grep -Ei 'error|abort|failures: [1-9]' || true
}

start_cluster busy jit=off max_prepared_transactions=2
use_database busy
sql <$SCRIPTS/schema.sql

load -t 700 -f $SCRIPTS/write.sql >"$SCRATCH/early" &
wait_until 'count(*) > 50 FROM things'
sql 'CALL track()'
wait $!
check 'tracking a table that is being written to' 't|t' "$(cat "$SCRATCH/early")$(sql "$EXACT")"

mix=(-f "$SCRIPTS/write.sql@200" -f "$SCRIPTS/read.sql@1" -f "$SCRIPTS/merge.sql@1")
check 'writers, readers and merges' 't|t' "$(load -t 800 "${mix[@]}")$(sql "$EXACT")"

last=$(sql 'SELECT txid_current()')
load -T 60 "${mix[@]}" >/dev/null &
wait_until "txid_current() > $last + 1500"
control_cluster busy -m immediate stop
wait $!
control_cluster busy start
check 'a crash' 't|t' "$(sql "$EXACT")"

connect a
connect b
for name in a b; do
	ask $name "SET lock_timeout = '5s'"
done

# The keys come in opposite orders, which would deadlock on a unique index.
sql 'CREATE TABLE words (word text, n integer)' "SELECT FROM audience_track('words', 'word', '{n}')"
check 'writers of the same new keys do not wait' 'x y' "$(
	ask a "BEGIN; INSERT INTO words VALUES ('x', 1)"
	ask b "BEGIN; INSERT INTO words VALUES ('y', 2)"
	ask a "INSERT INTO words VALUES ('y', 1)"
	ask b "INSERT INTO words VALUES ('x', 2); COMMIT"
	ask a ROLLBACK
	sql "SELECT audience_keys('words', audience('words', 'n:2'))"
)"

# Both write enough for a merge as they commit.
many="INSERT INTO words SELECT 'w', i % 3 FROM generate_series(1, 400) i"
check 'serializable writers do not fail' '0 t' "$(
	ask a "BEGIN ISOLATION LEVEL SERIALIZABLE; $many"
	ask b "BEGIN ISOLATION LEVEL SERIALIZABLE; $many; COMMIT"
	ask a COMMIT
	sql "SELECT pending FROM audience_sources WHERE source = 'words'::regclass" "SELECT audience_check('words')"
)"
check 'a merge in progress holds up no writer' t "$(
	ask a "BEGIN; SELECT FROM audience_merge('words')"
	ask b "$many; $many"
	ask a COMMIT
	sql "SELECT audience_check('words')"
)"
check 'serializable readers see write skew' 'ERROR:  40001' "$(
	for name in a b; do
		ask $name "BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT FROM audience('words', 'n:7', true)"
	done
	ask a "INSERT INTO words VALUES ('a', 7); COMMIT"
	ask b "INSERT INTO words VALUES ('b', 7); COMMIT" | head -n 1
)"

check 'an old snapshot, across a merge and a rebuild' 't|t t|t t|t' "$(
	ask a "BEGIN ISOLATION LEVEL REPEATABLE READ; $EXACT"
	sql 'DELETE FROM things WHERE id % 3 = 0' "SELECT FROM audience_merge('things'), audience_rebuild('grouped')"
	ask a "INSERT INTO things VALUES (-1, 1); SELECT FROM audience_merge('things'); $EXACT; COMMIT; $EXACT"
)"
check 'a snapshot from before TRUNCATE' 'ERROR:  40001' "$(
	ask a 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
	sql 'TRUNCATE words'
	ask a "SELECT audience('words'); ROLLBACK"
)"
check 'a build that is ahead of its own snapshot' 'ERROR:  40001 t' "$(
	ask a 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT'
	sql "$many"
	ask a "SELECT FROM audience_track('words', 'word', '{n}'); SAVEPOINT s; SELECT audience('words'); ROLLBACK TO s; COMMIT"
	ask a "SELECT audience_check('words')"
)"

check 'prepared transactions' 't|t t|t t|t' "$(
	ask a "BEGIN; UPDATE things SET kind = 1 WHERE id % 2 = 0; PREPARE TRANSACTION 'kept'"
	ask a "BEGIN; DELETE FROM things WHERE id % 10 = 1; PREPARE TRANSACTION 'undone'"
	sql "SELECT FROM audience_merge('things')" "$EXACT" "COMMIT PREPARED 'kept'" "$EXACT" \
		"ROLLBACK PREPARED 'undone'" "$EXACT"
)"
for _ in {1..12}; do
	echo "BEGIN; $many; PREPARE TRANSACTION 'one'; COMMIT PREPARED 'one';"
done | sql
check 'prepared transactions merge if nobody else does' 't|t' \
	"$(sql "SELECT pending < 1000, audience_check(source) FROM audience_sources WHERE source = 'words'::regclass")"
check 'detaching concurrently' 't|t' "$(sql 'ALTER TABLE things DETACH PARTITION things_1 CONCURRENTLY' "$EXACT")"

# behind FIRST SECOND: run the second while a transaction that did the first is open, until it waits.
behind() {
	ask a "BEGIN; $1"
	sql "$2" &
	wait_until 'EXISTS (SELECT FROM pg_locks WHERE NOT granted)'
	ask a COMMIT
	wait $! || true
}

sql 'CREATE ROLE heir' 'CREATE FUNCTION one(integer) RETURNS integer IMMUTABLE RETURN 1' \
	'CREATE TABLE parts (id integer) PARTITION BY LIST (id)' 'CREATE VIEW ones AS SELECT id, one(id) FROM parts'
for id in 1 2 3; do
	sql "CREATE TABLE part_$id PARTITION OF parts FOR VALUES IN ($id)" "INSERT INTO parts VALUES ($id)"
done
track="SELECT FROM audience_track('parts', 'id')"
check 'a drop that waits for tracking' '{1,2}' "$(behind "$track" 'DROP TABLE part_3' && sql "SELECT audience('parts')")"
check 'a drop that waits for a rename' '{1,2}' "$(behind 'ALTER TABLE part_2 RENAME TO kept' \
	'SET client_min_messages = warning; DROP TABLE IF EXISTS part_2' && sql "SELECT audience('parts')")"
check 'a reader that waits for tracking anew' '{1,2}' "$(behind "$track" "SELECT audience('parts')")"
check 'a check that waits for a rewrite' t \
	"$(behind 'ALTER TABLE parts ADD extra float8 DEFAULT random()' "SELECT audience_check('parts')")"
check 'a function that waits for tracking' 'ERROR:  55000' "$(behind "SELECT FROM audience_track('ones', 'id', '{one}')" \
	'CREATE OR REPLACE FUNCTION one(integer) RETURNS integer IMMUTABLE RETURN 2' && sql "SELECT audience('ones')")"
check 'a new owner that waits for tracking' '{1}' "$(behind "SELECT FROM audience_track('part_1', 'id')" \
	'ALTER TABLE part_1 OWNER TO heir' && sql "SELECT audience('part_1')")"
check 'a lock timeout fails the write, not the sets' 'ERROR:  55P03 t|t' "$(
	ask a 'BEGIN; LOCK _audience_keys'
	sql "SET lock_timeout = '20ms'" 'INSERT INTO things VALUES (-2, 1)' || true
	ask a COMMIT
	sql "$EXACT"
)"

sql 'CREATE UNLOGGED TABLE fleeting AS SELECT 1 AS id' "SELECT FROM audience_track('fleeting', 'id', '{}')"
control_cluster busy -m immediate stop
control_cluster busy start
check 'an unlogged table after a crash' '{2}' "$(sql 'INSERT INTO fleeting VALUES (2)' "SELECT audience('fleeting')")"
