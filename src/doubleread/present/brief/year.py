"""An option's figures for a year, from the table `yearly`: for each, one expected change and one worst case."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from doubleread.facts import Fact
from doubleread.present.blocks import Table
from doubleread.words.numbers import amount, more_or_fewer

_ROWS = {
    "cancers_found": "Cancers found",
    "fp": "Women recalled needlessly",
    "human_reads": "Reads by people",
    "hours": "Readers' hours",
    "cost_before_ai": "Cost before the AI's price",
    "cost": "Cost in all",
}
_NOTICEABLE = 0.05  # a lesser gain, as a share of today's, is not named beside the main one


@dataclass(frozen=True)
class Year:
    """The option of this `name`, from the `analysis` of pathways or of pairing."""

    yearly: pd.DataFrame
    analysis: str
    name: str
    currency: str | None = None

    @cached_property
    def rows(self) -> dict[str, Any]:
        rows = self.yearly[self.yearly["name"] == self.name].itertuples()
        return {row.metric: row for row in rows if row.analysis == self.analysis}

    @cached_property
    def today(self) -> dict[str, float]:
        """Each figure without the change, in the episodes that the option was judged on."""
        return {metric: row.value - np.nan_to_num(row.difference) for metric, row in self.rows.items()}

    @property
    def per(self) -> str:
        """The words for the period that the figures are for."""
        return f"in every {self.episodes:,.0f} women" if self.yearly["name"].iloc[0] == "nominal" else "a year"

    @property
    def episodes(self) -> float:
        return self.yearly["value"].iloc[0]

    @property
    def basis(self) -> Fact:
        """How large a year is, and how that is known."""
        return Fact("brief_year", basis=self.yearly["name"].iloc[0], episodes=self.episodes)

    def expected(self, metric: str) -> float:
        return self.rows[metric].difference if metric in self.rows else 0

    def worst(self, metric: str) -> float:
        """The limit that safety was judged on, or else the less favourable end of the interval. It may be NaN."""
        if f"{metric}_at_worst" in self.rows:
            return self.rows[f"{metric}_at_worst"].difference
        return self.rows[metric].difference_low if metric == "cancers_found" else self.rows[metric].difference_high

    def share(self, metric: str) -> float:
        """The expected change, as a share of today's in the episodes that the option was judged on."""
        return self.expected(metric) / max(self.today[metric], 1e-9)

    @property
    def gain_in_cancers(self) -> Fact:
        return Fact("brief_gain_cancers", more=self.expected("cancers_found"))

    @property
    def gain_in_recalls(self) -> Fact:
        return Fact("brief_gain_recalls", fewer=-self.expected("fp"))

    def gains(self) -> list[Fact]:
        """What it gains, the most telling first: cancers only if even the worst case has more, and then the rest."""
        gains = []
        if self.worst("cancers_found") > 0:
            gains.append(self.gain_in_cancers)
        reads, recalls = -self.share("human_reads"), -self.share("fp")
        if reads >= _NOTICEABLE or (not gains and reads > max(recalls, 0)):
            gains.append(Fact("brief_gain_reads", fewer=-self.expected("human_reads"), share=reads))
        if recalls > 0 and (recalls >= _NOTICEABLE or not gains) and not self.worst("fp") > 0:
            gains.append(self.gain_in_recalls)
        return gains[:2] or [self.gain_in_cancers]

    @property
    def can_lose_cancers(self) -> bool:
        return "cancers_lost" not in self.rows or bool(self.rows["cancers_lost"].difference_high)

    def risk(self, beside_today: bool = False) -> Fact:
        """Cancers, unless its routes can lose none; and then the needless recalls."""
        if not self.can_lose_cancers:
            return Fact("brief_risk_recalls", expected=self.expected("fp"), worst=self.worst("fp"), per=self.per)
        return Fact(
            "brief_risk_cancers",
            expected=self.expected("cancers_found"),
            worst=self.worst("cancers_found"),
            lost=self.expected("cancers_lost"),
            gained=self.expected("cancers_gained"),
            today=self.today["cancers_found"] if beside_today else None,
            per=self.per,
        )

    def money(self, fee: bool) -> list[Fact]:
        """The saving before the AI's price and after it, and the price at which it breaks even. It may have a `fee`."""
        if "cost" not in self.rows and "cost_before_ai" not in self.rows:
            return []
        rows, unit = self.rows, {"currency": self.currency or "", "per": self.per}
        if "break_even_price" not in rows:
            return [Fact("brief_money_no_ai", change=self.expected("cost"), **unit), Fact("brief_time_is_money")]
        after = self.expected("cost") if "cost" in rows else None
        at_a_loss, price = after is not None and after > 0, rows["break_even_price"].value
        facts = [
            Fact("brief_money", before=self.expected("cost_before_ai"), after=after, **unit),
            Fact("brief_break_even", price=price, at_a_loss=at_a_loss, fee=fee and "cost" in rows, **unit),
        ]
        if row := rows.get("cost_per_extra_cancer"):
            at_worst = rows.get("cost_per_extra_cancer_at_worst")
            facts.append(Fact("brief_value", cost=row.value, worst=at_worst and at_worst.value, **unit))
        return [*facts, Fact("brief_time_is_money")]

    def table(self, title: str) -> Table:
        rows = []
        for metric in (metric for metric in _ROWS if metric in self.rows):
            money = metric.startswith("cost")
            label = _ROWS[metric] + (f", {self.currency}" if money and self.currency else "")
            changes, fewer = (self.expected(metric), self.worst(metric)), "less" if money else "fewer"
            cells = ["" if pd.isna(change) else more_or_fewer(change, fewer) for change in changes]
            rows.append([label, amount(self.today[metric]), *cells])
        about = "The worst case allows for chance, and for the least favourable assumptions that were tried."
        return Table(f"{title}, {self.per}", about, ["", "Today", "Expected change", "Worst case"], rows)
