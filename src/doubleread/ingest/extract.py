"""Read a registry's extract as a `Cohort`, or say everything that is wrong with it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from doubleread.cohort import GROUP, SCORE, Cohort, CohortInfo, version_of
from doubleread.config.source import Columns, Development, FollowUp, Source, each_of, score_names
from doubleread.config.vocabulary import OUTCOMES, Analysis
from doubleread.errors import InputError
from doubleread.facts import Fact, Name
from doubleread.ingest.assemble import tables
from doubleread.ingest.assemble.gathering import gather
from doubleread.ingest.assemble.images import image_headers
from doubleread.ingest.assemble.linkage import LINKAGE, link
from doubleread.ingest.assemble.programme import decide, doubts, rule_of
from doubleread.ingest.assemble.subgroups import settle_subgroups
from doubleread.ingest.check import plausibility, registry
from doubleread.ingest.check.exclusions import exclude, too_many_unscored, unscored, usable_reads
from doubleread.ingest.check.shifts import score_shifts
from doubleread.ingest.check.spoiled import Spoiled
from doubleread.ingest.hashing import hash_order, hash_text, mix
from doubleread.ingest.parse.cells import Levels
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.dates import only_years
from doubleread.ingest.parse.numbers import INFINITE
from doubleread.ingest.parse.parts import headers_by_role
from doubleread.ingest.parse.rows import RowReader
from doubleread.ingest.parse.values import DEVELOPMENT, Rows, Values
from doubleread.ingest.roles import allowed_by, checked_columns, columns_of, is_programme


def _content_hashes(values: Values, levels: Mapping[str, Levels]) -> np.ndarray:
    """A hash of what each row holds."""
    keys = np.zeros(len(values["selected"]), np.uint64)
    for role in sorted(values):
        column = values[role]
        if role.startswith("reader"):
            column = hash_text(pa.array([*levels["reader"].names, ""]))[column]
        elif role in levels:
            column = hash_text(pa.array([*map(str.casefold, levels[role].names), ""]))[column]
        elif column.dtype.kind == "f":
            column = np.nan_to_num(column.astype(float), nan=np.inf).view(np.uint64)
        keys = mix(keys, column)
    return keys


def _development_set(values: Values, keys: np.ndarray, rule: Development) -> np.ndarray:
    """A share goes by the episodes' `keys`, and so not by the order of the rows."""
    if rule.file:
        return values["development_file"]
    if rule.before:
        return values["date"] < np.datetime64(rule.before, "D").astype(int)
    if rule.where:
        return np.logical_and.reduce([values[DEVELOPMENT + header] == 1 for header in rule.where])
    if "client" in values:
        keys = np.where(values["client"] == BLANK, keys, values["client"].view(np.uint64))
    # Stirred again, so that the development set is not simply the start of the cohort.
    return mix(keys) < np.uint64(int((rule.share or 0) * 2**64))


def _notes_on_reading(reader: RowReader, columns: Columns, values: Values) -> Iterator[Fact]:
    """What was assumed in turning the cells into values."""
    for score in reader.source.lower_is_suspicious:
        yield Fact("data.negated_score", score=Name(score))
    for meaning, codes in reader.source.codes.outcome or ():
        if "" in codes and meaning != "exclude":
            yield Fact("data.blank_outcome", meaning=meaning)
    if reader.label_on_two_readers:
        yield Fact("data.readers_share_a_label")
    images = reader.source.images
    headers = {score: each_of(headers) for score, headers in columns.score.items()}
    headers |= {images.name: list(image_headers(images.columns).values())} if images else {}
    unversioned = [score for score in headers if not columns.version_header(score)]
    yield from reader.scale_notes([header for score in unversioned for header in headers[score]])
    if isinstance(columns.score_version, str) and len(headers) > 1:
        yield Fact("data.version_unassigned", scores=[Name(score) for score in headers])
    if "date" in values and only_years(values["date"]):
        yield Fact("data.dates_are_years")
    if reader.counts["ages_in_bands"]:
        yield Fact("data.ages_in_bands")
    if reader.counts["infinite_scores"]:
        yield Fact("data.infinite_scores", value=INFINITE)
    if reader.counts["breasts_whose_rows_differ"]:
        yield Fact("data.breasts_whose_rows_differ")


def problems_in_cells(source: Source) -> list[str]:
    """What is wrong in the columns of `file` and `join`, for a config whose columns make no layout yet."""
    reader = RowReader(source)
    try:
        columns = columns_of(source)
    except InputError as error:
        return list(error.problems)
    reader.read(source.file, source.join, headers_by_role(source, columns))
    return reader.problems + reader.codes_to_complete()


def read_extract(name: str, source: Source, analyses: Collection[Analysis]) -> Cohort:
    """The cohort that `source` describes. Only the `analyses` that will run can stop it by what they would lose."""
    columns = checked_columns(name, source, analyses)
    contents = gather(reader := RowReader(source), columns)
    spoiled = Spoiled(contents.spoiled if contents else ())
    if not contents or not spoiled.leave_enough(contents.episodes.values, source):
        raise InputError(*dict.fromkeys(reader.problems))
    values, ids, study = contents.episodes.values, contents.episodes.ids, contents.episodes.reads
    levels, counts, breasts = reader.levels, reader.counts, contents.breasts
    for score in reader.negated:
        values[score] = 0.0 - values[score]
    size, problems = len(values["selected"]), []
    # Each episode's key fixes its place in the cohort. With no id, it is a hash of what the row holds, and of how many
    # rows before it hold the same.
    if isinstance(ids, Rows):
        keys = _content_hashes(values, levels)
        problems += plausibility.repeated_rows(keys, values.get("client"), values.get("date"), values["selected"])
        keys = mix(keys, pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy())
    else:
        keys = hash_text(ids)
    if columns.reads:
        study = tables.reads_of_columns(values, levels["reader"], counts)
    if reader.doubtful_na and not spoiled.among("outcome"):
        problems += plausibility.na_as_an_outcome(values, reader.doubtful_na)
    misdated = plausibility.misdated_screens(values, columns.date) if columns.date and "date" in values else []
    problems += misdated

    rule = rule_of(values, source.programme.arbitration)
    recorded = {role: values[role] for role in values if "recall" in role or role in ("arbitrated", "extra_read")}
    if is_programme(columns):
        values |= decide(values, rule, counts)
    if source.cancers and contents.diagnoses and isinstance(source.follow_up, FollowUp):
        diagnoses = contents.diagnoses
        if not (unlinked := registry.unlinkable(values, diagnoses, source.cancers)) and not misdated:
            values |= link(values, keys, diagnoses.rows, source.follow_up, levels, counts)
            unlinked = registry.uncovered(values, diagnoses.rows, source.follow_up)
        if unlinked or misdated or spoiled.decisions:
            raise InputError(*dict.fromkeys(reader.problems + misdated + unlinked))
    values["cancer"] = np.isin(values["outcome"], [OUTCOMES.index(o) for o in (*source.count_as_cancer, "cancer")])
    nothing_to_tune = not is_programme(columns) and "development" not in source.model_fields_set
    nothing_to_tune |= "pathways" in analyses and not score_names(source, columns)
    development = Development(share=0) if nothing_to_tune else source.development
    values["development"] = _development_set(values, keys, development)
    flow = exclude(values, allowed_by(source, columns), analyses, source)
    scored = "scores" in allowed_by(source, columns)
    values["in_pathways"] = flow.kept.get("pathways", flow.kept["all"] & scored)
    notes = list(_notes_on_reading(reader, columns, values))
    if ("scores" in analyses or "pathways" in analyses) and not spoiled.among(SCORE):
        problems += too_many_unscored(values, source.accept_exclusions)
    if is_programme(columns) and not spoiled.decisions:
        refused, noted = doubts(recorded, source.programme.arbitration, flow.kept["all"])
        problems, notes = problems + refused, notes + noted

    order = np.flatnonzero(flow.kept["all"])
    order = order[hash_order(keys[order])]
    del keys
    reads = pd.DataFrame()
    if "reader_1" in values:
        reads = tables.double_reads(values, order, flow.kept["pairing"], levels["reader"])
    elif study:
        study, short = usable_reads(study, flow, source.accept_exclusions, counts)
        problems += short if "pairing" in analyses else []
        reads = tables.study_reads(study, tables.row_numbers(order, size), levels["reader"])
    if source.images and not breasts.empty:
        breasts = breasts[(values["in_pathways"] & ~unscored(values))[breasts["episode"]]]
        breasts["episode"] = tables.row_numbers(order, size)[breasts["episode"]]
        breasts = breasts.sort_values(["episode", "side"], ignore_index=True)[["episode", "cancer", "score"]]
        breasts = breasts.rename(columns={"score": SCORE + source.images.name})

    problems += flow.problems(analyses, source.accept_exclusions, spoiled.exclusions)
    optional = ["client", "date", "age", "device", "site", "score_version", *map(version_of, columns.named_versions)]
    optional += [
        GROUP + header for header in (*source.subgroups, *(source.cancers.subgroups if source.cancers else ()))
    ]
    optional += [SCORE + score for score in score_names(source, columns)]
    episodes = tables.episode_table(values, order, ids, levels, optional)
    on_subgroups, bands = settle_subgroups(episodes, source, columns.age, counts)
    checks = {check: float(count) for check, count in sorted(counts.items()) if count and LINKAGE not in check}
    checks |= {check: float(count) for check, count in counts.items() if LINKAGE in check}
    lines = tuple(sorted(flow.lines, key=lambda line: line.analysis))
    cohort = Cohort(CohortInfo(name, source.synthetic, rule, exclusions=lines, checks=checks), episodes, reads, breasts)
    problems += plausibility.stops(cohort, spoiled.analyses(analyses), spoiled.settings(source), development.share != 0)
    if problems or reader.problems:
        raise InputError(*dict.fromkeys(reader.problems), *(f"cohort {name}: {problem}" for problem in problems))

    followed = not cohort.seats or (plausibility.missed_cancers(episodes) & episodes["cancer"]).any()
    info = replace(
        cohort.info,
        follow_up=bool(followed) and source.follow_up != "none",
        enriched=plausibility.is_enriched(episodes, source),
        score_shifts=score_shifts(cohort),
        bands=bands,
        notes=(*notes, *on_subgroups, *plausibility.notes(cohort, source)),
    )
    return replace(cohort, info=info)
