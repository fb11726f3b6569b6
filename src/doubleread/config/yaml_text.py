"""YAML in which scalars stay text until a typed model reads them, so the code `007` is not 7 and `NO` not false."""

import io
from copy import deepcopy
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import yaml

from doubleread.config import limits
from doubleread.errors import InputError


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict] = {  # type: ignore[misc]
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def scan_to_next_token(self) -> None:
        """Between brackets, as in all of JSON, a tab is a space like any other."""
        super().scan_to_next_token()
        while self.flow_level and self.peek() == "\t":
            self.forward()
            super().scan_to_next_token()

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(key.value)
        return node

    def construct_document(self, node: yaml.Node) -> Any:
        """Count the values level by level first. An alias counts as all that it stands for."""
        level, room = [node], limits.CONFIG_VALUES
        for _ in range(limits.CONFIG_DEPTH):
            level = list(islice((child for parent in level for child in _children(parent)), room))
            room -= len(level)
        if level or not room:
            raise RecursionError
        return super().construct_document(node)


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


@lru_cache(32)
def _parsed(name: str, text: bytes) -> Any:
    """Parsing is slow, and a process reads the defaults many times. Messages give the file by its `name`."""
    stream = io.BytesIO(text)
    stream.name = name
    return yaml.load(stream, _TextLoader)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            text = file.read(limits.CONFIG_BYTES + 1)
        if len(text) > limits.CONFIG_BYTES:
            raise InputError(f"{path} is over the limit of {limits.CONFIG_BYTES:,} bytes. Is it a config?")
        content = deepcopy(_parsed(str(path), text))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except RecursionError:
        raise InputError(
            f"{path} is over the limit of {limits.CONFIG_DEPTH} levels of nesting, or of {limits.CONFIG_VALUES:,} "
            "values with its aliases written out. Simplify it."
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path} must hold keys such as `cohorts:` at its top level.")
    return content or {}
