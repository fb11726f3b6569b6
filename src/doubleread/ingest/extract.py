"""Read a registry's extract as a `Cohort`, or say everything that is wrong with it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.cohort import GROUP, SCORE, Cohort, CohortInfo
from doubleread.config.source import Columns, Development, OutcomeCodes, Source
from doubleread.config.vocabulary import OUTCOMES, Analysis
from doubleread.errors import InputError
from doubleread.ingest.assemble import tables
from doubleread.ingest.assemble.assembly import Assembler, Gathered
from doubleread.ingest.assemble.images import image_headers, score_episodes
from doubleread.ingest.assemble.programme import decide, doubts, rule_of
from doubleread.ingest.assemble.split import content_hashes, content_keys, development_set
from doubleread.ingest.check import plausibility
from doubleread.ingest.check.exclusions import exclude, too_many_unscored, unscored, usable_reads
from doubleread.ingest.check.repeats import repeated_rows
from doubleread.ingest.check.shifts import score_shifts
from doubleread.ingest.hashing import hash_order, hash_text
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.rows import RowReader, headers_by_role
from doubleread.ingest.roles import allowed_by, checked_columns, is_programme, score_names
from doubleread.ingest.spelling import in_quotes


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
    of_images = image_headers(source.images.columns) if source.images else {}
    images = source.images and reader.read(source.images.file, [], of_images, "images.columns")
    problems += reader.unmatched_settings([*headers.values(), *of_images.values()])

    gathered, breasts = parts[0], pd.DataFrame()
    if gathered and len(parts) == 2 and parts[1] and not problems:
        gathered = _with_development(gathered, parts[1], problems)
    if gathered and gathered.ids is not None and source.images and images:
        rows, _, ids = images
        rows.values["episode"] = np.concatenate([pc.index_in(each, gathered.ids).fill_null(BLANK) for each in ids])
        sign = -1 if source.images.name in source.lower_is_suspicious else 1
        gathered.values[SCORE + source.images.name], breasts = score_episodes(
            rows, source.images.columns, reader.levels, len(gathered.ids), sign, problems, counts
        )
    if problems or not gathered:
        raise InputError(*dict.fromkeys(problems))
    return gathered, breasts


def _setting_notes(negated: Collection[str], outcomes: OutcomeCodes | None) -> list[str]:
    notes = [
        f"Low values of the score {in_quotes(name)} are suspicious, so it is negated. Thresholds refer to the "
        "negated score."
        for name in negated
    ]
    blank_means = [name for name, codes in outcomes or () if "" in codes and name != "exclude"]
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
    size, problems = len(values["selected"]), []
    if ids is None:
        contents = content_hashes(values, levels)
        problems += repeated_rows(contents, values.get("client"), values.get("date"), values["selected"])
    keys = content_keys(contents) if ids is None else hash_text(ids)
    if reader.doubtful_na:
        problems += plausibility.na_as_an_outcome(values, reader.doubtful_na)

    rule = rule_of(values, source.programme.arbitration)
    recorded = {role: values[role] for role in values if "recall" in role or role in ("arbitrated", "extra_read")}
    if is_programme(columns):
        values |= decide(values, rule, counts)
    values["cancer"] = np.isin(values["outcome"], [OUTCOMES.index(o) for o in (*source.count_as_cancer, "cancer")])
    nothing_to_tune = not is_programme(columns) and "development" not in source.model_fields_set
    development = Development(share=0) if nothing_to_tune else source.development
    values["development"] = development_set(values, keys, development)
    flow = exclude(values, allowed_by(source, columns), source)
    values["in_pathways"] = flow.kept.get("pathways", np.zeros(size, bool))
    notes = _setting_notes(source.lower_is_suspicious, source.codes.outcome)
    notes += [] if columns.score_version else reader.scale_notes()
    if "scores" in analyses or "pathways" in analyses:
        problems += too_many_unscored(values, source.accept_exclusions)
    if is_programme(columns):
        refused, noted = doubts(recorded, source.programme.arbitration, flow.kept["all"])
        problems, notes = problems + refused, notes + noted

    order = np.flatnonzero(flow.kept["all"])
    order = order[hash_order(keys[order])]
    del keys
    reads = pd.DataFrame()
    if "reader_1" in values:
        reads = tables.double_reads(values, order, flow.kept["pairing"], levels["reader"])
    elif gathered.reads:
        study, short = usable_reads(gathered.reads, flow, source.accept_exclusions, counts)
        problems += short * ("pairing" in analyses)
        reads = tables.study_reads(study, tables.row_numbers(order, size), levels["reader"])
    if source.images and not breasts.empty:
        breasts = breasts[(values["in_pathways"] & ~unscored(values))[breasts["episode"]]]
        breasts["episode"] = tables.row_numbers(order, size)[breasts["episode"]]
        breasts = breasts.sort_values(["episode", "side"], ignore_index=True)[["episode", "cancer", "score"]]
        breasts = breasts.rename(columns={"score": SCORE + source.images.name})

    running = dict.fromkeys("pairing" if analysis == "pairing" else "pathways" for analysis in analyses)
    problems += flow.problems(running, source.accept_exclusions)
    optional = ["client", "date", "age", "device", "site", "score_version"]
    optional += [GROUP + header for header in source.subgroups]
    optional += [SCORE + score for score in score_names(source, columns)]
    episodes = tables.episode_table(values, order, ids, levels, list(dict.fromkeys(optional)))
    checks = {check: float(count) for check, count in sorted(counts.items()) if count}
    lines = tuple(sorted(flow.lines, key=lambda line: line.analysis))
    cohort = Cohort(CohortInfo(name, source.synthetic, rule, exclusions=lines, checks=checks), episodes, reads, breasts)
    if problems := problems + plausibility.stops(cohort, analyses, source, tuned=development.share != 0):
        raise InputError(*(f"cohort {name}: {problem}" for problem in problems))

    followed = not cohort.seats or (plausibility.missed_cancers(episodes) & episodes["cancer"]).any()
    info = replace(
        cohort.info,
        follow_up=bool(followed) and source.follow_up != "none",
        enriched=plausibility.is_enriched(episodes, source),
        score_shifts=score_shifts(cohort),
        notes=(*notes, *plausibility.warnings(cohort, source)),
    )
    return replace(cohort, info=info)
