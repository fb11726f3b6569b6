"""Signs that an extract with no `episode` column has several rows for each episode."""

import numpy as np
import pandas as pd

from doubleread.ingest.parse.codebook import BLANK

# Rows are alike by chance too, but then their number is divisible by 2, say, half of the time at most.
_FEWEST_KINDS, _DIVISIBLE_SHARE, _MOST_COPIES = 50, 0.8, 7
_SAME_DAY_SHARE = 0.2
_ADVICE = (
    "Map `episode`, with `side` if rows are breasts, or export one row for each episode. With no id of its own, an "
    "episode can go by `episode: [CLIENT_HEADER, DATE_HEADER]`."
)


def repeated_rows(
    contents: np.ndarray, client: np.ndarray | None, date: np.ndarray | None, used: np.ndarray
) -> list[str]:
    """`contents` has a hash of each row's values. Only the `used` rows are looked at."""
    contents = contents[used]
    if client is not None and date is not None:
        known = pd.DataFrame({"client": client, "date": date})[used & (client != BLANK) & ~np.isnan(date)]
        if (again := known.duplicated().sum()) > _SAME_DAY_SHARE * len(contents):
            return [f"{again:,} rows repeat the client and date of another, yet each counts as an episode. {_ADVICE}"]
    copies = np.unique(contents, return_counts=True)[1]
    divisible = max((copies % number == 0).mean() for number in range(2, _MOST_COPIES + 1)) if len(copies) else 0
    if len(copies) < _FEWEST_KINDS or divisible < _DIVISIBLE_SHARE:
        return []
    return [
        f"The rows are repeated: {len(contents):,} rows hold {len(copies):,} different ones, most often "
        f"{np.bincount(copies).argmax()} times each, yet each counts as an episode. {_ADVICE}"
    ]
