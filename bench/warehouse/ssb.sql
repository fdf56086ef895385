-- The tables of the Star Schema Benchmark (O'Neil, O'Neil and Chen), in the order of its files' columns.
CREATE TABLE customer (c_custkey integer PRIMARY KEY, c_name varchar(25), c_address varchar(25),
    c_city char(10), c_nation char(15), c_region char(12), c_phone char(15), c_mktsegment char(10));
CREATE TABLE supplier (s_suppkey integer PRIMARY KEY, s_name char(25), s_address varchar(25),
    s_city char(10), s_nation char(15), s_region char(12), s_phone char(15));
CREATE TABLE part (p_partkey integer PRIMARY KEY, p_name varchar(22), p_mfgr char(6), p_category char(7),
    p_brand1 char(9), p_color varchar(11), p_type varchar(25), p_size integer, p_container char(10));
CREATE TABLE date (d_datekey integer PRIMARY KEY, d_date char(18), d_dayofweek char(9), d_month char(9),
    d_year integer, d_yearmonthnum integer, d_yearmonth char(7), d_daynuminweek integer,
    d_daynuminmonth integer, d_daynuminyear integer, d_monthnuminyear integer, d_weeknuminyear integer,
    d_sellingseason varchar(12), d_lastdayinweekfl integer, d_lastdayinmonthfl integer,
    d_holidayfl integer, d_weekdayfl integer);
CREATE TABLE lineorder (lo_orderkey integer, lo_linenumber integer, lo_custkey integer, lo_partkey integer,
    lo_suppkey integer, lo_orderdate integer, lo_orderpriority varchar(15), lo_shippriority char(1),
    lo_quantity integer, lo_extendedprice integer, lo_ordtotalprice integer, lo_discount integer,
    lo_revenue integer, lo_supplycost integer, lo_tax integer, lo_commitdate integer, lo_shipmode varchar(10),
    PRIMARY KEY (lo_orderkey, lo_linenumber));
