"""All of a cohort's files, read and put together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from doubleread.cohort import SCORE
from doubleread.config.source import Cancers, Columns
from doubleread.ingest.assemble.assembly import Assembler, Gathered
from doubleread.ingest.assemble.images import image_headers, score_episodes
from doubleread.ingest.assemble.linkage import Diagnoses
from doubleread.ingest.parse.codebook import BLANK
from doubleread.ingest.parse.parts import headers_by_role, registry_headers, whole_role
from doubleread.ingest.parse.rows import RowReader
from doubleread.ingest.parse.values import CANCERS, Rows, stack
from doubleread.ingest.read.sheet import Problem


@dataclass(frozen=True)
class Contents:
    """Every episode, the breasts of the image files, and the registry. A problem was found in the `spoiled` roles."""

    episodes: Gathered
    breasts: pd.DataFrame
    diagnoses: Diagnoses | None
    spoiled: frozenset[str]


def _with_development(test: Gathered, development: Gathered, problems: list[str]) -> Gathered:
    """The episodes of `file`, followed by those of `development.file`."""
    sizes = [len(part.values["selected"]) for part in (test, development)]
    values = {role: np.concatenate([column, development.values[role]]) for role, column in test.values.items()}
    values["development_file"] = np.repeat([False, True], sizes)
    later = development.reads | ({"episode": development.reads["episode"] + sizes[0]} if development.reads else {})
    reads = {role: np.concatenate([column, later[role]]) for role, column in test.reads.items()}
    if isinstance(test.ids, Rows):
        return Gathered(values, reads, stack([test.ids, development.ids]))
    chosen = [pc.filter(part.ids, part.values["selected"]) for part in (development, test)]
    if shared := pc.sum(pc.is_in(*chosen)).as_py():
        problems.append(
            f"development.file: {shared:,} of its episode ids are in `file` too, so thresholds would be judged on "
            "the episodes that chose them. Take those out of one file, or give different episodes different ids."
        )
    return Gathered(values, reads, pa.concat_arrays([test.ids, development.ids]))


def _diagnoses(reader: RowReader, cancers: Cancers, headers: dict[str, str]) -> Diagnoses | None:
    """The rows of a cancer registry that its `where` keeps."""
    if not (read := reader.read(cancers.file, [], headers, "cancers")):
        return None
    rows, _, id_columns = read
    ids = pa.chunked_array([chunk for column in id_columns for chunk in column.chunks], pa.string())
    chosen = np.all([np.ones(len(rows)), *(rows[CANCERS + header] for header in cancers.where)], axis=0)
    reader.counts["diagnoses_not_selected"] += int((~chosen).sum())
    return Diagnoses(rows.keep(chosen), ids.filter(chosen), pa.chunked_array(reader.screened_ids, pa.string()))


def gather(reader: RowReader, columns: Columns) -> Contents | None:
    """What is wrong goes to the `reader`'s problems. The result is None if that leaves no episodes to look at."""
    source, problems = reader.source, reader.problems
    headers = headers_by_role(source, columns)
    assembler = Assembler(reader, headers)
    parts = []
    for files, joins in ((source.file, source.join), (source.development.file, source.development.join)):
        if files:
            read = reader.read(files, joins, headers)
            parts.append(read and assembler.gather(*read))
            del read
    of_images = image_headers(source.images.columns) if source.images else {}
    images = source.images and reader.read(source.images.file, [], of_images, "images.columns")
    of_cancers = registry_headers(source.cancers, columns) if source.cancers else {}
    registry = _diagnoses(reader, source.cancers, of_cancers) if source.cancers else None
    slips = reader.unmatched_settings([*headers.values(), *of_images.values(), *of_cancers.values()])
    problems += slips + reader.codes_to_complete()

    gathered, breasts = parts[0], pd.DataFrame()
    if not gathered or not all(parts) or (source.images and not images):
        return None
    if len(parts) == 2 and parts[1]:
        if parts[1].values.keys() != gathered.values.keys():
            return None
        gathered = _with_development(gathered, parts[1], problems)
    spoiled = set()
    if source.images and images:
        rows, _, ids = images
        rows.values["episode"] = np.concatenate([pc.index_in(part, gathered.ids).fill_null(BLANK) for part in ids])
        score, breasts = score_episodes(reader, source.images, rows, len(gathered.ids))
        gathered.values[SCORE + source.images.name] = score
        spoiled = {SCORE for problem in problems if isinstance(problem, Problem) and problem.file in rows.files}
    if slips or not assembler.sound or (source.cancers and not registry):
        return None
    faulty = {problem.header for problem in problems if isinstance(problem, Problem)}
    spoiled |= {whole_role(role) for role, header in (*headers.items(), *of_cancers.items()) if header in faulty}
    return Contents(gathered, breasts, registry, frozenset(spoiled))
