"""The queries of the Star Schema Benchmark, and those of TPC-H from its generator's output."""

import re
from pathlib import Path

JOINS = {
    "customer": "lo_custkey = c_custkey",
    "supplier": "lo_suppkey = s_suppkey",
    "part": "lo_partkey = p_partkey",
    "date": "lo_orderdate = d_datekey",
}


def star(total: str, groups: str, order: str, conditions: str) -> str:
    """Each dimension whose columns are named is joined."""
    tables = [name for name in JOINS if re.search(rf"\b{name[0]}_", f"{groups} {conditions}")]
    return (
        f"SELECT {groups}{', ' * bool(groups)}sum({total}) AS total"
        f" FROM lineorder, {', '.join(tables)}"
        f" WHERE {' AND '.join(JOINS[name] for name in tables)} AND {conditions}"
        + (f" GROUP BY {groups} ORDER BY {order or groups}" if groups else "")
    )


def star_schema() -> dict[str, str]:
    discounts = [
        "d_year = 1993 AND lo_discount BETWEEN 1 AND 3 AND lo_quantity < 25",
        "d_yearmonthnum = 199401 AND lo_discount BETWEEN 4 AND 6 AND lo_quantity BETWEEN 26 AND 35",
        "d_weeknuminyear = 6 AND d_year = 1994 AND lo_discount BETWEEN 5 AND 7"
        " AND lo_quantity BETWEEN 26 AND 35",
    ]
    brands = [
        "p_category = 'MFGR#12' AND s_region = 'AMERICA'",
        "p_brand1 BETWEEN 'MFGR#2221' AND 'MFGR#2228' AND s_region = 'ASIA'",
        "p_brand1 = 'MFGR#2239' AND s_region = 'EUROPE'",
    ]
    years = "d_year BETWEEN 1992 AND 1997"
    cities = " AND ".join(f"{side}_city IN ('UNITED KI1', 'UNITED KI5')" for side in "cs")
    places = [
        ("nation", f"c_region = 'ASIA' AND s_region = 'ASIA' AND {years}"),
        ("city", f"c_nation = 'UNITED STATES' AND s_nation = 'UNITED STATES' AND {years}"),
        ("city", f"{cities} AND {years}"),
        ("city", f"{cities} AND d_yearmonth = 'Dec1997'"),
    ]
    america = "c_region = 'AMERICA' AND s_region = 'AMERICA' AND p_mfgr IN ('MFGR#1', 'MFGR#2')"
    late = "d_year IN (1997, 1998)"
    profits = [
        ("d_year, c_nation", america),
        ("d_year, s_nation, p_category", f"{america} AND {late}"),
        (
            "d_year, s_city, p_brand1",
            f"c_region = 'AMERICA' AND s_nation = 'UNITED STATES' AND p_category = 'MFGR#14' AND {late}",
        ),
    ]
    flights = [
        [star("lo_extendedprice * lo_discount", "", "", where) for where in discounts],
        [star("lo_revenue", "d_year, p_brand1", "", where) for where in brands],
        [
            star("lo_revenue", f"c_{place}, s_{place}, d_year", "d_year, total DESC", where)
            for place, where in places
        ],
        [star("lo_revenue - lo_supplycost", groups, "", where) for groups, where in profits],
    ]
    return {
        f"{flight}.{number}": query
        for flight, queries in enumerate(flights, 1)
        for number, query in enumerate(queries, 1)
    }


def from_qgen(script: str) -> str:
    """Its output has a view, a row limit and an interval's precision in forms of its own."""
    script = re.sub(r"--.*|drop view \w+;|limit -1;|(?<=day) \(3\)", "", script)
    script = re.sub(
        r"create view (.*?\)) as(.*?);", r"with \1 as not materialized (\2)", script, flags=re.S
    )
    return " ".join(script.replace(";", " ").split())


def tpch(folder: Path) -> dict[str, str]:
    return {
        str(number): from_qgen((folder / f"{number}.sql").read_text()) for number in range(1, 23)
    }
