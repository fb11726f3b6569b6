"""A rota file in, and the pair lists out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from doubleread.errors import InputError
from doubleread.pairing.advice import PER
from doubleread.pairing.daily import Day
from doubleread.readers.model_file import FittedReaders
from doubleread.results import labels
from doubleread.stats.intervals import percentile_interval
from doubleread.stats.verdicts import BETTER


@dataclass
class Shift:
    """The readers of one day, and the sites that the rota gives them."""

    readers: list[str] = field(default_factory=list)
    sites: dict[str, str] = field(default_factory=dict)


def read_rota(path: str) -> dict[str, Shift]:
    """A table with a row for each reader on each day: `day` (or `date`), `reader` and, if wanted, `site`."""
    from doubleread.ingest.read.formats import read_sheet

    sheet = read_sheet(path, ["day", "date", "reader", "site"])
    cells = {header: [cell.strip() for cell in column.to_pylist()] for header, column in sheet.columns.items()}
    needed = ("date" if "date" in cells and "day" not in cells else "day", "reader")
    if missing := [
        sheet.lacks(header, "a rota has a row for each reader on each day") for header in needed if header not in cells
    ]:
        raise InputError(*missing)
    for header in needed:
        sheet.report(header, np.array([not cell for cell in cells[header]], dtype=bool), "blank. Fill it in.")
    if sheet.problems or not len(sheet.lines):
        raise InputError(*sheet.problems or [f"{sheet.name} has no rows."])
    shifts: dict[str, Shift] = {}
    # With both columns, `day` is likely a weekday, which comes round again.
    days = [" ".join(parts) for parts in zip(*(cells[h] for h in ("day", "date") if h in cells), strict=True)]
    for day, reader, site in zip(days, cells["reader"], cells.get("site", [""] * len(days)), strict=True):
        shift = shifts.setdefault(day, Shift())
        shift.readers.append(reader)
        shift.sites |= {reader: site} if site else {}
    return shifts


def pairs_table(days: list[Day]) -> pd.DataFrame:
    """A row for each pair, with the day's expected difference from random pairing; a spare reader has no partner."""
    rows: list[tuple] = []
    for day in days:
        rows += [
            (day.label, *pair, *rates, *day.gain.mean(axis=0)) for pair, rates in zip(day.pairs, day.rates, strict=True)
        ]
        rows += [(day.label, spare, None, *[np.nan] * 4) for spare in day.spare]
    return pd.DataFrame(rows, columns=["day", "reader", "partner", "tpr", "fpr", "day_tpr_gain", "day_fpr_change"])


def describe_days(fitted: FittedReaders, days: list[Day], strategy: str) -> Iterator[str]:
    """The pair lists and their expected gain, as lines for the terminal."""
    if fitted.synthetic:
        yield f"{labels.SYNTHETIC}."
    for day in days:
        width = max(len(f"{one} + {other}") for one, other in day.pairs) if day.pairs else 0
        yield f"\n{day.label}"
        for (one, other), (tpr, fpr) in zip(day.pairs, day.rates, strict=True):
            yield f"  {f'{one} + {other}':<{width}}   TPR {tpr:5.1%}   FPR {fpr:5.2%}"
        if day.spare:
            yield f"  No partner today (chosen by lot, where there was a choice): {', '.join(day.spare)}"
    gain = np.average([day.gain for day in days], axis=0, weights=[len(day.pairs) for day in days])
    intervals = f"{100 * fitted.level:g}% intervals"
    yield f"\nExpected change from random pairs of the same readers, before arbitration, with {intervals}:"
    kinds = (("TPR", "cancers flagged", fitted.prevalence), ("FPR", "false flags", 1 - fitted.prevalence))
    for draws, (rate, what, share) in zip(gain.T, kinds, strict=True):
        low, high = (100 * limit for limit in percentile_interval(draws, fitted.level))
        count = f"{PER * share * draws.mean():+.0f} {what} per 100,000"
        yield f"  {rate} {100 * draws.mean():+.2f} points ({low:+.2f} to {high:+.2f}): {count}"
    verdicts = fitted.verdicts or {}
    if verdicts.get(strategy, BETTER) != BETTER:
        better = " or ".join(name for name, verdict in verdicts.items() if verdict == BETTER)
        instead = f" It rates as better: --strategy {better}." if better else ""
        yield f'Caution: against random pairs, the run\'s verdict on {strategy} is "{verdicts[strategy]}".{instead}'
    yield from (f"Caution: {caution}" for caution in fitted.cautions)
