"""The header of each role. A role of several columns, a key or one per breast, has a part for each."""

from collections.abc import Mapping

from doubleread.cohort import GROUP, SCORE, VERSION, version_of
from doubleread.config.source import Cancers, Columns, Join, Source, each_of
from doubleread.ingest.parse.values import CANCERS, DEVELOPMENT, READ, WHERE
from doubleread.ingest.read.sheet import Sheet
from doubleread.ingest.spelling import as_yaml

_PART = "\x1f"


def parts_of(role: str, headers: str | list[str] | None) -> dict[str, str]:
    """The first part goes by the role's own name."""
    return {f"{role}{_PART}{n}" if n else role: header for n, header in enumerate(each_of(headers))}


def whole_role(part: str) -> str:
    return part.partition(_PART)[0]


def headers_of(role: str, headers: Mapping[str, str]) -> list[str]:
    return [header for part, header in headers.items() if whole_role(part) == role]


def headers_by_role(source: Source, columns: Columns) -> dict[str, str]:
    named = {role: headers for role, headers in columns if role not in ("score", "reads")}
    if isinstance(columns.score_version, dict):
        named |= {VERSION: None} | {version_of(score): header for score, header in columns.score_version.items()}
    named |= {SCORE + name: headers for name, headers in columns.score.items()}
    return (
        {part: header for role, headers in named.items() for part, header in parts_of(role, headers).items()}
        | {READ + header: header for header in columns.reads}
        | {GROUP + header: header for header in source.subgroups}
        | {WHERE + header: header for header in source.where}
        | {DEVELOPMENT + header: header for header in source.development.where or {}}
    )


def registry_headers(cancers: Cancers, columns: Columns) -> dict[str, str]:
    client = parts_of("client", cancers.client or columns.client)
    tumours = {GROUP + header: header for header in cancers.subgroups}
    return client | {"date": cancers.date} | tumours | {CANCERS + header: header for header in cancers.where}


def setting_of(role: str, section: str = "columns") -> str:
    """Where in the config a role's header is named."""
    settings = {SCORE: f"{section}.score", READ: f"{section}.reads", GROUP: "subgroups", WHERE: "where"}
    settings |= {DEVELOPMENT: "development.where", CANCERS: "cancers.where", VERSION: f"{section}.{VERSION}"}
    settings |= {GROUP: "cancers.subgroups"} if section == "cancers" else {}
    named = (setting for prefix, setting in settings.items() if role.startswith(prefix))
    return next(named, f"{section}.{whole_role(role)}")


def lacks_key(sheet: Sheet, headers: Mapping[str, str], join: Join) -> list[str]:
    """What a joined file lacks of the columns that it is matched on."""
    hint = f" If it has its own name for the key, set `join: [{{file: {as_yaml(sheet.name)}, episode: HEADER}}]`."
    return [
        sheet.lacks(header, "join")
        if join.episode or header == join.side
        else sheet.lacks(header, "columns.episode") + hint
        for header in (*headers_of("episode", headers), *each_of(join.side))
        if header not in sheet.columns
    ]


def lacks_a_breast(sheet: Sheet, headers: Mapping[str, str]) -> list[str]:
    """The columns of one role must stand in one file."""
    begun = {whole_role(part) for part, header in headers.items() if header in sheet.columns} - {"episode"}
    return [
        sheet.lacks(header, setting_of(part))
        for part, header in headers.items()
        if whole_role(part) in begun and header not in sheet.columns
    ]
