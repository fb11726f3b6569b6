"""Facts as sentences. The YAML files in this folder have a Jinja template for each kind of fact.

In a template, a `Count` prints with its commas, a `Name` in double quotes and a `Fact` as its own sentence. The filters
are the functions of `numbers.py`.
"""

import inspect
import shlex
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from doubleread.facts import Count, Fact, Name
from doubleread.results.tables import Tables, fact_columns, write_table
from doubleread.words import numbers

WITHHELD = "(withheld)"
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # the one in C is ten times as quick


def _as_text(value: Any) -> Any:
    if isinstance(value, Count):
        return f"1 to {value.under - 1}" if value.under else f"{value.value:,.0f}"
    if isinstance(value, Name):
        return WITHHELD if value.text is None else f'"{value.text}"'
    return say(value) if isinstance(value, Fact) else value


def _lowered(fact: Fact) -> str:
    words = say(fact)
    return words[:1].lower() + words[1:]


@cache
def templates() -> jinja2.Environment:
    """Every template, by its kind of fact."""
    sources: dict[str, str] = {}
    for file in sorted(Path(__file__).parent.glob("*.yaml")):
        sources |= yaml.load(file.read_bytes(), _YAML_LOADER)
    loader = jinja2.DictLoader(sources)
    environment = jinja2.Environment(
        loader=loader, undefined=jinja2.StrictUndefined, finalize=_as_text, optimized=False
    )
    environment.filters |= dict(inspect.getmembers(numbers, inspect.isfunction))
    environment.filters["listed"] = lambda items: numbers.listed([str(_as_text(item)) for item in items])
    environment.filters |= {"lowered": _lowered, "shell_word": shlex.quote}
    return environment


def say(facts: Fact | list[Fact]) -> str:
    """The sentence of a fact, or those of several in a row. Line breaks in a template count as spaces."""
    if isinstance(facts, list):
        return " ".join(filter(None, map(say, facts)))
    if not isinstance(facts, Fact):
        raise TypeError(f"{facts!r} is no Fact, so sharing could not have withheld its names and counts.")
    return " ".join(templates().get_template(facts.kind).render(facts.fields).split())


def route_label(name: str) -> str:
    """What the route of this name does, in a few words."""
    return say(Fact(f"route_{name}"))


def worded(tables: Mapping[str, pd.DataFrame]) -> Tables:
    """The tables, with their facts as sentences."""
    return {
        name: table.assign(**{column: table[column].map(say) for column in fact_columns(name)})
        for name, table in tables.items()
    }


def write_worded(tables: Mapping[str, pd.DataFrame], paths: Mapping[str, str], synthetic: bool) -> None:
    """Write each table that has a path under the name `worded_<table>`, with its facts as sentences."""
    for name in tables:
        if path := paths.get(f"worded_{name}"):
            write_table(worded({name: tables[name]})[name], path, synthetic)
