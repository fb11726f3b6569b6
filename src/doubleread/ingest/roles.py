"""Which header plays which role, and which analyses that allows. With `columns` given, no file is opened."""

from collections.abc import Collection, Iterator
from typing import get_args

from doubleread.config.source import Columns, FollowUp, Source, each_of, score_names
from doubleread.config.vocabulary import Analysis
from doubleread.errors import InputError
from doubleread.ingest.spelling import as_yaml, header_key, matches, renamed

PER_READ = ("reader", "recall", "position")
PER_EPISODE = ("reader_1", "recall_1", "reader_2", "recall_2", "recall_3")
# What each role cannot do without.
_COMPANIONS = {
    "recall_2": ("recall_1",),
    "recall_3": ("recall_1", "recall_2"),
    "reader_1": ("recall_1",),
    "reader_2": ("reader_1", "recall_2"),
    "reader": ("recall",),
    "position": ("recall",),
    "recall": ("episode",),
    "side": ("episode",),
    "attempt": ("episode",),
}


def columns_of(source: Source) -> Columns:
    """The config's `columns` or, without them, the headers that carry our names."""
    if source.columns is not None:
        return source.columns
    from doubleread.ingest.read.formats import read_headers

    ours = [role for role in Columns.model_fields if role not in ("reads", "outcome" if source.cancers else "")]
    headers = read_headers(source.file[0], ours, source.encoding, source.sheet)
    for join in source.join:
        headers += renamed(read_headers(join.file, ours, source.encoding, join.sheet), join.rename)
    return Columns.model_validate({role: role for role in ours if matches(role, headers)})


def is_double_read(columns: Columns) -> bool:
    return bool((columns.recall_1 and columns.recall_2) or (columns.recall and columns.position))


def is_programme(columns: Columns) -> bool:
    """Whether the reads are a programme's, by one reader or by two, and not a reader study's."""
    return bool(columns.recall_1) or is_double_read(columns)


def _programme_problems(source: Source, columns: Columns) -> Iterator[str]:
    rule = source.programme.arbitration
    if (columns.final_recall or columns.extra_read) and not is_programme(columns):
        yield "`final_recall` and `extra_read` need the programme's reads: recall_1, or position."
    if columns.arbitrated and not is_double_read(columns):
        yield "`arbitrated` needs both reads: recall_1 and recall_2, or position."
    if columns.reader_1 and columns.recall_2 and not columns.reader_2:
        yield "`reader_1` needs `reader_2` as well. Add it under `columns`."
    if columns.recall_1 and not columns.recall_2 and rule not in (None, "none"):
        yield f"`arbitration: {rule}` needs two reads. Map `recall_2`, or unset it for single reading."
    if rule == "none" and (columns.recall_3 or columns.arbitrated):
        yield "`arbitration: none` leaves no place for `recall_3` or `arbitrated`. Take out one or the other."


def _outcome_problems(source: Source, columns: Columns) -> Iterator[str]:
    if not source.cancers:
        if not columns.outcome:
            advice = "Add `outcome: HEADER` under `columns`, or `cancers: {file: FILE, client: HEADER, date: HEADER}`."
            yield f"No column is mapped as `outcome`. {advice}"
        return
    for role in ("client", "date"):
        if not getattr(columns, role):
            yield f"`cancers` is linked by woman and date. Add `{role}: HEADER` under `columns`."
    if columns.outcome:
        yield "`cancers` gives the outcomes. Take `outcome` out of `columns`."
    if not isinstance(source.follow_up, FollowUp):
        yield (
            "`cancers` needs the last day for which the registry is complete, and the months between screens. Set "
            "`follow_up: {until: YYYY-MM-DD, months: 24}` to yours."
        )


def _key_problems(source: Source, columns: Columns) -> Iterator[str]:
    keys = [("join", "episode", join.episode) for join in (*source.join, *source.development.join)]
    keys += [("images.columns", "episode", source.images.columns.episode)] if source.images else []
    if keys and not columns.episode:
        yield "`join` and `images` are matched on `episode`. Add `episode: HEADER` under `columns`."
    keys += [("cancers", "client", source.cancers.client)] if source.cancers else []
    for section, role, headers in keys:
        ours, theirs = len(each_of(getattr(columns, role))), len(each_of(headers))
        if ours and theirs and ours != theirs:
            yield (
                f"`columns.{role}` has {ours} of the key's columns, and `{role}` under `{section}` has {theirs}. "
                "Name the same parts in the same order."
            )


def _layout_problems(source: Source, columns: Columns) -> Iterator[str]:
    mapped = {role: header for role, header in columns if header}
    per_read, per_episode = ([role for role in layout if role in mapped] for layout in (PER_READ, PER_EPISODE))
    if per_read and per_episode:
        one, other = ", ".join(per_read), ", ".join(per_episode)
        yield f"The columns mix one row per read ({one}) with one row per episode ({other}). Map one layout."
        return
    if columns.reads and (others := per_read + per_episode):
        yield f"`reads` is a column per reader, which leaves no place for {', '.join(others)}. Map one layout."
        return
    yield from _outcome_problems(source, columns)
    yield from _key_problems(source, columns)
    for role, companions in _COMPANIONS.items():
        for other in companions:
            if role in mapped and other not in mapped:
                yield f"`{role}` needs `{other}` as well. Add `{other}: HEADER` under `columns`."
    if columns.recall and not (columns.position or columns.reader):
        yield (
            "`recall` needs `position` (double reading) or `reader` (a reader study) under `columns`. For single "
            "reading, map it as `recall_1`."
        )
    yield from _programme_problems(source, columns)
    if source.development.before and not columns.date:
        yield "`development.before` needs `date` under `columns`."
    if isinstance(source.follow_up, FollowUp) and not columns.date:
        yield (
            "`follow_up.until` needs the dates of screening. Map `date` under `columns`, or keep the years with full "
            "follow-up by `where`."
        )
    if columns.score_version and not score_names(source, columns):
        yield "`score_version` needs `score` as well. Add it under `columns`."
    first_role: dict[str, str] = {}
    for role in ("outcome", *PER_READ, *PER_EPISODE, "final_recall", "extra_read", "reads"):
        for header in each_of(mapped.get(role)):
            if (other := first_role.setdefault(header, role)) != role:
                yield f'"{header}" is mapped as both `{other}` and `{role}`. Give each its own column.'


def _name_problems(source: Source, columns: Columns) -> Iterator[str]:
    scores = score_names(source, columns)
    for key, named in (("lower_is_suspicious", source.lower_is_suspicious), ("score_version", columns.named_versions)):
        for score in named:
            if score not in scores:
                yield f'`{key}` names "{score}", which is no score. The scores are: {", ".join(scores) or "none"}.'
    if len(set(scores)) < len(scores):
        yield f'Two scores are called "{scores[-1]}". Set `images.name`.'
    # Of a key of several columns, only the woman's id identifies; a year or a site may well be a subgroup.
    tumours = source.cancers.subgroups if source.cancers else []
    versions = dict.fromkeys(map(columns.version_header, scores))
    identifying = {header_key(header) for header in (columns.client, columns.episode) if isinstance(header, str)}
    for header in (*source.subgroups, *tumours, columns.device, columns.site, *versions):
        if header and header_key(header) in identifying:
            yield f'"{header}" identifies people, so it cannot be a subgroup, device, site or version. Take it out.'


def _lacking(analysis: Analysis, source: Source, columns: Columns, without_ai: bool = False) -> list[str]:
    """The columns that `analysis` needs and does not have. Pathways need no score if those `without_ai` will do."""
    if analysis == "audit":
        if is_double_read(columns):
            return ["no recall_2 (with two readers, the audit comes with pairing)"]
        return [role for role in ("reader_1", "recall_1") if not getattr(columns, role)]
    if analysis == "pairing":
        if columns.reads:
            return []
        if columns.recall:
            return [] if columns.reader else ["reader"]
        return [role for role in ("reader_1", "recall_1", "reader_2", "recall_2") if not getattr(columns, role)]
    lacking = [] if score_names(source, columns) or (analysis == "pathways" and without_ai) else ["score"]
    if analysis == "pathways":
        if not is_programme(columns):
            lacking += ["position"] if columns.recall else ["recall_1", "recall_2 (unless one reader decides)"]
        arbitrates = columns.recall_2 and source.programme.arbitration != "none"
        if arbitrates and not (columns.recall_3 or columns.final_recall):
            lacking.append("recall_3 or final_recall (unless `programme.arbitration` is none)")
    return lacking


def allowed_by(source: Source, columns: Columns, without_ai: bool = False) -> tuple[Analysis, ...]:
    return tuple(analysis for analysis in get_args(Analysis) if not _lacking(analysis, source, columns, without_ai))


def checked_columns(
    name: str, source: Source, requested: Collection[Analysis] | None, without_ai: bool = False
) -> Columns:
    """The extract's columns, once they are known to make a layout that allows the `requested` analyses."""
    columns = columns_of(source)
    allowed = allowed_by(source, columns, without_ai)
    problems = [*_layout_problems(source, columns), *_name_problems(source, columns)]
    problems += [
        f"The {analysis} analysis needs the columns: {', '.join(lacking)}. Map them under `columns`, or take "
        f"{analysis} out of `analyses`{f': `analyses: {as_yaml(allowed)}`' if allowed else ''}."
        for analysis in requested or ()
        if (lacking := _lacking(analysis, source, columns, without_ai=True))
    ]
    if not requested and not problems and not allowed:
        sought = [analysis for analysis in get_args(Analysis) if analysis != "audit" or not is_double_read(columns)]
        needs = "; ".join(f"{name} needs {', '.join(_lacking(name, source, columns, without_ai))}" for name in sought)
        problems.append(f"These columns allow no analysis: {needs}. Map more under `columns`.")
    if problems:
        raise InputError(*(f"config, cohorts.{name}: {problem}" for problem in problems))
    return columns


def choose_analyses(
    name: str, source: Source, requested: tuple[Analysis, ...] | None, without_ai: bool = False
) -> tuple[Analysis, ...]:
    """The `requested` analyses, or all that the columns allow. Given a score, `scores` comes with `pathways`.

    With no score, `pathways` runs only if it is requested, or if the config has something to try `without_ai`.
    """
    without_ai = without_ai or "pathways" in (requested or ())
    possible = allowed_by(source, checked_columns(name, source, requested, without_ai), without_ai)
    if requested is None:
        return possible
    return tuple(name for name in possible if name in requested or (name == "scores" and "pathways" in requested))
