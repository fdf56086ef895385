SELECT same('blocklist', 'TABLE refused', $$
    SELECT client FROM requests JOIN rules ON client <<= network GROUP BY client HAVING bool_and(action = 'block') $$);
SELECT same('first free ids', $$SELECT take_id('ports') FROM generate_series(1, 2)$$, 'VALUES (1500), (2004)');
INSERT INTO pools VALUES ('pair', '[1,3)');
SELECT same('a pool runs out', $$SELECT take_id('pair') FROM generate_series(1, 3)$$, 'VALUES (1), (2), (NULL)');
