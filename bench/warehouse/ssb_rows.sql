-- Stand-in rows for the Star Schema Benchmark at scale factor 1: its sizes, and the spread of the
-- values that its queries ask for.
SELECT setseed(0.4);

-- Nation 0 is in region 0, and so on round the five regions. Each has ten cities.
CREATE TEMP VIEW places AS
SELECT n, rpad(nation, 9) || n / 25 AS city, nation,
    (ARRAY['AMERICA', 'EUROPE', 'ASIA', 'AFRICA', 'MIDDLE EAST'])[1 + n % 5] AS region
FROM generate_series(0, 249) n,
    coalesce((ARRAY['UNITED STATES', 'UNITED KINGDOM'])[1 + n % 25], 'LAND ' || n % 25) nation;
INSERT INTO customer (c_custkey, c_name, c_city, c_nation, c_region)
SELECT id, 'customer ' || id, city, nation, region
FROM generate_series(1, 30000) id JOIN places ON n = abs(hashint4(id)) % 250 ORDER BY id;
INSERT INTO supplier (s_suppkey, s_name, s_city, s_nation, s_region)
SELECT id, 'supplier ' || id, city, nation, region
FROM generate_series(1, 2000) id JOIN places ON n = abs(hashint4(-id)) % 250 ORDER BY id;
INSERT INTO part (p_partkey, p_name, p_mfgr, p_category, p_brand1)
SELECT id, left(md5(id::text), 22), concat('MFGR#', 1 + n % 5), concat('MFGR#', 1 + n % 5, 1 + n / 5 % 5),
    concat('MFGR#', 1 + n % 5, 1 + n / 5 % 5, 1 + n / 25)
FROM generate_series(1, 200000) id, mod(abs(hashint4(id)), 1000) n;
INSERT INTO date (d_datekey, d_year, d_yearmonthnum, d_yearmonth, d_weeknuminyear)
SELECT to_char(day, 'YYYYMMDD')::integer, extract(year FROM day), to_char(day, 'YYYYMM')::integer,
    to_char(day, 'MonYYYY'), to_char(day, 'WW')::integer
FROM generate_series(timestamp '1992-01-01', '1998-12-31', '1 day') day;
INSERT INTO lineorder
SELECT n / 4, n % 4, 1 + abs(hashint4(n / 4)) % 30000, 1 + floor(random() * 200000), 1 + floor(random() * 2000),
    day, '3-MEDIUM', '0', 1 + floor(random() * 50), random() * 1e7, random() * 4e7, floor(random() * 11),
    random() * 1e7, random() * 1e5, floor(random() * 9), day, 'TRUCK'
FROM (SELECT n, to_char(date '1992-01-01' + abs(hashint4(-(n / 4))) % 2406, 'YYYYMMDD')::integer
    FROM generate_series(0, 5999999) n) orders (n, day);
