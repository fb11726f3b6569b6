"""YAML in which scalars stay text until a typed model reads them, so the code `007` is not 7 and `NO` not false."""

from pathlib import Path
from typing import Any, ClassVar

import yaml

from doubleread.errors import InputError


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict] = {  # type: ignore[misc]
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            content = yaml.load(file, _TextLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold keys such as `cohorts:` at its top level.")
    return content or {}
