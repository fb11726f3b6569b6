"""The test of Gommers 2024: two strategies differ if their intervals do not overlap."""

import pandas as pd


def marked(table: pd.DataFrame, reference: str) -> pd.DataFrame:
    """The rows of a pairing table that have intervals, with `apart` true where one lies clear of the `reference`'s.

    Against random pairing, single reading is left out: the paper compares it in a table of its own.
    """
    rows = table[table["low"].notna() & ((table["name"] != "single") | (reference == "single"))]
    base = rows[rows["name"] == reference].set_index("metric")
    low, high = (rows["metric"].map(base[limit]) for limit in ("low", "high"))
    return rows.assign(apart=(rows["low"] > high) | (rows["high"] < low))
