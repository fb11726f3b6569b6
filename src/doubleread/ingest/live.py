"""Read the episodes since go-live. They need dates and scores; any other column may be absent or blank."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from doubleread.cohort import DECISIONS, GROUP, SCORE, Live
from doubleread.config.lock_file import Grouping
from doubleread.config.monitor import Monitor
from doubleread.config.source import Columns, Source, each_of
from doubleread.errors import InputError
from doubleread.facts import Count, Fact, Name
from doubleread.ingest.assemble.assembly import Assembler
from doubleread.ingest.assemble.tables import categorical
from doubleread.ingest.check.calendar import look_at_calendar
from doubleread.ingest.check.copies import copied_episodes
from doubleread.ingest.parse import cells
from doubleread.ingest.parse.codebook import BLANK, EXCLUDED
from doubleread.ingest.parse.dates import only_years
from doubleread.ingest.parse.numbers import bands_to_ages
from doubleread.ingest.parse.parts import headers_by_role
from doubleread.ingest.parse.rows import RowReader
from doubleread.ingest.parse.values import Rows, Values
from doubleread.ingest.read.formats import read_headers
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.roles import columns_of
from doubleread.ingest.spelling import matches

_CODED = (*DECISIONS, "arbitrated", "outcome")
_GROUPINGS = ("device", "score_version")
_IF_PRESENT = ("episode", "side", "attempt", "recall", "position", *_GROUPINGS, *_CODED)
_MOST_UNDATED, _MOST_UNMATCHED = 0.05, 0.01
_NO_SEAT = 0


class _LiveReader(RowReader):
    """With a row per read, an episode that nobody read has one row with no position.

    A file may lack a subgroup's column that another has, which is then blank there. With `banded_ages`, an
    age such as `50-54` is read as a number, as the cohort's was, so that it falls in one of the lock's bands.
    """

    def __init__(self, source: Source, optional: Collection[str], banded_ages: bool) -> None:
        super().__init__(source)
        self.optional, self.banded_ages = set(optional), banded_ages

    def open(
        self, path: str, headers: Mapping[str, str], sheet: str | None = None, rename: Mapping[str, str] = {}
    ) -> Sheet | None:
        found = super().open(path, headers, sheet, rename)
        if found and path in self.source.file:
            for header in self.optional - found.columns.keys():
                found.columns[header] = pa.chunked_array([pa.repeat("", len(found.lines))])
        return found

    def _column(self, sheet: Sheet, role: str, header: str) -> np.ndarray:
        if role == GROUP + "age" and self.banded_ages:
            bands_to_ages(sheet, header, self._marks(sheet, role, header))
        values = super()._column(sheet, role, header)
        return np.where(values == BLANK, np.int8(_NO_SEAT), values) if role == "position" else values


def _columns(source: Source, monitor: Monitor, score: str) -> tuple[Columns, list[str]]:
    """The cohort's columns that the live files have too, and all their headers."""
    ours = {role: role for role in (*_IF_PRESENT, "date")}
    past = columns_of(source) if source.file else Columns.model_validate(ours | {"score": "score"})
    stated = monitor.columns.model_dump(exclude_defaults=True)
    wanted = (ours if source.columns is None else {"date": "date"}) | past.model_dump(exclude_defaults=True) | stated
    if versions := wanted.pop("score_version", None):  # of several scores' versions, only the lock's is watched
        header = versions.get(score) if isinstance(versions, dict) else versions
        wanted |= {"score_version": header} if header else {}
    live = monitor.columns.score
    scored = {score: live.get(score) or live.get("ai") or past.score.get(score, score)} if score else {}
    likely = list(headers_by_role(source, Columns.model_validate(wanted | {"score": scored})).values())
    found = [header for path, sheet in monitor.sheets for header in read_headers(path, likely, source.encoding, sheet)]

    def has(role: str) -> bool:
        return role in stated or any(matches(header, found) for header in each_of(wanted[role]))

    present = {role: wanted[role] for role in _IF_PRESENT if role in wanted and has(role)}
    if not {"recall", "position"} <= present.keys():
        present = {role: header for role, header in present.items() if role not in ("recall", "position")}
    needs_key = monitor.join or "episode" in stated or present.keys() & {"side", "attempt", "position"}
    if not needs_key and not all(matches(header, found) for header in each_of(present.get("episode", []))):
        del present["episode"]  # only a part of the key is there, such as the date
    return Columns.model_validate(present | {"date": wanted["date"], "score": scored}), found


def _group_headers(source: Source, monitor: Monitor, groupings: Sequence[Grouping]) -> dict[str, str]:
    """The header of each of a lock's groupings. The site and the age have theirs under `columns`."""
    past = columns_of(source) if source.file else Columns()
    mapped = {role: getattr(monitor.columns, role) or getattr(past, role) for role in ("site", "age")}
    return {grouping.group: mapped.get(grouping.group) or grouping.group for grouping in groupings}


def _where(source: Source, monitor: Monitor, headers: list[str]) -> tuple[dict[str, list[str]], list[Fact]]:
    """The cohort's conditions hold here too, but for any that no live row meets: those choose past episodes."""
    if monitor.where is not None:
        return monitor.where, []
    reader, held, notes = RowReader(source), {}, []
    for header, values in source.where.items():
        if matches(header, headers):
            sheets = (reader.open(path, {"site": header}, sheet) for path, sheet in monitor.sheets)
            if any(cells.among(sheet, header, values)[1] for sheet in sheets if sheet and header in sheet.columns):
                held[header] = values
                continue
        notes.append(Fact("live_where_not_applied", header=Name(header)))
    return held, notes


def _live_source(source: Source, monitor: Monitor, columns: Columns, where: dict[str, list[str]]) -> Source:
    """A blank outcome is unknown here, whatever it meant after full follow-up."""
    outcomes = source.codes.outcome
    if outcomes:
        outcomes = outcomes.model_copy(
            update={name: [code for code in codes if code.strip()] for name, codes in outcomes}
        )
    kept = source.model_dump(include={"missing", "lower_is_suspicious", "encoding", "decimal", "date_order"})
    codes = source.codes.model_copy(update={"outcome": outcomes})
    return Source(
        file=monitor.file, join=monitor.join, where=where, sheet=monitor.sheet, columns=columns, codes=codes, **kept
    )


def _left_out(values: Values) -> dict[str, np.ndarray]:
    """The episodes that are left out, each under the first reason that it has."""
    selected, dated = values["selected"], ~np.isnan(values["date"])
    excluded = np.any([np.zeros_like(dated), *(values[role] == EXCLUDED for role in _CODED if role in values)], axis=0)
    return {"not_selected": ~selected, "undated": selected & ~dated, "excluded": selected & dated & excluded}


def _in_use(values: Values) -> list[str]:
    """A column that is blank throughout is as good as absent, but beside first reads it says that none had a second."""
    filled = {role for role in _CODED if role in values and (values[role] != BLANK).any()}
    seats = set(DECISIONS[:2])
    return [role for role in _CODED if role in values and (role in filled or (role in seats and filled & seats))]


def _impossible_dates(rows: Rows, values: Values, header: str) -> Iterator[str]:
    """Empty months are not among them: those raise an alarm."""
    for finding in look_at_calendar(values["date"][values["selected"]]):
        wrong = finding.holds(values["date"]) & values["selected"]
        yield from rows.problems(header, wrong[rows["episode"]], f"{finding.sign} Correct the date, or leave it blank.")


def _stops(values: Values, counts: Counter[str]) -> Iterator[str]:
    days = values["date"][values["selected"]]
    if not len(days):
        yield "`where` selects no live episode. Set `monitor: {file: FILE, where: {}}`, or other values there."
    elif np.isnan(days).mean() > _MOST_UNDATED:
        yield f"{np.isnan(days).sum():,} of {len(days):,} episodes have no date. Fill them in."
    if (unmatched := counts["joined_rows_without_episode"]) > _MOST_UNMATCHED * len(values["date"]):
        yield (
            f"{unmatched:,} rows of `join` match no episode of `file`. Give `file` a row for every episode, also for "
            "those that nobody read."
        )


def read_live(name: str, source: Source, monitor: Monitor, score: str, groupings: Sequence[Grouping] = ()) -> Live:
    """The `monitor` of the cohort that `source` describes, with the lock's `groupings` and `score`, if any."""
    columns, found = _columns(source, monitor, score)
    where, notes = _where(source, monitor, found)
    live_source = _live_source(source, monitor, columns, where)
    headers, likely = headers_by_role(live_source, columns), list(headers_by_role(live_source, columns).values())
    in_main = [header for path in monitor.file for header in read_headers(path, likely, source.encoding, monitor.sheet)]
    wanted = _group_headers(source, monitor, groupings)
    groups = {GROUP + group: header for group, header in wanted.items() if matches(header, found)}
    optional = [header for header in groups.values() if matches(header, in_main) and header not in likely]
    banded_ages = any(level.band for grouping in groupings if grouping.group == "age" for level in grouping.levels)
    reader, headers = _LiveReader(live_source, optional, banded_ages), headers | groups
    problems, counts = reader.problems, reader.counts
    if monitor.join and not columns.episode:
        raise InputError(f"cohort {name}, monitor: `join` is matched on `episode`. Give each file that column.")
    if read := reader.read(monitor.file, monitor.join, headers):
        if "position" in (rows := read[0]):
            unseated = (rows["position"] == _NO_SEAT) & (rows["recall"] != BLANK)
            problems += rows.problems(headers["position"], unseated, "a read with no position. Fill it in.")
        values = Assembler(reader, headers).gather(*read).values
        if not problems:
            problems += _impossible_dates(rows, values, headers["date"])
        if score and not problems and not columns.episode:
            problems += copied_episodes(rows, SCORE + score, values["selected"])
    problems += reader.codes_to_complete()
    if problems or (problems := list(_stops(values, counts))):
        raise InputError(*(f"cohort {name}, monitor: {problem}" for problem in dict.fromkeys(problems)))

    if "outcome" in values:  # an excluded outcome may be one that is pending, and leaving those out would hide recalls
        values["outcome"][values["outcome"] == EXCLUDED] = BLANK
    reasons = _left_out(values)
    kept = ~np.any(list(reasons.values()), axis=0)
    sizes = {reason: int(left.sum()) for reason, left in reasons.items()}
    sizes["unmatched"] = counts["joined_rows_without_episode"]
    notes += [Fact("live_left_out", reason=reason, episodes=Count(size)) for reason, size in sizes.items() if size]
    if not kept.any():
        raise InputError(
            f"cohort {name}, monitor: no episode is left, since {sizes['excluded']:,} have a technical recall or "
            "another excluded code. Check `codes`."
        )
    if only_years(values["date"]):
        notes.append(Fact("live_dates_are_years"))

    def when_and_where(chosen: np.ndarray) -> pd.DataFrame:
        levels = {role: categorical(values[role][chosen], reader.levels[role]) for role in _GROUPINGS if role in values}
        return pd.DataFrame({"date": values["date"][chosen].astype(np.int64).astype("datetime64[D]"), **levels})

    if not score:
        values[SCORE + score] = np.zeros(len(kept))
    sign = -1 if score in source.lower_is_suspicious else 1
    table = {SCORE + score: sign * values[SCORE + score][kept]} | {role: values[role][kept] for role in _in_use(values)}
    table |= {role: categorical(values[role][kept], reader.levels[role]) for role in groups}
    excluded = when_and_where(reasons["excluded"]).filter(["date", "device"])
    return Live(when_and_where(kept).assign(**table), score, excluded, tuple(notes))
