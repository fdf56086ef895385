CREATE TABLE before AS SELECT name, unnest(members) AS id FROM arms;

SELECT same('every user has one arm', 'SELECT id FROM before', 'SELECT unnest(members) FROM segment');
SELECT same('results', 'TABLE results',
            'SELECT name, count(*), count(amount), round(sum(amount)::numeric / count(*), 2)
             FROM before LEFT JOIN purchases ON user_id = id GROUP BY name');
SELECT same('overlap', 'SELECT sum(users) FROM overlap WHERE 1 = ANY (sources)',
            $$SELECT count(*) FROM before WHERE name = 'treatment'$$);

UPDATE segment SET members = (members - int8range(0, 1000)) | int8range(200000, 201000);
SELECT same('arms stay', 'SELECT name, id FROM arms, unnest(members) id WHERE id < 200000', 'SELECT * FROM before WHERE id >= 1000');
