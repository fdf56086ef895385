-- Sets that are mostly runs: an IP blocklist, and the first free id.

-- An IPv4 address is a number, and a network is a range. A whole /8 takes under 3 kB.
-- An IPv6 address gives NULL, so this list never refuses one.
CREATE FUNCTION address_number(address inet) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE family(address) WHEN 4 THEN address - inet '0.0.0.0' END;

CREATE FUNCTION addresses(network cidr) RETURNS bitmap LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN int8range(network - inet '0.0.0.0', broadcast(network) - inet '0.0.0.0', '[]')::bitmap;

CREATE TABLE rules (network cidr CHECK (family(network) = 4), action text);
INSERT INTO rules VALUES
    ('10.0.0.0/8', 'block'), ('192.0.2.0/24', 'block'), ('203.0.113.7/32', 'block'), ('10.1.0.0/16', 'allow');

-- There may be no rule of one sort, which missing_ok allows.
CREATE TABLE blocklist AS
SELECT bitmap_segment_agg(action, addresses(network), 'block - allow', true) AS blocked FROM rules;

CREATE TABLE requests AS
SELECT unnest('{10.0.0.0,10.1.2.3,10.255.255.255,11.0.0.0,192.0.2.9,203.0.113.7,203.0.113.8,::1}'::inet[]) AS client;

CREATE VIEW refused AS SELECT client FROM requests WHERE address_number(client) <@ (SELECT blocked FROM blocklist);

TABLE refused;

-- The first free id is the least of those in the pool that are not taken.
CREATE TABLE pools (name text PRIMARY KEY, ids int8range NOT NULL, taken bitmap NOT NULL DEFAULT '{}');
INSERT INTO pools VALUES ('ports', '[1024,65536)', '{1024..2000,2002}');

-- The row lock makes concurrent callers take turns. It gives NULL when the pool is used up.
CREATE FUNCTION take_id(pool text) RETURNS bigint LANGUAGE sql AS $$
    WITH free AS (SELECT bitmap_min(ids::bitmap - taken) AS id FROM pools WHERE name = pool FOR UPDATE)
    UPDATE pools SET taken = bitmap_add(taken, id) FROM free WHERE name = pool RETURNING id
$$;

SELECT take_id('ports'), take_id('ports');
UPDATE pools SET taken = bitmap_remove(taken, 1500) WHERE name = 'ports';
