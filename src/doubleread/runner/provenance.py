"""What a run was made from, without its paths or ids. The Snakefile imports this, so it stays light."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from doubleread.config import CohortConfig
from doubleread.runner.fingerprints import file_digests

_PACKAGES = ("doubleread", "snakemake", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "rustworkx")
_ID_ROLES = ("episode", "client", "reader", "reader_1", "reader_2")
_REMOVED = "(removed)"


def _file_labels(config: CohortConfig) -> dict[str, str]:
    return {path: f"input {number}" for number, path in enumerate(config.source.files, 1)}


def _redacted(section: dict[str, Any], labels: dict[str, str]) -> dict[str, Any]:
    """Files go by number. Values that select rows go altogether, since they can be ids."""
    redacted = dict(section)
    for key, value in section.items():
        if key in ("file", "join"):
            redacted[key] = [labels[path] for path in value]
        elif key in ("where", "missing") and value:
            redacted[key] = dict.fromkeys(value, _REMOVED)
        elif key == "sheet":
            redacted[key] = _REMOVED
        elif key in ("development", "images") and value:
            redacted[key] = _redacted(value, labels)
    return redacted


def provenance(config: CohortConfig) -> dict[str, Any]:
    """One cohort's whole config with the defaults filled in, and the SHA-256 digest of each of its input files."""
    labels = _file_labels(config)
    settings = config.settings.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
    return {
        "config": _redacted(config.source.as_params(), labels) | settings,
        "digests": {labels[path]: digest for path, digest in file_digests(labels).items()},
    }


def disclosure_params(config: CohortConfig) -> dict[str, Any]:
    """What `disclosure.Rules` needs to know of a cohort's config."""
    source = config.source

    def plain(header: str) -> str:
        return "".join(filter(str.isalnum, header)).casefold()

    columns = source.columns.model_dump() if source.columns else {role: role for role in _ID_ROLES}
    ids = {plain(columns[role]) for role in _ID_ROLES if columns.get(role)}
    groups = {group: group for group in source.subgroups} | {
        role: columns.get(role) or "" for role in ("device", "site")
    }
    return {
        "min_count": config.settings.min_count,
        "id_groups": [group for group, header in groups.items() if plain(header) in ids],
        "files": [Path(path).name for path in source.files],
    }


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
