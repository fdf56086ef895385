-- Each client has rows of its own, so any wait or failure is tracking's. Their text keys overlap.
\set id random(0, 400) * 4 + :client_id
\set other random(0, 400) * 4 + :client_id
\set n random(1, 1000)
\if :n % 3 = 0
BEGIN ISOLATION LEVEL REPEATABLE READ;
\else
BEGIN;
\endif
INSERT INTO things SELECT :id, kind, labels, amount FROM rows_between(:n, :n)
	ON CONFLICT (id) DO UPDATE SET kind = excluded.kind, labels = excluded.labels, amount = excluded.amount;
SAVEPOINT one;
DELETE FROM things WHERE id = :other;
\if :n % 5 = 0
ROLLBACK TO one;
\endif
\if :n % 200 = 0
INSERT INTO things SELECT id * 4 + :client_id, kind, labels, amount FROM rows_between(1001, 1600) ON CONFLICT DO NOTHING;
\elif :n % 200 = 1
DELETE FROM things WHERE id > 4000 AND id % 4 = :client_id;
\endif
\if :n % 17 = 0
ROLLBACK;
\else
COMMIT;
\endif
