"""Read a registry's extract as a `Cohort`, or say everything that is wrong with it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.cohort import GROUP, NO_READ, SCORE, Cohort, CohortInfo
from doubleread.config.source import Columns, Source
from doubleread.config.vocabulary import OUTCOMES, Analysis
from doubleread.errors import InputError
from doubleread.ingest.assemble.assembly import Assembler, Gathered
from doubleread.ingest.assemble.images import image_headers, read_images, score_episodes
from doubleread.ingest.assemble.programme import decide, signs_of_any_recall
from doubleread.ingest.assemble.split import content_keys, development_set
from doubleread.ingest.check import plausibility
from doubleread.ingest.check.exclusions import MOST_EPISODES, Flow
from doubleread.ingest.hashing import hash_order, hash_text
from doubleread.ingest.parse.cells import Levels
from doubleread.ingest.parse.codebook import BLANK, EXCLUDED
from doubleread.ingest.parse.rows import RowReader, headers_by_role
from doubleread.ingest.roles import allowed_by, checked_columns, is_double_read, score_names

MISSING_LEVEL = "missing"

Values = dict[str, np.ndarray]


def _with_development(test: Gathered, development: Gathered, problems: list[str]) -> Gathered:
    """The episodes of `file`, followed by those of `development.file`."""
    sizes = [len(part.values["selected"]) for part in (test, development)]
    values = {role: np.concatenate([column, development.values[role]]) for role, column in test.values.items()}
    values["development_file"] = np.repeat([False, True], sizes)
    later = development.reads | ({"episode": development.reads["episode"] + sizes[0]} if development.reads else {})
    reads = {role: np.concatenate([column, later[role]]) for role, column in test.reads.items()}
    if test.ids is None or development.ids is None:
        return Gathered(values, None, reads)
    chosen = [part.ids.filter(part.values["selected"]) for part in (development, test) if part.ids is not None]
    if shared := pc.sum(pc.is_in(*chosen)).as_py():
        problems.append(
            f"development.file: {shared:,} of its episode ids are in `file` too, so thresholds would be judged on "
            "the episodes that chose them. Take those out of one file, or give different episodes different ids."
        )
    return Gathered(values, pa.concat_arrays([test.ids, development.ids]), reads)


def _gather(reader: RowReader, columns: Columns, counts: Counter[str]) -> tuple[Gathered, pd.DataFrame]:
    """Every episode in the files, and the breasts of the image files. Raises whatever is wrong with the files."""
    source, problems = reader.source, reader.problems
    headers = headers_by_role(source, columns)
    assembler = Assembler(headers, source.lower_is_suspicious, problems, counts)
    parts = []
    for files, joins in ((source.file, source.join), (source.development.file, source.development.join)):
        if files:
            read = reader.read(files, joins, headers)
            parts.append(read and assembler.gather(*read))
            del read
    images = source.images and read_images(reader, source.images)
    in_use = [*headers.values(), *(image_headers(source.images).values() if source.images else ())]
    problems += reader.unmatched_settings(in_use)

    gathered, breasts = parts[0], pd.DataFrame()
    if gathered and len(parts) == 2 and parts[1] and not problems:
        gathered = _with_development(gathered, parts[1], problems)
    if gathered and source.images and images:
        score, breasts = score_episodes(reader, source.images, *images, gathered.ids, counts)
        gathered.values[SCORE + source.images.name] = score
    if problems or not gathered:
        raise InputError(*dict.fromkeys(problems))
    return gathered, breasts


def _usable_reads(reads: Values, flow: Flow, source: Source, counts: Counter[str]) -> tuple[Values, list[str]]:
    """A reader study's reads with a reader and a decision. An episode goes only if it has no such read."""
    kept = flow.kept["all"][reads["episode"]]
    short = {"missing_read": reads["recall"] == BLANK, "missing_reader": reads["reader"] == BLANK}
    short["missing_reader"] &= ~short["missing_read"]
    lost = {reason: int((kept & rows).sum()) for reason, rows in short.items()}
    technical = kept & (reads["recall"] == EXCLUDED)
    counts.update(reads_without_decision=lost["missing_read"], reads_without_reader=lost["missing_reader"])
    counts.update(reads_excluded_by_code=int(technical.sum()))
    usable = kept & ~technical & ~short["missing_read"] & ~short["missing_reader"]
    unread = np.bincount(reads["episode"][usable], minlength=len(flow.kept["all"])) == 0
    flow.asked("pairing", "No usable read", unread)

    unasked = {reason: count for reason, count in lost.items() if count and reason not in source.accept_exclusions}
    problems = []
    if sum(unasked.values()) > MOST_EPISODES * kept.sum():
        problems.append(
            f"{sum(unasked.values()):,} of {kept.sum():,} reads have no decision or no reader. Fill them in or, to go "
            f"on without them, set `accept_exclusions: [{', '.join([*source.accept_exclusions, *unasked])}]`."
        )
    return {role: column[usable] for role, column in reads.items()}, problems


def _exclude(values: Values, cancer: np.ndarray, source: Source, possible: Collection[Analysis]) -> Flow:
    flow = Flow(cancer)
    flow.asked("all", "Not selected by `where`", ~values["selected"])
    flow.asked("all", "Outcome excluded by its code", values["outcome"] == EXCLUDED)
    reads = [values[role] for role in ("recall_1", "recall_2") if role in values]
    if reads:
        flow.asked("all", "Technical recall or other excluded read", (reads[0] == EXCLUDED) | (reads[1] == EXCLUDED))
    flow.unasked("all", "unknown_outcome", values["outcome"] == BLANK)
    if reads:
        flow.unasked("all", "missing_read", (reads[0] == BLANK) | (reads[1] == BLANK))
    if "reader_1" in values:
        flow.unasked("pairing", "missing_reader", (values["reader_1"] == BLANK) | (values["reader_2"] == BLANK))
        flow.unasked("pairing", "same_reader", values["reader_1"] == values["reader_2"])
    if "pathways" in possible:
        flow.asked("pathways", "Final decision excluded by its code", values["final_recall"] == EXCLUDED)
        flow.unasked("pathways", "no_final_decision", values["final_recall"] == BLANK)
    if "scores" in possible:
        unscored = [np.isnan(column) for role, column in values.items() if role.startswith(SCORE)]
        flow.unasked("pathways", "no_score", np.logical_or.reduce(unscored))
        if source.development.before:
            flow.unasked("pathways", "no_date", np.isnan(values["date"]))
    return flow


def _categorical(numbers: np.ndarray, levels: Levels) -> pd.Categorical:
    """The names that occur, in alphabetical order; a blank is a level of its own, which comes last."""
    names = [*levels.names, MISSING_LEVEL]
    occurs = np.zeros(len(names), bool)
    occurs[numbers] = True
    order = sorted(np.flatnonzero(occurs), key=lambda number: (number == len(levels.names), names[number]))
    renumbered = np.zeros(len(names), numbers.dtype)
    renumbered[order] = np.arange(len(order))
    return pd.Categorical.from_codes(renumbered[numbers], pd.Index([names[number] for number in order], dtype="str"))


def _episode_table(
    values: Values, order: np.ndarray, ids: pa.Array | None, levels: Mapping[str, Levels], optional: Sequence[str]
) -> pd.DataFrame:
    """The episodes at `order`. Their columns are taken out of `values`, so that memory holds each only once."""
    table: dict[str, object] = {"outcome": pd.Categorical.from_codes(values.pop("outcome")[order], OUTCOMES)}
    table["cancer"] = values.pop("cancer")[order]
    table["weight"] = values.pop("weight")[order] if "weight" in values else np.ones(len(order))
    table |= {role: values.pop(role)[order] for role in ("development", "in_pathways")}
    if "recall_1" in values:
        for role in ("recall_1", "recall_2", "recall_3", "final_recall"):
            decision = values.pop(role)[order]
            table[role] = np.where(decision == EXCLUDED, NO_READ, decision).astype(np.int8)
        table["arbitrated"] = values.pop("arbitrated")[order]
    if ids is not None:
        table["episode"] = pd.array(ids.take(order), dtype="str")
    for role in [role for role in optional if role in values]:
        column = values.pop(role)[order]
        if role == "client":
            # Known clients have positive hashes, so each unknown one can take a negative number of its own.
            table[role] = pd.factorize(np.where(column == BLANK, -1 - np.arange(len(column)), column))[0]
        elif role == "date":
            days = np.nan_to_num(column).astype(np.int64).astype("datetime64[D]").astype("datetime64[ms]")
            days[np.isnan(column)] = np.datetime64("NaT", "ms")
            table[role] = days
        else:
            table[role] = _categorical(column, levels[role]) if column.dtype.kind == "i" else column
    return pd.DataFrame(table, copy=False)


def _read_table(episode: np.ndarray, reader: pd.Categorical, recall: np.ndarray, position: np.ndarray) -> pd.DataFrame:
    columns = {"episode": episode.astype(np.int32), "reader": reader, "recall": recall == 1, "position": position}
    return pd.DataFrame(columns, copy=False)


def _double_reads(values: Values, order: np.ndarray, usable: np.ndarray, readers: Levels) -> pd.DataFrame:
    rows = np.flatnonzero(usable[order]).astype(np.int32)
    taken = order[rows]
    reader, recall = (
        np.column_stack([values[f"{role}_1"], values[f"{role}_2"]]).take(taken, axis=0).ravel()
        for role in ("reader", "recall")
    )
    return _read_table(
        rows.repeat(2), _categorical(reader, readers), recall, np.tile(np.array([1, 2], np.int8), len(rows))
    )


def _row_numbers(order: np.ndarray, size: int) -> np.ndarray:
    """The row in the cohort of each episode in the files."""
    rows = np.full(size, BLANK, np.int32)
    rows[order] = np.arange(len(order))
    return rows


def _setting_notes(source: Source) -> list[str]:
    notes = [
        f'Low values of the score "{name}" are suspicious, so it is negated. Thresholds refer to the negated score.'
        for name in source.lower_is_suspicious
    ]
    blank_means = [name for name, codes in source.codes.outcome or () if "" in codes and name != "exclude"]
    return notes + [
        f"A blank outcome counts as {name}, which is right only with full follow-up." for name in blank_means
    ]


def read_extract(name: str, source: Source, analyses: Collection[Analysis]) -> Cohort:
    """The cohort that `source` describes. Only the `analyses` that will run can stop it by what they would lose."""
    columns = checked_columns(name, source, analyses)
    reader, counts = RowReader(source), Counter[str]()
    gathered, breasts = _gather(reader, columns, counts)
    values, ids, levels = gathered.values, gathered.ids, reader.levels
    for score in source.lower_is_suspicious:
        values[SCORE + score] = 0.0 - values[SCORE + score]
    keys = content_keys(values, levels) if ids is None else hash_text(ids)
    size = len(keys)

    rule = source.programme.arbitration or "disagreements"
    recorded = {role: values[role] for role in values if "recall" in role or role == "arbitrated"}
    if is_double_read(columns):
        values |= decide(values, rule, counts)
    values["cancer"] = np.isin(values["outcome"], [OUTCOMES.index(o) for o in (*source.count_as_cancer, "cancer")])
    values["development"] = development_set(values, keys, source.development)
    flow = _exclude(values, values["cancer"], source, allowed_by(source, columns))
    values["in_pathways"] = flow.kept.get("pathways", np.zeros(size, bool))
    problems, notes = [], _setting_notes(source) + reader.scale_notes()
    if (
        is_double_read(columns)
        and rule == "disagreements"
        and (sign := signs_of_any_recall(recorded, flow.kept["all"]))
    ):
        if source.programme.arbitration:
            notes.append(f"The config says that only disagreements are arbitrated, yet {sign}.")
        else:
            problems.append(
                f"{sign}, which suggests that any recall is arbitrated. Set `programme.arbitration` to any_recall or "
                "to disagreements."
            )

    order = np.flatnonzero(flow.kept["all"])
    order = order[hash_order(keys[order])]
    del keys
    reads = pd.DataFrame()
    if "reader_1" in values:
        reads = _double_reads(values, order, flow.kept["pairing"], levels["reader"])
    elif gathered.reads:
        study, short = _usable_reads(gathered.reads, flow, source, counts)
        problems += short * ("pairing" in analyses)
        episode, readers = _row_numbers(order, size)[study["episode"]], _categorical(study["reader"], levels["reader"])
        reads = _read_table(episode, readers, study["recall"], np.zeros(len(episode), np.int8))
        reads = reads.sort_values(["episode", "reader"], ignore_index=True)
    if source.images and not breasts.empty:
        breasts = breasts[values["in_pathways"][breasts["episode"]]]
        breasts["episode"] = _row_numbers(order, size)[breasts["episode"]]
        breasts = breasts.sort_values(["episode", "side"], ignore_index=True)[["episode", "cancer", "score"]]
        breasts = breasts.rename(columns={"score": SCORE + source.images.name})

    running = dict.fromkeys("pairing" if analysis == "pairing" else "pathways" for analysis in analyses)
    problems += flow.problems(running, source.accept_exclusions)
    optional = ["client", "date", "age", "device", "site", *(GROUP + header for header in source.subgroups)]
    optional += [SCORE + score for score in score_names(source, columns)]
    episodes = _episode_table(values, order, ids, levels, list(dict.fromkeys(optional)))
    checks = {check: float(count) for check, count in sorted(counts.items()) if count}
    lines = tuple(sorted(flow.lines, key=lambda line: line.analysis))
    cohort = Cohort(CohortInfo(name, source.synthetic, rule, exclusions=lines, checks=checks), episodes, reads, breasts)
    if problems := problems + plausibility.stops(cohort, source, analyses):
        raise InputError(*(f"cohort {name}: {problem}" for problem in problems))

    followed = not cohort.double_read or (plausibility.missed_cancers(episodes) & episodes["cancer"]).any()
    notes += plausibility.warnings(cohort, source)
    info = replace(cohort.info, follow_up=bool(followed) and source.follow_up is None, notes=tuple(notes))
    return replace(cohort, info=info)
